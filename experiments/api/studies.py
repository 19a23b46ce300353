"""Studies, for researchers."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import study_for
from experiments.api.errors import Error
from experiments.operations.access import Right, studies_for
from experiments.operations.progress import StudyProgress, progress_of


class Studies(BaseModel):
    studies: list[StudyProgress]


class StudiesView(APIView):
    @extend_schema(operation_id="list_studies", responses={200: Studies, 401: Error})
    def get(self, request: Request) -> Response:
        """Every study, with the places on its lists."""
        studies = [progress_of(study) for study in studies_for(request.user, Right.READ).order_by("slug")]
        return Response(Studies(studies=studies).model_dump())


class StudyView(APIView):
    @extend_schema(responses={200: StudyProgress, 401: Error, 404: Error})
    def get(self, request: Request, slug: str) -> Response:
        """A study, with the places on its lists."""
        return Response(progress_of(study_for(request, slug)).model_dump())


urlpatterns = [
    path("studies", StudiesView.as_view()),
    path("studies/<slug:slug>", StudyView.as_view()),
]
