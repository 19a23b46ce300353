"""The order of one participation's steps."""

import random
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from experiments.lists.choice_positions import Choice, choice_orders
from experiments.lists.trial_order import Trial, order_trials
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus, is_followed_up
from experiments.spec.schema.blocks import Asking, TaskBlock
from experiments.task_types.base import Layout


class PlannedStep(NamedTuple):
    """One entry of a plan. Participations store these fields in this order.

    A plan is stored, and not made again, so that a resumed order never depends on a library.
    """

    block: str
    stimulus: int | None = None
    """The stimulus's number. None for a page or a break."""
    layout: Layout = ()
    follow_up: bool = False


def make_plan(
    script: Script,
    contents: ListContents,
    stimuli: Mapping[int, Stimulus],
    *,
    list_number: int,
    turn: int,
    participation: int,
) -> list[PlannedStep]:
    """Order the steps. `turn` is the person's place on the list, from 0, and sets the choices' order."""
    plan: list[PlannedStep] = []
    for name, numbers in contents:
        block = script.by_name[name]
        if isinstance(block, TaskBlock) and _keeps_table_order(block, stimuli[numbers[0]]):
            plan += _in_table_order(name, numbers, stimuli)
        elif isinstance(block, TaskBlock):
            rng = random.Random(f"{script.seed}/{name}/order/{participation}")
            shown = {number: stimuli[number] for number in numbers}
            plan += _plan_block(block, shown, rng, turn, f"{script.seed}/{name}/choices/{list_number}")
        else:
            plan.append(PlannedStep(name, numbers[0] if numbers else None))
    return plan


def _keeps_table_order(block: TaskBlock, first: Stimulus) -> bool:
    """Whether the order is known without reading every stimulus, which is slow for a corpus."""
    is_plain = block.order.fixed and not (block.order.break_every or block.fillers or block.checks)
    return block.is_annotation and is_plain and block.task_type.shuffle(first.cells) is None


def _in_table_order(name: str, numbers: list[int], stimuli: Mapping[int, Stimulus]) -> list[PlannedStep]:
    practice = sum(1 for _ in takewhile(lambda each: stimuli[each].kind == "practice", reversed(numbers)))
    targets = len(numbers) - practice
    return [PlannedStep(name, number) for number in numbers[targets:] + numbers[:targets]]


def _plan_block(
    block: TaskBlock, shown: dict[int, Stimulus], rng: random.Random, turn: int, seed: str
) -> Iterator[PlannedStep]:
    practice = [number for number, stimulus in shown.items() if stimulus.kind == "practice"]
    rest = [number for number, stimulus in shown.items() if stimulus.kind != "practice"]
    order = order_trials(
        [Trial(shown[number].kind, shown[number].condition) for number in rest], block.order, rng
    )
    layouts = _layouts(block, shown, turn, seed)
    followed = {number: each for number, each in shown.items() if is_followed_up(block, each.cells)}
    follow_up_layouts = (
        _layouts(block.follow_up, followed, turn, f"{seed}/follow_up") if block.follow_up else {}
    )
    every = block.order.break_every
    for done, number in enumerate(practice + [rest[offset] for offset in order], start=-len(practice)):
        if every and done > 0 and done % every == 0:
            yield PlannedStep(block.name)
        yield PlannedStep(block.name, number, layouts.get(number, ()))
        if number in followed:
            yield PlannedStep(block.name, number, follow_up_layouts.get(number, ()), follow_up=True)


def _layouts(asking: Asking, shown: dict[int, Stimulus], turn: int, seed: str) -> dict[int, Layout]:
    layouts: dict[int, Layout] = {}
    varying: dict[int, Choice] = {}
    for number, stimulus in shown.items():
        shuffle = asking.task_type.shuffle(stimulus.cells)
        if shuffle and shuffle.each_trial:
            varying[number] = Choice(shuffle.size, shuffle.anchor, f"{stimulus.kind}/{stimulus.condition}")
        elif shuffle:
            layouts[number] = [(offset + turn) % shuffle.size for offset in range(shuffle.size)]
    return layouts | dict(
        zip(varying, choice_orders(list(varying.values()), turn=turn, seed=seed), strict=True)
    )
