"""The first page: the user's studies."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import path

from experiments.admin.pages import page_view, show
from experiments.operations.access import Right, studies_for
from experiments.operations.places.progress import overviews_of
from experiments.operations.studies.drafts import drafts_of

PER_PAGE = 24


@page_view()
def overview(request: HttpRequest) -> HttpResponse:
    studies = studies_for(request.user, Right.SEE).order_by("-created_at", "-pk")
    in_archive = "archived" in request.GET
    archived = 0 if in_archive else studies.filter(archived_at__isnull=False).count()
    page = Paginator(studies.filter(archived_at__isnull=not in_archive), PER_PAGE).get_page(
        request.GET.get("page")
    )
    readable = studies_for(request.user, Right.READ).filter(pk__in=[each.pk for each in page])
    figures = {each.slug: each for each in overviews_of(list(readable))}
    return show(
        request,
        "running/study_list",
        "Archived studies" if in_archive else "Studies",
        page=page,
        rows=[(each, figures.get(each.slug)) for each in page],
        drafts=[] if page.has_previous() or in_archive else list(drafts_of(request.user)),
        archived=archived,
        in_archive=in_archive,
    )


urlpatterns = [path("", overview, name="index")]
