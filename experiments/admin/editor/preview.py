"""Previews a draft on the participant's page. It uses the protocol, but stores nothing and takes no place."""

import secrets
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.clickjacking import xframe_options_sameorigin

from experiments.admin.pages import page_view
from experiments.api.base import read_body
from experiments.api.protocol import Answers, Finish
from experiments.operations.refusals import Invalid, NotFound
from experiments.operations.studies.draft_review import check_draft
from experiments.operations.studies.drafts import reach_draft
from experiments.spec.build.design import Design
from experiments.spec.schema.screens import LONGEST_MS, TIMES
from experiments.spec.steps.kinds import Step, TrialStep, step_of
from experiments.spec.steps.plan import make_plan
from experiments.task_types.base import BadResponse
from experiments.task_types.capabilities import OwnFiles
from experiments.views.participant import participant_page

SCREENED_OUT = "preview screened out"
MOST_ANNOTATION_STEPS = 100


def _design_if_sound(request: HttpRequest, pk: int) -> Design | None:
    return check_draft(reach_draft(request.user, pk)).design


def _design(request: HttpRequest, pk: int) -> Design:
    if (design := _design_if_sound(request, pk)) is None:
        raise Invalid("invalid", "The preview returns once the study has no faults.")
    return design


def _steps(design: Design, number: int, start: int, screen: int = 0) -> list[Step]:
    """Return the steps of list `number`, from the block at offset `start` of the study file."""
    if not (1 <= number <= len(design.lists) and start < len(design.script.blocks)):
        raise NotFound("The study has no such list or block.")
    stimuli = dict(enumerate(design.stimuli))
    plan = make_plan(
        design.script, design.lists[number - 1], stimuli, list_number=number, turn=0, participation=1
    )
    blocks = [planned.block for planned in plan]
    group = design.script.interleaved_with(design.script.blocks[start].name)
    first = min(map(blocks.index, group)) if start else 0
    last = first + MOST_ANNOTATION_STEPS if design.script.annotation_blocks else None
    steps = [step_of(design.script, planned, stimuli) for planned in plan[first:last]]
    if not screen:
        return steps
    name = design.script.blocks[start].name
    own = (step for step in steps if isinstance(step, TrialStep) and step.stimulus.block == name)
    return [step for step in own if any(each.number == screen for each in step.screens)]


def _shown(step: Step, screen: int) -> dict[str, Any]:
    """With a screen's number, the trial is that screen alone, which stays until it is answered."""
    shown = step.show()
    if not (screen and isinstance(step, TrialStep) and "screens" in shown):
        return shown
    held = shown["screens"][[each.number for each in step.screens].index(screen)]
    held = {key: value for key, value in held.items() if key != "timeout"}
    if held["questions"] and held.pop("duration", None) is not None:
        held.pop("waits", None)
    held |= {key: LONGEST_MS for key in TIMES if key in held}
    return shown | {"screens": [held], "feedback": False}


@xframe_options_sameorigin
@page_view()
def page(request: HttpRequest, pk: int, **place: int) -> HttpResponse:
    design = _design(request, pk)
    # Use another slug, so that the browser never mixes the preview up with the real study.
    shown = design.spec.model_copy(update={"slug": "preview."})
    tasks, facts = design.script.task_names(), {"has_media": bool(design.script.media)}
    return participant_page(request, shown, tasks, request.path, is_preview=True, facts=facts)


@page_view("POST")
def start(request: HttpRequest, pk: int, **place: int) -> HttpResponse:
    steps = _steps(design := _design(request, pk), **place)
    shown = [{"position": n} | _shown(step, place.get("screen", 0)) for n, step in enumerate(steps, 1)]
    blocks = design.script.annotation_blocks
    references = {name: OwnFiles(block.task_type).reference([]) for name, block in blocks.items()}
    token = f"preview-{secrets.token_hex(4)}"
    state = {"token": token, "status": "started", "steps": shown, "answered": [], "total": len(shown)}
    return JsonResponse(state | {"references": references})


@page_view()
def resume(request: HttpRequest, pk: int, **place: Any) -> HttpResponse:
    reach_draft(request.user, pk)
    return JsonResponse({"detail": "A preview always starts afresh.", "code": "not_found"}, status=404)


@page_view("POST")
def answers(request: HttpRequest, pk: int, token: str, **place: int) -> HttpResponse:
    design = _design_if_sound(request, pk)
    steps = dict(enumerate(_steps(design, **place), 1)) if design else {}
    reply: dict[str, Any] = {"status": "started", "saved": [], "feedback": {}}
    for given in read_body(request, Answers).answers:
        if place.get("screen") or not design:
            # One screen is no whole trial, and a preview from before a fault has no design to judge by.
            reply["saved"].append(given.position)
            continue
        try:
            judgments = steps[given.position].judge(given.response, given.reports)
        except (BadResponse, KeyError) as fault:
            detail = {"detail": f"Step {given.position}: {fault}.", "position": given.position}
            return JsonResponse(detail | {"code": "invalid_response"}, status=400)
        reply["saved"].append(given.position)
        step = steps[given.position]
        if isinstance(step, TrialStep) and step.gives_feedback:
            reply["feedback"][given.position] = step.feedback(given.response, judgments)
        if (
            isinstance(step, TrialStep)
            and step.is_questionnaire
            and any(each.correct == 0 for each in judgments)
        ):
            reply["status"], request.session[SCREENED_OUT] = "screened_out", token
    return JsonResponse(reply)


@page_view("POST")
def finish(request: HttpRequest, pk: int, token: str, **place: int) -> HttpResponse:
    design = _design_if_sound(request, pk)
    status = "screened_out" if request.session.get(SCREENED_OUT) == token else "completed"
    status = "declined" if read_body(request, Finish).declined else status
    code = design.spec.recruitment.code(status) if design else None
    return JsonResponse({"status": status, "code": code, "redirect": None})


urlpatterns = [
    path("", page),
    path("studies/preview./participations", start),
    path("participations/<slug:token>", resume),
    path("participations/<slug:token>/answers", answers),
    path("participations/<slug:token>/finish", finish),
]
