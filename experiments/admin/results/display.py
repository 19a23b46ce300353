"""An analysis as the Results tab shows it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from analysis.display import as_text, heading_of
from analysis.prose import capitalised
from analysis.registry import ANALYSES, get_analysis
from analysis.results import FIGURE_FORMATS
from experiments.admin.forms.fields import summary_of
from experiments.models.job import JobState
from experiments.operations.display.result_labels import title_of
from experiments.operations.display.setting_labels import in_form_words, sorted_warnings
from experiments.operations.display.tables import Table
from experiments.operations.results.stored import AnalysisStatus

LONGEST_FIGURE = 14


class Badge(NamedTuple):
    words: str
    tone: str = ""


class AnalysisDisplay:
    def __init__(self, status: AnalysisStatus) -> None:
        self.status, self.name, self.analysis = status, status.name, status.analysis
        self.stored, self.job = status.stored, status.job
        self.is_known = self.analysis in ANALYSES
        self.result = self.stored.preview if self.stored else {}

    @property
    def title(self) -> str:
        return title_of(self.name, self.analysis)

    @property
    def topic(self) -> str:
        return get_analysis(self.analysis).topic if self.is_known else "other"

    @property
    def purpose(self) -> str:
        return summary_of(type(get_analysis(self.analysis))) if self.is_known else ""

    @property
    def has_failed(self) -> bool:
        return self.job is not None and self.job.state == JobState.FAILED

    @property
    def badge(self) -> Badge:
        if self.status.is_under_way:
            return Badge("Updating" if self.stored else "Working")
        if self.has_failed:
            return Badge("Failed", "error")
        if self.stored:
            return (
                Badge("Up to date", "success") if self.status.is_current else Badge("Out of date", "warning")
            )
        return Badge("At the end" if self.status.waits_for_the_end else "No result")

    @property
    def news(self) -> str:
        """What its job is doing, or why that gave no result."""
        return in_form_words(self.job.said, self.analysis) if self.job else ""

    @property
    def warnings(self) -> dict[str, list[str]]:
        return sorted_warnings(self.result)

    @cached_property
    def _summary(self) -> dict[str, str]:
        return dict(_labelled(self.result["summary"]))

    @property
    def headline(self) -> list[tuple[str, str]]:
        return [(label, text) for label, text in self._summary.items() if len(text) <= LONGEST_FIGURE]

    @property
    def details(self) -> list[tuple[str, str]]:
        return [(label, text) for label, text in self._summary.items() if len(text) > LONGEST_FIGURE]

    @property
    def settings(self) -> list[tuple[str, str]]:
        return list(_labelled(self.result["settings"]))

    @property
    def tables(self) -> list[tuple[str, str, Table]]:
        """Return each table with the names of its CSV file and, if it has one, of its LaTeX file."""
        lengths = self.result["lengths"]
        return [
            (
                f"{name}.csv",
                f"{name}.tex" if f"{name}.tex" in self._files else "",
                Table.of(name, rows, lengths[name]),
            )
            for name, rows in self.result["tables"].items()
            if rows
        ]

    @property
    def other_files(self) -> list[str]:
        shown = {f"{name}.{ending}" for name in self.result["figures"] for ending in FIGURE_FORMATS}
        shown |= {f"{name}.{ending}" for name in self.result["tables"] for ending in ("csv", "tex")}
        return [name for name in self._files if name not in shown]

    @cached_property
    def _files(self) -> list[str]:
        return list(self.stored.files.order_by("pk").values_list("name", flat=True)) if self.stored else []


def _labelled(values: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if value not in ([], {}, "", None):
            yield capitalised(heading_of(key)), f"{value:,}" if type(value) is int else as_text(value)
