"""A study's distinct typed answers and their codings."""

from dataclasses import asdict
from typing import Any, get_args

from django.http import HttpRequest, HttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, StrictBool
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.pydantic_faults import parse
from analysis.sources import SOURCES, read_sources
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.files import file_reply
from experiments.api.paging import PAGING, Page, page_of
from experiments.api.uploads import FORM
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.coding.confirming import SentCoding, accept_suggestions, confirm
from experiments.operations.coding.listing import (
    AnswerFilter,
    AnswerRow,
    CodingProgress,
    CodingRow,
    Show,
    answer_rows,
    matching_answers,
    progress_of,
)
from experiments.operations.coding.sheets import MOST_BYTES, ImportedCodings, codings_csv, import_codings
from experiments.operations.judgments.typed_answers import tally_of
from experiments.operations.refusals import Invalid

REFUSALS = dict.fromkeys((400, 401, 403, 404), Error)
SOURCE = OpenApiParameter(
    "source", enum=[*SOURCES, "all"], many=True, description="By default all, less simulated ones."
)
FILTERS = [
    OpenApiParameter("show", str, enum=get_args(Show)),
    OpenApiParameter("search", str, description="Part of an answer, its spelling or its lemma."),
]


class DistinctAnswers(Page):
    progress: CodingProgress
    answers: list[AnswerRow]


class NewCoding(ApiModel, extra="forbid"):
    """A coding of one answer. Give a `lemma`, or set `nonword` or `nonverb`."""

    response: str
    """The answer, as the list of codings gives it."""
    corrected: str = ""
    """Its corrected spelling."""
    lemma: str = ""
    nonword: StrictBool = False
    nonverb: StrictBool = False
    revision: int = Field(default=0, ge=0)
    """The revision of the coding to replace, or 0 if there is none."""


class NewCodings(ApiModel, extra="forbid"):
    codings: list[NewCoding] = Field(max_length=1000)


class StoredCodings(ApiModel):
    saved: dict[str, CodingRow]
    """The codings that were stored, by answer."""
    conflicts: dict[str, CodingRow]
    """Codings that someone changed after the `revision` that was sent. They were not replaced."""
    unknown: list[str]
    """The answers that the study does not have."""
    progress: CodingProgress


class SuggestionAcceptance(ApiModel, extra="forbid"):
    plain_only: StrictBool = False
    """Accept only the suggestions that are marked `plain`."""


class AcceptedSuggestions(ApiModel):
    accepted: int
    progress: CodingProgress


class CodingImport(ApiModel):
    imported: int
    accepted: int
    """How many suggestions the file left unedited."""
    changed: int
    """How many of the imported codings replaced an earlier one."""
    unchanged: int
    warnings: list[str]


def _sources(request: Request | HttpRequest) -> list[str]:
    return read_sources(request.GET.getlist("source"))


def store_sent_codings(request: Request | HttpRequest, study: Study) -> dict[str, Any]:
    asked = [SentCoding(**each.model_dump()) for each in read_body(request, NewCodings).codings]
    outcome = confirm(study, asked, sources=_sources(request), by=request.user.get_username())
    return StoredCodings(
        saved={each.answer: CodingRow.model_validate(each) for each in outcome.saved},
        conflicts={each.answer: CodingRow.model_validate(each) for each in outcome.conflicts},
        unknown=outcome.unknown,
        progress=progress_of(study, tally_of(study, _sources(request))),
    ).model_dump(mode="json")


def import_sent_file(request: Request | HttpRequest, study: Study) -> ImportedCodings:
    is_form = (request.content_type or "").startswith("multipart/form-data")
    if not is_form or (file := request.FILES.get("file")) is None:
        raise Invalid(
            "invalid", "Choose a file, and send it as the field `file` of a multipart/form-data body."
        )
    reading = {key: request.POST.get(key, "").strip() or None for key in ("encoding", "sheet")}
    content, by = file.read(MOST_BYTES + 1), request.user.get_username()
    return import_codings(study, content, file.name or "The file", by=by, **reading)


class CodingsView(APIView):
    @extend_schema(
        operation_id="list_codings",
        parameters=[*FILTERS, SOURCE, *PAGING],
        responses={200: DistinctAnswers, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each distinct typed answer, commonest first, with its coding and the suggestion."""
        study = study_for(request, slug)
        tally, wanted = tally_of(study, _sources(request)), parse(AnswerFilter, request.query_params.dict())
        answers, page = page_of(request, matching_answers(study, tally, wanted))
        found = DistinctAnswers(
            answers=answer_rows(study, tally, answers), progress=progress_of(study, tally), **page
        )
        return Response(found.model_dump(mode="json"))

    @extend_schema(request=NewCodings, parameters=[SOURCE], responses={200: StoredCodings, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Confirm codings. Sending the same again changes nothing."""
        return Response(store_sent_codings(request, study_for(request, slug, Right.ANALYSE)))


class SheetView(APIView):
    @extend_schema(parameters=[SOURCE], responses={(200, "text/csv"): bytes, **REFUSALS})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The table that `florp code` prints."""
        content = codings_csv(
            study_for(request, slug), sources=_sources(request), by=request.user.get_username()
        )
        return file_reply(content, f"{slug}-codings.csv")


class ImportView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request={"multipart/form-data": FORM}, responses={200: CodingImport, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Store the codings in a table like `codings.csv`. One faulty row stops the whole import."""
        return Response(asdict(import_sent_file(request, study_for(request, slug, Right.ANALYSE))))


class AcceptView(APIView):
    @extend_schema(
        request=SuggestionAcceptance, parameters=[SOURCE], responses={200: AcceptedSuggestions, **REFUSALS}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Take the suggestion for every answer that has no coding, or only the plain suggestions."""
        study, body = study_for(request, slug, Right.ANALYSE), read_body(request, SuggestionAcceptance)
        sources, by = _sources(request), request.user.get_username()
        accepted = accept_suggestions(study, plain_only=body.plain_only, sources=sources, by=by)
        reply = AcceptedSuggestions(accepted=accepted, progress=progress_of(study, tally_of(study, sources)))
        return Response(reply.model_dump(mode="json"))


urlpatterns = [
    path("studies/<slug:slug>/codings", CodingsView.as_view()),
    path("studies/<slug:slug>/codings.csv", SheetView.as_view()),
    path("studies/<slug:slug>/codings/import", ImportView.as_view()),
    path("studies/<slug:slug>/codings/accept", AcceptView.as_view()),
]
