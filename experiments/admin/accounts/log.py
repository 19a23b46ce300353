"""The Log tab: who changed or saw what in a study."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import path

from experiments.admin.pages import show, study_view
from experiments.models.study import Study
from experiments.operations.access import Right

PER_PAGE = 50


def words_asked(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]


def log_page(request: HttpRequest, entries: QuerySet[Any]) -> dict[str, Any]:
    """Return the context of log_entries.html: a page of the entries that match the search, newest first."""
    words = words_asked(request)
    if words:
        entries = entries.filter(Q(description__icontains=words) | Q(by__icontains=words))
    return {
        "words": words,
        "page": Paginator(entries.order_by("-pk"), PER_PAGE).get_page(request.GET.get("page")),
    }


@study_view(Right.READ)
def log(request: HttpRequest, study: Study) -> HttpResponse:
    return show(
        request, "accounts/log", "Log", study=study, tab="log", **log_page(request, study.changes.all())
    )


urlpatterns = [path("studies/<slug:slug>/log/", log, name="log")]
