"""What recruiters call."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.errors import Error
from experiments.api.participants import OpenView
from experiments.operations.recruiting.webhooks import is_from_prolific, receive_event


class Received(BaseModel):
    applied: bool


class ProlificWebhookView(OpenView):
    @extend_schema(request=dict, responses={200: Received, 400: Error, 403: Error}, tags=["recruiters"])
    def post(self, request: Request) -> Response:
        """For Prolific's event `submission.status.change`. Its signature is the only credential."""
        timestamp = request.headers.get("X-Prolific-Request-Timestamp", "")
        signature = request.headers.get("X-Prolific-Request-Signature", "")
        if not is_from_prolific(request.body, timestamp, signature):
            raise PermissionDenied("The signature does not fit this server's FLORP_PROLIFIC_WEBHOOK_SECRET.")
        return Response(Received(applied=receive_event(request.body)).model_dump())
