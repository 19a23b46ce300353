"""Saving memory in a large judgments table. Half of its columns are constant, and can share storage."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

LARGE = 20_000


def _is_constant(cells: pd.Series) -> bool:
    is_text = isinstance(cells.dtype, pd.StringDtype)
    return is_text and all(each.nunique(dropna=False) == 1 for each in (cells.iloc[:100], cells))


def from_pieces(pieces: Iterable[pd.DataFrame]) -> pd.DataFrame | None:
    """Concatenate the pieces, or return None if there are none. Constant columns share their storage."""
    shared: dict[str | None, Any] = {}
    kept = []
    for piece in pieces:
        for place, (_, cells) in enumerate(piece.items()):
            if _is_constant(cells):
                value = None if pd.isna(cells.iloc[0]) else cells.iloc[0]
                if len(shared.get(value, ())) < len(cells):
                    shared[value] = cells.array
                piece.isetitem(place, shared[value][: len(cells)])
        kept.append(piece)
    return pd.concat(kept, ignore_index=True) if kept else None


def take_rows(table: pd.DataFrame, rows: np.ndarray | pd.Series) -> pd.DataFrame:
    """Like `table.iloc[rows]`, by places or by a mask, but with no copy of a column that has one value."""
    places = np.flatnonzero(rows) if rows.dtype == bool else np.asarray(rows)
    if len(places) == len(table) and (places == np.arange(len(table))).all():
        return table.copy(deep=False)
    if not LARGE <= len(places) <= len(table):
        return table.iloc[places]
    # Arrow's memory pool keeps the memory that earlier copies have freed.
    pyarrow.default_memory_pool().release_unused()
    index = table.index[places]
    columns = [
        (cells.iloc[: len(places)] if _is_constant(cells) else cells.iloc[places]).set_axis(index)
        for _, cells in table.items()
    ]
    return pd.concat(columns, axis="columns").set_axis(table.columns, axis="columns").__finalize__(table)
