"""Emptying the cells that other programs fill with a mark for a missing value."""

from collections.abc import Collection

import pandas as pd

from analysis.columns import MISSING_NUMBERS, is_numeric
from analysis.design import MAX_POINTS
from analysis.errors import FlorpError
from analysis.messages import Message

# R, pandas and spreadsheets write these in any kind of column.
MISSING_ANYWHERE = ("NA", "NaN", "#N/A", "<NA>")
FAR_OFF_THE_SCALE = 12
"""No rating on a short scale is further than this from the median."""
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
    """The table with its marks emptied, except in the `kept` columns. Columns in `noted` get a note.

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


def refuse_stray_codes(numbers: pd.Series, otherwise: Message) -> None:
    """Refuse a code such as -99, or a typo such as 77. `otherwise` is the setting that allows the value."""
    present = numbers.dropna()
    if present.empty or present.dtype != float:
        return
    is_far = (present - present.median()).abs() > FAR_OFF_THE_SCALE
    strays, points = present[is_far], present[~is_far].drop_duplicates()
    is_scale = len(points) > 1 and not (points % 1).any() and points.max() - points.min() < MAX_POINTS
    if is_scale and 0 < strays.nunique() <= 3 and is_far.mean() < 0.25:
        raise FlorpError(
            "Row {row} of '{column}' holds {stray:g}, where the others run from {low:g} to {high:g}. If that "
            "is a slip or a code for no answer, correct or empty those cells. If not, give {otherwise}.",
            code="stray_rating",
            row=strays.index[0],
            column=numbers.name,
            stray=strays.iloc[0],
            low=points.min(),
            high=points.max(),
            otherwise=otherwise,
        )
