"""The Annotation tab: inviting annotators, adjudicating, and downloading the results."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.urls import path, reverse

from analysis.prose import counted
from experiments.admin.accounts.requester import account_of
from experiments.admin.pages import show, study_view
from experiments.api.annotation import asked_cases, asked_corpus, decisions_reply, store_sent_decision
from experiments.api.files import file_reply
from experiments.models.study import Study
from experiments.operations import annotators
from experiments.operations.access import Right, rights_of
from experiments.operations.annotation.adjudicating import accept_agreed
from experiments.operations.annotation.cases import tally
from experiments.operations.annotation.exports import corpus_blocks
from experiments.operations.annotation.labels import Labels
from experiments.operations.recruiting.setting_up import link_is_local
from experiments.operations.refusals import Forbidden, Refusal
from experiments.task_types.capabilities import OwnFiles
from experiments.views.participant import participant_page


@study_view(Right.READ)
def annotation(request: HttpRequest, study: Study) -> HttpResponse:
    adjudication: dict[str, Any] = {}
    if study.spec.has_annotation:
        labels = Labels(study)
        adjudication = {
            "counts": tally(labels),
            "names": labels.annotators(),
            "simulated": labels.are_simulated,
        }
    return show(
        request,
        "running/annotation",
        "Annotation",
        study=study,
        tab="annotation",
        by_invitation=annotators.is_by_invitation(study),
        annotators=annotators.annotator_rows(study, with_links=Right.EDIT in rights_of(request.user, study)),
        lists=study.version.lists.count(),
        link_is_local=link_is_local(study),
        corpora=list(corpus_blocks(study)),
        **adjudication,
    )


@study_view(Right.EDIT, "POST")
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    name, asked = request.POST.get("name", ""), request.POST.get("list", "").strip()
    number = (int(asked[:9]) if asked.isdecimal() else 0) if asked else None
    try:
        invited = annotators.invite(study, name, list_number=number, by=request.user.get_username())
        messages.success(request, f"Send {invited} the link in their row. It is theirs alone.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:annotation", study.slug)


@study_view(Right.EDIT, "POST")
def revoke(request: HttpRequest, study: Study) -> HttpResponse:
    annotators.revoke(study, request.POST.get("name", ""), request.user.get_username())
    messages.success(request, "That link no longer works. The answers that came by it are kept.")
    return redirect("admin:annotation", study.slug)


@study_view(Right.SEE, "POST")
def annotate(request: HttpRequest, study: Study) -> HttpResponse:
    """Takes a member of the team to their own work."""
    rights = rights_of(request.user, study)
    if Right.READ in rights and Right.EDIT not in rights:
        raise Forbidden("An analyst adds no answers to a study. Ask its owner for an invitation.")
    secret = annotators.invitation_of(study, account_of(request)).secret
    return redirect(reverse("study-page", args=[study.slug], query={"invitation": secret}))


@study_view(Right.ANALYSE, "POST")
def accept(request: HttpRequest, study: Study) -> HttpResponse:
    count = accept_agreed(study, single="single" in request.POST, by=request.user.get_username())
    messages.success(request, f"Accepted {counted(count, 'case')}.")
    return redirect("admin:annotation", study.slug)


@study_view(Right.ANALYSE)
def adjudicate(request: HttpRequest, study: Study) -> HttpResponse:
    """Show the queue on the annotators' page, since an override uses their editor."""
    blocks = Labels(study).blocks
    facts = {
        "references": {name: OwnFiles(block.task_type).reference([]) for name, block in blocks.items()},
        "back": reverse("admin:annotation", args=[study.slug]),
        "csrf": get_token(request),
    }
    tasks = [block.main.task for block in blocks.values()]
    return participant_page(
        request, study, tasks, f"{request.path}cases", script="annotation/adjudicating", facts=facts
    )


@study_view(Right.ANALYSE, "GET", "POST")
def cases(request: HttpRequest, study: Study) -> HttpResponse:
    return JsonResponse((store_sent_decision if request.method == "POST" else asked_cases)(request, study))


@study_view(Right.READ)
def corpus(request: HttpRequest, study: Study) -> HttpResponseBase:
    """Send the corpus. If it lacks some of the work, warn the researcher first."""
    format, only_whole = request.GET.get("format", "conllulex"), "as_it_is" not in request.GET
    written, name = asked_corpus(request, study, format, only_whole=only_whole)
    if written.content:
        return file_reply(written.content, name)
    facts: dict[str, Any] = {"warnings": written.warnings, "unanimous": written.unanimous}
    return show(
        request, "running/corpus_unfinished", "Download the corpus", study=study, tab="annotation", **facts
    )


@study_view(Right.READ)
def decisions(request: HttpRequest, study: Study, table: str) -> HttpResponseBase:
    return decisions_reply(request, study, table, "csv")


urlpatterns = [
    path("studies/<slug:slug>/annotation/", annotation, name="annotation"),
    path("studies/<slug:slug>/annotation/invite/", invite, name="invite-annotator"),
    path("studies/<slug:slug>/annotation/revoke/", revoke, name="revoke-annotator"),
    path("studies/<slug:slug>/annotation/begin/", annotate, name="annotate"),
    path("studies/<slug:slug>/annotation/accept/", accept, name="accept-agreed"),
    path("studies/<slug:slug>/annotation/adjudicate/", adjudicate, name="adjudicate"),
    path("studies/<slug:slug>/annotation/adjudicate/cases", cases),
    path("studies/<slug:slug>/annotation/corpus", corpus, name="corpus-export"),
    path("studies/<slug:slug>/annotation/<slug:table>.csv", decisions, name="decisions-export"),
]
