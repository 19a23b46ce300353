"""The base of the views that anyone may call: the participant's, and recruiters' webhooks."""

from collections.abc import Mapping
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.renderers import JSONRenderer
from rest_framework.views import APIView

from experiments.api.errors import error_reply
from experiments.operations.monitoring.failed_writes import note_failed_write


class OpenView(APIView):
    """An APIView only so that the API's reference lists it.

    These views need no account, parser or renderer, which the inherited `dispatch` is slow to set up.
    """

    authentication_classes = permission_classes = ()

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {"Allow": ", ".join(self.allowed_methods), "Cache-Control": "no-store"}

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            if request.method not in self.allowed_methods:
                raise MethodNotAllowed(str(request.method))
            response: HttpResponse = getattr(self, str(request.method).lower())(request, **kwargs)
        except Exception as error:
            if isinstance(error, DatabaseError | InterfaceError):
                note_failed_write()
            reply = error_reply(error, None)
            response = as_json(reply.data, reply.status_code, reply.headers)
        for name, value in self.default_response_headers.items():
            response[name] = value
        return response


def as_json(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> HttpResponse:
    headers = {**(headers or {}), "Content-Type": "application/json"}
    return HttpResponse(JSONRenderer().render(data), status=status, headers=headers)
