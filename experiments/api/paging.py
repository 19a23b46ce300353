"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from pydantic import Field
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from analysis.pydantic_faults import parse
from experiments.api.base import ApiModel

PAGING = [
    OpenApiParameter("page", int, description="From 1."),
    OpenApiParameter("page_size", int, description="By default 200, and at most 1,000."),
]


class _PageQuery(ApiModel):
    page: int = Field(default=1, ge=1)
    page_size: int = Field(default=200, ge=1, le=1000)


class Page(ApiModel):
    count: int
    """The number of results on all pages together."""
    next: str | None
    """The path and query of the next page, or null on the last."""


def page_of(request: Request, rows: QuerySet[Any] | Sequence[Any]) -> tuple[Sequence[Any], dict[str, Any]]:
    """The ordered rows of the page that was asked for, and the fields of its `Page`."""
    asked = parse(_PageQuery, request.query_params.dict())
    paginator = Paginator(rows, asked.page_size)
    found = list(paginator.page(asked.page)) if asked.page <= paginator.num_pages else []
    following = replace_query_param(request.get_full_path(), "page", asked.page + 1)
    return found, {"count": paginator.count, "next": following if asked.page < paginator.num_pages else None}
