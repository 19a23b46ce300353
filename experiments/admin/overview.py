"""The first page: the user's studies."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from experiments.admin.pages import page_view, show
from experiments.operations.access import Right, studies_for


@page_view()
def overview(request: HttpRequest) -> HttpResponse:
    return show(request, "overview", "Studies", studies=studies_for(request.user, Right.SEE))


urlpatterns = [path("", overview, name="index")]
