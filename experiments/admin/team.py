"""To be written."""

from django.urls import path

from experiments.admin.pages import show, study_view
from experiments.operations.access import Right

urlpatterns = [
    path(
        "studies/<slug:slug>/team/",
        study_view(Right.READ)(
            lambda request, study: show(request, "refusal", "team", study=study, tab="team")
        ),
        name="team",
    ),
    path(
        "studies/<slug:slug>/log/",
        study_view(Right.READ)(
            lambda request, study: show(request, "refusal", "log", study=study, tab="log")
        ),
        name="log",
    ),
]
