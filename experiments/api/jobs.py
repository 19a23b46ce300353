from contextlib import suppress
from datetime import datetime

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import ApiModel, study_for
from experiments.api.errors import Error
from experiments.api.paging import PAGING, Page, page_of
from experiments.models.job import Job
from experiments.operations.access import Right, reach
from experiments.operations.jobs.scheduling import ANALYSIS_KINDS
from experiments.operations.monitoring.job_list import call_off
from experiments.operations.refusals import NotFound
from experiments.operations.results.stored import result_of
from experiments.operations.results.uploads import reach_upload

REFUSALS = {401: Error, 403: Error, 404: Error}


class JobRow(ApiModel, from_attributes=True):
    id: int
    kind: str
    subject: str
    """What the job works on, such as the name of an analysis."""
    state: str
    """`queued`, `running`, `done`, `failed` or `cancelled`."""
    progress: float
    """From 0 to 1."""
    message: str
    """What the job is doing, or why it failed."""
    attempts: int
    created_at: datetime
    finished_at: datetime | None


class JobDetail(JobRow):
    result: int | None = None
    """The id of its result, once an analysis is done."""


class Jobs(Page):
    jobs: list[JobRow]


def job_reply(job: Job, status: int = 200) -> Response:
    detail = JobDetail.model_validate(job)
    detail.result = stored.pk if (stored := result_of(job)) else None
    return Response(detail.model_dump(mode="json"), status)


def _job_for(request: Request, id: int, right: Right) -> Job:
    with suppress(NotFound):
        return reach_upload(request.user, jobs=id).jobs.get(pk=id)
    return reach(request.user, right, jobs=id).jobs.get(pk=id)


class JobsView(APIView):
    @extend_schema(operation_id="list_jobs", parameters=PAGING, responses={200: Jobs, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The study's jobs, newest first."""
        jobs, page = page_of(request, study_for(request, slug).jobs.order_by("-pk"))
        return Response(Jobs(jobs=list(map(JobRow.model_validate, jobs)), **page).model_dump(mode="json"))


class JobView(APIView):
    @extend_schema(responses={200: JobDetail, **REFUSALS})
    def get(self, request: Request, id: int) -> Response:
        """A job, with its progress or the reason why it failed."""
        return job_reply(_job_for(request, id, Right.READ))


class CancelView(APIView):
    @extend_schema(request=None, responses={200: JobDetail, 409: Error, **REFUSALS})
    def post(self, request: Request, id: int) -> Response:
        """Cancel a job that has not ended. Except for an analysis, this needs the right to edit."""
        job = _job_for(request, id, Right.ANALYSE)
        if job.kind not in ANALYSIS_KINDS:
            job = _job_for(request, id, Right.EDIT)
        call_off(job, request.user.get_username())
        job.refresh_from_db()
        return job_reply(job)


urlpatterns = [
    path("studies/<slug:slug>/jobs", JobsView.as_view()),
    path("jobs/<int:id>", JobView.as_view()),
    path("jobs/<int:id>/cancel", CancelView.as_view()),
]
