"""Judgments as every agreement measure takes them: one value for each rater and unit, all as integers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.columns import as_labels, natural_order


@dataclass(frozen=True)
class Ratings:
    """Parallel arrays, sorted by unit and then by rater."""

    rater: np.ndarray
    """Places in `rater_names`, which are sorted."""
    unit: np.ndarray
    """Numbered from 0. A unit that appears in two groups is two units."""
    group: np.ndarray
    """Rows of `groups`."""
    category: np.ndarray
    """Places in `categories`, which are sorted."""
    row: np.ndarray
    """Places in the table."""
    rater_names: np.ndarray
    categories: np.ndarray
    groups: pd.DataFrame
    """A row for each combination of the `within` columns."""
    incomplete: int
    """How many rows lacked a value, rater, unit or group."""
    repeated: int
    """How many rows were a rater's further judgment of a unit."""

    def by_group(self) -> list[np.ndarray]:
        """For each group, its places in the arrays."""
        starts = np.flatnonzero(np.diff(self.group)) + 1
        return np.split(np.arange(len(self.group)), starts)[: len(self.groups)]


def collect_ratings(
    table: pd.DataFrame, values: pd.Series, rater: str, unit: Sequence[str], within: Sequence[str]
) -> Ratings:
    """Keep the complete rows, and the first of a rater's judgments of a unit."""
    labels = {name: as_labels(table[name]) for name in (rater, *unit, *within)}
    complete = pd.DataFrame(labels).notna().all(axis="columns").to_numpy() & values.notna().to_numpy()
    names = {
        name: np.array(natural_order(cells[complete].unique()), dtype=object)
        for name, cells in labels.items()
    }
    codes = pd.DataFrame(
        {name: pd.Index(names[name], dtype="str").get_indexer(cells) for name, cells in labels.items()}
    )[complete]
    keys = list(dict.fromkeys([*within, *unit]))
    first = codes.drop_duplicates().sort_values([*keys, rater])
    category, categories = pd.factorize(values.iloc[first.index], sort=True)
    group = first.groupby(list(within)).ngroup().to_numpy() if within else np.zeros(len(first), dtype=int)
    starts = np.unique(group, return_index=True)[1]
    return Ratings(
        rater=first[rater].to_numpy(),
        unit=first.groupby(keys).ngroup().to_numpy(),
        group=group,
        category=category,
        row=first.index.to_numpy(),
        rater_names=names[rater],
        categories=np.asarray(categories),
        groups=pd.DataFrame(
            {name: names[name][first[name].to_numpy()[starts]] for name in within}, index=range(len(starts))
        ),
        incomplete=int((~complete).sum()),
        repeated=len(codes) - len(first),
    )
