"""Describes a design in words, for `florp check` and the editor."""

from collections.abc import Iterator, Sequence

from analysis.prose import counted, listed
from experiments.lists.settings import Order
from experiments.spec.build.design import BlockLists, Design
from experiments.spec.schema.blocks import TrialBlock
from experiments.spec.schema.screens import MEDIA, Screen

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
        + "".join(f" The trials of {listed(group)} are shuffled together." for group in spec.interleave)
    )


def describe_block(made: BlockLists) -> str:
    block, targets = made.block, made.tables["target"].stimuli
    tasks = (
        ", ".join(dict.fromkeys(each.task for step in block.steps[0] for each in step.askings))
        or "no question"
    )
    text = f"Block '{block.name}' ({tasks}): {counted(len({each.item for each in targets}), 'item')}"
    if factors := block.lists.all_factors:
        conditions = counted(len({each.condition for each in targets}), "condition")
        text += f", {conditions} ({' × '.join(factors)})"
    between = block.lists.between_participants
    text += f", with {listed(between)} between participants" if between else ""
    if not (between and block.lists.design == "all"):
        text += f", {DESIGNS.get(block.lists.design, 'split over lists')}"
    text += "."
    others = [
        counted(len(made.tables[kind].stimuli), noun) for kind, noun in OTHERS.items() if kind in made.tables
    ]
    text += f" Every list also has {', '.join(others)}." if others else ""
    if isinstance(block, TrialBlock):
        text += f" Each trial: {'; '.join(map(_screen_in_words, block.trial))}."
    if any(each.task_type.scores_in_browser for each in block.askings):
        text += " The browser is told the right answers, and the server scores them again."
    return f"{text} The order is {', '.join(_order_in_words(block.order))}."


def _screen_in_words(screen: Screen) -> str:
    def time(value: float | str | None) -> str:
        return f"{value} ms" if isinstance(value, str) else f"{value:,g} ms"

    if screen.fixation is not None:
        return f"a cross for {time(screen.fixation)}"
    if screen.pause is not None:
        return f"a pause of {time(screen.pause)}"
    shown = [key for key in ("text", *MEDIA) if screen.show and getattr(screen.show, key)]
    words = listed(shown) + (f" for {time(screen.duration)}" if screen.duration is not None else "")
    asked = listed([f"{each.task} '{each.name}'" if each.name else each.task for each in screen.askings])
    words = " with ".join(filter(None, [words, asked]))
    words += f" by {'/'.join(screen.keys).upper()}" if screen.keys else ""
    words += f" within {time(screen.timeout)}" if screen.timeout else ""
    return words + (f" where '{screen.when[0]}' is filled" if screen.when else "")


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
