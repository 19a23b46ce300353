"""z-scores and ridits, which correct for how each participant uses the scale."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

MOST_JOINED_LEVELS = 64
FEWEST_ANCHORS = 4
"""The fewest shared stimuli that can show how a person uses the scale."""


def standardise(
    values: pd.Series, person: pd.Series, ridit: str, anchors: pd.Series | None = None
) -> pd.DataFrame:
    """Each rating's `z` and `ridit` among its participant's ratings, or among those that are `anchors`.

    Without variation, `z` is NaN.
    """
    own = (values if anchors is None else values.where(anchors)).groupby(person)
    spread = own.transform("std").where(own.transform("max") > own.transform("min"))
    counts = values.notna() if anchors is None else values.notna() & anchors
    equal = counts.groupby([person, values]).sum()
    up_to = equal.groupby(level=0).cumsum()
    ranks = up_to if ridit == "cumulative" else up_to - equal / 2
    rank = ranks.reindex(pd.MultiIndex.from_arrays([person, values])).to_numpy(dtype=float)
    count = own.transform("count").replace(0, np.nan)
    return pd.DataFrame({"z": (values - own.transform("mean")) / spread, "ridit": rank / count})


def between_people(levels: pd.Series, person: pd.Series) -> pd.Series:
    """Keep the levels that vary between people. Other levels, such as that of shared fillers, become NA.

    Where a level joins such a factor with one that varies within people, a group's levels get one name.
    Every value is NA for a factor that varies within people.
    """
    met = pd.DataFrame({"level": levels, "person": person}).dropna().drop_duplicates()
    shares = met["level"].value_counts() / met["person"].nunique()
    for split in (shares.index, shares.index[shares < 0.9]):
        own = met[met["level"].isin(split)]
        if len(split) > 1 and (own["person"].value_counts() == 1).sum() > met["person"].nunique() / 2:
            return levels.where(levels.isin(split))
        if 1 < len(split) <= MOST_JOINED_LEVELS and (groups := _separate_sets(own)).nunique() > 1:
            return levels.map(groups)
    return levels.where(pd.Series(False, levels.index))


def _separate_sets(met: pd.DataFrame) -> pd.Series:
    """Group the levels that the same people saw, such as L1/a and L1/b. Map each to its group's first."""
    seen = pd.crosstab(met["person"], met["level"])
    both = (seen.T @ seen).to_numpy()
    sets = connected_components(both > 0.05 * np.minimum.outer(both.diagonal(), both.diagonal()))[1]
    return pd.Series(seen.columns, seen.columns).groupby(sets).transform("first")


def shared_anchors(groups: pd.DataFrame, person: pd.Series, stimulus: pd.Series) -> pd.Series | None:
    """Mark the rows outside `groups` whose stimuli every group rated. None if there are too few."""
    outside = groups.isna().all(axis="columns")
    group = groups.groupby(person).transform("first").fillna("").groupby(list(groups)).ngroup()
    seen_by = group[outside].groupby(stimulus).nunique()
    shared = seen_by.index[seen_by >= group[~outside].nunique()]
    return outside & stimulus.isin(shared) if len(shared) >= FEWEST_ANCHORS else None
