"""Annotators, adjudication and the exports of their work."""

import json
from typing import Any, get_args

from django.http import HttpRequest, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, StrictBool
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.formats.writers import FORMATS
from analysis.pydantic_faults import parse
from analysis.sources import SOURCES, read_sources
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.files import export_reply, file_reply
from experiments.models.study import Study
from experiments.operations.access import Right, rights_of
from experiments.operations.annotation.adjudicating import CaseDecision, accept_agreed, decide_case
from experiments.operations.annotation.cases import (
    CaseOrder,
    CaseQueue,
    CaseRow,
    CaseState,
    queue,
    queue_by_doubt,
    tally,
)
from experiments.operations.annotation.exports import (
    DECISION_TABLES,
    CorpusExport,
    export_corpus,
    export_decisions,
)
from experiments.operations.annotation.labels import Labels
from experiments.operations.annotators import AnnotatorRow, annotator_rows, invite, revoke

REFUSALS = dict.fromkeys((400, 401, 403, 404, 409), Error)
SOURCE = OpenApiParameter("source", enum=list(SOURCES), many=True, description="By default people's.")


class Annotators(ApiModel):
    annotators: list[AnnotatorRow]


class AnnotatorName(ApiModel, extra="forbid"):
    name: str


class NewAnnotator(AnnotatorName):
    list: int | None = Field(default=None, strict=True)
    """The list to give them. By default the emptiest."""


class CaseFilter(ApiModel):
    state: CaseState = "disputed"
    order: CaseOrder = "items"
    after: int = Field(default=-1, ge=-1, lt=2**31)


class CaseCounts(ApiModel):
    counts: dict[str, int]
    """The number of cases in each state: disputed, unanimous, single and decided."""


class CaseAcceptance(ApiModel, extra="forbid"):
    single: StrictBool = False
    """Also accept the cases that only one annotator has answered."""


class AcceptedCases(ApiModel):
    accepted: int


def _annotators(request: Request, study: Study) -> dict[str, Any]:
    rows = annotator_rows(study, with_links=Right.EDIT in rights_of(request.user, study))
    return Annotators(annotators=rows).model_dump(mode="json")


def asked_cases(request: Request | HttpRequest, study: Study) -> dict[str, Any]:
    wanted = parse(CaseFilter, request.GET.dict())
    page = queue_by_doubt if wanted.order == "doubt" else queue
    return page(Labels(study), wanted.state, wanted.after).model_dump(mode="json")


def store_sent_decision(request: Request | HttpRequest, study: Study) -> dict[str, Any]:
    decision = read_body(request, CaseDecision)
    return decide_case(study, decision, request.user.get_username()).model_dump(mode="json")


def asked_corpus(
    request: Request | HttpRequest, study: Study, format: str, *, only_whole: bool = False
) -> tuple[CorpusExport, str]:
    """Return the corpus and its file's name."""
    annotator, block = (request.GET.get(key, "").replace("\0", "") for key in ("annotator", "block"))
    sources, by = tuple(read_sources(request.GET.getlist("source"))), request.user.get_username()
    written = export_corpus(
        study, format, annotator=annotator, block=block, sources=sources, by=by, only_whole=only_whole
    )
    name = "-".join(filter(None, [study.slug, block, annotator, "simulated" if written.simulated else ""]))
    return written, f"{name}.{format}"


def decisions_reply(
    request: Request | HttpRequest, study: Study, table: str, format: str
) -> HttpResponseBase:
    sources, by = tuple(read_sources(request.GET.getlist("source"))), request.user.get_username()
    pieces = export_decisions(study, table, format, sources=sources, exact="exact" in request.GET, by=by)
    return export_reply(pieces, f"{study.slug}-{table}", format)


