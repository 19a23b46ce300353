"""The screen on which each distinct typed answer is coded once."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.coding.lexicon import is_english
from analysis.coding.suggesting import NOT_ENGLISH
from analysis.prose import counted
from analysis.pydantic_faults import parse
from experiments.admin.pages import show, study_view
from experiments.api.codings import import_sent_file, store_sent_codings
from experiments.api.files import file_reply
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.coding.confirming import accept_suggestions
from experiments.operations.coding.listing import (
    AnswerFilter,
    answer_rows,
    code_for_spelling,
    following,
    matching_answers,
    progress_of,
)
from experiments.operations.coding.sheets import codings_csv
from experiments.operations.judgments.typed_answers import tally_of, typed_in

AT_ONCE = 200
FILTERS = {
    "uncoded": "Still to code",
    "all": "All",
    "coded": "Coded",
    "accepted": "Accepted unread",
    "respelled": "Respelled",
    "nonword": "Nonwords",
    "nonverb": "Nonverbs",
}


@study_view(Right.ANALYSE)
def coding(request: HttpRequest, study: Study) -> HttpResponse:
    tally = tally_of(study)
    languages = {blank.language for blank in tally.answers_to}
    answered = study.participations.filter(answers__isnull=False)
    return show(
        request,
        "running/coding",
        "Coding",
        study=study,
        tab="coding",
        asks_for_words=bool(typed_in(study)),
        has_answers=bool(tally.counts),
        is_simulated=not answered.exclude(source="simulated").exists(),
        has_english=any(map(is_english, languages)),
        language=languages.copy().pop() if len(languages) == 1 else "",
        by_hand="" if all(map(is_english, languages)) else NOT_ENGLISH,
        filters=FILTERS,
    )


@study_view(Right.ANALYSE, "GET", "POST")
def answers(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return JsonResponse(store_sent_codings(request, study))
    tally, wanted = tally_of(study), parse(AnswerFilter, request.GET.dict())
    rest = following(matching_answers(study, tally, wanted), tally, request.GET.get("after", ""))
    rows = [row.model_dump(mode="json") for row in answer_rows(study, tally, rest[:AT_ONCE])]
    return JsonResponse(
        {"answers": rows, "more": len(rest) - len(rows), "progress": progress_of(study, tally).model_dump()}
    )


@study_view(Right.ANALYSE)
def lemma(request: HttpRequest, study: Study) -> HttpResponse:
    code = code_for_spelling(study, request.GET.get("spelling", ""), guess="guess" in request.GET)
    return JsonResponse({"found": code and code.model_dump()})


@study_view(Right.ANALYSE, "POST")
def accept(request: HttpRequest, study: Study) -> HttpResponse:
    if count := accept_suggestions(study, plain_only=True, by=request.user.get_username()):
        messages.success(request, f"Accepted {counted(count, 'plain suggestion')}.")
    else:
        messages.info(request, "No answer that is still to code has a plain suggestion.")
    return redirect("admin:coding", study.slug)


@study_view(Right.ANALYSE)
def sheet(request: HttpRequest, study: Study) -> HttpResponse:
    return file_reply(codings_csv(study, by=request.user.get_username()), f"{study.slug}-codings.csv")


@study_view(Right.ANALYSE, "POST")
def import_sheet(request: HttpRequest, study: Study) -> HttpResponse:
    """A script sends the form, so that the coder keeps their place after a fault."""
    imported = import_sent_file(request, study)
    messages.success(request, str(imported))
    for warning in imported.warnings:
        messages.warning(request, warning)
    return JsonResponse({})


urlpatterns = [
    path("studies/<slug:slug>/coding/", coding, name="coding"),
    path("studies/<slug:slug>/coding/answers", answers),
    path("studies/<slug:slug>/coding/lemma", lemma),
    path("studies/<slug:slug>/coding/accept", accept),
    path("studies/<slug:slug>/coding/codings.csv", sheet),
    path("studies/<slug:slug>/coding/import", import_sheet),
]
