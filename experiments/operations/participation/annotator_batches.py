"""An annotator's steps, a batch at a time, with their own answers to revise."""

from bisect import bisect_left
from collections.abc import Collection
from itertools import takewhile
from typing import Any

from experiments.models.annotation import Proposal
from experiments.operations.participation.annotator_edits import current_edits, latest_serial
from experiments.operations.participation.visit import Visit
from experiments.operations.refusals import Invalid
from experiments.spec.schema.blocks import PageBlock
from experiments.spec.steps.kinds import TrialStep
from experiments.task_types.base import Judgment
from experiments.task_types.capabilities import OwnFiles

BATCH_SIZE = 50
ANSWERS_REMEMBERED = 2000


def batch_of(position: int) -> int:
    return (position - 1) // BATCH_SIZE + 1


def opening(visit: Visit) -> dict[str, Any]:
    """Return the batch with the first unanswered step, and the data that a page needs only once."""
    # Read first, so that an edit which arrives meanwhile is sent again rather than missed.
    serial = latest_serial(visit.participation)
    first, asked = next(iter(visit.missing()), len(visit.plan)), set(visit.plan.asked())
    shown = batch(visit, batch_of(min(first, visit.reach())))
    return shown | {
        "serial": serial,
        "responses": shown["responses"] | responses_at(visit, visit.unfinished),
        "pages": [position for position in range(1, len(visit.plan) + 1) if position not in asked],
        "instructions": visit.plan.positions_in(
            {block.name for block in visit.loaded.script.blocks if isinstance(block, PageBlock)}
        ),
        "references": _references(visit),
    }


def batch(visit: Visit, number: int) -> dict[str, Any]:
    last = batch_of(len(visit.plan))
    if not 1 <= number <= last:
        raise Invalid("invalid", f"The batches are numbered from 1 to {last}.")
    positions = range((number - 1) * BATCH_SIZE + 1, min(number * BATCH_SIZE, visit.reach()) + 1)
    steps = [visit.show(position) for position in positions]
    _add_counts(visit, steps)
    _add_proposals(visit, steps)
    revisable = [step["position"] for step in steps if step.get("revisable")]
    return {"batch_size": BATCH_SIZE, "steps": steps, "responses": responses_at(visit, revisable)}


def following(visit: Visit, answered: list[int]) -> dict[str, Any]:
    """Return the next batch after a screener, or after the batch's last step that needs an answer."""
    last = max(answered)
    upcoming = next((each for each in visit.plan.asked() if each > last), None)
    if upcoming and (last in visit.screeners or batch_of(upcoming) > batch_of(last)):
        return batch(visit, batch_of(upcoming))
    return {}


def responses_at(visit: Visit, positions: Collection[int]) -> dict[str, dict[str, Any]]:
    return {str(position): item for position, item in current_edits(visit.participation, positions).items()}


def _add_counts(visit: Visit, steps: list[dict[str, Any]]) -> None:
    """Give each trial its `number` and the `count` of its block. Practice trials are counted apart."""

    def is_practice(position: int) -> bool:
        return isinstance(step := visit.step(position), TrialStep) and step.stimulus.kind == "practice"

    trials = [step for step in steps if step["task"] not in ("page", "questionnaire")]
    blocks = [visit.plan.at(step["position"]).block for step in trials]
    for block in set(blocks):
        positions = list(visit.plan.asked(block))
        practice = len(list(takewhile(is_practice, positions)))
        training, rest = positions[:practice], positions[practice:]
        for step in (step for step, its in zip(trials, blocks, strict=True) if its == block):
            alike = training if step.get("practice") else rest
            step |= {"number": bisect_left(alike, step["position"]) + 1, "count": len(alike)}


def _add_proposals(visit: Visit, steps: list[dict[str, Any]]) -> None:
    by_id = {
        visit.loaded.ids[visit.plan.at(step["position"]).stimulus or 0]: step
        for step in steps
        if step.get("revisable")
    }
    for stimulus, content in Proposal.objects.filter(stimulus__in=by_id).values_list("stimulus", "content"):
        by_id[stimulus]["proposal"] = content


def _references(visit: Visit) -> dict[str, dict[str, Any]]:
    references = {}
    for name, block in visit.loaded.script.annotation_blocks.items():
        own = visit.participation.answers.filter(stimulus__block=name).order_by("-position")
        answers = own.values_list("judgments", flat=True)[:ANSWERS_REMEMBERED]
        references[name] = OwnFiles(block.task_type).reference(
            [Judgment(*row) for rows in answers for row in rows]
        )
    return references
