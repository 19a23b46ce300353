"""Detects a wide table, which has a column for each condition, and reshapes it to long format."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from statistics import median

from analysis.errors import suggestion
from analysis.fault_locations import file_fault
from analysis.lazy_imports import pd
from analysis.name_matching import fold
from experiments.lists.table_file import CONDITION, Wide
from experiments.task_types.guesses import Table, is_aside, named, sentence_columns

ROWS_COMPARED = 50
WORDS_SHARED = 0.4


def own_column(name: str, condition: str) -> str:
    """In a wide table, the column with one condition's cells of a further column."""
    return f"{name}_{condition}"


def lengthen(
    frame: pd.DataFrame, wide: Wide, label: str, item: str, keep: Collection[str] = ()
) -> pd.DataFrame:
    """Give each condition a row, under its source row's number. Without `item`, each row is one item.

    Columns such as `query_subject` and `query_object` become `query`, and go unless they are in `keep`.
    """
    for column in wide.columns:
        if column not in frame.columns:
            raise file_fault(
                label,
                "there is no column '{column}', which {key wide} names. {hint}",
                code="no_wide_column",
                column=column,
                hint=suggestion(column, frame.columns),
            )
    rest = frame.drop(columns=wide.columns)
    if taken := [column for column in rest.columns if fold(column) in (CONDITION, fold(wide.into))]:
        raise file_fault(
            label,
            "{key wide} makes a column '{column}', but the table has one. Rename it in the table.",
            code="column_twice",
            column=taken[0],
        )
    if fold(item) not in map(fold, rest.columns):
        rest.insert(0, item, [str(number + 1) for number in range(len(rest))])
    ending = own_column("", wide.columns[0])
    names = [
        name
        for name in (each.removesuffix(ending) for each in rest.columns if each.endswith(ending))
        if fold(name) not in ("", CONDITION, fold(item), fold(wide.into))
        and {own_column(name, each) for each in wide.columns} <= set(rest.columns)
    ]
    versions = []
    for condition in wide.columns:
        own = {name: rest[own_column(name, condition)] for name in names}
        own = {name: cells.mask(cells == "", rest.get(name, "")) for name, cells in own.items()}
        versions.append(rest.assign(**own | {CONDITION: condition, wide.into: frame[condition]}))
    folded = {own_column(name, each) for name in names for each in wide.columns} - set(keep)
    long = pd.concat(versions).drop(columns=list(folded)).sort_index(kind="stable").astype("str")
    long.attrs = frame.attrs
    return long


def condition_columns(table: Table, without: Collection[str] = ()) -> list[str]:
    """The columns that could each hold a condition, if there are several."""
    contexts = named(table, "context|preamble|question")
    names = [
        name for name in sentence_columns(table) if name not in (*without, *contexts) and not is_aside(name)
    ]
    return names if len(names) > 1 else []


def are_versions(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two columns' cells mostly have the same words."""

    def shared(cells: tuple[str, str]) -> float:
        one, other = (set(re.findall(r"\w+", cell.casefold())) for cell in cells)
        return len(one & other) / len(one | other) if len(other) >= 3 else 0

    return (
        median(map(shared, zip(first[:ROWS_COMPARED], second[:ROWS_COMPARED], strict=True))) >= WORDS_SHARED
    )
