"""Florp's routes, and some with the mistakes that the walk is there to catch."""

from django.http import HttpResponse
from django.urls import path

from annotation_site import urls
from experiments.admin.pages import page_view, study_view
from experiments.models.study import Study
from experiments.operations.access import Right, reach, rights_of
from experiments.operations.recruiting.roster import roster
from experiments.operations.study_lock_and_log import log_change


def unguarded(request, slug):
    return HttpResponse(Study.objects.get(slug=slug).title)


@page_view()
def admitting(request, slug):
    return HttpResponse(
        status=200 if Right.READ in rights_of(request.user, Study.objects.get(slug=slug)) else 403
    )


@study_view(Right.READ)
def naming(request, study):
    return HttpResponse(str(list(roster(study))))


@page_view()
def hasty(request, slug):
    log_change(Study.objects.get(slug=slug), "Acted before asking.")
    return HttpResponse(reach(request.user, Right.READ, slug=slug).slug)


@study_view(Right.EDIT)
def strict(request, study):
    return HttpResponse()


VIEWS = (unguarded, admitting, naming, hasty, strict)
urlpatterns = [
    *(path(f"admin/careless/<slug:slug>/{each.__name__}/", each) for each in VIEWS),
    *urls.urlpatterns,
]
