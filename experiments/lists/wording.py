"""Phrases that the messages about lists share."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few values, and how many more there are."""
    names = [str(value) for value in values]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def rows_named(numbers: Iterable[object]) -> str:
    numbers = list(numbers)
    return f"{'row' if len(numbers) == 1 else 'rows'} {some(numbers)}"


def cell_named(columns: Sequence[str], values: Iterable[str]) -> str:
    """Such as: verb 'think' with frame 'NP'."""
    return " with ".join(f"{column} '{value:.60}'" for column, value in zip(columns, values, strict=True))
