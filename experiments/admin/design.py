"""To be written."""

from django.urls import path

from experiments.admin.pages import show, study_view
from experiments.operations.access import Right

urlpatterns = [
    path(
        "studies/<slug:slug>/design/",
        study_view(Right.READ)(
            lambda request, study: show(request, "refusal", "design", study=study, tab="design")
        ),
        name="design",
    ),
]
