"""Agreement between two raters at a time, on the units that both judged."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.base import Progress, ignore_progress
from analysis.columns import as_numbers, as_values, require
from analysis.errors import FlorpError

# The fewest shared units that say anything: any two points correlate perfectly.
MIN_SHARED = {"spearman": 3, "cohen": 2, "percent": 1}
COLUMNS = ["rater_1", "rater_2", "n", "estimate"]
MAX_PAIRS = 10_000_000
MAX_SHARED = 1_000_000_000
"""Shared units, summed over all pairs."""


def pair_table(
    table: pd.DataFrame,
    *,
    rater: str,
    unit: str | Sequence[str],
    value: str = "response",
    within: str | Sequence[str] | None = (),
    measure: str,
) -> pd.DataFrame:
    """For each two raters who share a unit: the `within` columns, `rater_1`, `rater_2`, `n`, `estimate`.

    Ids are text, and `rater_1` sorts first. `measure` is spearman, cohen or percent (a share, from 0 to 1).
    The estimate is NaN where it is undefined or rests on fewer than `MIN_SHARED` units. Rows with a
    missing cell are left out, and of a rater's repeated judgments of a unit the first counts.
    """
    units, groups = ([names] if isinstance(names, str) else list(names or ()) for names in (unit, within))
    require(table, rater, value, *units, *groups)
    values = as_numbers(table[value]) if measure == "spearman" else as_values(table[value])
    ratings = collect_ratings(table, values, rater, units, groups)
    return named(compare_pairs(ratings, measure, MIN_SHARED[measure]), ratings)


def too_many_pairs(ratings: Ratings, *, asked_for: bool = True) -> bool:
    """Whether comparing all pairs takes minutes or gigabytes. The limit is lower unless `asked_for`."""
    shared = _later_raters(ratings).sum()
    raters = pd.Series(ratings.rater).groupby(ratings.group).nunique()
    most = MAX_PAIRS if asked_for else MAX_PAIRS // 10
    return bool(shared > MAX_SHARED or min(shared, (raters * (raters - 1) // 2).sum()) > most)


def named(pairs: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """The pairs with their groups' and raters' names in place of numbers."""
    if taken := set(COLUMNS) & set(ratings.groups):
        raise FlorpError(
            "The table of pairs has its own column '{taken}'. Rename yours.",
            code="reserved_column",
            taken=min(taken),
        )
    names = pd.array(ratings.rater_names, dtype="str")
    return (
        ratings.groups.iloc[pairs["group"]]
        .reset_index(drop=True)
        .assign(**{side: names.take(pairs[side].to_numpy()) for side in ("rater_1", "rater_2")})
        .assign(n=pairs["n"].to_numpy(), estimate=pairs["estimate"].to_numpy())
    )


def compare_pairs(
    ratings: Ratings, measure: str, min_shared: int, progress: Progress = ignore_progress
) -> pd.DataFrame:
    """A row for each pair, with `group` and the raters numbered as in `ratings`."""
    found = [np.empty((5, 0))]
    for count, piece in enumerate(_pairs_by_rater(ratings, measure)):
        found.append(piece)
        if count % 100 == 0:
            progress(min(count / len(ratings.rater_names), 1), "Comparing raters")
    *integers, estimate = np.concatenate(found, axis=1)
    group, first, second, shared = (each.astype(int) for each in integers)
    estimate = np.where(shared >= min_shared, estimate, np.nan)
    return pd.DataFrame(
        {"group": group, "rater_1": first, "rater_2": second, "n": shared, "estimate": estimate}, copy=False
    )


def _pairs_by_rater(ratings: Ratings, measure: str) -> Iterator[np.ndarray]:
    """Compare each rater with all later raters of the group at once. Work grows with shared judgments."""
    later = _later_raters(ratings)
    by_rater = pd.DataFrame({"group": ratings.group, "rater": ratings.rater}).groupby(["group", "rater"])
    # Ranks within a rater order their judgments as the values do, and need fewer cells to count.
    scores = pd.Series(ratings.category)
    ranks = scores.groupby(by_rater.ngroup()).rank(method="dense").to_numpy(dtype=int) - 1
    for (group, rater), own in sorted(by_rater.indices.items()):
        counts = later[own]
        if not counts.any():
            continue
        # The arrays are sorted by unit and rater, so later raters' judgments follow each of this one's.
        mine = np.repeat(own, counts)
        theirs = np.arange(len(mine)) + np.repeat(own + 1 - (counts.cumsum() - counts), counts)
        others = ratings.rater[theirs]
        shared = np.bincount(others)
        partners = np.flatnonzero(shared)
        pair, shared = ((shared > 0).cumsum() - 1)[others], shared[partners]
        if measure == "spearman":
            estimate = _spearman(pair, ranks[mine], ranks[theirs])
        else:
            estimate = np.bincount(pair, ratings.category[mine] == ratings.category[theirs]) / shared
        if measure == "cohen":
            # Only this rater's categories can agree by chance, so all others count as one.
            recoded = np.full(len(ratings.categories), width := ranks[own].max() + 1)
            recoded[ratings.category[own]] = ranks[own]
            margins = (_margins(pair, recoded[ratings.category[side]], width + 1) for side in (mine, theirs))
            estimate = _kappa(estimate, (next(margins) * next(margins)).sum(axis=1) / shared**2)
        yield np.array(np.broadcast_arrays(group, rater, partners, shared, estimate))


def pooled(ratings: Ratings, measure: str) -> float:
    """The measure over all pairs' judgments together. In each pair, the rater who sorts first is side 1."""
    later = _later_raters(ratings)
    earlier = np.bincount(ratings.unit)[ratings.unit] - later - 1
    total = float(later.sum())
    if total < MIN_SHARED[measure]:
        return np.nan
    margins = np.array([np.bincount(ratings.category, times) for times in (later, earlier)])
    if measure == "spearman":
        ranks = _centred_ranks(margins)
        left, right = ranks[:, ratings.category]
        before = pd.Series(left).groupby(ratings.unit).cumsum().to_numpy() - left
        return float(_ratio(before @ right, np.sqrt((margins * ranks**2).sum(axis=1).prod())))
    alike = np.unique(ratings.unit * len(ratings.categories) + ratings.category, return_counts=True)[1]
    observed = (alike * (alike - 1) / 2).sum() / total
    return float(_kappa(observed, margins[0] @ margins[1] / total**2) if measure == "cohen" else observed)


