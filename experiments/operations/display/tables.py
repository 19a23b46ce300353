from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.display import as_cell
from experiments.operations.display.result_labels import caption_of, heading_of

P_VALUES = ("p", "p adjusted", "p bootstrap")
LONGEST_UNBROKEN = 24


@dataclass(frozen=True)
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    more: int = 0
    """How many rows are left out."""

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
        written = [_written(*column) for column in zip(self.headings, self._columns(), strict=True)]
        classes = [kind for _, kind in self.head]
        return [list(zip(row, classes, strict=True)) for row in zip(*written, strict=True)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _class_of(cells: list[Any]) -> str:
    if any(map(_is_number, cells)):
        return "number"
    return "brief" if all(len(as_text(cell)) <= LONGEST_UNBROKEN for cell in cells) else "words"


def _written(heading: str, cells: list[Any]) -> list[str]:
    """Format a column's cells. Its numbers get the same decimals, so that they line up."""
    sizes = [abs(cell) for cell in cells if _is_number(cell)]
    decimals = 0 if all(size == int(size) for size in sizes) else 2 if max(sizes) >= 10 else 3

    def number(value: float) -> str:
        if heading in P_VALUES and 0 <= value <= 1:
            return "< .001" if value < 0.001 else f"{value:.3f}".removeprefix("0")
        # A small effect must not be shown as zero.
        is_lost = 1e-9 < abs(value) < 0.5 * 10**-decimals
        return (f"{value:.2g}" if is_lost else f"{value:z,.{decimals}f}").replace("-", "−")

    return [number(cell) if _is_number(cell) else as_text(cell) for cell in cells]


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # Text keeps its joiners and direction marks, which `as_cell` strips for a terminal.
    return value if isinstance(value, str) else as_cell(value)
