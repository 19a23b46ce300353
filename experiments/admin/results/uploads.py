"""Tables that someone uploads to analyse, with no study around them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from experiments.admin.pages import page_view, show
from experiments.operations.results.uploads import MOST_BYTES, TOO_LARGE, add_upload, reach_upload, uploads_of


@page_view("GET", "HEAD", "POST")
def uploads(request: HttpRequest) -> HttpResponse:
    """A script sends the form, since a page that is shown again forgets which file was chosen."""
    if request.method == "POST":
        reading = {key: request.POST.get(key, "") for key in ("encoding", "sheet")}
        upload = add_upload(request.user, request.FILES.get("file"), **reading)
        return JsonResponse({"url": reverse("admin:upload", args=[upload.pk])})
    return show(
        request,
        "results/uploads",
        "Analyse a table",
        uploads=uploads_of(request.user).defer("first_rows"),
        most_bytes=MOST_BYTES,
        too_large=TOO_LARGE,
    )


@page_view("POST")
def delete(request: HttpRequest, upload: int) -> HttpResponse:
    reach_upload(request.user, pk=upload).delete()
    messages.success(request, "The table is deleted, with its results.")
    return redirect("admin:uploads")


urlpatterns = [
    path("tables/", uploads, name="uploads"),
    path("tables/<int:upload>/delete/", delete, name="delete-upload"),
]
