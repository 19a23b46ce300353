from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from experiments.api import analyses, participants, recruiters, studies
from experiments.api.errors import no_such_route

urlpatterns = [
    path("participations/<slug:token>/answers", participants.AnswersView.as_view()),
    path("participations/<slug:token>/finish", participants.FinishView.as_view()),
    path("participations/<slug:token>", participants.StateView.as_view()),
    path("studies/<slug:slug>/participations", studies.ParticipationsView.as_view()),
    path("studies", studies.StudiesView.as_view()),
    path("studies/<slug:slug>", studies.StudyView.as_view()),
    path("studies/<slug:slug>/judgments.<slug:ending>", studies.JudgmentsView.as_view()),
    path("studies/<slug:slug>/analyses", analyses.AnalysesView.as_view()),
    path("studies/<slug:slug>/analyses/<int:id>/<str:name>", analyses.ResultFileView.as_view()),
    path("studies/<slug:slug>/jobs", analyses.JobsView.as_view()),
    path("jobs/<int:id>", analyses.JobView.as_view()),
    path("jobs/<int:id>/cancel", analyses.CancelView.as_view()),
    path("webhooks/prolific", recruiters.ProlificWebhookView.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
    re_path("", no_such_route),
]
