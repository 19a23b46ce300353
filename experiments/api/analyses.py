"""Analyses of a study or of an uploaded table, and their results, for researchers."""

from collections.abc import Sequence
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, Literal

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from pydantic import BaseModel, RootModel, create_model
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.registry import ANALYSES, get_analysis
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.files import file_reply
from experiments.api.jobs import REFUSALS, JobDetail, job_reply
from experiments.api.paging import PAGING, Page, page_of
from experiments.models.result import ResultFile, StoredResult
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.access import Right
from experiments.operations.results.stored import analysis_statuses, remove_analysis, run_for
from experiments.operations.results.uploads import reach_upload
from experiments.spec.schema.study import PlannedAnalysis


class ResultRow(ApiModel):
    id: int
    name: str
    """The name in the study file, or else the name of the analysis."""
    as_of: datetime
    """When the judgments were read."""
    planned: bool
    """Whether the study runs this analysis by itself."""
    current: bool
    """False once the data, the rules, its settings or a second table have changed."""
    files: list[str]
    result: dict[str, Any]
    """The result, as `florp analyze --json` prints it."""


class Results(Page):
    analyses: list[ResultRow]


def _request_schema() -> type[BaseModel]:
    """For the documentation only: each analysis with its own settings."""
    shared: Any = {name: (field.annotation, field) for name, field in PlannedAnalysis.model_fields.items()}
    variants = [
        create_model(
            f"Run{name.title()}",
            __base__=get_analysis(name).settings,
            **shared | {"analysis": (Literal[name], ...)},
        )
        for name in ANALYSES
    ]
    return create_model("AnalysisRequest", __base__=RootModel[reduce(or_, variants)])  # type: ignore[misc, call-overload]


def _holder(request: Request, right: Right, slug: str = "", upload: int = 0) -> Study | Upload:
    return study_for(request, slug, right) if slug else reach_upload(request.user, pk=upload)


def _rows(holder: Study | Upload, results: Sequence[StoredResult]) -> list[ResultRow]:
    known = analysis_statuses(holder)
    return [
        ResultRow(
            id=stored.pk,
            name=stored.name,
            as_of=stored.as_of,
            planned=any(each.is_planned for each in known if each.name == stored.name),
            current=any(each.is_current for each in known if each.name == stored.name),
            files=list(stored.files.order_by("pk").values_list("name", flat=True)),
            result=stored.content,
        )
        for stored in results
    ]


class AnalysesView(APIView):
    @extend_schema(operation_id="list_results", parameters=PAGING, responses={200: Results, **REFUSALS})
    def get(self, request: Request, **whose: Any) -> Response:
        """List the latest result of each analysis."""
        holder = _holder(request, Right.READ, **whose)
        results, page = page_of(request, holder.results.order_by("name"))
        return Response(Results(analyses=_rows(holder, results), **page).model_dump(mode="json"))

    @extend_schema(request=_request_schema(), responses={202: JobDetail, 400: Error, **REFUSALS})
    def post(self, request: Request, **whose: Any) -> Response:
        """Run an analysis as a job. The body is written as an entry of `analyses` in a study file."""
        holder, planned = _holder(request, Right.ANALYSE, **whose), read_body(request, PlannedAnalysis)
        return job_reply(run_for(request.user, holder, planned), 202)


@extend_schema_view(get=extend_schema(operation_id="list_upload_results"))
class UploadAnalysesView(AnalysesView):
    pass


class ResultView(APIView):
    @extend_schema(responses={200: ResultRow, **REFUSALS})
    def get(self, request: Request, id: int, **whose: Any) -> Response:
        """Get one result."""
        holder = _holder(request, Right.READ, **whose)
        (row,) = _rows(holder, [get_object_or_404(holder.results, pk=id)])
        return Response(row.model_dump(mode="json"))

    @extend_schema(responses={204: None, 409: Error, **REFUSALS})
    def delete(self, request: Request, id: int, **whose: Any) -> Response:
        """Delete a result. A planned analysis cannot be deleted."""
        holder = _holder(request, Right.ANALYSE, **whose)
        name = get_object_or_404(holder.results.only("name"), pk=id).name
        remove_analysis(holder, name, request.user.get_username())
        return Response(status=204)


class ResultFileView(APIView):
    @extend_schema(
        operation_id="result_file", responses={(200, "application/octet-stream"): bytes, **REFUSALS}
    )
    def get(self, request: Request, id: int, name: str, **whose: Any) -> HttpResponse:
        """Download one table, figure or script of a result."""
        results = _holder(request, Right.READ, **whose).results.filter(pk=id)
        return file_reply(get_object_or_404(ResultFile, result__in=results, name=name).content, name)


@extend_schema_view(get=extend_schema(operation_id="upload_result_file"))
class UploadResultFileView(ResultFileView):
    pass


urlpatterns = [
    path("studies/<slug:slug>/analyses", AnalysesView.as_view()),
    path("studies/<slug:slug>/analyses/<int:id>", ResultView.as_view()),
    path("studies/<slug:slug>/analyses/<int:id>/<str:name>", ResultFileView.as_view()),
    path("uploads/<int:upload>/analyses", UploadAnalysesView.as_view()),
    path("uploads/<int:upload>/analyses/<int:id>", ResultView.as_view()),
    path("uploads/<int:upload>/analyses/<int:id>/<str:name>", UploadResultFileView.as_view()),
]
