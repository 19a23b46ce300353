"""Webhooks that recruiters call."""

from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied

from experiments.api.base import ApiModel
from experiments.api.errors import Error
from experiments.api.open_view import OpenView, as_json
from experiments.operations.recruiting.webhooks import is_from_prolific, receive_event


class WebhookReceipt(ApiModel):
    applied: bool
    """Whether the event changed a submission's status."""


class ProlificWebhookView(OpenView):
    @extend_schema(request=dict, responses={200: WebhookReceipt, 400: Error, 403: Error}, tags=["recruiters"])
    def post(self, request: HttpRequest) -> HttpResponse:
        """Receive Prolific's event `submission.status.change`. Its signature is the only credential."""
        timestamp = request.headers.get("X-Prolific-Request-Timestamp", "")
        signature = request.headers.get("X-Prolific-Request-Signature", "")
        if not is_from_prolific(request.body, timestamp, signature):
            raise PermissionDenied("The signature does not fit this server's FLORP_PROLIFIC_WEBHOOK_SECRET.")
        return as_json(WebhookReceipt(applied=receive_event(request.body)).model_dump())
