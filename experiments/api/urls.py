from django.urls import path

from experiments.api import participants, people

urlpatterns = [
    path("participations/<slug:token>/answers", participants.AnswersView.as_view()),
    path("participations/<slug:token>/finish", participants.FinishView.as_view()),
    path("participations/<slug:token>", participants.StateView.as_view()),
    *people.urlpatterns,
    # Without `include`, the module is imported at its first request.
    path("", ("experiments.api.researcher_urls", None, None)),  # type: ignore[arg-type]
]
