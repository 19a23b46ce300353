from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from analysis.fault_locations import file_fault
from analysis.lazy_imports import pd
from experiments.lists.wording import rows_named

Cell = tuple[str, ...]


def cells(table: pd.DataFrame, columns: Sequence[str]) -> list[Cell]:
    """Each row's values in these columns."""
    return list(zip(*(table[column].tolist() for column in columns), strict=True))


def level_key(level: str) -> str:
    """Remove a level's case and spacing."""
    return "".join(unicodedata.normalize("NFKC", level).casefold().split())


def natural_key(level: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts 2 before 10, and list2 before list10."""
    parts = re.split(r"([0-9]+)", level.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)], level


def refuse_empty(table: pd.DataFrame, columns: Sequence[str], name: str) -> None:
    for column in columns:
        empty = table.index[table[column].str.strip() == ""]
        if len(empty):
            raise file_fault(
                name,
                "'{column}' is empty in {where}, but the lists depend on it. Fill it in. Rows that "
                "belong on every list go in the block's {key fillers} table.",
                code="empty_cell",
                column=column,
                where=rows_named(empty),
            )
