"""The judgments table, for researchers."""

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from analysis.formats.writers import FORMATS
from analysis.sources import SOURCES, read_sources
from experiments.api.base import study_for
from experiments.api.errors import Error
from experiments.operations.judgments import export_judgments
from experiments.operations.refusals import NotFound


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


urlpatterns = [
    path("studies/<slug:slug>/judgments.<slug:ending>", JudgmentsView.as_view()),
]
