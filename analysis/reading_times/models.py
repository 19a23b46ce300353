"""The default mixed model of log time at one region, and its effects."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import DefaultModel, all_terms, default_model
from analysis.mixed.defaults.simplify import Attempt, Simplifier
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.marginal_means import adjusted_p, estimable, marginal_means
from analysis.mixed.inference.wald import Wald
from analysis.reading_times.declaration import ALPHA

LOG_TIME = "log_rt"
MOST_CONTRASTS = 120
POWER = 0.8
COLUMNS = [
    *("region", "term", "contrast", "estimate", "se", "estimate_ms", "ci_low_ms", "ci_high_ms", "slower"),
    *("t", "df", "p", "p_adjusted", "detectable_ms"),
]


class Contrast(NamedTuple):
    term: str
    pairs: tuple[tuple[str, str], ...]
    """For each of the term's factors, a level and the later one that is subtracted from it."""
    weights: np.ndarray
    """The contrast's weight on each condition."""

    @property
    def words(self) -> str:
        words = [f"{first} − {second}" for first, second in self.pairs]
        return " × ".join(f"({each})" for each in words) if words[1:] else words[0]

    def slower(self, estimate: float) -> str | None:
        """The level with the longer times. An interaction has none."""
        return self.pairs[0][int(estimate < 0)] if len(self.pairs) == 1 and abs(estimate) > 0 else None


@dataclass(frozen=True)
class RegionModel:
    region: str
    rows: pd.DataFrame
    default: DefaultModel
    steps: list[Attempt]
    effects: pd.DataFrame

    @property
    def fit(self) -> Fit:
        return self.steps[-1].fit


def contrasts(design: pd.DataFrame) -> list[Contrast]:
    """Each term's differences."""
    levels = {str(name): list(cells.cat.categories) for name, cells in design.items()}
    if prod(1 + len(own) * (len(own) - 1) // 2 for own in levels.values()) - 1 > MOST_CONTRASTS:
        raise FlorpError(
            "The factors' levels make over {most} differences at each region. Name fewer {--factors}, or "
            "choose conditions with {--where}.",
            code="too_many_conditions",
            most=MOST_CONTRASTS,
        )
    found = []
    for term in all_terms(list(levels)):
        for pairs in product(*(combinations(levels[name], 2) for name in term)):
            weights = kronecker(_weights(levels, dict(zip(term, pairs, strict=True))))
            found.append(Contrast(":".join(term), pairs, weights))
    return found


def _weights(levels: dict[str, list[str]], pairs: dict[str, tuple[str, str]]) -> Iterator[np.ndarray]:
    for name, own in levels.items():
        if name in pairs:
            yield np.array([float(level == pairs[name][0]) - (level == pairs[name][1]) for level in own])
        else:
            yield np.full(len(own), 1 / len(own))


def fit_region(
    region: str,
    rows: pd.DataFrame,
    factors: list[str],
    tick: Callable[[], None],
    adjustment: tuple[np.ndarray, np.ndarray] | None = None,
) -> RegionModel:
    """`adjustment` has each row's covariates, and the covariance of the slopes by which they were removed."""
    default = default_model(rows, LOG_TIME, factors)
    model = build_model(rows, default.formula, "gaussian", coding=Coding(default.categorical, "sum"))
    # Removing slopes without variance would cost a fit, and change no test.
    steps = Simplifier(model, tick=tick).steps(model.response, prune=False)
    fit = steps[-1].fit
    wanted = contrasts(rows[factors])
    cells, on_cells = marginal_means(fit.model, factors).weights, np.array([each.weights for each in wanted])
    on_coefficients = estimable(fit, on_cells @ cells)
    effects = Wald(fit).table(on_coefficients).assign(region=region, term=[each.term for each in wanted])
    effects["contrast"] = [each.words for each in wanted]
    effects["slower"] = list(map(Contrast.slower, wanted, effects["estimate"]))
    if adjustment:
        # As in an analysis of covariance, conditions that differ in a covariate are compared less precisely.
        gaps = on_coefficients @ np.linalg.lstsq(model.fixed.values, adjustment[0])[0]
        effects["se"] = np.sqrt(effects["se"] ** 2 + ((gaps @ adjustment[1]) * gaps).sum(axis=1))
    if not fit.converged:
        effects["se"] = np.nan
    among = np.abs(on_cells) / np.abs(on_cells).sum(axis=1, keepdims=True)
    effects["centre"] = estimable(fit, among @ cells) @ fit.coefficients
    return RegionModel(region, rows, default, steps, in_ms(effects, effects["centre"]))


def in_ms(effects: pd.DataFrame, centre: pd.Series | float) -> pd.DataFrame:
    """Add each estimate's test, and its size and 95% interval in milliseconds."""
    t = effects["estimate"] / effects["se"]
    reach = stdtrit(effects["df"], 0.975) * effects["se"]
    return effects.drop(columns=["test", "statistic", "ci_low", "ci_high", "df", "p"]).assign(
        estimate_ms=_as_ms(effects["estimate"], centre),
        ci_low_ms=_as_ms(effects["estimate"] - reach, centre),
        ci_high_ms=_as_ms(effects["estimate"] + reach, centre),
        t=t,
        df=effects["df"],
        p=2 * stdtr(effects["df"], -t.abs()),
    )


def _as_ms(difference: pd.Series, centre: pd.Series | float) -> pd.Series:
    """The difference between two geometric means, whose logarithms lie evenly around `centre`."""
    return 2 * np.exp(centre) * np.sinh(difference / 2)


def as_log_difference(milliseconds: float, centre: float) -> float:
    return float(2 * np.arcsinh(milliseconds / 2 / np.exp(centre)))


def corrected(models: list[RegionModel], critical: str | None) -> pd.DataFrame:
    """All the effects, with Holm's correction. `tests` is the number that each is corrected for.

    At the critical region, each term stands alone. All other tests are one family.
    """
    if not models:
        return pd.DataFrame(columns=[*COLUMNS, "tests"])
    effects = pd.concat([model.effects for model in models], ignore_index=True)
    known = effects.dropna(subset="p")
    effects[["p_adjusted", "tests"]] = np.nan
    for _, family in known.groupby(known["term"].where(known["region"] == critical, "")):
        effects.loc[family.index, "p_adjusted"] = adjusted_p(family, "holm", 0)
        effects.loc[family.index, "tests"] = len(family)
    needed = stdtrit(effects["df"], 1 - ALPHA / 2 / effects["tests"]) + stdtrit(effects["df"], POWER)
    effects["detectable_ms"] = _as_ms(needed * effects["se"], effects["centre"])
    return effects[[*COLUMNS, "tests"]]
