"""Finding a design's factors in a table that no study describes."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import fdtrc

from analysis.columns import as_labels, as_numbers, as_text, first_present, fold, is_numeric
from analysis.design import MAX_POINTS
from analysis.rows.subsets import KEYS, Subset

# These say what was shown, wherever they differ within an item.
VERSION_COLUMNS = ("condition", "stimulus", "sentence")
# These describe the participation or the answer, and never the stimulus.
NOT_VERSIONS = {
    *("participation", "submission", "list", "version", "source", "status", "excluded", "revision", "block"),
    *("position", "trial", "order", "half", "session", "design_number", "element"),
    *("response", "option", "response_position", "correct", "accuracy", "score", "rt", "rt_ms", "away_ms"),
}
# Outside an export, these are also everyday names of factors.
ALSO_FACTORS = ("order", "position", "version", "source", "status", "block", "option")
MOST_VERSIONS = 64
MOST_RATERS_COMPARED = 1000
MOST_ASSIGNED_LEVELS = 8
LEAST_EFFECT = 0.15
"""The share of the disagreement that a column must explain before Florp stops to ask about it."""


def design_factors(subset: Subset, others: Collection[str | None] = ()) -> list[str]:
    """The study's factors, or else the columns that joined by / make `condition`, or else `condition`."""
    rows = subset.rows
    if not first_present(rows, "condition"):
        return []
    if subset.factors and all(first_present(rows, name) for name in subset.factors):
        return list(subset.factors)
    usable = ~rows.columns.duplicated() & ~rows.columns.isin([*KEYS, "response", *others])
    rows = rows.loc[rows["condition"].notna(), usable | (rows.columns == "condition")]
    examples = rows.drop_duplicates("condition")
    levels = {
        name: list(as_text(cells).fillna("") + "/") for name, cells in examples.items() if name != "condition"
    }
    rests, factors = list(as_text(examples["condition"]) + "/"), []
    while any(rests):
        fitting = (name for name in levels if all(map(str.startswith, rests, levels[name])))
        consistent = (
            name for name in fitting if len(rows[["condition", name]].drop_duplicates()) == len(rests)
        )
        if (name := next(consistent, None)) is None:
            return ["condition"]
        rests = list(map(str.removeprefix, rests, levels.pop(name)))
        factors.append(str(name))
    return factors


def partition_key(rows: pd.DataFrame, columns: list[str]) -> bytes:
    """A key that is equal for any two sets of columns that group the rows in the same way."""
    return rows.groupby(columns, sort=False, dropna=False).ngroup().to_numpy().tobytes()


def version_columns(
    rows: pd.DataFrame, rater: str, unit: list[str], value: str
) -> tuple[list[str], list[str]]:
    """The columns that say which version of a unit a row is about, and those that only might.

    A factor of a Latin square follows lists, and a second answer does not. So for a factor, most raters have
    a twin: another rater with the same level on every unit that both judged.
    """
    rows = rows.loc[:, ~rows.columns.duplicated()].dropna(subset=[rater, *unit, value])
    raters = _codes(rows[rater])
    units = whole = rows.groupby(unit, sort=False, observed=True).ngroup().to_numpy()
    known = [name for name in VERSION_COLUMNS if name in rows and name not in (rater, value)]
    others = [
        name for name in rows if name not in (rater, value, *unit, *known) and _may_be_version(rows, name)
    ]
    found: list[str] = []
    doubtful: dict[str, np.ndarray] = {}
    answers = _codes(rows[value])
    for name in [*known, *sorted(others, key=str)]:
        levels = _codes(rows[name])
        if _count(units, levels) == _count(units):
            continue
        if name not in known:
            most = min(len(rows) / 1.5, MOST_VERSIONS * _count(whole))
            # Times and comments differ in nearly every row.
            if _count(levels) > MAX_POINTS and _count(whole, levels) > most:
                continue
            if _count(raters, levels) == _count(raters):
                doubtful[name] = levels
                continue
            # Ratings may well follow from a factor. A recoded answer, such as `right`, also determines them.
            is_derived = _count(whole, answers, levels) == _count(whole, answers) < len(rows) / 1.2
            if is_derived and _determines_answers(whole, levels, answers):
                continue
            if not _follows_lists(raters, whole, levels):
                if not is_derived:
                    doubtful[name] = levels
                continue
        found.append(name)
        units = _joint(units, levels)
    return found, [name for name, levels in doubtful.items() if _count(units, levels) > _count(units)]


def _may_be_version(rows: pd.DataFrame, name: str) -> bool:
    if fold(name) not in ALSO_FACTORS or {"source", "status", "excluded"} <= set(rows):
        return fold(name) not in NOT_VERSIONS
    # A place in the order of trials has many values, and the number of the option chosen is an answer.
    return rows[name].nunique() <= MOST_ASSIGNED_LEVELS and not (
        fold(name) == "option" and is_numeric(rows[name])
    )


