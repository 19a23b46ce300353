"""Every error is JSON, with a `detail` for people and a stable `code` for programs."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError, InterfaceError
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException
from rest_framework.response import Response

from analysis.errors import FlorpError
from analysis.pydantic_faults import InvalidDeclaration
from experiments.api.base import ApiModel
from experiments.operations.refusals import Forbidden, Invalid, NotFound, Refusal, TooOften

logger = logging.getLogger(__name__)


class Error(ApiModel):
    detail: str
    """A message for people."""
    code: str
    """A stable name for the error, for programs."""


def error_reply(error: Exception, context: Any) -> Response:
    if isinstance(error, TooOften):
        reply = _reply(429, error.code, str(error))
        reply["Retry-After"] = "10"
        return reply
    if isinstance(error, Refusal):
        return _reply(400 if isinstance(error, Invalid) else 409, error.code, str(error), **error.facts)
    if isinstance(error, NotFound | Http404):
        return _reply(404, "not_found", str(error))
    if isinstance(error, Forbidden):
        return _reply(403, "forbidden", str(error))
    if isinstance(error, InvalidDeclaration):
        return _reply(400, "invalid", str(error), faults=[fault.to_dict() for fault in error.faults])
    if isinstance(error, FlorpError):
        return _reply(400, "invalid", str(error))
    if isinstance(error, RequestDataTooBig):
        return _reply(
            413, "too_large", "A request holds at most 1 MB, apart from files. Send less at a time."
        )
    if isinstance(error, APIException):
        reply = _reply(error.status_code, error.default_code, str(error.detail))
        if error.status_code == 401:
            reply["WWW-Authenticate"] = "Token"
        return reply
    logger.error("A request failed.", exc_info=error)
    if isinstance(error, DatabaseError | InterfaceError):
        return _reply(503, "unavailable", "The database cannot be used just now. Send this again.")
    return _reply(500, "server_error", "Florp met an unexpected error, which is in the server's log.")


def _reply(status: int, code: str, detail: str, **facts: Any) -> Response:
    return Response({"detail": detail, "code": code, **facts}, status)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = "There is no such route. /api/v1/docs lists them."
    return JsonResponse({"detail": detail, "code": "not_found"}, status=404)
