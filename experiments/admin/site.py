"""The admin: a workplace built around studies. Each area's module lists its own routes."""

from importlib import import_module
from typing import Any

from django.http import HttpRequest
from unfold.sites import UnfoldAdminSite

AREAS = ("overview", "design", "watch", "people", "payment", "results", "report", "team", "account")


class FlorpSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        """Any account may come in. What it finds there is a matter of its roles."""
        return request.user.is_active

    def get_urls(self) -> list[Any]:
        import_module("experiments.admin.users")
        ours = [route for area in AREAS for route in import_module(f"experiments.admin.{area}").urlpatterns]
        return [*ours, *super().get_urls()]
