from django.http import HttpRequest, StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from analysis.formats.writers import FORMATS
from analysis.sources import SOURCES, read_sources
from experiments.api.base import study_for
from experiments.api.errors import Error
from experiments.api.files import export_reply, zip_reply
from experiments.models.study import Study
from experiments.operations.data.exporting import read_filters, take_export
from experiments.operations.data.psych_ds import psych_ds_files, zipped
from experiments.operations.judgments.filtered_export import VALUES

YES = ("", "1", "true")
FILTERS = [
    OpenApiParameter("source", enum=[*SOURCES, "all"], many=True, description="By default people's."),
    *(OpenApiParameter(column, enum=list(values), many=True) for column, values in VALUES.items()),
    *(OpenApiParameter(column, many=True) for column in ("block", "list", "version")),
    OpenApiParameter("where", many=True, description="`COLUMN=VALUE`, for a column of any name."),
]


class JudgmentsView(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("ending", location="path", enum=list(FORMATS)),
            *FILTERS,
            OpenApiParameter(
                "add_column", many=True, description="A questionnaire's question, `response_z` or `rt_ms_z`."
            ),
            OpenApiParameter("exact", bool, description="In CSV, do not escape formula-like text."),
            OpenApiParameter(
                "superseded", bool, description="Include annotators' earlier answers, marked as excluded."
            ),
        ],
        responses={
            **{(200, each.media_type): bytes for each in FORMATS.values()},
            **dict.fromkeys((400, 401, 403, 404), Error),
        },
    )
    def get(self, request: Request, slug: str, ending: str) -> StreamingHttpResponse:
        """Download the judgments table. To filter it, give any column's name as a parameter."""
        study, where = study_for(request, slug), dict(request.query_params.lists())
        exact = where.pop("exact", ["false"])[-1].lower() in YES
        # An experiment's item may have a column of this name.
        asked = where.pop("superseded", ["false"]) if study.spec.has_annotation else ["false"]
        revisions = asked[-1].lower() in YES
        add = where.pop("add_column", [])
        for column, values in read_filters(where.pop("where", [])).items():
            where[column] = [*where.get(column, []), *values]
        pieces = take_export(
            study, ending, where, exact=exact, revisions=revisions, add=add, by=request.user.get_username()
        )
        return export_reply(pieces, study.slug, ending)


def data_set_reply(request: Request | HttpRequest, study: Study) -> StreamingHttpResponse:
    sources, typed_text = read_sources(request.GET.getlist("source")), request.GET.get("typed_text") in YES
    files = psych_ds_files(study, sources, request.user.get_username(), typed_text=typed_text)
    return zip_reply(zipped(files, study.slug), f"{study.slug}-psych-ds")


class DataSetView(APIView):
    @extend_schema(
        parameters=[FILTERS[0], OpenApiParameter("typed_text", bool, description="Keep what people typed.")],
        responses={(200, "application/zip"): bytes, **dict.fromkeys((400, 401, 403, 404), Error)},
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download the study as a Psych-DS data set, with its study files and a codebook."""
        return data_set_reply(request, study_for(request, slug))


urlpatterns = [
    path("studies/<slug:slug>/psych-ds.zip", DataSetView.as_view()),
    path("studies/<slug:slug>/judgments.<slug:ending>", JudgmentsView.as_view()),
]
