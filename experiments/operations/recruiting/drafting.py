"""Making a study's draft on Prolific, once. The researcher publishes it there, so no money moves here."""

import html
import math
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from experiments.models.prolific import ProlificDraft
from experiments.models.study import Study
from experiments.operations.places.assigning_lists import Places
from experiments.operations.recruiting.endings import recruitment_of
from experiments.operations.recruiting.http_calls import Unavailable, Unreached
from experiments.operations.recruiting.paying import CALL_TAKES, is_refusal, what_prolific_said
from experiments.operations.recruiting.prolific_api import (
    STUDIES,
    ListedProject,
    is_shown,
    list_projects,
    post_to_prolific,
)
from experiments.operations.recruiting.refilling import still_needed
from experiments.operations.recruiting.setting_up import recruiter_link
from experiments.operations.recruiting.tokens import token_of
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.operations.version_content import loaded_version, script_of
from experiments.spec.review.address_check import out_of_reach
from experiments.spec.schema.recruitment import Prolific

CODES = ("completion_code", "screened_out_code", "declined_code")
CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
DESCRIPTION = "In this study of language, you will answer a series of short questions."


class Offer(NamedTuple):
    """What the study file does not say. Amounts are in cents of the account's currency."""

    reward: int
    minutes: int
    description: str = DESCRIPTION
    screen_out_reward: int | None = None
    project: str = ""


def estimated_minutes(study: Study) -> int:
    # These load the libraries for tables, which a web process otherwise does without.
    from experiments.spec.build.design import Design
    from experiments.spec.review.duration import LISTS_SAMPLED, expected_minutes

    loaded = loaded_version(study.version)
    lists = list(study.version.lists.order_by("number").values_list("contents", flat=True)[:LISTS_SAMPLED])
    design = Design(study.spec, loaded.script, list(loaded.stimuli.values()), lists, [], {}, [])
    return max(1, math.ceil(expected_minutes(design)))


def places_to_offer(study: Study) -> int:
    return still_needed(Places(study))


def page_on_prolific(project_id: str) -> str:
    return f"https://app.prolific.com/researcher/workspaces/studies/{quote(project_id, safe='')}"


def obstacle(study: Study) -> str:
    """Say why no draft can be made, or return ""."""
    recruitment = study.spec.recruitment
    if not isinstance(recruitment, Prolific):
        return "This study does not recruit on Prolific. Choose that platform in its recruitment settings."
    if recruitment.study_id:
        return "This study is on Prolific already. For a new draft, remove its Prolific study id."
    if not token_of(study):
        return "This study has no Prolific token. An owner can store one on their account page."
    if reason := out_of_reach(settings.FLORP_URL):
        return str(reason)
    codes = [code for key in CODES if (code := getattr(recruitment, key))]
    if len(set(codes)) < len(codes):
        return "Two endings have the same code, which Prolific refuses. Remove one, and Florp makes it."
    return "" if places_to_offer(study) else "This study needs no more participants."


def make_draft(study: Study, offer: Offer, by: str = "") -> tuple[str, bool]:
    """Return Prolific's id for the study, and whether the draft is new."""
    if reason := obstacle(study):
        raise Refusal("no_draft", reason)
    if offer.screen_out_reward and offer.screen_out_reward >= offer.reward:
        raise Invalid("invalid", "The reward for being screened out must be below the study's.")
    with _one_request_at_a_time(study) as (draft, is_first):
        found = "" if is_first else _made_earlier(study, draft)
        if (project_id := found or _create(study, draft, offer, is_first)) != draft.project_id:
            ProlificDraft.objects.filter(pk=draft.pk).update(project_id=project_id)
            log_change(study, f"Made the draft {project_id} on Prolific.", by)
    return project_id, not found


