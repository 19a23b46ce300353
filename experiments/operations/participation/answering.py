"""Storing a participant's answers, and finishing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from django.db.models import QuerySet
from django.utils import timezone

from experiments.models.annotation import LatestEdit
from experiments.models.participation import UNPAID, Answer, Participation, Status
from experiments.models.prepared_sql import insert_all, prepared, update
from experiments.operations.jobs.scheduling import annotation_arrived, data_changed
from experiments.operations.participation.annotator_batches import following, responses_at
from experiments.operations.participation.annotator_edits import (
    Edit,
    changed_since,
    revision_as_edit,
    sort_edits,
    store_edits,
)
from experiments.operations.participation.visit import NO_ROOM, Visit
from experiments.operations.recruiting.endings import Ending, ending_of
from experiments.operations.recruiting.refilling import pause_before_it_fills
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.study_lock_and_log import locked
from experiments.spec.steps.kinds import NO_RESPONSE, Step, TrialStep
from experiments.spec.steps.measures import ScreenReport, without_measures
from experiments.task_types.base import BadResponse, Judgment


class Given(Edit, Protocol):
    rt_ms: float | None
    times_shown: int
    away_ms: float | None
    revision: int | None

    @property
    def reports(self) -> Sequence[ScreenReport]: ...


@dataclass
class Receipt:
    status: str = ""
    saved: list[int] = field(default_factory=list)  # The positions whose answers are stored.
    conflicts: list[int] = field(default_factory=list)  # The positions that hold a different answer.
    feedback: dict[str, dict[str, Any]] = field(default_factory=dict)  # By position.
    steps: list[dict[str, Any]] = field(default_factory=list)  # The steps that may now be shown.
    responses: dict[str, dict[str, Any]] = field(default_factory=dict)  # An annotator's work, by position.
    serial: int | None = None  # Of the annotator's latest edit.
    answered: list[int] = field(default_factory=list)  # Sent if another tab has answered more.


def resume(token: str) -> Visit:
    with Visit.opened(token) as visit:
        return visit


def record_answers(
    token: str, given: Sequence[Given], *, since: int | None = None, answered_count: int | None = None
) -> Receipt:
    """Store all of the answers or none. They are committed when this returns."""
    with Visit.opened(token, answering=bool(given)) as visit:
        receipt = _store(visit, given) if given else Receipt()
        receipt.status = visit.status
        _catch_up(visit, receipt, since, answered_count)
    return receipt


def _catch_up(visit: Visit, receipt: Receipt, since: int | None, answered_count: int | None) -> None:
    """Tell a page what was done in another tab, or on another device."""
    if since is not None:
        changed = changed_since(visit.participation, since)
        receipt.serial = max(changed.values(), default=since)
        receipt.responses |= responses_at(visit, [at for at in changed if str(at) not in receipt.responses])
    if answered_count is not None and len(visit.answered) > answered_count:
        receipt.answered = sorted(visit.answered)


def _edits_among(visit: Visit, given: Sequence[Given]) -> list[Given]:
    counts = Counter(each.position for each in given)
    edits = [each for each in given if each.edit and _is_revisable(_step(visit, each.position))]
    if again := next((each.position for each in edits if counts[each.position] > 1), None):
        raise Invalid("invalid", f"Step {again} is in this request twice. Send only its latest edit.")
    return edits


def _is_revisable(step: Step) -> bool:
    return isinstance(step, TrialStep) and step.is_revisable


@prepared
def _revisions(participation: int, position: int) -> QuerySet[Answer]:
    return Answer.every.filter(participation=participation, position=position)


def _answers_at(participation: Participation, positions: Sequence[int]) -> Iterable[Answer]:
    if len(positions) == 1:
        return _revisions(participation.pk, positions[0])
    return Answer.every.filter(participation=participation, position__in=positions)


def _store(visit: Visit, given: Sequence[Given]) -> Receipt:
    participation, now = visit.participation, timezone.now()
    edits = sort_edits(participation, _edits_among(visit, given))
    edited = edits.saved | edits.conflicts
    given = [each for each in given if each.position not in edited or each.position in edits.revisions]
    positions = sorted({each.position for each in given})
    found = _answers_at(participation, positions)
    known = {(answer.position, answer.revision): answer for answer in found}
    new, agreeing, differing, sent = [], set[int](), set[int](), dict[int, int]()
    for each in sorted(given, key=lambda each: each.position):
        judgments, step = _judge(visit, each), visit.step(each.position)
        revision = 0
        if _is_revisable(step):
            revision = edits.revisions.get(each.position, each.revision or 0)
            sent[each.position] = max(revision, sent.get(each.position, 0))
        if first := known.get((each.position, revision)):
            is_same = list(map(without_measures, first.rows())) == list(map(without_measures, judgments))
            (agreeing if is_same else differing).add(each.position)
            continue
        if participation.status not in (Status.STARTED, *UNPAID):
            raise Refusal("finished", "This participation has ended, and takes no more answers.")
        known[each.position, revision] = Answer(
            participation=participation,
            position=each.position,
            revision=revision,
            stimulus_id=visit.loaded.ids[visit.plan.at(each.position).stimulus or 0],
            response=NO_RESPONSE if each.response is None else each.response,
            judgments=judgments,
            rt_ms=each.rt_ms,
            times_shown=each.times_shown,
            away_ms=each.away_ms,
            answered_at=now,
        )
        new.append(known[each.position, revision])
        agreeing.add(each.position)
        if each.position in visit.screeners:
            visit.answered.add(each.position)
            if participation.status == Status.STARTED and any(row.correct == 0 for row in judgments):
                visit.end(Status.SCREENED_OUT)
    current = _supersede(known)
    insert_all(new)
    by_revision = [
        LatestEdit(position=each.position, edit=revision_as_edit(each.revision))
        for each in new
        if each.position in sent and each.position not in edited and not each.superseded
    ]
    store_edits(participation, [*edits.accepted, *by_revision])
    is_changed = new or edits.accepted
    if is_changed and participation.consented_at is None and visit.loaded.script.needs_consent:
        participation.consented_at = now
        update(participation, "consented_at")
    if new and sent:
        annotation_arrived(participation.study)

    receipt = Receipt(saved=sorted(agreeing | edits.saved), conflicts=sorted(differing | edits.conflicts))
    # A repeated answer gets feedback too, since the first reply may have been lost.
    for position in positions:
        if isinstance(step := visit.step(position), TrialStep) and step.gives_feedback:
            receipt.feedback[str(position)] = step.feedback(
                current[position].response, current[position].rows()
            )
    if visit.is_in_batches:
        further = following(visit, positions) if positions else {}
        overtaken = [
            at for at, revision in sent.items() if at in differing or current[at].revision > revision
        ]
        receipt.steps = further.get("steps", [])
        receipt.responses = further.get("responses", {}) | responses_at(visit, {*overtaken, *edited})
    elif passed := [position for position in positions if position in visit.screeners]:
        receipt.steps = visit.shown(after=passed[0])
    return receipt


def _supersede(answers: dict[tuple[int, int], Answer]) -> dict[int, Answer]:
    """Mark all but each position's highest revision as superseded, and return the highest ones."""
    current = {position: answers[position, revision] for position, revision in sorted(answers)}
    older = [each for each in answers.values() if each is not current[each.position] and not each.superseded]
    for each in older:
        each.superseded = True
    if stored := [each.pk for each in older if each.pk]:
        Answer.objects.filter(pk__in=stored).update(superseded=True)
    return current


