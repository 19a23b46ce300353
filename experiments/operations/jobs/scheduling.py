"""What runs by itself when a study's data or settings change, and what a researcher asks for."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis.display import as_cell
from analysis.errors import suggestion
from analysis.pydantic_faults import Fault, InvalidDeclaration, parse
from analysis.registry import get_analysis
from experiments.models.job import Job
from experiments.models.participation import Status
from experiments.models.study import Event, State, Study
from experiments.models.upload import Upload
from experiments.operations.jobs.limits import refuse_if_too_costly
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.judgments.participant_variables import participant_columns
from experiments.operations.judgments.table import column_names
from experiments.operations.places.assigning_lists import Places
from experiments.operations.study_lock_and_log import log_change
from experiments.spec.build.fingerprints import digest
from experiments.spec.schema.study import PlannedAnalysis, StudySpec
from experiments.task_types.capabilities import Proposes, Reporting

RERUN_SECONDS = 2
GATHER_SECONDS = 60
REST_PER_SECOND_OF_WORK = 3
LONGEST_REST_SECONDS = 120
LONGEST_NAME = 150
ANALYSIS_KINDS = ("analysis", "slow_analysis")


def data_changed(study: Study, *, revalidate: bool = False, is_repeat: bool = False) -> None:
    """Queue validation, which then queues the analyses. Lock the study first.

    Set `revalidate` for a change that may alter earlier verdicts. One more finisher is no such change. Set
    `is_repeat` if someone finished a second time, which is validated even without rules.
    """
    # After an edit, someone may finish a list that no longer counts.
    if study.spec.validation or revalidate or is_repeat or study.version.number > 1:
        study.changes_to_validate += 1
        if revalidate:
            study.change_for_everyone = study.changes_to_validate
        study.save(update_fields=["changes_to_validate", "change_for_everyone"])
    enqueue(study, "validation")


def annotation_arrived(study: Study) -> None:
    """Queue validation and proposals after an annotator's answer. The delay batches many answers."""
    enqueue(study, "validation", delay=GATHER_SECONDS)
    queue_proposals(study, delay=GATHER_SECONDS)


def queue_proposals(study: Study, delay: float = 0) -> None:
    tasks = (block.task_type for block in study.spec.task_blocks if block.is_annotation)
    if any(isinstance(task, Proposes) and task.learns() for task in tasks):
        enqueue(study, "proposals", delay=delay)


def planned_analyses(spec: StudySpec) -> dict[str, PlannedAnalysis]:
    """Return the task types' default analyses and then the study file's, by the names of their results."""
    planned = {each.label: each for each in _defaults(spec)}
    unrefined = dict(planned)
    for each in spec.analyses:
        name, copies = each.label, 1
        if default := next((key for key, other in unrefined.items() if _refines(each, other)), None):
            del unrefined[default]
            if not each.name:
                planned[default] = each
                continue
            planned.pop(default)
        unrefined.pop(each.name or "", None)
        while name in planned and not each.name:
            name = f"{each.label} {(copies := copies + 1)}"
        planned[name] = each
    return planned


def _refines(planned: PlannedAnalysis, default: PlannedAnalysis) -> bool:
    """Whether this is the default analysis with hypotheses or a style added."""
    refinements = get_analysis(planned.analysis).settings.refinements
    if planned.analysis != default.analysis or not any(key in planned.settings for key in refinements):
        return False
    return {key: each for key, each in request_of(planned).items() if key not in refinements} == request_of(
        default
    )


def _defaults(spec: StudySpec) -> Iterator[PlannedAnalysis]:
    if spec.validation:
        yield PlannedAnalysis(analysis="validation")
    for block in spec.task_blocks:
        for screen in block.steps[0]:
            for asking in screen.askings:
                has_factors = bool(block.lists.all_factors)
                chosen = {"block": block.name if len(spec.task_blocks) > 1 else "", "question": asking.name}
                scale = asking.task_type.scale()
                if block.chunked_askings and scale.scored:
                    # Comprehension is near ceiling, where no model fits. The reading times' report has it.
                    yield _default("describe", chosen)
                    continue
                for name in asking.task_type.default_analyses(has_factors=has_factors):
                    yield _default(name, chosen)
                for number in range(1, Reporting(asking.task_type).option_count() + 1) if has_factors else ():
                    yield _default("mixed", chosen, f"option {number}", where={"element": str(number)})
                is_choice = scale.value == "option" and not scale.elements
                if has_factors and is_choice and (screen.keys or screen.timeout):
                    # A speeded choice is run for its times, and those of wrong answers say little.
                    where = {"correct": "1"} if scale.scored else {}
                    yield _default("mixed", chosen, "times", value="rt_ms", family="lognormal", where=where)


def _default(analysis: str, chosen: dict[str, str], suffix: str = "", **settings: Any) -> PlannedAnalysis:
    """An analysis that takes one block or question at a time runs for each, under a name of its own."""
    fields = get_analysis(analysis).settings.model_fields
    chosen = {key: value for key, value in chosen.items() if value and key in fields}
    name = " ".join([analysis, *chosen.values(), suffix]).strip()
    named = {"name": name} if name != analysis else {}
    return PlannedAnalysis.model_validate({"analysis": analysis} | named | chosen | settings)


