"""Language models as respondents, for researchers."""

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.formats.writers import FORMATS
from analysis.language_models.prompting.endpoints import endpoint_names
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.files import export_reply
from experiments.api.jobs import REFUSALS, JobRow
from experiments.operations.access import Right
from experiments.operations.model_respondents.grid import Estimate, Grid
from experiments.operations.model_respondents.job import request_answers, require_endpoint_permission
from experiments.operations.model_respondents.listing import ModelRow, export_calls, model_rows
from experiments.operations.model_respondents.request import RequestedRuns


class ModelRequest(RequestedRuns):
    training_text: str = ""
    """The text to train the baselines trigram and lstm on."""
    dry_run: bool = False
    """Count the calls, but ask nothing."""


class ModelJob(Estimate, ApiModel):
    job: JobRow | None
    """Null in a dry run."""


class Models(ApiModel):
    models: list[ModelRow]
    endpoints: list[str]
    """The names of the endpoints that are set up on this server."""


class ModelsView(APIView):
    @extend_schema(operation_id="list_models", responses={200: Models, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The language models that have answered, each with its revision and settings."""
        models = Models(models=model_rows(study_for(request, slug)), endpoints=endpoint_names())
        return Response(models.model_dump(mode="json"))

    @extend_schema(
        operation_id="ask_models",
        request=ModelRequest,
        responses={200: ModelJob, 202: ModelJob, 400: Error, **REFUSALS},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Have language models take the study, as one job. Stimuli already answered are skipped."""
        study, body = study_for(request, slug, Right.EDIT), read_body(request, ModelRequest)
        asked, job = RequestedRuns(**body.model_dump(include=set(RequestedRuns.model_fields))), None
        if body.dry_run:
            estimate = Grid(study, asked, training=body.training_text).estimate()
        else:
            require_endpoint_permission(request.user, asked)
            job, estimate = request_answers(
                study, asked, training=body.training_text, by=request.user.get_username()
            )
        reply = ModelJob(**dict(estimate), job=JobRow.model_validate(job) if job else None)
        return Response(reply.model_dump(mode="json"), 202 if job else 200)


class CallsView(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("ending", location="path", enum=list(FORMATS))],
        responses={**{(200, each.media_type): bytes for each in FORMATS.values()}, **REFUSALS},
    )
    def get(self, request: Request, slug: str, ending: str) -> StreamingHttpResponse:
        """Every prompt that a model was given, with its raw reply."""
        pieces = export_calls(study_for(request, slug), ending, by=request.user.get_username())
        return export_reply(pieces, f"{slug}-calls", ending)


urlpatterns = [
    path("studies/<slug:slug>/models", ModelsView.as_view()),
    path("studies/<slug:slug>/calls.<slug:ending>", CallsView.as_view()),
]
