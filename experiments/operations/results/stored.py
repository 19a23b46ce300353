"""Stored results, and whether each is still up to date."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

from django.db.models import Count, Max, Sum

from analysis.pydantic_faults import parse
from analysis.registry import ANALYSES, get_analysis
from experiments.models.job import Job, JobState
from experiments.models.participation import Answer, Decision, Status
from experiments.models.result import StoredResult
from experiments.models.study import Event, Study
from experiments.models.upload import Upload
from experiments.operations.jobs.scheduling import (
    ANALYSIS_KINDS,
    check_columns,
    is_final,
    planned_analyses,
    request_analysis,
    request_of,
)
from experiments.operations.refusals import NotFound, Refusal
from experiments.operations.results.second_tables import (
    check_tables,
    find_table,
    further_columns,
    named_tables,
)
from experiments.operations.study_lock_and_log import log_change
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.build.fingerprints import digest
from experiments.spec.schema.study import PlannedAnalysis

PREVIEW_ROWS = 50


@dataclass(frozen=True)
class DataVersion:
    """Digests of what a study's results depend on. Answers never change, so hashing who counts suffices."""

    design: str  # A digest of the version, the quota and the rules.
    data: str
    """A digest of the data and the design."""
    is_final: bool  # Whether the study is full or closed.
    is_settled: bool
    """False while a change awaits validation."""

    @classmethod
    def of(cls, study: Study) -> "DataVersion":
        study = Study.objects.get(pk=study.pk)
        spec = study.spec
        rules = [rule.model_dump(mode="json") for rule in spec.validation]
        style = [spec.figures.model_dump(mode="json")] if spec.figures else []
        design = digest([study.version.fingerprint, spec.participants_per_list, rules, *style])
        finished = study.participations.filter(status=Status.COMPLETED).order_by("number")
        decisions = Decision.objects.filter(participation__study=study).order_by("participation")
        rows = [
            *finished.values_list("number", "excluded", "exclusion_reason", "excluded_trials"),
            *decisions.values_list("participation", "excluded", "reason"),
        ]
        # A model that has finished can be asked about more stimuli.
        rows += [(str(at),) for at in finished.filter(model_run__isnull=False).values_list("finished_at")]
        codings = study.codings.aggregate(count=Count("pk"), revisions=Sum("revision"), last=Max("at"))
        rows += [tuple(map(str, codings.values()))] if codings["count"] else []
        if spec.has_annotation:
            answers = Answer.every.filter(participation__study=study)
            rows += [tuple(answers.aggregate(count=Count("pk"), last=Max("pk")).values())]
            rows += study.rulings.order_by("-pk").values_list("pk")[:1]
        return cls(design, digest([design, rows]), is_final(study), not study.awaits_validation)

    def digest_for(self, content: Mapping[str, Any]) -> str:
        """The digest to store with this result."""
        return self.data if rests_on_data(content) else self.design

    def is_current(self, stored: StoredResult) -> bool:
        if stored.analysis not in ANALYSES:
            return False
        if get_analysis(stored.analysis).hypothesis_test and stored.preview["interim"] == self.is_final:
            return False
        others = tables_behind(stored.request)
        own = [self.design, self.data] if self.is_settled else [self.design]
        return stored.basis in [with_tables(each, others) for each in own]


def tables_behind(request: Mapping[str, Any], *, settle: bool = False) -> list[Any]:
    """Return the current state of each second table. An upload never changes, but it can be deleted."""
    states: list[Any] = []
    for table in map(find_table, named_tables(request).values()):
        if isinstance(table, Study) and settle:
            validate_if_due(table)
        states.append(
            table and [table.pk, astuple(DataVersion.of(table)) if isinstance(table, Study) else None]
        )
    return states


def with_tables(own: str, others: list[Any]) -> str:
    """The digest of a result's own basis and of its second tables."""
    return digest([own, others]) if others else own


def rests_on_data(result: Mapping[str, Any]) -> bool:
    """Whether the result depends on judgments. An unknown analysis is assumed to."""
    if result.get("analysis") not in ANALYSES:
        return True
    return get_analysis(result["analysis"]).needs_judgments or bool(result["settings"].get("pilot"))


@dataclass(frozen=True)
class AnalysisStatus:
    """An analysis that is planned, stored or under way."""

    name: str
    request: dict[str, Any]  # The analysis and its settings, as from `request_of`.
    is_planned: bool
    stored: StoredResult | None
    is_current: bool  # Whether `stored` is up to date.
    waits_for_the_end: bool  # A planned test that runs once the study is full or closed.
    job: Job | None
    """The analysis's latest job, unless that job produced the stored result."""

    @property
    def analysis(self) -> str:
        return self.request["analysis"]

    @property
    def last_asked(self) -> dict[str, Any]:
        """The request to amend or retry. A failed job's settings take priority over an older result's."""
        if self.is_planned or self.job is None:
            return self.request
        asked = {key: value for key, value in self.job.arguments.items() if value not in (None, [], {})}
        # A generated name lists the settings, so it would be wrong once they are amended.
        is_made_up = self.name.startswith(f"{self.analysis} (")
        return {key: value for key, value in asked.items() if key != "name" or not is_made_up}

    @property
    def has_second_table(self) -> bool:
        return bool(named_tables(self.request))

    @property
    def is_under_way(self) -> bool:
        return self.job is not None and self.job.state in (JobState.QUEUED, JobState.RUNNING)


