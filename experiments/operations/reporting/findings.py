"""The results that a report may show: those that are up to date with the data."""

import math
import time
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from analysis.base import Context, Progress
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.registry import ANALYSES, get_analysis
from experiments.models.job import Job
from experiments.models.participation import Answer
from experiments.models.result import StoredResult
from experiments.models.study import Study
from experiments.operations.display.result_labels import note_on, title_of
from experiments.operations.display.setting_labels import in_form_words, sorted_warnings
from experiments.operations.display.tables import Table
from experiments.operations.jobs.scheduling import queue_analysis, request_of
from experiments.operations.judgments.participant_variables import typed_questions
from experiments.operations.reporting.commitments import unstyled
from experiments.operations.reporting.identifiers import id_hider
from experiments.operations.results.analysing import analyze_as_planned
from experiments.operations.results.second_tables import check_for_team
from experiments.operations.results.stored import (
    AnalysisStatus,
    DataVersion,
    analysis_status,
    analysis_statuses,
    preview_of,
    result_of,
)
from experiments.operations.validation import verdicts
from experiments.spec.schema.study import PlannedAnalysis

SIMULATED = "[Simulated data]"
MOST_ROWS_IN_THE_TEXT = 16
MOST_ANSWERS_WHILE_WAITING = 300_000
POLL_SECONDS = 0.1
WAITS = "This test waits until the study is full or closed, since looking early inflates false positives."
LATE = (
    "It is still being worked out for the latest data, so it is left out. Download the report again once the "
    "Results tab shows it as up to date."
)
# These tables have a row for each person, stimulus or trial, so a report leaves them out.
LISTINGS = {"pairs", "raters", "scores", "modes", "stimuli", "excluded", "excluded_trials"}
LISTINGS |= {"stimulus_options", "typed_words"}
# A model's tables and figures that check it, and so go in the appendix.
DIAGNOSTICS = {"residuals", "modes", "thresholds", "correlations", "steps", "predictive", "predictive_check"}
# The tables of the researcher's own hypotheses, which come first.
STATED = {"planned", "simple", "equivalence"}
MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


