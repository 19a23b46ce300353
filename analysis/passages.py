"""Passages with a gap, as people and language models fill them."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Blank:
    """A passage with a gap and what may fill it. A filled passage is `before + choice + after`."""

    before: str
    """As written, with the space that precedes the gap, if there is one."""
    after: str
    choices: tuple[str, ...]


class Passage(NamedTuple):
    """A blank as an item of a table or a study."""

    item: str
    blank: Blank
    columns: tuple[str, ...]
    """The column that each choice came from."""
    answer: str
    """The right choice, or empty if there is none."""
