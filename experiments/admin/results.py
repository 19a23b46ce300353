"""A result's paragraph, figures and tables."""

import mimetypes
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path

from analysis.display import as_cell
from experiments.admin.base import ReadOnlyAdmin
from experiments.models.result import ResultFile, StoredResult

MOST_ROWS = 20


@admin.register(StoredResult)
class ResultAdmin(ReadOnlyAdmin):
    list_display = ["name", "study", "as_of"]
    list_filter = ["study"]
    list_select_related = ["study"]
    ordering = ["study", "name"]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.file)
        return [path("<int:pk>/files/<path:name>", view, name="result-file"), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if (stored := self.get_object(request, object_id)) is None:
            raise Http404
        result = stored.content
        tables = [
            {
                "name": name,
                "headings": list(rows[0]),
                "rows": [[as_cell(cell) for cell in row.values()] for row in rows[:MOST_ROWS]],
                "more": max(0, len(rows) - MOST_ROWS),
            }
            for name, rows in result["tables"].items()
            if rows
        ]
        context = {
            "title": f"{stored.study.title}: {stored.name}",
            "opts": self.opts,
            "original": stored,
            "result": result,
            "figures": list(result["figures"].items()),
            "tables": tables,
        }
        return render(
            request, "admin/experiments/result.html", self.admin_site.each_context(request) | context
        )

    def file(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        file = get_object_or_404(ResultFile, result__in=self.get_queryset(request), result=pk, name=name)
        return HttpResponse(bytes(file.content), mimetypes.guess_type(name)[0] or "text/plain; charset=utf-8")
