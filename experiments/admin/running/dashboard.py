from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.pages import show, study_view
from experiments.models.study import State, Study
from experiments.operations.access import Right, reach, rights_of
from experiments.operations.annotators import is_by_invitation
from experiments.operations.data.simulation_job import MOST_AT_ONCE, request_simulation
from experiments.operations.display.setting_labels import in_form_words
from experiments.operations.jobs.scheduling import ANALYSIS_KINDS
from experiments.operations.monitoring.dashboard import dashboard_of
from experiments.operations.monitoring.job_list import call_off
from experiments.operations.public_address import check_before_opening
from experiments.operations.recruiting import setting_up
from experiments.operations.recruiting.paying import may_send
from experiments.operations.recruiting.shortfall import refill_as_shown
from experiments.operations.refusals import Forbidden, Invalid, Refusal
from experiments.operations.studies.publishing import set_state

LISTS_PER_PAGE = 50
NEWS = {
    State.OPEN: "The study is open. Anyone with its link can take part.",
    State.PAUSED: "The study is paused. People under way can still finish.",
    State.CLOSED: "The study is closed, and its planned tests will run. People under way can still finish.",
}


def _figures(request: HttpRequest, study: Study) -> dict[str, Any]:
    now = dashboard_of(study)
    others = {name: counts for name, counts in now.sources.items() if name != "human"}
    page = Paginator(now.lists, LISTS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        "now": now,
        "may_refill": now.shortfall and may_send(request.user, study),
        "others": others,
        "page": page,
        "lists": [(each, [counts.usable_by_list[each.list] for counts in others.values()]) for each in page],
        "left": sum(band.people for band in now.drop_outs),
    }


@study_view(Right.SEE)
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    if Right.READ not in rights_of(request.user, study):
        return show(
            request,
            "running/dashboard_annotator",
            "Dashboard",
            study=study,
            tab="dashboard",
            by_invitation=is_by_invitation(study),
        )
    figures = _figures(request, study)
    return show(
        request,
        "running/dashboard",
        "Dashboard",
        study=study,
        tab="dashboard",
        by_invitation=is_by_invitation(study),
        link=setting_up.recruiter_link(study),
        link_advice=setting_up.what_to_do_with_the_link(study),
        link_is_local=setting_up.link_is_local(study),
        misses_returns=setting_up.misses_returns(study),
        cautions=[in_form_words(each) for each in setting_up.cautions(study)],
        most_simulated=MOST_AT_ONCE,
        suggested_simulated=min(figures["now"].quota, MOST_AT_ONCE),
        **figures,
    )


@study_view(Right.READ)
def live(request: HttpRequest, study: Study) -> HttpResponse:
    """The parts of the dashboard that change, for its script."""
    return show(request, "running/dashboard_live", "Dashboard", study=study, **_figures(request, study))


@study_view(Right.EDIT, "POST")
def change_state(request: HttpRequest, study: Study) -> HttpResponse:
    if (state := next((each for each in NEWS if each == request.POST.get("state")), None)) is None:
        raise Invalid("invalid", "A study can be opened, paused or closed.")
    if state == State.OPEN and "skip_address_check" not in request.POST:
        try:
            check_before_opening(study, "open the study anyway")
        except Refusal as refusal:
            page = "running/address_unreachable"
            return show(request, page, "Dashboard", study=study, tab="dashboard", status=409, detail=refusal)
    set_state(study, state, request.user.get_username())
    news = NEWS[state].replace("its link", "an invitation") if is_by_invitation(study) else NEWS[state]
    messages.success(request, news)
    return redirect("admin:dashboard", study.slug)


@study_view(Right.EDIT, "POST")
def simulate(request: HttpRequest, study: Study) -> HttpResponse:
    asked = request.POST.get("participants", "").strip()
    try:
        request_simulation(study, int(asked[:9]) if asked.isdecimal() else 0, request.user.get_username())
        messages.success(request, "Simulated participants are on their way. They take no places.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:dashboard", study.slug)


@study_view(Right.MANAGE, "POST")
def refill(request: HttpRequest, study: Study) -> HttpResponse:
    asked = request.POST.get("total", "")
    try:
        total = refill_as_shown(study, request.user, int(asked[:9]) if asked.isdecimal() else 0)
        messages.success(request, f"The study on Prolific is recruiting again, with {total:,} places in all.")
    except Forbidden:
        raise
    except FlorpError as fault:
        messages.error(request, in_form_words(fault))
    return redirect("admin:dashboard", study.slug)


@study_view(Right.ANALYSE, "POST")
def cancel_job(request: HttpRequest, study: Study, job: int) -> HttpResponse:
    found = get_object_or_404(study.jobs, pk=job)
    if found.kind not in ANALYSIS_KINDS:
        reach(request.user, Right.EDIT, pk=study.pk)
    was_under_way = call_off(found, request.user.get_username())
    messages.info(request, "The job is cancelled." if was_under_way else "The job had ended already.")
    return redirect("admin:dashboard", study.slug)


urlpatterns = [
    path("studies/<slug:slug>/", dashboard, name="dashboard"),
    path("studies/<slug:slug>/live/", live, name="dashboard-live"),
    path("studies/<slug:slug>/state/", change_state, name="dashboard-state"),
    path("studies/<slug:slug>/simulate/", simulate, name="dashboard-simulate"),
    path("studies/<slug:slug>/refill/", refill, name="dashboard-refill"),
    path("studies/<slug:slug>/live/<int:job>/cancel/", cancel_job, name="dashboard-cancel"),
]
