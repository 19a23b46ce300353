"""Analyses, their results and their jobs, for researchers."""

import mimetypes
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, Literal

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, RootModel, create_model
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.registry import ANALYSES, get_analysis
from experiments.api.base import read_body, study_for
from experiments.api.errors import Error
from experiments.models.job import Job
from experiments.models.result import ResultFile, StoredResult
from experiments.operations.access import Right, reach
from experiments.operations.jobs.queueing import cancel
from experiments.operations.scheduling import request_analysis
from experiments.spec.schema import PlannedAnalysis

REFUSALS = {401: Error, 404: Error}
MOST_JOBS = 200


class JobRow(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    kind: str
    subject: str
    state: str
    progress: float
    message: str
    attempts: int
    created_at: datetime
    finished_at: datetime | None


class Jobs(BaseModel):
    jobs: list[JobRow]


class ResultRow(BaseModel):
    id: int
    name: str
    as_of: datetime
    files: list[str]
    result: dict[str, Any]


class Results(BaseModel):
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


def _job_reply(job: Job, status: int = 200) -> Response:
    return Response(JobRow.model_validate(job).model_dump(mode="json"), status)


def _result_row(stored: StoredResult) -> ResultRow:
    files = list(stored.files.order_by("pk").values_list("name", flat=True))
    return ResultRow(id=stored.pk, name=stored.name, as_of=stored.as_of, files=files, result=stored.content)


class AnalysesView(APIView):
    @extend_schema(responses={200: Results, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The latest result of each analysis."""
        rows = map(_result_row, study_for(request, slug).results.order_by("name"))
        return Response(Results(analyses=list(rows)).model_dump(mode="json"))

    @extend_schema(request=_request_schema(), responses={202: JobRow, 400: Error, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Run an analysis as a job. The body is written as an entry of `analyses` in a study file."""
        return _job_reply(
            request_analysis(study_for(request, slug, Right.ANALYSE), read_body(request, PlannedAnalysis)),
            202,
        )


class ResultFileView(APIView):
    @extend_schema(
        operation_id="result_file", responses={(200, "application/octet-stream"): bytes, **REFUSALS}
    )
    def get(self, request: Request, slug: str, id: int, name: str) -> HttpResponse:
        """One table, figure or script of a result."""
        file = get_object_or_404(ResultFile, result__study=study_for(request, slug), result=id, name=name)
        return HttpResponse(bytes(file.content), mimetypes.guess_type(name)[0] or "text/plain; charset=utf-8")


class JobsView(APIView):
    @extend_schema(responses={200: Jobs, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The study's latest 200 jobs, newest first."""
        rows = map(JobRow.model_validate, study_for(request, slug).jobs.order_by("-pk")[:MOST_JOBS])
        return Response(Jobs(jobs=list(rows)).model_dump(mode="json"))


class JobView(APIView):
    @extend_schema(responses={200: JobRow, **REFUSALS})
    def get(self, request: Request, id: int) -> Response:
        """A job, with its progress or the reason why it failed."""
        return _job_reply(reach(request.user, Right.READ, jobs=id).jobs.get(pk=id))


class CancelView(APIView):
    @extend_schema(request=None, responses={200: JobRow, **REFUSALS})
    def post(self, request: Request, id: int) -> Response:
        """Call a job off, if it has not ended."""
        job = reach(request.user, Right.ANALYSE, jobs=id).jobs.get(pk=id)
        cancel(job)
        job.refresh_from_db()
        return _job_reply(job)


urlpatterns = [
    path("studies/<slug:slug>/analyses", AnalysesView.as_view()),
    path("studies/<slug:slug>/analyses/<int:id>/<str:name>", ResultFileView.as_view()),
    path("studies/<slug:slug>/jobs", JobsView.as_view()),
    path("jobs/<int:id>", JobView.as_view()),
    path("jobs/<int:id>/cancel", CancelView.as_view()),
]