def analysis_statuses(holder: Study | Upload, basis: DataVersion | None = None) -> list[AnalysisStatus]:
    """The planned analyses in their order, and then the others."""
    planned: dict[str, PlannedAnalysis] = {}
    if isinstance(holder, Study):
        planned, basis = planned_analyses(holder.spec), basis or DataVersion.of(holder)
    results = {each.name: each for each in holder.results.defer("content").order_by("pk")}
    jobs = _latest_jobs(holder, results)
    found, is_over = [], basis is None or basis.is_final
    for name in dict.fromkeys([*planned, *results, *jobs]):
        stored, job = results.get(name), jobs.get(name)
        if name in planned:
            request = request_of(planned[name])
        else:
            request = stored.request if stored else jobs[name].arguments
        is_current = stored is not None and stored.request == request and _is_current(stored, basis)
        waits = name in planned and not is_over and get_analysis(request["analysis"]).hypothesis_test
        found.append(AnalysisStatus(name, request, name in planned, stored, is_current, waits, job))
    return found


def _is_current(stored: StoredResult, basis: DataVersion | None) -> bool:
    return (
        basis.is_current(stored) if basis else stored.basis == with_tables("", tables_behind(stored.request))
    )


def _latest_jobs(holder: Study | Upload, results: Mapping[str, StoredResult]) -> dict[str, Job]:
    jobs = holder.jobs.filter(kind__in=ANALYSIS_KINDS)
    latest = jobs.filter(pk__in=jobs.values("subject").annotate(last=Max("pk")).values("last"))
    return {job.subject: job for job in latest.order_by("pk") if _is_shown(job, results.get(job.subject))}


def _is_shown(job: Job, stored: StoredResult | None) -> bool:
    """Whether the job is under way, or ended with a reason for giving no result."""
    if job.finished_at is None:
        return True
    return bool(job.message) and (stored is None or not job.run or job.run >= stored.run)


def analysis_status(holder: Study | Upload, name: str) -> AnalysisStatus:
    for each in analysis_statuses(holder):
        if each.name == name:
            return each
    raise NotFound("There is no such analysis. It may have been deleted.")


def result_of(job: Job) -> StoredResult | None:
    if job.state != JobState.DONE or job.message or job.kind not in ANALYSIS_KINDS:
        return None
    results = StoredResult.objects.filter(study=job.study_id, upload=job.upload_id, name=job.subject)
    return results.only("pk").first()


def holder_of(job: Job) -> Study | Upload:
    if job.upload_id is not None:
        return Upload.objects.defer("content").get(pk=job.upload_id)
    return Study.objects.get(pk=job.study_id or 0)


def preview_of(content: Mapping[str, Any]) -> dict[str, Any]:
    """Cut a result's tables short, and put their full lengths under `lengths`."""
    tables = content["tables"]
    return {key: value for key, value in content.items() if key != "attachments"} | {
        "tables": {name: rows[:PREVIEW_ROWS] for name, rows in tables.items()},
        "lengths": {name: len(rows) for name, rows in tables.items()},
    }


def run_for(user: Any, holder: Study | Upload, planned: PlannedAnalysis) -> Job:
    """Queue an analysis for a user who may analyse the holder, if they may read any second table too."""
    check_tables(user, planned)
    return request_analysis(holder, planned, user.get_username())


def run_again(user: Any, holder: Study | Upload, name: str) -> Job:
    asked = parse(PlannedAnalysis, analysis_status(holder, name).last_asked | {"name": name})
    return run_for(user, holder, asked)


def run_instead(user: Any, holder: Study | Upload, planned: PlannedAnalysis, earlier: str) -> Job:
    """Queue an analysis from a form. If it amends an `earlier` one that failed, delete the failed job."""
    check_tables(user, planned)
    check_columns(holder, planned, further_columns(planned))
    job = request_analysis(holder, planned, user.get_username())
    if not isinstance(holder, Study) or earlier not in planned_analyses(holder.spec):
        holder.jobs.filter(kind__in=ANALYSIS_KINDS, subject=earlier, state=JobState.FAILED).delete()
    return job


def remove_analysis(holder: Study | Upload, name: str, by: str = "") -> None:
    """Delete a result that someone asked for, with its jobs."""
    stored = analysis_status(holder, name).stored
    if isinstance(holder, Study):
        if name in planned_analyses(holder.spec):
            raise Refusal("planned", "This analysis is part of the study's plan, so its result stays.")
        if stored and rests_on_data(stored.preview) and not stored.preview["simulated"]:
            log_change(holder, f"Deleted an unplanned result: {name}.", by, event=Event.DELETED_LOOK)
        else:
            log_change(holder, f"Deleted an analysis: {name}.", by)
    holder.jobs.filter(kind__in=ANALYSIS_KINDS, subject=name).delete()
    holder.results.filter(name=name).delete()
