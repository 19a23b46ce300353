"""An annotator's steps, a batch at a time, with their own answers to revise."""

from bisect import bisect_left
from collections.abc import Collection
from itertools import takewhile
from typing import Any

from experiments.models.annotation import Proposal
from experiments.operations.participation.annotator_edits import current_edits, latest_serial
from experiments.operations.participation.sitting import Sitting
from experiments.operations.refusals import Invalid
from experiments.spec.schema.blocks import PageBlock
from experiments.spec.steps.kinds import TrialStep
from experiments.task_types.base import Judgment
from experiments.task_types.capabilities import OwnFiles

BATCH_SIZE = 50
ANSWERS_REMEMBERED = 2000


def batch_of(position: int) -> int:
    return (position - 1) // BATCH_SIZE + 1


def opening(sitting: Sitting) -> dict[str, Any]:
    """Return the batch with the first unanswered step, and the data that a page needs only once."""
    # Read first, so that an edit which arrives meanwhile is sent again rather than missed.
    serial = latest_serial(sitting.participation)
    first, asked = next(iter(sitting.missing()), len(sitting.plan)), set(sitting.plan.asked())
    shown = batch(sitting, batch_of(min(first, sitting.reach())))
    return shown | {
        "serial": serial,
        "responses": shown["responses"] | responses_at(sitting, sitting.unfinished),
        "pages": [position for position in range(1, len(sitting.plan) + 1) if position not in asked],
        "instructions": sitting.plan.positions_in(
            {block.name for block in sitting.loaded.script.blocks if isinstance(block, PageBlock)}
        ),
        "references": _references(sitting),
    }


def batch(sitting: Sitting, number: int) -> dict[str, Any]:
    last = batch_of(len(sitting.plan))
    if not 1 <= number <= last:
        raise Invalid("invalid", f"The batches are numbered from 1 to {last}.")
    positions = range((number - 1) * BATCH_SIZE + 1, min(number * BATCH_SIZE, sitting.reach()) + 1)
    steps = [sitting.show(position) for position in positions]
    _add_counts(sitting, steps)
    _add_proposals(sitting, steps)
    revisable = [step["position"] for step in steps if step.get("revisable")]
    return {"batch_size": BATCH_SIZE, "steps": steps, "responses": responses_at(sitting, revisable)}


def following(sitting: Sitting, answered: list[int]) -> dict[str, Any]:
    """Return the next batch after a screener, or after the batch's last step that needs an answer."""
    last = max(answered)
    upcoming = next((each for each in sitting.plan.asked() if each > last), None)
    if upcoming and (last in sitting.screeners or batch_of(upcoming) > batch_of(last)):
        return batch(sitting, batch_of(upcoming))
    return {}


def responses_at(sitting: Sitting, positions: Collection[int]) -> dict[str, dict[str, Any]]:
    return {str(position): item for position, item in current_edits(sitting.participation, positions).items()}


def _add_counts(sitting: Sitting, steps: list[dict[str, Any]]) -> None:
    """Give each trial its `number` and the `count` of its block. Practice trials are counted apart."""

    def is_practice(position: int) -> bool:
        return isinstance(step := sitting.step(position), TrialStep) and step.stimulus.kind == "practice"

    trials = [step for step in steps if step["task"] not in ("page", "questionnaire")]
    blocks = [sitting.plan.at(step["position"]).block for step in trials]
    for block in set(blocks):
        positions = list(sitting.plan.asked(block))
        practice = len(list(takewhile(is_practice, positions)))
        training, rest = positions[:practice], positions[practice:]
        for step in (step for step, its in zip(trials, blocks, strict=True) if its == block):
            alike = training if step.get("practice") else rest
            step |= {"number": bisect_left(alike, step["position"]) + 1, "count": len(alike)}


def _add_proposals(sitting: Sitting, steps: list[dict[str, Any]]) -> None:
    by_id = {
        sitting.loaded.ids[sitting.plan.at(step["position"]).stimulus or 0]: step
        for step in steps
        if step.get("revisable")
    }
    for stimulus, content in Proposal.objects.filter(stimulus__in=by_id).values_list("stimulus", "content"):
        by_id[stimulus]["proposal"] = content


def _references(sitting: Sitting) -> dict[str, dict[str, Any]]:
    references = {}
    for name, block in sitting.loaded.script.annotation_blocks.items():
        own = sitting.participation.answers.filter(stimulus__block=name).order_by("-position")
        answers = own.values_list("judgments", flat=True)[:ANSWERS_REMEMBERED]
        references[name] = OwnFiles(block.task_type).reference(
            [Judgment(*row) for rows in answers for row in rows]
        )
    return references
