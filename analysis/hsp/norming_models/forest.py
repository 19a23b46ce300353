"""Permutation importance of item features, from a cross-validated random forest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GroupKFold

FOLDS = 5
SHUFFLES = 10
STEPS = 5
"""A forest grows in this many steps, so that its pace is known early. The trees are the same."""
# As in R's randomForest for regression.
SHARE_TRIED_AT_A_SPLIT = 1 / 3
SMALLEST_LEAF = 3


@dataclass(frozen=True)
class Importances:
    r_squared: float
    """The R² on held-out items."""
    table: pd.DataFrame
    """For each `feature`, its `importance` (the R² lost by shuffling it) and the range over folds."""


def importances(
    features: pd.DataFrame,
    outcome: pd.Series,
    weights: pd.Series,
    families: pd.Series,
    *,
    trees: int,
    seed: int,
    progress: Callable[[float], None],
) -> Importances:
    """Each row is an item. Items of one family, such as the versions of a sentence, stay in one fold.

    Importance is measured by shuffling a feature among held-out items. Impurity is not used, because it
    favours a feature with many values even if they are noise.
    """
    blocks = [_encoded(cells) for _, cells in features.items()]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    x, y, weight = np.hstack(blocks), outcome.to_numpy(float), weights.to_numpy(float)
    random = np.random.default_rng(seed)
    folds = GroupKFold(FOLDS, shuffle=True, random_state=_seed(random)).split(
        x, groups=pd.factorize(families)[0]
    )
    errors, rises, sizes = [], [], []
    for number, (train, test) in enumerate(folds):
        forest = RandomForestRegressor(
            max_features=SHARE_TRIED_AT_A_SPLIT,
            min_samples_leaf=SMALLEST_LEAF,
            random_state=_seed(random),
            warm_start=True,
        )
        for step in range(STEPS):
            progress((number + step / STEPS) / FOLDS)
            forest.set_params(n_estimators=trees * (step + 1) // STEPS).fit(x[train], y[train], weight[train])
        errors.append(weight[test] @ (forest.predict(x[test]) - y[test]) ** 2)
        shuffled = []
        for feature in range(len(blocks)):
            copies = np.tile(x[test], (SHUFFLES, 1))
            order = np.concatenate([random.permutation(test) for _ in range(SHUFFLES)])
            copies[:, owner == feature] = blocks[feature][order]
            misses = forest.predict(copies).reshape(SHUFFLES, -1) - y[test]
            shuffled.append((misses**2 @ weight[test]).mean())
        rises.append(np.array(shuffled) - errors[-1])
        sizes.append(weight[test].sum())
    variance = np.average((y - np.average(y, weights=weight)) ** 2, weights=weight)
    by_fold = np.array(rises) / np.array(sizes)[:, None] / variance
    table = pd.DataFrame(
        {
            "feature": features.columns,
            "importance": np.average(by_fold, axis=0, weights=sizes),
            "lowest": by_fold.min(axis=0),
            "highest": by_fold.max(axis=0),
        }
    ).sort_values("importance", ascending=False, kind="stable", ignore_index=True)
    return Importances(float(1 - sum(errors) / weight.sum() / variance), table)


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(2**32))


def _encoded(cells: pd.Series) -> np.ndarray:
    """Keep a number as it is. Give a category one column per level, so that no order is implied."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(float)[:, None]
    return pd.get_dummies(cells, drop_first=cells.nunique() == 2).to_numpy(float)
