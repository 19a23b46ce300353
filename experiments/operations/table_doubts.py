"""Tables that read without a fault, but whose layout would cost a study some of its stimuli."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from experiments.spec.blocks import TaskBlock
from experiments.spec.design import Design
from experiments.spec.item_tables import TABLE_KEYS
from experiments.task_types.base import Cells

ROWS_COMPARED = 50
WORDS_SHARED = 0.4


def table_doubts(design: Design) -> Iterator[str]:
    for block in design.spec.task_blocks:
        for kind, key in TABLE_KEYS.items():
            if isinstance(name := getattr(block, key), str):
                rows = [
                    each.cells for each in design.stimuli if (each.block, each.kind) == (block.name, kind)
                ]
                if rows:
                    yield from _doubts(name, block, rows[:ROWS_COMPARED])


def _doubts(name: str, block: TaskBlock, rows: Sequence[Cells]) -> Iterator[str]:
    shown = [column for column in block.task_type.columns() if column in rows[0]]
    if header := next(filter(_is_a_sentence, shown), None):
        yield (
            f"{name} has the header '{header}', which nobody will be shown. If that is a stimulus, put a row "
            "of headers above it."
        )
    is_rating = block.task_type.scale().level != "nominal" and not block.task_type.annotates
    if is_rating and len(shown) == 1 and not block.lists.factors:
        unused = (each for each in rows[0] if each not in (*shown, *block.task_type.optional_columns()))
        if other := next((each for each in unused if _are_versions(rows, shown[0], each)), None):
            yield (
                f"Participants see only '{shown[0]}' of {name}, and never '{other}'. If these are "
                "conditions, give each sentence a row, with a column for its item and one for its condition."
            )


def _is_a_sentence(text: str) -> bool:
    return len(text.split()) >= (3 if text.endswith((".", "?", "!")) else 5)


def _are_versions(rows: Sequence[Cells], first: str, second: str) -> bool:
    def shared(row: Cells) -> float:
        one, other = (set(re.findall(r"\w+", row[column].casefold())) for column in (first, second))
        return len(one & other) / len(one | other) if len(other) >= 3 else 0

    return median(map(shared, rows)) >= WORDS_SHARED
