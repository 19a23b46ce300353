"""Reading requests, and finding the study that a researcher asks for."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.http import HttpRequest
from pydantic import BaseModel
from pydantic_core import from_json
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from analysis.pydantic_faults import parse
from experiments.models.study import Study
from experiments.operations.access import Right, reach
from experiments.operations.refusals import Invalid

M = TypeVar("M", bound=BaseModel)


class ApiModel(BaseModel, use_attribute_docstrings=True, defer_build=True):
    """A request or a reply. The docstrings of its fields go into the API's reference."""


class IgnoreAccept(BaseContentNegotiation):
    """A route has one format, whatever a client's Accept header says."""

    def select_parser(self, request: Request, parsers: Iterable[Any]) -> Any:
        return next(iter(parsers))

    def select_renderer(self, request: Request, renderers: Iterable[Any], format_suffix: Any = None) -> Any:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def read_body(request: Request | HttpRequest, model: type[M]) -> M:
    body = request.body or b"{}"
    # PostgreSQL stores no NUL. Escaped backslashes go first, so that a typed \u0000 is left alone.
    if rb"\u0000" in body.replace(rb"\\", b""):
        raise Invalid("invalid", "Text cannot hold a NUL character.")
    try:
        data = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise Invalid("invalid", f"The body is not JSON: {error}.") from None
    return parse(model, data)


def study_for(request: Request, slug: str, right: Right = Right.READ) -> Study:
    return reach(request.user, right, slug=slug)
