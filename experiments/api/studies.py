"""Studies, their participations and their judgments, for researchers."""

from datetime import datetime
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.formats.writers import FORMATS
from analysis.sources import SOURCES, read_sources
from experiments.api.base import study_for
from experiments.api.errors import Error
from experiments.api.participants import StartView
from experiments.models.participation import lapse_time
from experiments.operations.judgments import export_judgments
from experiments.operations.progress import StudyProgress, progress_of
from experiments.operations.refusals import NotFound
from experiments.operations.studies import studies_for


class Studies(BaseModel):
    studies: list[StudyProgress]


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


class StudiesView(APIView):
    @extend_schema(operation_id="list_studies", responses={200: Studies, 401: Error})
    def get(self, request: Request) -> Response:
        """Every study, with the places on its lists."""
        studies = [progress_of(study) for study in studies_for(request.user).order_by("slug")]
        return Response(Studies(studies=studies).model_dump())


class StudyView(APIView):
    @extend_schema(responses={200: StudyProgress, 401: Error, 404: Error})
    def get(self, request: Request, slug: str) -> Response:
        """A study, with the places on its lists."""
        return Response(progress_of(study_for(request, slug)).model_dump())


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


class JudgmentsView(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("ending", location="path", enum=list(FORMATS)),
            OpenApiParameter("source", enum=[*SOURCES, "all"], many=True, description="By default people's."),
            OpenApiParameter("exact", bool, description="In CSV, leave would-be formulas as typed."),
        ],
        responses={**{(200, each.media_type): bytes for each in FORMATS.values()}, 401: Error, 404: Error},
    )
    def get(self, request: Request, slug: str, ending: str) -> StreamingHttpResponse:
        """The judgments table, streamed."""
        study = study_for(request, slug)
        if ending not in FORMATS:
            raise NotFound(f"There is no format '{ending}'. Choose from: {', '.join(FORMATS)}.")
        sources = read_sources(request.query_params.getlist("source"))
        exact = request.query_params.get("exact", "false").lower() in ("", "1", "true")
        return StreamingHttpResponse(
            export_judgments(study, ending, sources=sources, exact=exact),
            content_type=FORMATS[ending].media_type,
            headers={"Content-Disposition": f'attachment; filename="{study.slug}.{ending}"'},
        )
