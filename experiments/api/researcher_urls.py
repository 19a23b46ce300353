"""The routes that participants never use."""

from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from experiments.api import (
    analyses,
    annotation,
    codings,
    jobs,
    judgments,
    model_respondents,
    recruiters,
    reports,
    studies,
    teams,
    uploads,
)
from experiments.api.errors import no_such_route

urlpatterns = [
    *studies.urlpatterns,
    *judgments.urlpatterns,
    *annotation.urlpatterns,
    *model_respondents.urlpatterns,
    *codings.urlpatterns,
    *analyses.urlpatterns,
    *jobs.urlpatterns,
    *reports.urlpatterns,
    *uploads.urlpatterns,
    *teams.urlpatterns,
    path("webhooks/prolific", recruiters.ProlificWebhookView.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
    re_path("", no_such_route),
]
