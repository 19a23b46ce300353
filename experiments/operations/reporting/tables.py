"""Tables as the documents and the admin show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.display import as_cell


@dataclass(frozen=True)
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    more: int = 0
    """How many rows are left out."""

    @classmethod
    def of(cls, caption: str, records: Sequence[Mapping[str, Any]], length: int = 0) -> "Table":
        """A result's table, less the columns that have nothing in them."""
        keys = [key for key in records[0] if any(record[key] not in (None, "") for record in records)]
        rows = [[record[key] for key in keys] for record in records]
        return cls(caption, [key.replace("_", " ") for key in keys], rows, max(0, length - len(records)))

    @property
    def head(self) -> list[tuple[str, bool]]:
        """Each heading, and whether its column holds numbers."""
        return [
            (heading, any(isinstance(row[place], int | float) for row in self.rows))
            for place, heading in enumerate(self.headings)
        ]

    @property
    def body(self) -> list[list[tuple[str, bool]]]:
        numeric = [is_numeric for _, is_numeric in self.head]
        return [list(zip(map(as_text, row), numeric, strict=True)) for row in self.rows]


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # A stimulus keeps its joiners and direction marks, which a terminal has no use for.
    return value if isinstance(value, str) else as_cell(value)
