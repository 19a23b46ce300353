"""The order of trials that come from several blocks."""

from collections.abc import Sequence

from experiments.lists.settings import Order
from experiments.lists.trial_order import Trial
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock


def joint_order(blocks: Sequence[TaskBlock]) -> Order:
    """Each constraint of any block holds for all of their trials together."""
    orders = [block.order for block in blocks]
    if len(orders) == 1:
        return orders[0]
    return Order(
        max_run=min((each.max_run for each in orders if each.max_run), default=None),
        fillers_between=max(each.fillers_between for each in orders),
        fillers_first=max(each.fillers_first for each in orders),
        break_every=min((each.break_every for each in orders if each.break_every), default=None),
    )


def as_trials(stimuli: Sequence[Stimulus]) -> list[Trial]:
    """Conditions of different blocks differ, even where they have one name."""
    are_mixed = len({each.block for each in stimuli}) > 1
    return [
        Trial(
            each.kind, f"{each.block}: {each.condition}".removesuffix(": ") if are_mixed else each.condition
        )
        for each in stimuli
    ]
