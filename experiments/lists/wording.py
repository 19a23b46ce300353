"""Phrases that the messages about lists share."""

from collections.abc import Iterable, Sequence

from analysis.prose import some


def rows_named(numbers: Iterable[object]) -> str:
    numbers = list(numbers)
    return f"{'row' if len(numbers) == 1 else 'rows'} {some(numbers)}"


def cell_named(columns: Sequence[str], values: Iterable[str]) -> str:
    """Such as: verb 'think' with frame 'NP'."""
    return " with ".join(f"{column} '{value:.60}'" for column, value in zip(columns, values, strict=True))
