"""The order of one participation's steps."""

import random
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from experiments.lists.choice_positions import Choice, choice_orders
from experiments.lists.trial_order import order_trials
from experiments.spec.build.drawing import Dealer, undrawn
from experiments.spec.build.interleaving import as_trials, joint_order
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock, TrialBlock
from experiments.task_types.base import Cells, Layout, Shuffle


class PlannedStep(NamedTuple):
    """One entry of a plan. A plan is stored, so that a resumed order never depends on a library."""

    block: str
    stimulus: int | None = None
    """The stimulus's number. None for a page or a break."""
    layout: Layout | Mapping[str, Layout] = ()
    """The order of the choices. In a trial of screens, that of each question, by its name."""
    step: int = 0
    """Which of the trial's steps this is: 1 for a follow-up."""
    drawn: Cells = {}
    """The cells that were drawn for this person's trial."""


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
    dealer = Dealer(random.Random(f"{script.seed}/draw/{participation}"))
    for name, entries in groupby(contents, lambda entry: script.interleaved_with(entry[0])[0]):
        block, numbers = script.by_name[name], [number for _, numbers in entries for number in numbers]
        if isinstance(block, TaskBlock) and _keeps_table_order(block, stimuli[numbers[0]]):
            plan += _in_table_order(name, numbers, stimuli)
        elif isinstance(block, TaskBlock):
            rng = random.Random(f"{script.seed}/{name}/order/{participation}")
            shown = {number: stimuli[number] for number in numbers}
            plan += _plan_trials(script, shown, rng, dealer, turn=turn, list_number=list_number)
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


def _plan_trials(
    script: Script,
    shown: dict[int, Stimulus],
    rng: random.Random,
    dealer: Dealer,
    *,
    turn: int,
    list_number: int,
) -> Iterator[PlannedStep]:
    """Plan the trials of one block, or of several that are interleaved."""
    names = {each.block for each in shown.values()}
    blocks = {block.name: block for block in script.task_blocks if block.name in names}
    practice = [number for number, stimulus in shown.items() if stimulus.kind == "practice"]
    rest = [number for number, stimulus in shown.items() if stimulus.kind != "practice"]
    constraints = joint_order(list(blocks.values()))
    order = order_trials(as_trials([shown[number] for number in rest]), constraints, rng)
    layouts = {
        name: layouts_of(script, block, shown, turn, partial(_seed_of_choices, script, block, list_number))
        for name, block in blocks.items()
    }
    every = constraints.break_every
    pausing = next((name for name, each in blocks.items() if each.order.break_page), next(iter(blocks)))
    for done, number in enumerate(practice + [rest[offset] for offset in order], start=-len(practice)):
        if every and done > 0 and done % every == 0:
            yield PlannedStep(pausing)
        block, cells = blocks[shown[number].block], shown[number].cells
        drawn = dealer.deal(block, script.decks.get(block.name, {}), cells)
        for step, screens in enumerate(block.steps):
            if screens := [screen for screen in screens if screen.comes_in(cells)]:
                own = (each.name for screen in screens for each in screen.askings)
                orders = {name: found for name in own if (found := layouts[block.name][name].get(number))}
                layout = (
                    orders if isinstance(block, TrialBlock) and orders else next(iter(orders.values()), ())
                )
                yield PlannedStep(block.name, number, layout, step, drawn)


def layouts_of(
    script: Script,
    block: TaskBlock,
    stimuli: Mapping[int, Stimulus],
    turn: int,
    seed: Callable[[str], str],
    *,
    always_vary: bool = False,
) -> dict[str, dict[int, Layout]]:
    """By question and stimulus, the order of the choices. `seed` gives one for a question's name.

    With `always_vary`, even labels that a person gets in one order change from trial to trial.
    """
    layouts, decks = {}, script.decks.get(block.name, {})
    for screen in block.screens:
        rows = {
            n: each for n, each in stimuli.items() if each.block == block.name and screen.comes_in(each.cells)
        }
        for asking in screen.askings:
            shuffles = {n: asking.task_type.shuffle(undrawn(each.cells, decks)) for n, each in rows.items()}
            layouts[asking.name] = _layouts(shuffles, rows, turn, seed(asking.name), always_vary=always_vary)
    return layouts


def _seed_of_choices(script: Script, block: TaskBlock, list_number: int, question: str) -> str:
    own = question if isinstance(block, TrialBlock) else question and "follow_up"
    return f"{script.seed}/{block.name}/choices/{list_number}" + (f"/{own}" if own else "")


def _layouts(
    shuffles: Mapping[int, Shuffle | None],
    shown: dict[int, Stimulus],
    turn: int,
    seed: str,
    *,
    always_vary: bool,
) -> dict[int, Layout]:
    layouts: dict[int, Layout] = {}
    varying: dict[int, Choice] = {}
    for number, stimulus in shown.items():
        shuffle = shuffles[number]
        if shuffle and (shuffle.each_trial or always_vary):
            varying[number] = Choice(shuffle.size, shuffle.anchor, f"{stimulus.kind}/{stimulus.condition}")
        elif shuffle:
            layouts[number] = [(offset + turn) % shuffle.size for offset in range(shuffle.size)]
    return layouts | dict(
        zip(varying, choice_orders(list(varying.values()), turn=turn, seed=seed), strict=True)
    )