def of_two_raters(ratings: Ratings, measure: str) -> Callable[[np.ndarray], float]:
    """For just two raters, a function that computes their measure from a weight for each shared unit."""
    shared = np.bincount(ratings.unit)[ratings.unit] == 2
    sides = ratings.category[shared].reshape(-1, 2).T

    def weighted(weights: np.ndarray) -> float:
        margins = np.array([np.bincount(side, weights, len(ratings.categories)) for side in sides])
        if measure == "spearman":
            ranks = _centred_ranks(margins)
            products = weights @ (ranks[0, sides[0]] * ranks[1, sides[1]])
            return float(_ratio(products, np.sqrt((margins * ranks**2).sum(axis=1).prod())))
        observed = np.average(sides[0] == sides[1], weights=weights)
        chance = margins[0] @ margins[1] / weights.sum() ** 2
        return float(_kappa(observed, chance) if measure == "cohen" else observed)

    return weighted


def _later_raters(ratings: Ratings) -> np.ndarray:
    """For each judgment, how many raters who sort later judged its unit."""
    return np.bincount(ratings.unit).cumsum()[ratings.unit] - np.arange(len(ratings.unit)) - 1


def _margins(pair: np.ndarray, codes: np.ndarray, width: int) -> np.ndarray:
    return np.bincount(pair * width + codes, minlength=(pair.max() + 1) * width).reshape(-1, width)


def _centred_ranks(margins: np.ndarray) -> np.ndarray:
    """Each category's midrank less the mean rank, from rows of counts."""
    return margins.cumsum(axis=1) - (margins + margins.sum(axis=1, keepdims=True)) / 2


def _spearman(pair: np.ndarray, mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    products, spread = np.ones(len(pair)), 1.0
    for codes in (mine, theirs):
        width = codes.max() + 1
        margins = _margins(pair, codes, width)
        ranks = _centred_ranks(margins)
        products *= ranks.take(pair * width + codes)
        spread *= (margins * ranks**2).sum(axis=1)
    return _ratio(np.bincount(pair, products), np.sqrt(spread))


def _kappa(observed: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return _ratio(observed - chance, 1 - chance)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
