"""Storing a participant's answers, and finishing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from django.db import transaction
from django.utils import timezone

from experiments.models.participation import Answer, Status
from experiments.operations.annotation.batches import following, responses_at
from experiments.operations.recruiting.endings import Ending, ending_of
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.scheduling import annotation_arrived, data_changed
from experiments.operations.sitting import Sitting
from experiments.operations.studies import locked
from experiments.spec.steps import TrialStep
from experiments.task_types.base import BadResponse, Judgment


class Given(Protocol):
    position: int
    response: Any
    rt_ms: float | None
    away_ms: float | None
    revision: int | None


@dataclass
class Receipt:
    status: str = ""
    saved: list[int] = field(default_factory=list)
    conflicts: list[int] = field(default_factory=list)
    feedback: dict[str, dict[str, Any]] = field(default_factory=dict)
    steps: list[dict[str, Any]] = field(default_factory=list)
    responses: dict[str, dict[str, Any]] = field(default_factory=dict)


def resume(token: str) -> Sitting:
    with transaction.atomic():
        return Sitting.by_token(token, lock=True).touch()


def record_answers(token: str, given: Sequence[Given]) -> Receipt:
    """Store all of the answers or none. They are committed when this returns."""
    with transaction.atomic():
        sitting = Sitting.by_token(token, lock=True).touch()
        receipt = _store(sitting, given) if given else Receipt()
        receipt.status = sitting.participation.status
    return receipt


def _store(sitting: Sitting, given: Sequence[Given]) -> Receipt:
    participation, now = sitting.participation, timezone.now()
    positions = sorted({each.position for each in given})
    found = Answer.every.filter(participation=participation, position__in=positions)
    known = {(answer.position, answer.revision): answer for answer in found}
    new, agreeing, differing, sent = [], set[int](), set[int](), dict[int, int]()
    for each in sorted(given, key=lambda each: each.position):
        judgments, step = _judge(sitting, each), sitting.step(each.position)
        revision = 0
        if isinstance(step, TrialStep) and step.is_revisable:
            revision = each.revision or 0
            sent[each.position] = max(revision, sent.get(each.position, 0))
        if first := known.get((each.position, revision)):
            is_same = [Judgment(*row) for row in first.judgments] == judgments
            (agreeing if is_same else differing).add(each.position)
            continue
        if participation.status not in (Status.STARTED, Status.RETURNED):
            raise Refusal("finished", "This participation has ended, and takes no more answers.")
        known[each.position, revision] = Answer(
            participation=participation,
            position=each.position,
            revision=revision,
            stimulus_id=sitting.materials.ids[sitting.plan.at(each.position).stimulus or 0],
            response=each.response,
            judgments=judgments,
            rt_ms=each.rt_ms,
            away_ms=each.away_ms,
            answered_at=now,
        )
        new.append(known[each.position, revision])
        agreeing.add(each.position)
        if each.position in sitting.screeners:
            sitting.answered.add(each.position)
            if participation.status == Status.STARTED and any(row.correct == 0 for row in judgments):
                sitting.end(Status.SCREENED_OUT)
    standing = _supersede(known)
    Answer.objects.bulk_create(new)
    if new and participation.consented_at is None and sitting.materials.script.needs_consent:
        participation.consented_at = now
        participation.save(update_fields=["consented_at"])
    if new and sent:
        annotation_arrived(participation.study)

    receipt = Receipt(saved=sorted(agreeing), conflicts=sorted(differing))
    # A repeat gets these too, since the first reply may have been lost.
    for position in positions:
        if isinstance(step := sitting.step(position), TrialStep) and step.gives_feedback:
            receipt.feedback[str(position)] = step.feedback(standing[position].response)
    if sitting.is_in_batches:
        further = following(sitting, positions)
        overtaken = [
            at for at, revision in sent.items() if at in differing or standing[at].revision > revision
        ]
        receipt.steps = further.get("steps", [])
        receipt.responses = further.get("responses", {}) | responses_at(sitting, overtaken)
    elif passed := [position for position in positions if position in sitting.screeners]:
        receipt.steps = sitting.shown(after=passed[0])
    return receipt


def _supersede(answers: dict[tuple[int, int], Answer]) -> dict[int, Answer]:
    """Mark all but each position's highest revision, which is returned."""
    standing = {position: answers[position, revision] for position, revision in sorted(answers)}
    beaten = [
        each for each in answers.values() if each is not standing[each.position] and not each.superseded
    ]
    for each in beaten:
        each.superseded = True
    if stored := [each.pk for each in beaten if each.pk]:
        Answer.objects.filter(pk__in=stored).update(superseded=True)
    return standing


def _judge(sitting: Sitting, given: Given) -> list[Judgment]:
    position = given.position
    if position > sitting.reach():
        raise Invalid("unknown_position", f"There is no step {position} to answer.", position=position)
    try:
        return sitting.step(position).judge(given.response)
    except BadResponse as fault:
        raise Invalid("invalid_response", f"Step {position}: {fault}.", position=position) from None


def finish(token: str, *, declined: bool = False) -> Ending:
    """End a participation that has every answer. Asking again gives the same ending."""
    study = Sitting.by_token(token).participation.study
    with locked(study) as study:
        sitting = Sitting.by_token(token, lock=True).touch()
        participation, missing = sitting.participation, []
        participation.study = study
        if participation.status == Status.STARTED:
            if declined:
                sitting.end(Status.DECLINED)
            elif not (missing := sitting.missing()):
                sitting.end(Status.COMPLETED)
                data_changed(study)
        elif participation.status == Status.RETURNED and not (participation.finished_at or sitting.missing()):
            # It counts for no place, but whoever finishes gets their code.
            participation.finished_at = timezone.now()
            participation.save(update_fields=["finished_at"])
    if missing:
        detail = f"The server does not have every answer yet: {len(missing):,} to go."
        raise Refusal("incomplete", detail, missing=missing)
    return ending_of(participation)