def acts_as_a_factor(rows: pd.DataFrame, name: str, rater: str, unit: list[str], value: str) -> bool:
    """Whether a column's levels look assigned, to raters or at random, and the answers depend on them."""
    rows = rows.loc[:, ~rows.columns.duplicated()].dropna(subset=[rater, *unit, value])
    units = rows.groupby(unit, sort=False, observed=True).ngroup().to_numpy()
    levels = _codes(rows[name])
    if _count(levels) > MOST_ASSIGNED_LEVELS or rows[rater].groupby(levels).nunique().min() < 3:
        return False
    # Raters tend to agree in a second answer. An assigned level has nothing to do with the unit.
    if _explained(rows[name], np.zeros(len(rows), int), units)[0] > LEAST_EFFECT:
        return False
    share, p = _explained(rows[value], units, _joint(units, levels))
    return share > LEAST_EFFECT and p < 0.001


def _explained(cells: pd.Series, coarse: np.ndarray, fine: np.ndarray) -> tuple[float, float]:
    """The share of the variance within `coarse` groups that the `fine` ones explain, and its F test's p."""
    total, rest = _squares_within(cells, coarse), _squares_within(cells, fine)
    before, after = len(cells) - _count(coarse), len(cells) - _count(fine)
    if not (before > after > 0 and total > 0):
        return 0, 1
    left = max(rest / after, 1e-12)
    return 1 - left / (total / before), fdtrc(before - after, after, (total - rest) / (before - after) / left)


def _squares_within(cells: pd.Series, groups: np.ndarray) -> float:
    """The sum of squares within groups. Labels count as a 0/1 column for each label."""
    if is_numeric(cells):
        numbers = as_numbers(cells)
        return float(((numbers - numbers.groupby(groups).transform("mean")) ** 2).sum())
    alike = _joint(groups, _codes(cells))
    return float(len(groups) - (np.bincount(alike)[alike] / np.bincount(groups)[groups]).sum())


def _codes(cells: pd.Series) -> np.ndarray:
    return pd.factorize(as_labels(cells), use_na_sentinel=False)[0]


def _joint(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of the codes."""
    for codes in others:
        first = pd.factorize(first * (codes.max(initial=0) + 1) + codes)[0]
    return first


def _count(first: np.ndarray, *others: np.ndarray) -> int:
    return int(_joint(first, *others).max(initial=-1)) + 1


def _determines_answers(units: np.ndarray, levels: np.ndarray, answers: np.ndarray) -> bool:
    """Whether there is a level at which the raters of a unit always gave the same answer."""
    cells = pd.DataFrame({"level": levels, "unit": units, "answer": answers}).groupby(["level", "unit"])
    by_level = cells["answer"].agg(["size", "nunique"]).groupby("level").max()
    return bool(((by_level["size"] > 1) & (by_level["nunique"] == 1)).any())


def _follows_lists(raters: np.ndarray, units: np.ndarray, levels: np.ndarray) -> bool:
    """Whether raters have twins far beyond chance, or else each one meets the levels equally often."""
    # Fillers come in one version, and say nothing of the lists.
    varies = pd.Series(levels).groupby(units).transform("nunique").to_numpy() > 1
    is_rotated = not np.isin(levels[~varies], levels[varies]).any()
    sampled = varies & (raters < MOST_RATERS_COMPARED)
    raters, units, levels = raters[sampled], units[sampled], levels[sampled]
    if not sampled.any():
        return False

    def in_common(codes: np.ndarray) -> np.ndarray:
        seen = sparse.csr_array((np.ones(len(codes)), (raters, codes))).sign()
        return (seen @ seen.T).toarray()

    shared, alike = in_common(units), in_common(_joint(units, levels))
    np.fill_diagonal(shared, 0)
    np.fill_diagonal(alike, 0)
    if not shared.any():
        return False
    chance = alike.sum() / shared.sum()
    # Raters who mostly agree in a column are answering a question.
    if chance > 0.7:
        return False
    is_unlikely_by_chance = chance**shared < 0.1
    twins = is_unlikely_by_chance & (alike == shared)
    has_lists = (
        twins.any(axis=1).mean() >= 0.5 and twins.sum() > 3 * (chance**shared)[is_unlikely_by_chance].sum()
    )
    times = pd.crosstab(raters, levels).to_numpy()
    balanced = (np.ptp(times, axis=1) <= 1) & (times.min(axis=1) >= 2)
    return bool(has_lists or (is_rotated and balanced.mean() >= 0.8))
