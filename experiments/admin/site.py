"""The admin: a workplace built around studies. Each area's module lists its own routes."""

from importlib import import_module
from typing import Any

from django.http import HttpRequest
from unfold.sites import UnfoldAdminSite

AREAS = (
    "overview",
    "design",
    "corpus",
    "watch",
    "retiring",
    "people",
    "payment",
    "coding",
    "annotation",
    "asking",
    "results",
    "report",
    "next_study",
)
TEAM_AREAS = ("team", "account", "entrance", "joining", "log", "users")


class FlorpSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        """Any account may come in. What it finds there is a matter of its roles."""
        return request.user.is_active

    def get_urls(self) -> list[Any]:
        """None of Django's or unfold's own, which serve lists of models."""
        areas = (*AREAS, *TEAM_AREAS)
        return [route for area in areas for route in import_module(f"experiments.admin.{area}").urlpatterns]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []
