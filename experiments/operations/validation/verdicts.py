"""Applying a study's rules and a researcher's decisions, and storing the verdicts."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet

from analysis.base import Context
from analysis.validation.rules import FirstPerList
from experiments.models.job import Job
from experiments.models.participation import Decision, Participation, Status
from experiments.models.study import Event, Study
from experiments.operations.jobs.scheduling import data_changed, queue_analyses
from experiments.operations.judgments.table import judgments_frame, list_labels
from experiments.operations.monitoring.participations import numbered
from experiments.operations.process_lock import one_at_a_time
from experiments.operations.recruiting.people import with_pseudonyms
from experiments.operations.recruiting.polling import start_polling
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.study_lock_and_log import locked, log_change

VERDICTS_PER_BATCH, PAUSE_SECONDS = 10, 0.01
LONGEST_REASON = 1000
DECISION_ENTRIES = {
    Event.EXCLUDED: "Excluded participation {}: {}",
    Event.INCLUDED: "Included participation {}: {}",
}
EDITED_LIST = "edited_list: their list has since been edited, and is filled again"
judge_elsewhere: Callable[[Study], None] | None = None
"""Set by a web process to run validation elsewhere, keeping its time and memory for participants."""


class Verdict(NamedTuple):
    """A participation's fields that hold its verdict."""

    excluded: bool = False
    exclusion_reason: str = ""
    excluded_trials: Mapping[str, str] = {}  # The reason, by position.
    judged: bool = False  # Whether every rule has reached its verdict.


def validation_job(job: Job, context: Context) -> None:
    validate_if_due(job.study, context)
    queue_analyses(study := Study.objects.get(pk=job.study.pk))
    # A verdict may have opened a place here that stays taken on Prolific.
    start_polling(study)


def validate_if_due(study: Study, context: Context | None = None) -> None:
    """Judge whoever is new, or everyone after a change that may alter earlier verdicts."""
    study = Study.objects.get(pk=study.pk)
    if not study.awaits_validation:
        return
    if judge_elsewhere:
        judge_elsewhere(study)
        return
    with one_at_a_time("validation", study.pk):
        # Whoever held the lock may have done the work.
        study = Study.objects.get(pk=study.pk)
        if study.awaits_validation:
            is_for_everyone = study.change_for_everyone > study.changes_validated
            _validate(study, Q() if is_for_everyone else Q(judged=False), context or Context())


def _validate(study: Study, open_to_change: Q, context: Context) -> None:
    # Models are left out: the rules test people's attention, and a model's mistakes are its result.
    due = study.participations.filter(open_to_change, status=Status.COMPLETED).exclude(source="model")
    verdicts: dict[int, Verdict] = {}
    has_rules = study.spec.validation or _has_repeated_lists(study)
    for source in set(due.values_list("source", flat=True).distinct()) if has_rules else ():
        found, has_a_fault = _apply_rules(study, source, open_to_change, context)
        if has_a_fault and open_to_change:
            # A rule that cannot run must exclude nobody, so redo the earlier verdicts too.
            _validate(study, Q(), context)
            return
        # A newcomer's earlier participations were read too, but they keep their verdicts.
        numbers = set(due.values_list("number", flat=True))
        verdicts |= {number: verdict for number, verdict in found.items() if number in numbers}
    for number in _on_edited_lists(study, due):
        # Their answers may still be among those that fix a cut-off.
        if not (verdict := verdicts.get(number, Verdict(judged=True))).excluded:
            verdicts[number] = Verdict(excluded=True, exclusion_reason=EDITED_LIST, judged=verdict.judged)
    _store(study, verdicts, open_to_change)
    Study.objects.filter(pk=study.pk).update(changes_validated=study.changes_to_validate)


def _has_repeated_lists(study: Study) -> bool:
    """Whether anyone finished one list twice. The second time is excluded in every study."""
    finished = study.participations.filter(status=Status.COMPLETED, stimulus_list__isnull=False)
    by_list = finished.exclude(source="model").values("source", "participant", "stimulus_list__fingerprint")
    return by_list.annotate(times=Count("pk")).filter(times__gt=1).exists()


def _on_edited_lists(study: Study, finishers: QuerySet[Participation]) -> list[int]:
    """Return the finishers whose list now shows or asks something else. Their places are filled again.

    Annotation is kept item by item, so an annotator is never among them.
    """
    if study.version.number == 1 or study.spec.has_annotation:
        return []
    placed = finishers.filter(source="human", stimulus_list__isnull=False)
    edited = placed.exclude(stimulus_list__fingerprint__in=study.version.lists.values("fingerprint"))
    return list(edited.values_list("number", flat=True))


