"""Participations, answers, jobs and the log, to look through."""

from django.contrib import admin

from experiments.admin.base import ReadOnlyAdmin
from experiments.models.job import Job
from experiments.models.participation import Answer, Participation, lapse_time
from experiments.models.study import Change


@admin.register(Participation)
class ParticipationAdmin(ReadOnlyAdmin):
    list_display = [
        "participant",
        "study",
        "number",
        "source",
        "stimulus_list",
        "standing",
        "exclusion_reason",
    ]
    list_filter = ["study", "source", "status", "excluded"]
    list_select_related = ["study", "stimulus_list"]
    search_fields = ["participant"]
    # The token is the participant's credential, and so is not among them.
    fields = [*list_display, "version", "started_at", "consented_at", "last_seen", "finished_at"]

    @admin.display(description="status")
    def standing(self, participation: Participation) -> str:
        return participation.status_at(lapse_time(participation.study)).replace("_", " ")


@admin.register(Answer)
class AnswerAdmin(ReadOnlyAdmin):
    study_path = "participation__study"
    list_display = ["participation", "position", "stimulus", "response", "rt_ms", "answered_at"]
    list_filter = ["participation__study", "participation__source"]
    list_select_related = ["participation", "stimulus"]
    search_fields = ["participation__participant"]
    fields = [*list_display, "away_ms"]
    show_full_result_count = False


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "study", "state", "message", "created_at"]
    list_filter = ["study", "state"]
    list_select_related = ["study"]


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["description", "study", "by", "at"]
    list_filter = ["study"]
    list_select_related = ["study"]
