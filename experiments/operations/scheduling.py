"""What runs by itself when a study's data or settings change."""

import json
from collections.abc import Iterator

from analysis.registry import get_analysis
from experiments.models.job import Job
from experiments.models.study import State, Study
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.places import Places
from experiments.spec.schema import PlannedAnalysis, StudySpec

RERUN_SECONDS = 2
REST_PER_SECOND_OF_WORK = 3
LONGEST_REST_SECONDS = 120


def data_changed(study: Study, *, revalidate: bool = False) -> None:
    """For a locked study. Validation comes first where there is any, and then queues the analyses."""
    if study.spec.validation or revalidate:
        study.changes_to_validate += 1
        study.save(update_fields=["changes_to_validate"])
    enqueue(study, "validation")


def planned_analyses(spec: StudySpec) -> dict[str, PlannedAnalysis]:
    """By the name of its result: the task types' defaults, then the study file's own."""
    planned: dict[str, PlannedAnalysis] = {}
    for each in [*{each.label: each for each in _defaults(spec)}.values(), *spec.analyses]:
        name, copies = each.label, 1
        while name in planned and not each.name:
            name = f"{each.label} {(copies := copies + 1)}"
        planned[name] = each
    return planned


def _defaults(spec: StudySpec) -> Iterator[PlannedAnalysis]:
    if spec.validation:
        yield PlannedAnalysis(analysis="validation")
    for block in spec.task_blocks:
        for name in block.task_type.default_analyses(has_factors=bool(block.lists.factors)):
            if "block" in get_analysis(name).settings.model_fields and len(spec.task_blocks) > 1:
                yield PlannedAnalysis.model_validate(
                    {"analysis": name, "name": f"{name} {block.name}", "block": block.name}
                )
            else:
                yield PlannedAnalysis(analysis=name)


def is_final(study: Study) -> bool:
    """Whether hypotheses can be tested without the risk of looking early."""
    return study.state == State.CLOSED or Places(study).is_complete


def queue_analyses(study: Study) -> None:
    final, results = is_final(study), dict(study.results.values_list("name", "seconds"))
    for name, planned in planned_analyses(study.spec).items():
        analysis = get_analysis(planned.analysis)
        if analysis.hypothesis_test and not final:
            continue
        # Resting between runs gathers a rush of finishers into one, and leaves the machine to participants.
        rest = min(RERUN_SECONDS + REST_PER_SECOND_OF_WORK * results.get(name, 0), LONGEST_REST_SECONDS)
        queue_analysis(study, name, planned, delay=0 if final or name not in results else rest)


def request_analysis(study: Study, planned: PlannedAnalysis) -> Job:
    """Run an analysis now. Unless it is named, other settings give another result, so none is overwritten."""
    asked = planned.model_dump(mode="json", exclude_defaults=True, exclude={"analysis"})
    name = planned.name or f"{planned.analysis} {json.dumps(asked, ensure_ascii=False) if asked else ''}"
    return Job.objects.get(pk=queue_analysis(study, name.strip()[:500], planned))


def queue_analysis(study: Study, name: str, planned: PlannedAnalysis, *, delay: float = 0) -> int:
    """Returns the job's id. Its result is stored under `name`."""
    kind = "slow_analysis" if get_analysis(planned.analysis).slow else "analysis"
    return enqueue(study, kind, name, planned.model_dump(mode="json"), delay=delay)
