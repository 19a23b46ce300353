"""A study's participations and its dashboard, for researchers."""

from typing import Any, get_args

from django.http import HttpRequest
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import StrictBool
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.pydantic_faults import parse
from analysis.sources import SOURCES
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.paging import PAGING, Page, page_of
from experiments.api.participants import StartView
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.monitoring.dashboard import Dashboard, dashboard_of
from experiments.operations.monitoring.participations import (
    ParticipationDetail,
    ParticipationFilter,
    ParticipationRow,
    Standing,
    detail_of,
    matching,
    rows_of,
)
from experiments.operations.validation.verdicts import decide

REFUSALS = dict.fromkeys((401, 403, 404), Error)
FILTERS = [
    OpenApiParameter("search", str, description="Part of a pseudonym, or a whole recruiter id."),
    OpenApiParameter("standing", str, enum=get_args(Standing)),
    OpenApiParameter("source", str, enum=SOURCES),
    OpenApiParameter("list", int),
]


class Participations(Page):
    participations: list[ParticipationRow]


class ExclusionDecision(ApiModel, extra="forbid"):
    excluded: StrictBool | None
    """True to exclude, false to include, and null to leave it to the exclusion rules."""
    reason: str = ""
    """The reason, for the report. It is required unless `excluded` is null."""


class Withdrawal(ApiModel, extra="forbid"):
    confirm: str
    """The person's pseudonym, as a confirmation."""
    paid: StrictBool = False
    """Set this if they are owed nothing. Otherwise an unpaid finisher's id is kept until they are paid."""


def _row_reply(study: Study, number: int) -> Response:
    return Response(rows_of(study, [number])[0].model_dump(mode="json"))


class ParticipationsView(StartView):
    """Anyone may start a participation; only a researcher may list them."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        kind = StartView if self._is_start else APIView
        return kind.dispatch(self, request, *args, **kwargs)

    def get_authenticators(self) -> list[Any]:
        return [] if self._is_start else [each() for each in APIView.authentication_classes]

    def get_permissions(self) -> list[Any]:
        return [] if self._is_start else [each() for each in APIView.permission_classes]

    @property
    def _is_start(self) -> bool:
        return getattr(self.request, "method", None) == "POST"

    @extend_schema(
        operation_id="list_participations",
        parameters=[*FILTERS, *PAGING],
        responses={200: Participations, 400: Error, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Everyone who started, with or without answers, oldest first."""
        study = study_for(request, slug)
        wanted = parse(ParticipationFilter, request.query_params.dict())
        numbers, page = page_of(request, matching(study, wanted, request.user))
        return Response(
            Participations(participations=rows_of(study, numbers), **page).model_dump(mode="json")
        )


class ParticipationView(APIView):
    @extend_schema(responses={200: ParticipationDetail, **REFUSALS})
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One participation, with its answers, times and verdicts."""
        return Response(detail_of(study_for(request, slug), number, request.user).model_dump(mode="json"))


class DecisionView(APIView):
    @extend_schema(
        request=ExclusionDecision, responses={200: ParticipationRow, 400: Error, 409: Error, **REFUSALS}
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Exclude or restore a participation. If it is left to the rules, a job applies them."""
        study, body = study_for(request, slug, Right.EDIT), read_body(request, ExclusionDecision)
        decide(study, number, excluded=body.excluded, reason=body.reason, by=request.user.get_username())
        return _row_reply(study, number)


class WithdrawView(APIView):
    @extend_schema(request=Withdrawal, responses={200: ParticipationRow, 400: Error, **REFUSALS})
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Erase this person's answers and recruiter id for good, in all of their participations."""
        study, body = study_for(request, slug, Right.EDIT), read_body(request, Withdrawal)
        withdraw(study, number, confirm=body.confirm, paid=body.paid, by=request.user.get_username())
        return _row_reply(study, number)


class DashboardView(APIView):
    @extend_schema(responses={200: Dashboard, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """Places, drop-outs, durations, agreement and jobs."""
        return Response(dashboard_of(study_for(request, slug)).model_dump(mode="json"))


urlpatterns = [
    path("studies/<slug:slug>/dashboard", DashboardView.as_view()),
    path("studies/<slug:slug>/participations", ParticipationsView.as_view()),
    path("studies/<slug:slug>/participations/<int:number>", ParticipationView.as_view()),
    path("studies/<slug:slug>/participations/<int:number>/decision", DecisionView.as_view()),
    path("studies/<slug:slug>/participations/<int:number>/withdraw", WithdrawView.as_view()),
]
