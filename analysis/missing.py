"""Emptying the cells that other programs fill with a mark for a missing value."""

from collections.abc import Collection

import pandas as pd

from analysis.columns import MISSING_NUMBERS, is_numeric
from analysis.messages import Message

# R, pandas and spreadsheets write these in any kind of column.
MISSING_ANYWHERE = ("NA", "NaN", "#N/A", "<NA>")
STIMULUS_COLUMNS = ("stimulus", "sentence")
# An export leaves these empty where they do not apply, so a mark there shows that it was saved again.
OFTEN_EMPTY = ("model", "question", "option", "response_position", "correct", "score", "exclusion_reason")


def has_empty_cells(export: pd.DataFrame) -> bool:
    """Whether an export still leaves missing cells empty, so that any `NA` in it was typed."""
    cells = export.loc[:, export.columns.isin(OFTEN_EMPTY)]
    return bool(cells.isna().any(axis=None) and not cells.isin(MISSING_ANYWHERE).any(axis=None))


def without_marks(
    table: pd.DataFrame, kept: Collection[str], noted: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """The table with its marks emptied, except in the `kept` columns. Those in `noted` get a note.

    `null` and `none` stay, because they are everyday names of conditions. `as_numbers` leaves them out.
    """
    marked = table.isin(MISSING_NUMBERS)
    for place, (name, cells) in enumerate(table.items()):
        if not marked.iloc[:, place].any():
            continue
        if name in (*kept, *STIMULUS_COLUMNS) or isinstance(cells.dtype, pd.CategoricalDtype):
            marked.isetitem(place, False)
        elif not is_numeric(cells):
            marked.isetitem(place, cells.isin(MISSING_ANYWHERE).to_numpy())
        if name in noted and len(found := cells[marked.iloc[:, place]]):
            notes.append(
                Message(
                    "In column '{column}', '{mark}' counts as missing ({count:,} of {total:,} rows, first in "
                    "row {row}). If it is a level or a name, spell it otherwise.",
                    code="missing_mark",
                    column=name,
                    mark=found.iloc[0],
                    count=len(found),
                    total=len(cells),
                    row=found.index[0],
                )
            )
    return table.mask(marked) if marked.any(axis=None) else table
