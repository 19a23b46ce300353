from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from experiments.admin.pages import show, study_view
from experiments.models.participation import Answer
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.refusals import Invalid
from experiments.operations.studies.archiving_and_deleting import (
    delete_study,
    obstacle_to_deleting,
    set_archived,
)


@study_view(Right.EDIT, "POST")
def archive(request: HttpRequest, study: Study) -> HttpResponse:
    archived = request.POST.get("archived") != "no"
    set_archived(study, archived, request.user.get_username())
    messages.success(
        request, "The study is archived." if archived else "The study is back among your studies."
    )
    return redirect("admin:dashboard", study.slug)


@study_view(Right.MANAGE, "GET", "POST")
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    typed, fault = request.POST.get("confirm", ""), ""
    if request.method == "POST":
        try:
            delete_study(study, confirm=typed, by=request.user.get_username())
        except Invalid as error:
            fault = str(error)
        else:
            messages.success(request, f"The study “{study.title}” is deleted.")
            return redirect("admin:index")
    return show(
        request,
        "running/delete_study",
        "Delete the study",
        study=study,
        status=400 if fault else 200,
        obstacle=obstacle_to_deleting(study),
        people=study.participations.exclude(source="simulated").count(),
        answers=Answer.every.filter(participation__study=study)
        .exclude(participation__source="simulated")
        .count(),
        typed=typed,
        fault=fault,
    )


urlpatterns = [
    path("studies/<slug:slug>/archive/", archive, name="archive-study"),
    path("studies/<slug:slug>/delete/", delete, name="delete-study"),
]
