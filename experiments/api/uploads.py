"""Uploaded tables, for the researcher who sent them."""

from datetime import datetime

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import ApiModel
from experiments.api.errors import Error
from experiments.api.paging import PAGING, Page, page_of
from experiments.operations.refusals import Invalid
from experiments.operations.results.uploads import add_upload, reach_upload, uploads_of

FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {"type": "string", "format": "binary"},
        "encoding": {"type": "string"},
        "sheet": {"type": "string"},
    },
}


class UploadRow(ApiModel, from_attributes=True):
    id: int
    name: str
    rows: int
    columns: list[str]
    warnings: list[str]
    created_at: datetime


class Uploads(Page):
    uploads: list[UploadRow]


class UploadsView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="list_uploads", parameters=PAGING, responses={200: Uploads, 401: Error})
    def get(self, request: Request) -> Response:
        """Your tables, newest first."""
        found, page = page_of(request, uploads_of(request.user))
        rows = list(map(UploadRow.model_validate, found))
        return Response(Uploads(uploads=rows, **page).model_dump(mode="json"))

    @extend_schema(
        request={"multipart/form-data": FORM}, responses={201: UploadRow, 400: Error, 401: Error, 409: Error}
    )
    def post(self, request: Request) -> Response:
        """Upload any file that `florp analyze` reads."""
        if not request.content_type.startswith("multipart/form-data"):
            raise Invalid("invalid", "Send the table as the field `file` of a multipart/form-data body.")
        reading = {key: request.POST.get(key, "") for key in ("encoding", "sheet")}
        upload = add_upload(request.user, request.FILES.get("file"), **reading)
        return Response(UploadRow.model_validate(upload).model_dump(mode="json"), 201)


class UploadView(APIView):
    @extend_schema(responses={200: UploadRow, 401: Error, 404: Error})
    def get(self, request: Request, upload: int) -> Response:
        """A table, as it was read."""
        row = UploadRow.model_validate(reach_upload(request.user, pk=upload))
        return Response(row.model_dump(mode="json"))

    @extend_schema(responses={204: None, 401: Error, 404: Error})
    def delete(self, request: Request, upload: int) -> Response:
        """Delete a table, with its results and jobs."""
        reach_upload(request.user, pk=upload).delete()
        return Response(status=204)


urlpatterns = [
    path("uploads", UploadsView.as_view()),
    path("uploads/<int:upload>", UploadView.as_view()),
]
