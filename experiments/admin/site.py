"""The admin: a workplace built around studies. Each area's module lists its own routes."""

from importlib import import_module
from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest

AREAS = (
    "running.study_list",
    "editor.views",
    "editor.from_corpus",
    "running.dashboard",
    "running.archiving_and_deleting",
    "running.people",
    "running.payment",
    "running.coding",
    "running.annotation",
    "running.language_models",
    "results.views",
    "results.report",
    "editor.next_study",
    "accounts.team",
    "accounts.own_account",
    "accounts.signing_in",
    "accounts.accepting_invitation",
    "accounts.log",
    "accounts.users",
)


class FlorpSite(AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        """Admit any active account. Its roles decide what it can see."""
        return request.user.is_active

    def get_urls(self) -> list[Any]:
        """Only Florp's routes. Django's own serve lists of models, which this admin does not have."""
        return [route for area in AREAS for route in import_module(f"experiments.admin.{area}").urlpatterns]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []
