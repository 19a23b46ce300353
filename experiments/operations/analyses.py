"""Analysing a stored study."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.utils import timezone

from analysis.base import Context
from analysis.registry import get_analysis
from analysis.results import Result
from analysis.runner import NothingToAnalyse, Selection, run_analysis
from analysis.sources import PEOPLE
from experiments.models.job import Job
from experiments.models.participation import Status
from experiments.models.result import ResultFile, StoredResult
from experiments.models.study import Study
from experiments.operations.designs import design_of
from experiments.operations.judgments import judgments_frame
from experiments.operations.scheduling import is_final
from experiments.operations.studies import locked
from experiments.operations.validating import validate_if_due
from experiments.spec.schema import PlannedAnalysis

INTERIM = (
    "This is an interim result: the study is neither full nor closed. Stopping because of it would inflate "
    "the rate of false positives."
)


def analyze_study(
    study: Study, name: str, settings: Mapping[str, Any], *, selection: Selection, context: Context
) -> Result:
    analysis = get_analysis(name)
    validate_if_due(study)
    study = Study.objects.get(pk=study.pk)
    interim = analysis.hypothesis_test and not is_final(study)
    sources = selection.sources or _default_sources(study)
    table = judgments_frame(study, sources, distinct_lists=analysis.sees_excluded)
    context = replace(context, study=design_of(study))
    result = run_analysis(
        name, table, settings, selection=replace(selection, sources=sources), context=context
    )
    if "version" not in selection.where and _spans_edited_lists(study, list(sources)):
        result.warnings.append(
            f"Some judgments were made on lists that have since been edited. To leave them out, add "
            f"--where version={study.version.number}."
        )
    if interim:
        result.interim = True
        result.warnings.insert(0, INTERIM)
        result.paragraph = f"[Interim] {result.paragraph}"
    return result


def _default_sources(study: Study) -> tuple[str, ...]:
    finished = set(study.participations.filter(status=Status.COMPLETED).values_list("source", flat=True))
    return ("simulated",) if "simulated" in finished and finished.isdisjoint(PEOPLE) else PEOPLE


def _spans_edited_lists(study: Study, sources: list[str]) -> bool:
    counted = study.participations.filter(
        status=Status.COMPLETED, source__in=sources, stimulus_list__isnull=False
    )
    return counted.exclude(stimulus_list__fingerprint__in=study.version.lists.values("fingerprint")).exists()


def analysis_job(job: Job, context: Context) -> str | None:
    planned = PlannedAnalysis.model_validate(job.arguments)
    as_of, clock = timezone.now(), time.monotonic()
    selection = Selection(planned.filters, planned.sources)
    try:
        result = analyze_study(
            job.study, planned.analysis, planned.settings, selection=selection, context=context
        )
    except NothingToAnalyse as nothing:
        job.study.results.filter(name=job.subject, as_of__lt=as_of).delete()
        return str(nothing)
    files = []
    for name, content in result.files():
        context.progress(1, f"Writing {name}")
        files.append(ResultFile(name=name, content=content))
    fields = {"analysis": planned.analysis, "content": result.to_dict(), "seconds": time.monotonic() - clock}
    with locked(job.study) as study:
        # A slower run on older data must not replace a newer one.
        if not study.results.filter(name=job.subject, as_of__gt=as_of).exists():
            stored, _ = StoredResult.objects.update_or_create(
                study=study, name=job.subject, defaults=fields | {"as_of": as_of}
            )
            stored.files.all().delete()
            for file in files:
                file.result = stored
            ResultFile.objects.bulk_create(files, 10)
    return None
