"""Describes a design in words, for `florp check` and the editor."""

from collections.abc import Iterator, Sequence

from analysis.prose import counted
from experiments.lists.settings import Order
from experiments.spec.build.design import BlockLists, Design

DESIGNS = {"all": "all shown to everyone", "latin_square": "in a Latin square", "given": "on given lists"}
OTHERS = {"filler": "filler", "check": "attention check", "practice": "practice trial"}


def describe_study(design: Design) -> str:
    spec, lists = design.spec, len(design.lists)
    trials = [
        sum(design.stimuli[number].kind != "questionnaire" for _, numbers in contents for number in numbers)
        for contents in design.lists
    ]
    return (
        f"{spec.title} ({spec.slug})\n"
        f"{counted(lists, 'list')} of {_extent(trials)} trials, with "
        f"{counted(spec.participants_per_list, 'participant')} on each: "
        f"{lists * spec.participants_per_list:,} in all.\n"
        f"Blocks: {', '.join(block.name for block in spec.blocks)}."
    )


def describe_block(made: BlockLists) -> str:
    block, targets = made.block, made.tables["target"].stimuli
    text = f"Block '{block.name}' ({block.task}): {counted(len({each.item for each in targets}), 'item')}"
    if factors := block.lists.factors:
        conditions = counted(len({each.condition for each in targets}), "condition")
        text += f", {conditions} ({' × '.join(factors)})"
    text += f", {DESIGNS.get(block.lists.design, 'split over lists')}."
    others = [
        counted(len(made.tables[kind].stimuli), noun) for kind, noun in OTHERS.items() if kind in made.tables
    ]
    text += f" Every list also has {', '.join(others)}." if others else ""
    return f"{text} The order is {', '.join(_order_in_words(block.order))}."


def _order_in_words(order: Order) -> Iterator[str]:
    yield "the same for everyone" if order.fixed else "shuffled for each participant"
    if order.fillers_first:
        yield f"{counted(order.fillers_first, 'filler')} first"
    if order.fillers_between:
        yield f"at least {counted(order.fillers_between, 'filler')} between targets"
    if order.max_run:
        yield f"at most {order.max_run} of a condition in a row"
    if order.break_every:
        yield f"with a break every {counted(order.break_every, 'trial')}"


def _extent(counts: Sequence[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