@contextmanager
def _one_request_at_a_time(study: Study) -> Iterator[tuple[ProlificDraft, bool]]:
    """The row is committed before any call, so that a crash or a lost reply leaves a trace."""
    with locked(study):
        fields = {"internal_name": f"{study.slug} (Florp {secrets.token_hex(4)})", "codes": {}}
        draft, is_first = ProlificDraft.objects.get_or_create(study=study, defaults=fields)
        if draft.asked_at and draft.asked_at > timezone.now() - CALL_TAKES:
            raise Refusal("busy", "Florp is asking Prolific for this draft just now. Look again in a minute.")
        draft.asked_at = timezone.now()
        draft.save()
    try:
        yield draft, is_first
    finally:
        ProlificDraft.objects.filter(pk=draft.pk).update(asked_at=None)


def _made_earlier(study: Study, draft: ProlificDraft) -> str:
    """Prolific would make a second draft for a repeated request, so look for the first."""
    if draft.project_id and is_shown(study, draft.project_id):
        return draft.project_id
    return next((each.id for each in list_projects(study) if each.internal_name == draft.internal_name), "")


def _create(study: Study, draft: ProlificDraft, offer: Offer, is_first: bool) -> str:
    stored, recruitment = ProlificDraft.objects.filter(pk=draft.pk), recruitment_of(study)
    codes = {key: getattr(recruitment, key) or _new_code() for key in CODES}
    body, draft.project_id = _body(study, offer, codes) | {"internal_name": draft.internal_name}, ""
    stored.update(codes=codes, project_id="")
    try:
        reply = post_to_prolific(study, STUDIES, body)
        if is_refusal(reply):
            raise Refusal("prolific_refused", f"No draft was made. {what_prolific_said(study, reply)}")
        return ListedProject.model_validate_json(reply.body).id
    except (Refusal, Unreached):
        if is_first:
            stored.delete()
        raise
    except (Unavailable, ValidationError):
        raise Unavailable(
            "No whole reply came from Prolific. Try again: Florp first looks whether the draft was made.",
            code="draft_unconfirmed",
        ) from None


def _new_code() -> str:
    return "C" + "".join(secrets.choice(CODE_LETTERS) for _ in range(7))


def _body(study: Study, offer: Offer, codes: dict[str, str]) -> dict[str, Any]:
    spec, recruitment, places = study.spec, study.spec.recruitment, places_to_offer(study)
    assert isinstance(recruitment, Prolific)
    paragraphs = re.split(r"\s*\n\s*\n\s*", offer.description.strip())
    devices = spec.devices or ["desktop", "tablet", "phone"]
    has_audio = any(each.kind == "audio" for each in script_of(study.version).media.values())
    # Prolific opens some options only to some workspaces, so an unused one is left out.
    optional = {
        "project": offer.project,
        "is_external_study_url_secure": recruitment.signed_url,
        "peripheral_requirements": ["audio"] if has_audio else [],
    }
    return {
        "name": spec.title,
        "description": "".join(f"<p>{html.escape(each, quote=False)}</p>" for each in paragraphs),
        "external_study_url": recruiter_link(study),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": offer.minutes,
        "reward": offer.reward,
        "device_compatibility": ["mobile" if each == "phone" else each for each in dict.fromkeys(devices)],
        "submissions_config": {"max_submissions_per_participant": recruitment.lists_per_person},
        "completion_codes": _codes_with_actions(codes, offer, places),
    } | {key: value for key, value in optional.items() if value}


def _codes_with_actions(codes: dict[str, str], offer: Offer, places: int) -> list[dict[str, Any]]:
    """A finisher waits for review, since a code can be passed on. Whoever is screened out must be paid."""
    review: dict[str, Any] = {"action": "MANUALLY_REVIEW"}
    screened_out = ("SCREENED_OUT", review)
    if cents := offer.screen_out_reward:
        payment = {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": cents, "slots": places}
        screened_out = ("FIXED_SCREENOUT", payment)
    declined = ("NO_CONSENT", {"action": "REQUEST_RETURN", "return_reason": "Did not consent to take part"})
    return [
        {"code": codes[key], "code_type": kind, "actions": [action]}
        for key, (kind, action) in zip(CODES, [("COMPLETED", review), screened_out, declined], strict=True)
    ]
