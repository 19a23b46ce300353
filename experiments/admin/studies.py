"""Studies: their places, their results and their exports."""

from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path

from analysis.errors import FlorpError
from analysis.formats.writers import FORMATS
from analysis.sources import read_sources
from experiments.admin.base import ReadOnlyAdmin
from experiments.models.study import Study
from experiments.operations.judgments import export_judgments
from experiments.operations.progress import progress_of


@admin.register(Study)
class StudyAdmin(ReadOnlyAdmin):
    study_path = "pk"
    list_display = ["title", "slug", "state", "usable_participants"]
    search_fields = ["title", "slug"]
    ordering = ["-created_at"]

    def usable_participants(self, study: Study) -> str:
        now = progress_of(study)
        return f"{now.usable:,} of {now.quota:,}"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.export)
        return [path("<int:pk>/judgments.<slug:ending>", view, name="export"), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if (study := self.get_object(request, object_id)) is None:
            raise Http404
        context = {
            "title": study.title,
            "opts": self.opts,
            "original": study,
            "progress": progress_of(study),
            "results": study.results.order_by("name"),
            "jobs": study.jobs.exclude(state__in=["done", "cancelled"]).order_by("-pk")[:10],
            "sources": sorted(set(study.participations.values_list("source", flat=True))),
            "formats": FORMATS,
            "changes": study.changes.order_by("-pk")[:10],
        }
        return render(
            request, "admin/experiments/study.html", self.admin_site.each_context(request) | context
        )

    def export(self, request: HttpRequest, pk: int, ending: str) -> StreamingHttpResponse:
        study = get_object_or_404(self.get_queryset(request), pk=pk)
        try:
            format, sources = FORMATS[ending], read_sources(request.GET.getlist("source"))
        except (KeyError, FlorpError):
            raise Http404 from None
        return StreamingHttpResponse(
            export_judgments(study, ending, sources=sources),
            content_type=format.media_type,
            headers={"Content-Disposition": f'attachment; filename="{study.slug}.{ending}"'},
        )
