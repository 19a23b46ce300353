"""Phrases that the messages about lists share."""

from collections.abc import Iterable, Sequence

from analysis.messages import Message, joined
from analysis.prose import some

MOST_ROWS = 40


def rows_named(numbers: Iterable[int]) -> Message:
    """Name rows once each, as reshaping repeats them. The message's `rows` lets the editor mark them."""
    rows = list(dict.fromkeys(map(int, numbers)))
    noun = "row" if len(rows) == 1 else "rows"
    return Message("{noun} {listed}", code="rows", noun=noun, listed=some(rows), rows=rows[:MOST_ROWS])


def all_named(names: Sequence[str]) -> Message:
    return joined([joined(names[:-1], ", "), names[-1]], " and ") if names[1:] else joined(names)


def cell_named(columns: Sequence[str], values: Iterable[str]) -> str:
    """Such as: verb 'think' with frame 'NP'."""
    return " with ".join(f"{column} '{value:.60}'" for column, value in zip(columns, values, strict=True))
