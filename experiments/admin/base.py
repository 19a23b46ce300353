"""What the admin's pages share."""

from typing import Any, ClassVar

from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from experiments.operations.studies import studies_for


class ReadOnlyAdmin(ModelAdmin):
    """Rows change only through operations, which keep the rules and the log."""

    study_path: ClassVar[str] = "study"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(**{f"{self.study_path}__in": studies_for(request.user)})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