def is_final(study: Study) -> bool:
    """Whether hypotheses can be tested without the risk of looking early."""
    return study.state == State.CLOSED or Places(study).is_complete


def is_early_look(holder: Study | Upload, analysis: str) -> bool:
    """Whether this would test a hypothesis on real data that is still arriving."""
    if isinstance(holder, Upload) or not get_analysis(analysis).hypothesis_test:
        return False
    finished = holder.participations.filter(status=Status.COMPLETED).exclude(source="simulated")
    return finished.exists() and not is_final(holder)


def queue_analyses(study: Study) -> None:
    final, results = is_final(study), dict(study.results.values_list("name", "seconds"))
    for name, planned in planned_analyses(study.spec).items():
        analysis = get_analysis(planned.analysis)
        if analysis.hypothesis_test and not final:
            continue
        # A pause between runs batches a rush of finishers, and leaves the processor to participants.
        rest = min(RERUN_SECONDS + REST_PER_SECOND_OF_WORK * results.get(name, 0), LONGEST_REST_SECONDS)
        queue_analysis(study, name, planned, delay=0 if final or name not in results else rest)


def request_analysis(holder: Study | Upload, planned: PlannedAnalysis, by: str = "") -> Job:
    """Queue an analysis now. An unnamed one is named after its settings, so it overwrites no other result."""
    _check_filters(holder, planned)
    refuse_if_too_costly(parse(get_analysis(planned.analysis).settings, planned.settings).least_cost())
    name = _name_for(planned, planned_analyses(holder.spec) if isinstance(holder, Study) else {})
    if isinstance(holder, Study):
        if is_early_look(holder, planned.analysis):
            log_change(holder, f"Asked for an interim test: {name}.", by, event=Event.EARLY_LOOK)
        else:
            log_change(holder, f"Asked for an analysis: {name}.", by)
    return Job.objects.get(pk=queue_analysis(holder, name, planned))


def columns_of(holder: Study | Upload) -> list[str]:
    return (
        [*column_names(holder), *participant_columns(holder)] if isinstance(holder, Study) else holder.columns
    )


def check_columns(holder: Study | Upload, planned: PlannedAnalysis, further: Sequence[str] = ()) -> None:
    """Raise a fault at each setting that names a missing column. The job checks any formula."""
    columns = list(dict.fromkeys([*columns_of(holder), *further]))
    settings = parse(get_analysis(planned.analysis).settings, planned.settings)
    known = {name.strip().casefold() for name in columns}
    missing = [name for name in settings.columns() if name.strip().casefold() not in known]
    faults = [
        Fault((key,), f"there is no column '{name}'. {suggestion(name, columns)}")
        for key, value in planned.settings.items()
        for name in (value if isinstance(value, list) else [value])
        if name in missing and settings.names_columns(key)
    ]
    if faults:
        raise InvalidDeclaration(faults)


def _check_filters(holder: Study | Upload, planned: PlannedAnalysis) -> None:
    columns = columns_of(holder)
    known = {name.strip().casefold() for name in columns}
    faults = []
    for column, values in planned.filters.items():
        if column.strip().casefold() not in known:
            faults.append(Fault(("where", column), f"there is no such column. {suggestion(column, columns)}"))
        elif not values:
            faults.append(Fault(("where", column), "give a value to keep."))
    if faults:
        raise InvalidDeclaration(faults)


def _name_for(asked: PlannedAnalysis, planned: dict[str, PlannedAnalysis]) -> str:
    """Name the result. Only the planned analysis itself may replace a planned analysis's result."""
    request = request_of(asked)
    alike = [name for name, each in planned.items() if request_of(each) == request]
    if asked.name in planned and asked.name not in alike:
        message = "a planned analysis has this name, and other settings. Choose another, or leave it empty."
        raise InvalidDeclaration([Fault(("name",), message)])
    if asked.name or alike:
        return asked.name or alike[0]
    shown = request | {"figures": "restyled"} if request.get("figures") else request
    stated = "; ".join(f"{key}: {_in_full(value)}" for key, value in shown.items() if key != "analysis")
    if len(stated) > LONGEST_NAME:
        stated = f"{stated[:LONGEST_NAME]}… {digest(request)[:6]}"
    name = f"{asked.analysis} ({stated})" if stated else asked.analysis
    return f"{name} (unplanned)" if name in planned else name


def _in_full(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {_in_full(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_in_full, value))}]" if len(value) != 1 else _in_full(value[0])
    return repr(value) if isinstance(value, float) else as_cell(value)


def request_of(planned: PlannedAnalysis) -> dict[str, Any]:
    """Return the request in a canonical form: without its name, and with single values written one way."""
    selection = {"where": planned.filters, "source": planned.sources}
    declared = get_analysis(planned.analysis).settings.model_validate(planned.settings)
    settings = declared.model_dump(mode="json", exclude_unset=True)
    return {"analysis": planned.analysis, **settings} | {key: kept for key, kept in selection.items() if kept}


def queue_analysis(holder: Study | Upload, name: str, planned: PlannedAnalysis, *, delay: float = 0) -> int:
    """Queue the job and return its id. Its result is stored under `name`."""
    kind = "slow_analysis" if get_analysis(planned.analysis).slow else "analysis"
    return enqueue(holder, kind, name, planned.model_dump(mode="json"), delay=delay)
