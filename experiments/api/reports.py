from datetime import datetime

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import ApiModel, study_for
from experiments.api.files import LATEX, WORD, file_reply
from experiments.api.jobs import REFUSALS
from experiments.api.paging import PAGING, Page, page_of
from experiments.operations.access import Right
from experiments.operations.reporting.preregistering import (
    binding_preregistration,
    changes_since,
    preregister,
    preregistrations_of,
)


class PreregistrationRow(ApiModel, from_attributes=True):
    id: int
    at: datetime
    by: str
    begun: int
    """How many participations had begun, not counting simulated ones and models."""
    fingerprint: str
    """A digest of the commitments."""


class CommitmentChange(ApiModel):
    subject: str
    text: str


class Preregistrations(Page):
    preregistrations: list[PreregistrationRow]
    binding: int | None
    """The id of the preregistration that the report compares the study with."""
    changes: list[CommitmentChange]
    """What has changed since that preregistration."""


def _report_reply(request: Request, slug: str, ending: str) -> HttpResponse:
    from experiments.operations.reporting.report import write_report

    format = "latex" if ending == "tex" else ending
    written = write_report(study_for(request, slug), request.user.get_username(), format=format)
    return file_reply(written.content, written.name)


class ReportView(APIView):
    @extend_schema(responses={(200, "text/html"): str, **REFUSALS})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The report, as one HTML file. Results that are out of date are worked out first."""
        return _report_reply(request, slug, "html")


class ReportFileView(APIView):
    @extend_schema(
        operation_id="download_report",
        parameters=[OpenApiParameter("ending", location="path", enum=["html", "docx", "tex"])],
        responses={(200, "text/html"): str, (200, WORD): bytes, (200, LATEX): str, **REFUSALS},
    )
    def get(self, request: Request, slug: str, ending: str) -> HttpResponse:
        """The report as HTML or for Word, or its tables as LaTeX."""
        return _report_reply(request, slug, ending)


class PreregistrationsView(APIView):
    @extend_schema(
        operation_id="list_preregistrations", parameters=PAGING, responses={200: Preregistrations, **REFUSALS}
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the preregistrations, oldest first, and what has changed since."""
        study = study_for(request, slug)
        (found, page), binding = page_of(request, preregistrations_of(study)), binding_preregistration(study)
        reply = Preregistrations(
            preregistrations=list(map(PreregistrationRow.model_validate, found)),
            binding=binding.pk if binding else None,
            changes=[CommitmentChange(**each._asdict()) for each in changes_since(binding)]
            if binding
            else [],
            **page,
        )
        return Response(reply.model_dump(mode="json"))

    @extend_schema(request=None, responses={201: PreregistrationRow, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Preregister the study: record its current design, sample size, exclusion rules and analyses."""
        registered = preregister(study_for(request, slug, Right.EDIT), request.user.get_username())
        return Response(PreregistrationRow.model_validate(registered).model_dump(mode="json"), 201)


class PreregistrationView(APIView):
    @extend_schema(responses={(200, "text/html"): str, **REFUSALS})
    def get(self, request: Request, slug: str, id: int) -> HttpResponse:
        """Download the preregistration, exactly as it was recorded."""
        registered = get_object_or_404(preregistrations_of(study_for(request, slug)), pk=id)
        return file_reply(registered.document, f"{slug}-preregistration.html")


urlpatterns = [
    path("studies/<slug:slug>/report", ReportView.as_view()),
    path("studies/<slug:slug>/report.<slug:ending>", ReportFileView.as_view()),
    path("studies/<slug:slug>/preregistrations", PreregistrationsView.as_view()),
    path("studies/<slug:slug>/preregistrations/<int:id>", PreregistrationView.as_view()),
]
