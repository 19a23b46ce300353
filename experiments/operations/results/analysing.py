"""Analysing a stored study or an uploaded table, and storing the result."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from analysis.registry import get_analysis
from analysis.results import Result
from analysis.rows.rows_to_analyse import NothingToAnalyse, Selection
from analysis.runner import OpenTable, run_analysis
from experiments.models.job import Job, JobState
from experiments.models.participation import Status
from experiments.models.result import ResultFile
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.annotation.labels import decided_parts
from experiments.operations.jobs.limits import give_back_memory
from experiments.operations.jobs.scheduling import is_final, planned_analyses, request_of
from experiments.operations.judgments.default_sources import default_sources
from experiments.operations.judgments.table import judgments_frame
from experiments.operations.results.second_tables import check_for_team, opener_for
from experiments.operations.results.stored import (
    DataVersion,
    holder_of,
    preview_of,
    tables_behind,
    with_tables,
)
from experiments.operations.study_design import design_of
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.schema.study import PlannedAnalysis

INTERIM = Message(
    "This is an interim result: the study is neither full nor closed. Stopping because of it would inflate "
    "the rate of false positives.",
    code="interim",
)


def analyze_study(
    study: Study,
    name: str,
    settings: Mapping[str, Any],
    *,
    selection: Selection,
    context: Context,
    open_table: OpenTable | None = None,
) -> Result:
    analysis = get_analysis(name)
    validate_if_due(study)
    study = Study.objects.get(pk=study.pk)
    interim = analysis.hypothesis_test and not is_final(study)
    sources = selection.sources or (*default_sources(study), *analysis.further_sources)
    design = design_of(study)
    if analysis.sees_adjudication and set(sources) <= set(default_sources(study)):
        design = replace(design, adjudicated=decided_parts(study))
    context = replace(context, study=design)
    selection = replace(selection, sources=sources)
    # No variable holds the table here, so that the runner can free the rows that it leaves out.
    result = run_analysis(
        name,
        judgments_frame(study, sources, distinct_lists=analysis.sees_excluded),
        settings,
        selection=selection,
        context=context,
        open_table=open_table,
    )
    if "version" not in selection.where and _spans_edited_lists(study, list(sources)):
        result.warnings.append(
            Message(
                "Some judgments were made on lists that have since been edited. To leave them out, add "
                "{--where:version={version}}.",
                code="edited_lists",
                version=study.version.number,
            )
        )
    if interim:
        result.interim = True
        result.warnings.insert(0, INTERIM)
        result.paragraph = f"[Interim] {result.paragraph}"
    return result


def _spans_edited_lists(study: Study, sources: list[str]) -> bool:
    counted = study.participations.filter(
        status=Status.COMPLETED, excluded=False, source__in=sources, stimulus_list__isnull=False
    )
    return counted.exclude(stimulus_list__fingerprint__in=study.version.lists.values("fingerprint")).exists()


def analyze_upload(upload: Upload, planned: PlannedAnalysis, context: Context) -> Result:
    """Analyse an upload just as `florp analyze` would analyse the file."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, upload.name)).write_bytes(upload.content)

        def by_name(text: str) -> str:
            return text.replace(str(path), upload.name)

        try:
            result = run_analysis(
                planned.analysis,
                path,
                planned.settings,
                selection=Selection(planned.filters, planned.sources),
                context=context,
                encoding=upload.encoding or None,
                sheet=upload.sheet or None,
                open_table=opener_for(planned),
            )
        except FlorpError as error:
            raise FlorpError(error.message.changed(by_name)) from None
    result.warnings = [as_message(each).changed(by_name) for each in result.warnings]
    return result


def analyze_as_planned(study: Study, planned: PlannedAnalysis, context: Context) -> Result:
    selection = Selection(planned.filters, planned.sources)
    name, opener = planned.analysis, opener_for(planned)
    return analyze_study(
        study, name, planned.settings, selection=selection, context=context, open_table=opener
    )


def analysis_job(job: Job, context: Context) -> str | None:
    planned, holder = PlannedAnalysis.model_validate(job.arguments), holder_of(job)
    if isinstance(holder, Study) and job.subject in planned_analyses(holder.spec):
        check_for_team(holder, planned)
    run, as_of, clock, basis = _number_the_run(job, holder), timezone.now(), time.monotonic(), None
    others = tables_behind(request_of(planned), settle=True)
    if isinstance(holder, Upload):
        result = analyze_upload(holder, planned, context)
    else:
        validate_if_due(holder)
        basis = DataVersion.of(holder)
        try:
            result = analyze_as_planned(holder, planned, context)
        except NothingToAnalyse as nothing:
            holder.results.filter(name=job.subject, run__lt=run).delete()
            return nothing.message
    give_back_memory()
    files = []
    for name, data in result.files():
        context.progress(1, f"Writing {name}")
        files.append(ResultFile(name=name, content=data))
    content = result.to_dict()
    del result
    give_back_memory()
    fields = {
        "analysis": planned.analysis,
        "request": request_of(planned),
        "content": content,
        "preview": preview_of(content),
        "basis": with_tables(basis.digest_for(content) if basis else "", others),
        "seconds": time.monotonic() - clock,
        "as_of": as_of,
        "run": run,
    }
    _store(job, holder, fields, files)
    return None


@transaction.atomic
def _number_the_run(job: Job, holder: Study | Upload) -> int:
    """Give the run the next number. Results are ordered by this counter, since a clock can be set back."""
    row = type(holder).objects.filter(pk=holder.pk)
    row.update(analyses_run=F("analyses_run") + 1)
    run = row.values_list("analyses_run", flat=True).get()
    Job.objects.filter(pk=job.pk).update(run=run)
    return run


@transaction.atomic
def _store(job: Job, holder: Study | Upload, fields: dict[str, Any], files: list[ResultFile]) -> None:
    list(type(holder).objects.select_for_update(no_key=True).filter(pk=holder.pk).values("pk"))
    is_wanted = Job.objects.filter(pk=job.pk).exclude(state=JobState.CANCELLED).exists()
    # A slower run on older data must not replace a newer one.
    if is_wanted and not holder.results.filter(name=job.subject, run__gt=fields["run"]).exists():
        stored, _ = holder.results.update_or_create(name=job.subject, defaults=fields)
        stored.files.all().delete()
        for file in files:
            file.result = stored
        ResultFile.objects.bulk_create(files, 10)