@dataclass
class Finding:
    name: str
    analysis: str
    is_planned: bool
    picture_format: str
    typed: Collection[tuple[str, str]]  # The block and name of each question that takes free text.
    result: Mapping[str, Any] = field(default_factory=dict)  # The result's preview.
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # Each figure's file, by name.
    gap: str = ""
    """Why there is no result."""
    warnings: Mapping[str, list[str]] = field(default_factory=dict)
    is_overdue: bool = False
    """Whether a finished report should have had this result."""

    def show(self, stored: StoredResult) -> None:
        files = stored.files.filter(name__endswith=f".{self.picture_format}")
        self.result = stored.preview
        self.pictures = {file.name.rpartition(".")[0]: bytes(file.content) for file in files}

    @property
    def title(self) -> str:
        return title_of(self.name, self.analysis) + ("" if self.is_planned else ", not planned")

    @property
    def unmarked(self) -> str:
        return self.result["paragraph"].removeprefix("[Interim] ").removeprefix(f"{SIMULATED} ")

    @property
    def method(self) -> list[str]:
        return list(map(Message.from_dict, self.result["method"]))

    @property
    def is_test(self) -> bool:
        return self.analysis in ANALYSES and get_analysis(self.analysis).hypothesis_test

    @property
    def paragraphs(self) -> list[str]:
        """A test's paragraph is long, so its findings start a new one after its method."""
        text = self.result["paragraph"]
        if not (self.is_test and self.method and (last := self.method[-1]) in text):
            return [text]
        end = text.index(last) + len(last)
        return [each.strip() for each in (text[:end], text[end:]) if each]

    @property
    def figures(self) -> list[tuple[str, str]]:
        return [figure for name, figure in self._figures() if not self._is_detail(name)]

    @property
    def appended_figures(self) -> list[tuple[str, str]]:
        return [figure for name, figure in self._figures() if self._is_detail(name)]

    @property
    def tables(self) -> list[Table]:
        return [table for name, table in self._tables() if not self._is_detail(name, len(table.rows))]

    @property
    def appended_tables(self) -> list[Table]:
        return [table for name, table in self._tables() if self._is_detail(name, len(table.rows))]

    @property
    def has_appendix(self) -> bool:
        return bool(self.appended_tables or self.appended_figures)

    def _is_detail(self, name: str, rows: int = 0) -> bool:
        return rows > MOST_ROWS_IN_THE_TEXT or (self.is_test and name in DIAGNOSTICS)

    def _figures(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """By name, each caption with a data URL of the picture. An SVG shown as an image runs no script."""
        media_type = MEDIA_TYPES[self.picture_format]
        for name, caption in self.result.get("figures", {}).items():
            if name in self.pictures:
                yield name, (caption, f"data:{media_type};base64,{b64encode(self.pictures[name]).decode()}")

    def _tables(self) -> Iterator[tuple[str, Table]]:
        found = self.result.get("tables", {})
        for name in sorted(found, key=lambda name: name not in STATED):
            # What someone typed in a questionnaire could identify them.
            rows = [row for row in found[name] if (row.get("block"), row.get("question")) not in self.typed]
            # An imported participant's name may be a recruiter's id.
            if rows and name not in LISTINGS and "participant" not in rows[0]:
                table = Table.of(name, rows, self.result["lengths"][name] - len(found[name]) + len(rows))
                yield name, replace(table, note=note_on(rows[0], self.result["settings"]))


def _to_report(statuses: list[AnalysisStatus]) -> dict[str, AnalysisStatus]:
    """By name. A run that only restyles another's figures is the same analysis, and takes its place."""
    chosen: dict[str, AnalysisStatus] = {}
    for each in statuses:
        # A job's own request has the latest style, which the report then waits for.
        if each.job and each.is_under_way and each.job.arguments.get("figures") and not each.is_planned:
            asked = request_of(PlannedAnalysis.model_validate(each.job.arguments))
            each = replace(each, request=asked, is_current=False)
        alike = (name for name, other in chosen.items() if unstyled(other.request) == unstyled(each.request))
        if each.request.get("figures") and (name := next(alike, None)):
            chosen[name] = replace(each, is_planned=chosen[name].is_planned)
        elif each.is_planned or each.stored:
            chosen[each.name] = each
    return chosen


class _OutOfTime(BaseException):
    """The deadline has passed. An analysis's `except Exception` does not catch this."""


class Findings:
    """Works out what is missing or out of date until `seconds` have passed, and leaves the rest to jobs."""

    def __init__(self, seconds: float, progress: Progress, picture_format: str) -> None:
        self._deadline, self._progress = time.monotonic() + seconds, progress
        self._picture_format = picture_format

    def of(self, study: Study, basis: DataVersion, *, is_simulated: bool) -> Iterator[Finding]:
        hide, typed = id_hider(study), typed_questions(study)
        for name, each in _to_report(analysis_statuses(study, basis)).items():
            finding = Finding(hide(name), each.analysis, each.is_planned, self._picture_format, typed)
            self._fill(finding, each, study, may_test=basis.is_final or is_simulated)
            finding.gap = hide(finding.gap)
            if finding.result:
                finding.warnings = sorted_warnings(finding.result, hide)
            yield finding

    def _fill(self, finding: Finding, status: AnalysisStatus, study: Study, *, may_test: bool) -> None:
        if status.stored and status.is_current:
            finding.show(status.stored)
        elif status.analysis not in ANALYSES:
            finding.gap = "This version of Florp has no such analysis."
        elif get_analysis(status.analysis).hypothesis_test and not may_test:
            earlier = " An interim result from earlier is out of date, and is not shown."
            finding.gap = WAITS + earlier if status.stored else WAITS
        else:
            planned = PlannedAnalysis.model_validate(status.request)
            try:
                check_for_team(study, planned)
                self._work_out(finding, study, planned, status)
            except FlorpError as error:
                finding.gap = f"There is no result. {in_form_words(error, status.analysis)}"
                finding.is_overdue = status.is_planned and may_test
            except _OutOfTime:
                if not analysis_status(study, status.name).is_under_way:
                    queue_analysis(study, status.name, planned)
                finding.gap, finding.is_overdue = LATE, True

    def _work_out(
        self, finding: Finding, study: Study, planned: PlannedAnalysis, status: AnalysisStatus
    ) -> None:
        left, analysis = self._deadline - time.monotonic(), get_analysis(planned.analysis)
        if math.isfinite(left):
            answers = Answer.objects.filter(participation__study=study)
            last_took = status.stored.seconds if status.stored else 0
            is_long = last_took > left or (analysis.slow and not analysis.hypothesis_test)
            if is_long or answers[MOST_ANSWERS_WHILE_WAITING:].exists():
                raise _OutOfTime
        if verdicts.judge_elsewhere:
            finding.show(self._from_a_worker(study, status.name, planned))
            return
        result = analyze_as_planned(study, planned, Context(progress=self._report_progress))
        finding.pictures = {
            name: figure.render(self._picture_format) for name, figure in result.figures.items()
        }
        finding.result = preview_of(result.to_dict())

    def _from_a_worker(self, study: Study, name: str, planned: PlannedAnalysis) -> StoredResult:
        """Queue the analysis and wait. A web process must keep its time and memory for participants."""
        job = Job.objects.filter(pk=queue_analysis(study, name, planned))
        while job.filter(finished_at=None).exists():
            if time.monotonic() > self._deadline:
                raise _OutOfTime
            time.sleep(POLL_SECONDS)
        ended = job.first()
        if ended and ended.message:
            raise FlorpError(ended.said)
        if ended and (stored := result_of(ended)):
            return study.results.get(pk=stored.pk)
        raise FlorpError("Its job was cancelled.", code="job_cancelled")

    def _report_progress(self, fraction: float, message: str) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        self._progress(fraction, message)
