"""Checks of what holds only for a whole list: its order, and that there is enough to draw from."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from analysis.errors import FlorpError, fault_message
from analysis.pydantic_faults import Fault
from experiments.lists.trial_order import check_order
from experiments.spec.build.drawing import deck_name, names_used
from experiments.spec.build.interleaving import as_trials, joint_order
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus


def list_faults(
    script: Script, stimuli: Sequence[Stimulus], lists: Sequence[ListContents], taken: Collection[str]
) -> Iterator[Fault]:
    """`taken` has the names of the judgments table's other columns."""
    yield from _order_faults(script, stimuli, lists)
    if script.decks:
        yield from _draw_faults(script, stimuli, lists, taken)


def _shown(stimuli: Sequence[Stimulus], contents: ListContents, blocks: Collection[str]) -> list[Stimulus]:
    return [stimuli[number] for name, numbers in contents if name in blocks for number in numbers]


def _order_faults(
    script: Script, stimuli: Sequence[Stimulus], lists: Sequence[ListContents]
) -> Iterator[Fault]:
    for group in dict.fromkeys(tuple(script.interleaved_with(each.name)) for each in script.task_blocks):
        order = joint_order([block for block in script.task_blocks if block.name in group])
        is_constrained = order.max_run or order.fillers_first or order.fillers_between
        for number, contents in enumerate(lists if is_constrained else (), 1):
            try:
                trials = [each for each in _shown(stimuli, contents, group) if each.kind != "practice"]
                check_order(as_trials(trials), order)
            except FlorpError as error:
                message = fault_message(
                    "on list {number}, {error}", code="list_order", number=number, error=error
                )
                yield Fault(("blocks", list(script.by_name).index(group[0]), "order"), message)
                break


def _draw_faults(
    script: Script, stimuli: Sequence[Stimulus], lists: Sequence[ListContents], taken: Collection[str]
) -> Iterator[Fault]:
    blocks = {block.name: block for block in script.task_blocks if block.draw}
    decks = {(block, name): deck for block, own in script.decks.items() for name, deck in own.items()}
    numbers: dict[tuple[str, ...], int] = {}
    shared = {key: numbers.setdefault(deck_name(deck), len(numbers)) for key, deck in decks.items()}
    most = Counter[int]()
    for contents in lists:
        shown = _shown(stimuli, contents, blocks)
        most |= Counter(
            shared[each.block, name] for each in shown for name in names_used(blocks[each.block], each.cells)
        )
    for (block, name), deck in decks.items():
        path = ("blocks", list(script.by_name).index(block), "draw", name)
        if name in taken or "." in name:
            yield Fault(
                path,
                fault_message(
                    "exports cannot have a drawn column '{name}'. Choose another name.",
                    code="drawn_column_taken",
                    name=name,
                ),
            )
        elif (needed := most[shared[block, name]]) > len(deck):
            yield Fault(
                path,
                fault_message(
                    "one person needs {needed:,} different entries, and the table has {count:,}. Add some.",
                    code="too_few_to_draw",
                    needed=needed,
                    count=len(deck),
                ),
            )
        elif not needed:
            yield Fault(
                path,
                fault_message(
                    "no text of the block holds {{{name}}}. Write it into one, or remove this.",
                    code="never_drawn",
                    name=name,
                ),
            )