class AnnotatorsView(APIView):
    @extend_schema(responses={200: Annotators, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """List each invited annotator's progress. Editors also get the links."""
        return Response(_annotators(request, study_for(request, slug)))

    @extend_schema(request=NewAnnotator, responses={200: AnnotatorRow, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Invite an annotator. The same name again gives the same link."""
        study, body = study_for(request, slug, Right.EDIT), read_body(request, NewAnnotator)
        name = invite(study, body.name, list_number=body.list, by=request.user.get_username()).name
        return Response(next(row for row in _annotators(request, study)["annotators"] if row["name"] == name))


class RevokeView(APIView):
    @extend_schema(request=AnnotatorName, responses={200: Annotators, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Revoke an annotator's link. Their answers stay."""
        study = study_for(request, slug, Right.EDIT)
        revoke(study, read_body(request, AnnotatorName).name, request.user.get_username())
        return Response(_annotators(request, study))


class CasesView(APIView):
    @extend_schema(
        operation_id="list_cases",
        parameters=[
            OpenApiParameter("state", enum=get_args(CaseState)),
            OpenApiParameter("order", enum=get_args(CaseOrder), description="By default the items' order."),
            OpenApiParameter("after", int, description="For the next page, the last reply's `after`."),
        ],
        responses={200: CaseQueue, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The queue for adjudication, by default of disputed cases."""
        return Response(asked_cases(request, study_for(request, slug)))

    @extend_schema(request=CaseDecision, responses={200: CaseRow, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Decide a case, or undo its decision."""
        return Response(store_sent_decision(request, study_for(request, slug, Right.ANALYSE)))


class CaseCountsView(APIView):
    @extend_schema(responses={200: CaseCounts, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """How many cases are in each state."""
        return Response({"counts": tally(Labels(study_for(request, slug)))})


class AcceptCasesView(APIView):
    @extend_schema(request=CaseAcceptance, responses={200: AcceptedCases, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Accept every case on which the annotators are unanimous."""
        study, body = study_for(request, slug, Right.ANALYSE), read_body(request, CaseAcceptance)
        return Response(
            {"accepted": accept_agreed(study, single=body.single, by=request.user.get_username())}
        )


class CorpusView(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("ending", location="path", description="conllulex or conllu."),
            OpenApiParameter("annotator", description="This annotator's labels, not the adjudicated ones."),
            OpenApiParameter("block", description="The block, in a study with several corpora."),
            SOURCE,
        ],
        responses={(200, "text/plain"): bytes, **REFUSALS},
    )
    def get(self, request: Request, slug: str, ending: str) -> HttpResponseBase:
        """The corpus, with its labels. The header `Florp-Warnings` says what it lacks, as a JSON list."""
        written, name = asked_corpus(request, study_for(request, slug), ending)
        reply = file_reply(written.content, name)
        reply["Florp-Warnings"] = json.dumps(
            [{"code": each.code, "detail": each} for each in written.warnings]
        )
        return reply


class DecisionsView(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("table", location="path", enum=DECISION_TABLES),
            OpenApiParameter("ending", location="path", enum=list(FORMATS)),
            SOURCE,
        ],
        responses={**{(200, each.media_type): bytes for each in FORMATS.values()}, **REFUSALS},
    )
    def get(self, request: Request, slug: str, table: str, ending: str) -> HttpResponseBase:
        """Download the current decisions (`adjudicated`), or their history (`decisions`)."""
        return decisions_reply(request, study_for(request, slug), table, ending)


urlpatterns = [
    path("studies/<slug:slug>/annotators", AnnotatorsView.as_view()),
    path("studies/<slug:slug>/annotators/revoke", RevokeView.as_view()),
    path("studies/<slug:slug>/cases", CasesView.as_view()),
    path("studies/<slug:slug>/cases/counts", CaseCountsView.as_view()),
    path("studies/<slug:slug>/cases/accept", AcceptCasesView.as_view()),
    path("studies/<slug:slug>/cases/<slug:table>.<slug:ending>", DecisionsView.as_view()),
    path("studies/<slug:slug>/corpus.<slug:ending>", CorpusView.as_view()),
]
