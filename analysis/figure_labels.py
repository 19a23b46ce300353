"""Fitting users' labels into a figure, whose size is settled before it is drawn."""

import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Sequence

CHARACTER_INCHES = 0.085
LINE_INCHES = 0.17
LEFT_TO_RIGHT = "\u200e"


def width(text: str) -> int:
    """The width of the longest line, counted in Latin letters."""
    return max(sum(map(_width, line)) for line in text.split("\n"))


def lines(labels: Iterable[str]) -> int:
    """The most lines that a label has."""
    return max(label.count("\n") + 1 for label in labels)


def joined(levels: Sequence[str]) -> str:
    """Join a condition's levels, and keep their order even if some are written from right to left."""
    if len(levels) > 1 and any(unicodedata.bidirectional(each) in ("R", "AL") for each in "".join(levels)):
        levels = [f"{LEFT_TO_RIGHT}{level}{LEFT_TO_RIGHT}" for level in levels]
    return " / ".join(levels)


def wrap(label: object, columns: int, most: int = 4) -> str:
    """The label on a few lines. A very long one loses its middle, since labels tend to differ at an end."""
    text = " ".join(str(label).split())
    letters = max(min(columns, columns * len(text) // max(width(text), 1)), 2)
    broken = textwrap.wrap(text, letters)
    if len(broken) > most == 1:
        return f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"
    if len(broken) > most:
        broken = [*broken[: most - 1], f"…{text[1 - letters :].lstrip()}"]
    return "\n".join(broken)


def wrap_apart(labels: Collection[object], columns: int, most: int) -> list[str]:
    """The labels wrapped, on more lines than `most` if it takes that to tell them apart."""
    wrapped = [wrap(label, columns, most) for label in labels]
    return wrapped if len(set(wrapped)) == len(labels) or most >= 6 else wrap_apart(labels, columns, most + 1)


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