def _step(visit: Visit, position: int) -> Step:
    if position > visit.reach():
        raise Invalid("unknown_position", f"There is no step {position} to answer.", position=position)
    return visit.step(position)


def _judge(visit: Visit, given: Given) -> list[Judgment]:
    position = given.position
    try:
        return _step(visit, position).judge(given.response, given.reports)
    except BadResponse as fault:
        raise Invalid("invalid_response", f"Step {position}: {fault}.", position=position) from None


def finish(token: str, *, declined: bool = False) -> Ending:
    """End a participation that has every answer. Asking again gives the same ending."""
    study = Visit.by_token(token).participation.study
    with locked(study) as study:
        visit = Visit.by_token(token, lock=True).touch(study)
        participation, missing = visit.participation, []
        participation.study, status_before = study, participation.status
        if participation.status == Status.STARTED:
            if declined:
                visit.end(Status.DECLINED)
            elif not (missing := visit.missing()):
                visit.end(Status.COMPLETED)
                data_changed(study, is_repeat=_took_part_before(participation))
        elif participation.status in UNPAID and not (participation.finished_at or visit.missing()):
            # The participation fills no place, but whoever finishes gets their code.
            participation.finished_at = timezone.now()
            participation.save(update_fields=["finished_at"])
    if visit.status == NO_ROOM:
        return Ending(NO_ROOM, None, None)
    if missing:
        detail = f"The server does not have every answer yet: {len(missing):,} to go."
        raise Refusal("incomplete", detail, missing=missing)
    if participation.status == Status.COMPLETED != status_before:
        pause_before_it_fills(study)
    return ending_of(participation)


def _took_part_before(finisher: Participation) -> bool:
    theirs = finisher.study.participations.filter(participant=finisher.participant, status=Status.COMPLETED)
    return theirs.exclude(pk=finisher.pk).exists()
