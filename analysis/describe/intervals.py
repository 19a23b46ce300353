"""Means and shares with 95% intervals that allow for the sampling of both participants and items."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri, stdtrit

FEW_ITEMS = 5
"""A cell with fewer items takes their variance from all the cells together."""
FEWEST_DEGREES = 3
"""With fewer degrees of freedom for their variance, items are taken as fixed."""
NEAR_END = 0.15
"""Within this share of a scale from its end, ratings are too skewed for a symmetric interval."""


def clustered_mean(
    values: pd.Series,
    cell: pd.Series,
    person: pd.Series,
    share: bool = False,
    item: pd.Series | None = None,
    ends: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """For each cell: `n`, `participants`, `mean`, `ci_low`, `ci_high`, and `over_items` (items are random).

    The variance is the jackknife's over participants, plus the part of the items' variance that this misses.
    A `share` of 0s and 1s gets Wilson's interval at the sample size that this implies, so that it stays
    within 0 and 1. A mean near one of a scale's `ends` is a share of the way between them, and gets
    Clopper and Pearson's interval in the same way. Missing values do not count.
    """
    known = (values.notna() & cell.notna()).to_numpy()
    y = values.to_numpy(dtype=float)[known]
    cell_of, cells = pd.factorize(cell[known], sort=True)
    people = _Clusters(cell_of, pd.factorize(person[known])[0])
    total, n = np.bincount(cell_of, y), np.bincount(cell_of)
    mean, participants = total / n, people.count
    with np.errstate(divide="ignore", invalid="ignore"):
        without = (total[people.cell] - people.sum(y)) / (n[people.cell] - people.sum(None))
        deviations = without - (people.by_cell(without) / participants)[people.cell]
        variance = people.by_cell(deviations**2) * (participants - 1) / participants
        degrees = np.where(participants > 1, participants - 1, np.nan)
        independent, over_items = participants, np.zeros(len(n), bool)
        if item is not None and len(y):
            items = _Clusters(cell_of, pd.factorize(item[known], use_na_sentinel=False)[0])
            extra, noisy, item_degrees = _item_variance(y - mean[cell_of], people, items)
            over_items = item_degrees >= FEWEST_DEGREES
            both = variance + extra
            # Satterthwaite's degrees of freedom for the sum.
            combined = both**2 / (variance**2 / degrees + noisy**2 / item_degrees)
            combined = np.fmin(
                np.maximum(combined, np.minimum(degrees, item_degrees)), degrees + item_degrees
            )
            degrees = np.where(over_items & (noisy > 0), combined, degrees)
            variance = np.where(over_items, both, variance)
            independent = np.where(over_items, np.minimum(participants, items.count), participants)
        quantile = stdtrit(degrees, 0.975)
        low, high = mean - quantile * np.sqrt(variance), mean + quantile * np.sqrt(variance)
        if share:
            low, high = wilson(mean, quantile**2 / _effective_size(mean, variance, n, independent))
        elif ends and (width := ends[1] - ends[0]):
            along = (mean - ends[0]) / width
            size = _effective_size(along, variance / width**2, np.inf, independent)
            exact = ends[0] + width * _clopper_pearson(along, size * (ndtri(0.975) / quantile) ** 2)
            is_near_end = (np.minimum(along, 1 - along) < NEAR_END) | (low <= ends[0]) | (high >= ends[1])
            low, high = np.where(is_near_end, exact, (low, high))
    columns = {"n": n, "participants": participants, "mean": mean, "ci_low": low, "ci_high": high}
    return pd.DataFrame(columns | {"over_items": over_items}, index=cells)


def _effective_size(
    share: np.ndarray, variance: np.ndarray, most: np.ndarray | float, independent: np.ndarray
) -> np.ndarray:
    """The sample size that the variance implies. With unanimous answers, each person or item counts once."""
    return np.where((share > 0) & (share < 1), np.minimum(share * (1 - share) / variance, most), independent)


def _clopper_pearson(share: np.ndarray, size: np.ndarray) -> np.ndarray:
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits == 0, 0, betaincinv(hits, misses + 1, 0.025))
    high = np.where(misses == 0, 1, betaincinv(hits + 1, misses, 0.975))
    # Where every participant has the same mean, the size is infinite.
    return np.where(np.isinf(size), share, (low, high))


class _Clusters:
    """The rows that share a label, such as a person's, within one cell."""

    def __init__(self, cell_of: np.ndarray, labels: np.ndarray) -> None:
        width = labels.max(initial=0) + 1
        self.of_row, clusters = pd.factorize(cell_of * width + labels)
        self.cell = clusters // width
        self.count = np.bincount(self.cell)

    def sum(self, values: np.ndarray | None) -> np.ndarray:
        """For each cluster, the sum over its rows, or with None their number."""
        return np.bincount(self.of_row, values)

    def by_cell(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell, values)


def _item_variance(
    y: np.ndarray, people: _Clusters, items: _Clusters
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each cell, what the sampling of items adds to its mean's variance; the mean square behind that
    estimate, on the same scale; and its degrees of freedom.

    The components are estimated by moments, from each person's mean for each item.
    """
    pairs = _Clusters(people.of_row, items.of_row)
    weight = pairs.sum(None)
    means, person = pairs.sum(y) / weight, pairs.cell
    item = items.of_row[np.unique(pairs.of_row, return_index=True)[1]]
    cell = people.cell[person]
    size, n = np.bincount(cell), np.bincount(cell, weight)

    def squares_within(groups: np.ndarray) -> np.ndarray:
        return np.bincount(cell, (means - (np.bincount(groups, means) / np.bincount(groups))[groups]) ** 2)

    def sum_of_squared(groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(cell, weights * np.bincount(groups, weights)[groups])

    ones = np.ones(len(cell))
    other_person, other_item = (size - sum_of_squared(groups, ones) / size for groups in (person, item))
    within_items = squares_within(item) / (size - items.count)
    # Where everyone judged one item, people's variance cannot be told from the residual, and need not be.
    within_people = np.nan_to_num(squares_within(person) / (size - people.count), posinf=0)
    between = (squares_within(cell) - (size - 1) * within_items) / other_item
    residual = (other_person * within_items + other_item * within_people - squares_within(cell)) / (
        other_person + other_item - size + 1
    )
    is_crossed = size > people.count
    variance = np.where(is_crossed, within_people - residual, between)
    noise = np.where(is_crossed, residual, within_items).clip(min=0) * items.count / size

    degrees = np.where(np.isfinite(variance + noise), items.count - 1, 0)
    variance, noise = (np.where(degrees > 0, each, 0) for each in (variance, noise))
    pooled = (degrees > 0) & (items.count < FEW_ITEMS)
    variance = np.where(pooled, degrees @ variance / degrees.sum(), variance)
    degrees = np.where(pooled, degrees.sum(), degrees)

    # The jackknife over people already holds the items' variance as far as people saw different items.
    by_item, by_person = sum_of_squared(item, weight) / n**2, sum_of_squared(person, weight) / n**2
    shares = np.bincount(person, weight)[person] * np.bincount(item, weight)[item] / n[cell] ** 3
    held = np.bincount(cell, weight**2) / n**2 - 2 * np.bincount(cell, weight * shares) + by_person * by_item
    missed = np.nan_to_num(by_item - held * people.count / (people.count - 1)).clip(min=0)
    variance = variance.clip(min=0)
    return missed * variance, missed * (variance + noise), degrees


def wilson(share: np.ndarray, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)
