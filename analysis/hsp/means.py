"""Means by condition. Intervals are clustered by participant, and by item if there is an item column."""

from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.describe.intervals import clustered_mean
from analysis.messages import Message
from analysis.prose import counted


def cell_of(frame: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    return frame.groupby(list(keys)).ngroup() if keys else pd.Series(0, frame.index)


def counts(frame: pd.DataFrame, keys: Sequence[str], name: str = "n") -> pd.DataFrame:
    """Count the rows and participants for each combination of the keys. The index is from `cell_of`."""
    cells = frame.groupby(cell_of(frame, keys))
    sizes = pd.DataFrame({name: cells.size(), "participants": cells["participant"].nunique()})
    return pd.concat([cells[list(keys)].first(), sizes], axis="columns")


def mean_with_interval(
    frame: pd.DataFrame, keys: Sequence[str], column: str, names: Sequence[str], share: bool = False
) -> pd.DataFrame:
    """Return each cell's mean and interval, in the three columns `names`. Unknown values are NaN."""
    cell = cell_of(frame, keys)
    if frame[column].isna().all():
        return pd.DataFrame(index=sorted(cell.unique()), columns=list(names), dtype=float)
    means = clustered_mean(frame[column], cell, frame["participant"], share, frame.get("item"))
    return means[["mean", "ci_low", "ci_high"]].set_axis(list(names), axis="columns")


def missing_intervals(conditions: pd.DataFrame) -> Iterator[Message]:
    if alone := int((conditions["participants"] < 2).sum()):
        template = "No interval for {conditions} with only one participant."
        yield Message(template, code="no_interval", conditions=counted(alone, "condition"))
