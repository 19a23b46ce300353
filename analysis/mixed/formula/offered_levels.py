"""The levels that a form offers for stating hypotheses."""

import pandas as pd

from analysis.mixed.formula.variables import as_factor

MOST_LEVELS = 24
LONGEST_LEVEL = 80


def offered_levels(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return the levels of each column that could be a factor, in the order that a model gives them."""
    found = {}
    for name, column in table.items():
        cells = column.dropna().drop_duplicates()
        cells = cells[cells.astype("str").str.strip() != ""]
        if 2 <= len(cells) <= MOST_LEVELS and cells.astype("str").str.len().max() <= LONGEST_LEVEL:
            found[str(name)] = list(as_factor(cells).levels)
    return found
