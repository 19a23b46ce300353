"""A study's participations, for researchers."""

from datetime import datetime
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import study_for
from experiments.api.errors import Error
from experiments.api.participants import StartView
from experiments.models.participation import lapse_time


class ParticipationRow(BaseModel):
    participation: int
    participant: str
    source: str
    status: str
    version: int
    list: int | None
    started_at: datetime
    consented_at: datetime | None
    finished_at: datetime | None
    excluded: bool
    exclusion_reason: str


class Participations(BaseModel):
    participations: list[ParticipationRow]


class ParticipationsView(StartView):
    """Anyone may start a participation; only a researcher may list them."""

    def get_authenticators(self) -> list[Any]:
        return [] if self._is_start else [each() for each in APIView.authentication_classes]

    def get_permissions(self) -> list[Any]:
        return [] if self._is_start else [each() for each in APIView.permission_classes]

    @property
    def _is_start(self) -> bool:
        return getattr(self.request, "method", None) == "POST"

    @extend_schema(responses={200: Participations, 401: Error, 404: Error})
    def get(self, request: Request, slug: str) -> Response:
        """Everyone who started, with or without answers."""
        study = study_for(request, slug)
        found = study.participations.select_related("version", "stimulus_list").order_by("number")
        lapse = lapse_time(study)
        rows = [
            ParticipationRow.model_validate(
                vars(each)
                | {
                    "participation": each.number,
                    "status": each.status_at(lapse),
                    "version": each.version.number,
                }
                | {"list": each.stimulus_list and each.stimulus_list.number}
            )
            for each in found.defer("plan", "version__frozen", "stimulus_list__contents")
        ]
        return Response(Participations(participations=rows).model_dump(mode="json"))


urlpatterns = [
    path("studies/<slug:slug>/participations", ParticipationsView.as_view()),
]