def _apply_rules(study: Study, source: str, whom: Q, context: Context) -> tuple[dict[int, Verdict], bool]:
    """Judge one source by itself, so that simulated or imported data never costs a person their place."""
    import pandas as pd

    from analysis.validation.live_verdicts import judge_finishers
    from experiments.operations.study_design import design_of

    finished = study.participations.filter(source=source, status=Status.COMPLETED)
    # A rule on taking part again needs the person's other participations too.
    read = Q(status=Status.COMPLETED, participant__in=finished.filter(whom).values("participant"))
    table = judgments_frame(study, [source], distinct_lists=True, only=read)
    if table.empty:
        return {}, False
    rows = []
    if whom and any(isinstance(rule, FirstPerList) for rule in study.spec.validation):
        labels, asked = list_labels(study, distinct=True), set(table["participation"].unique())
        in_order = finished.order_by(F("finished_at").asc(nulls_last=True), "number")
        rows = [
            (str(number), participant, labels.get(list_id), int(excluded))
            for number, participant, list_id, excluded, judged in in_order.values_list(
                "number", "participant", "stimulus_list", "excluded", "judged"
            )
            if judged or str(number) in asked
        ]
    everyone = pd.DataFrame(rows, columns=["participation", "participant", "list", "excluded"], dtype=object)
    verdicts, has_a_fault = judge_finishers(
        table, everyone.astype("str"), replace(context, study=design_of(study))
    )
    return {number: Verdict(*verdict) for number, verdict in verdicts.items()}, has_a_fault


def _store(study: Study, verdicts: Mapping[int, Verdict], open_to_change: Q) -> None:
    """Store the verdicts in small batches, so that no participant waits long for the lock."""
    # Someone who withdrew while the rules ran keeps no verdict, since its reason describes their answers.
    present = study.participations.filter(withdrawn_at=None)
    decided, altered, only_judged = _decisions(present), {}, []
    for number, *fields in present.values_list("number", *Verdict._fields):
        stored = Verdict(*fields)
        if number in verdicts or not (open_to_change and stored.judged):
            verdict = _overruled(verdicts.get(number, Verdict()), decided.get(number))
            if verdict == stored._replace(judged=True) != stored:
                only_judged.append(number)
            elif verdict != stored:
                altered[number] = verdicts.get(number, Verdict())
    for numbers in _in_batches(list(altered), VERDICTS_PER_BATCH):
        with locked(study):
            # Reading decisions under the lock includes any that were made while the rules ran.
            decided = _decisions(present.filter(number__in=numbers))
            for number in numbers:
                present.filter(number=number).update(
                    **_overruled(altered[number], decided.get(number))._asdict()
                )
    for numbers in _in_batches(only_judged, 20 * VERDICTS_PER_BATCH):
        present.filter(number__in=numbers).update(judged=True)


def _in_batches(numbers: list[int], size: int) -> Iterator[list[int]]:
    for first in range(0, len(numbers), size):
        if first:
            time.sleep(PAUSE_SECONDS)
        yield numbers[first : first + size]


def _decisions(participations: QuerySet[Participation]) -> dict[int, Decision]:
    found = Decision.objects.filter(participation__in=participations).annotate(
        number=F("participation__number")
    )
    return {each.number: each for each in found}


def _overruled(verdict: Verdict, decision: Decision | None) -> Verdict:
    if decision is None:
        return verdict
    return verdict._replace(excluded=decision.excluded, exclusion_reason=_reason_for(decision))


def _reason_for(decision: Decision) -> str:
    return f"researcher: {decision.reason}" if decision.excluded else ""


def decide(study: Study, number: int, *, excluded: bool | None, reason: str, by: str = "") -> None:
    """Overrule the rules for one participation, or with None leave it to them again."""
    if excluded is not None and not (reason := reason.strip()):
        raise Invalid("invalid", "A decision needs a reason, which goes into the report.")
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise Invalid("invalid", f"A reason is plain text of at most {LONGEST_REASON:,} characters.")
    reason = with_pseudonyms(study, reason)
    with locked(study) as study:
        participation = numbered(study, number)
        if participation.withdrawn_at:
            raise Refusal("withdrawn", f"Participation {number} was withdrawn, and has no answers to judge.")
        Decision.objects.filter(participation=participation).delete()
        if excluded is None:
            log_change(study, f"Left participation {number} to the rules.", by)
        else:
            decision = Decision.objects.create(
                participation=participation, excluded=excluded, reason=reason, by=by
            )
            participation.excluded, participation.exclusion_reason = excluded, _reason_for(decision)
            participation.save(update_fields=["excluded", "exclusion_reason"])
            event = Event.EXCLUDED if excluded else Event.INCLUDED
            log_change(
                study, DECISION_ENTRIES[event].format(number, reason), by, event=event, key=str(number)
            )
        data_changed(study, revalidate=True)
