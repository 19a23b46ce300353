from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.display import as_text, column_cells, heading_of, is_number
from experiments.operations.display.result_labels import caption_of

LONGEST_UNBROKEN = 24


@dataclass(frozen=True)
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    more: int = 0
    """How many rows are left out."""
    note: str = ""
    """What its less obvious columns hold."""

    @classmethod
    def of(cls, name: str, records: Sequence[Mapping[str, Any]], length: int = 0) -> "Table":
        """Make a result's table. The column for follow-up questions is dropped if it is empty."""
        more = max(0, length - len(records))
        keys = [key for key in records[0] if key != "question" or more or any(each[key] for each in records)]
        rows = [[record[key] for key in keys] for record in records]
        return cls(caption_of(name), list(map(heading_of, keys)), rows, more)

    def _columns(self) -> list[list[Any]]:
        return [[row[place] for row in self.rows] for place in range(len(self.headings))]

    @property
    def head(self) -> list[tuple[str, str]]:
        """Each heading, with the CSS class of its column."""
        return list(zip(self.headings, map(_class_of, self._columns()), strict=True))

    @property
    def body(self) -> list[list[tuple[str, str]]]:
        written = [column_cells(*column) for column in zip(self.headings, self._columns(), strict=True)]
        classes = [kind for _, kind in self.head]
        return [list(zip(row, classes, strict=True)) for row in zip(*written, strict=True)]


def _class_of(cells: list[Any]) -> str:
    if any(map(is_number, cells)):
        return "number"
    return "brief" if all(len(as_text(cell)) <= LONGEST_UNBROKEN for cell in cells) else "words"
