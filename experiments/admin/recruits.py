"""Recruiters' ids, to look someone up when they write in."""

from django.contrib import admin

from experiments.admin.base import ReadOnlyAdmin
from experiments.models.participation import lapse_time
from experiments.models.recruit import Recruit


@admin.register(Recruit)
class RecruitAdmin(ReadOnlyAdmin):
    study_path = "participation__study"
    list_display = ["person_id", "study", "participation", "standing", "recruiter_status", "credited_at"]
    list_filter = ["participation__study", "platform", "recruiter_status"]
    list_select_related = ["participation__study"]
    search_fields = ["person_id", "submission_id", "participation__participant"]
    fields = [*list_display, "platform", "submission_id", "project_id"]

    @admin.display(ordering="participation__study__slug")
    def study(self, recruit: Recruit) -> str:
        return recruit.participation.study.slug

    @admin.display(description="status")
    def standing(self, recruit: Recruit) -> str:
        return recruit.participation.status_at(lapse_time(recruit.participation.study)).replace("_", " ")
