"""Estimated marginal means (Searle, Speed and Milliken 1980), and the differences between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion
from analysis.mixed.families import INVERSE_LINKS, Ordinal
from analysis.mixed.fitting import Fit
from analysis.mixed.inference import Wald
from analysis.mixed.matrices import model_matrix
from analysis.mixed.model import Model
from analysis.mixed.syntax import Name, Node, names_in
from analysis.mixed.variables import Factor, Value

MAX_GRID = 50_000
USUAL_MEANS = 24
MAX_COMPARED = 50


@dataclass(frozen=True)
class Means:
    cells: pd.DataFrame
    """A column for each factor, and a row for each combination of their levels."""
    weights: np.ndarray
    """For each cell, weights on all the model's columns."""

    @property
    def labels(self) -> list[str]:
        return ["/".join(cell) for cell in self.cells.to_numpy()]


def conditions(model: Model) -> dict[str, Sequence[str]]:
    """The columns that divide the rows into conditions: factors, and numbers with two values."""
    found: dict[str, Sequence[str]] = {}
    for node, value in model.values.items():
        if isinstance(value, Factor):
            found[names_in(node)[0]] = value.levels
        elif isinstance(node, Name) and len(pair := np.unique(value)) == 2:
            found[node.name] = [f"{number:.15g}" for number in pair]
    return found


def usual_factors(model: Model) -> list[str]:
    """The leading factors, as many as give a table that can be read."""
    sizes = {name: len(levels) for name, levels in conditions(model).items()}
    if math.prod(sizes.values()) > MAX_GRID:
        return []
    chosen: dict[str, int] = {}
    for name, size in sizes.items():
        if not chosen or size * math.prod(chosen.values()) <= USUAL_MEANS:
            chosen[name] = size
    return list(chosen)


def marginal_means(model: Model, by: Sequence[str]) -> Means:
    """Other factors are averaged with equal weights, and other numbers are held at their means."""
    levels = conditions(model)
    for name in by:
        if name not in levels:
            hint = suggestion(name, levels) if levels else "The formula has none; see --factors."
            raise FlorpError(f"--means takes factors of the fixed effects, and '{name}' is not one. {hint}")
    levels = {name: levels[name] for name in [*by, *levels]}
    shape = [len(each) for each in levels.values()]
    if (size := math.prod(shape)) > MAX_GRID:
        raise FlorpError(f"The factors have {size:,} combinations, and means can cover {MAX_GRID:,}.")
    codes = dict(zip(levels, np.indices(shape).reshape(len(shape), -1), strict=True))
    values: dict[Node, Value] = {}
    for node, value in model.values.items():
        if isinstance(value, Factor):
            values[node] = Factor(codes[names_in(node)[0]], value.levels, value.sum_coded)
        elif isinstance(node, Name) and node.name in codes:
            values[node] = np.array(levels[node.name], dtype=float)[codes[node.name]]
        else:
            values[node] = np.repeat(model.variables.typical(node), size, axis=0)
    by = list(dict.fromkeys(by))
    cells = pd.DataFrame(product(*(levels[name] for name in by)), columns=by)
    grid = model_matrix(model.formula.fixed, values, size).values
    return Means(cells, grid.reshape(len(cells), size // len(cells), -1).mean(axis=1))


def estimable(fit: Fit, weights: np.ndarray) -> np.ndarray:
    """Weights on the coefficients, with NaN in the rows that the data do not determine."""
    kept = weights[:, fit.model.kept]
    known = np.isclose(kept @ fit.model.aliases, weights, rtol=1e-6, atol=1e-6).all(axis=1)
    return fit.on_coefficients(np.where(known[:, None], kept, np.nan))


def means_table(wald: Wald, means: Means) -> pd.DataFrame:
    fit = wald.fit
    table = wald.table(estimable(fit, means.weights))[["estimate", "se", "df", "ci_low", "ci_high"]]
    placed = ["estimate", "ci_low", "ci_high"]
    table[placed] += sum(fit.model.variables.typical(node)[0] for node in fit.model.formula.offsets)
    if fit.model.family != "gaussian":
        for source, name in zip(placed, ["expected", "expected_low", "expected_high"], strict=True):
            table[name] = _expected(fit, table[source].to_numpy())
    table.insert(0, "condition", means.labels)
    return pd.concat([means.cells.drop(columns=table.columns, errors="ignore"), table], axis=1)


def _expected(fit: Fit, predictor: np.ndarray) -> np.ndarray:
    """The mean response of an average participant to an average item."""
    response = fit.model.response
    if not isinstance(response, Ordinal):
        return INVERSE_LINKS[response.link](predictor)
    scores = pd.to_numeric(np.array(response.categories, dtype=object), errors="coerce")
    if np.isnan(scores).any():
        scores = np.arange(1, len(scores) + 1)
    return response.chances(predictor + fit.thresholds.mean(), fit.thresholds) @ scores


def contrasts_table(wald: Wald, means: Means, adjust: str) -> pd.DataFrame:
    """Every difference between two means, and the difference of differences for a 2x2 interaction."""
    labels, weights = means.labels, means.weights
    pairs = list(combinations(range(len(labels)), 2))
    names = [f"{labels[a]} − {labels[b]}" for a, b in pairs]
    differences = [weights[a] - weights[b] for a, b in pairs]
    if means.cells.shape == (4, 2) and not np.allclose(differences[0], differences[-1], rtol=1e-9, atol=0):
        names.append(f"({names[0]}) − ({names[-1]})")
        differences.append(differences[0] - differences[-1])
    table = wald.table(estimable(wald.fit, np.array(differences)))
    table.insert(0, "contrast", names)
    known = table[: len(pairs)].dropna(subset="p")
    table["p_adjusted"], table["adjustment"] = table["p"], "none"
    table.loc[known.index, "p_adjusted"] = adjusted_p(known, adjust, len(labels))
    table.loc[known.index, "adjustment"] = adjust
    return table


def adjusted_p(tests: pd.DataFrame, method: str, means: int) -> np.ndarray:
    p = tests["p"].to_numpy()
    if method == "tukey":
        from scipy.stats import studentized_range

        return studentized_range.sf(tests["statistic"].abs() * np.sqrt(2), means, tests["df"].fillna(np.inf))
    if method == "holm":
        order = np.argsort(p)
        p = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))[np.argsort(order)]
    return np.minimum(p * (len(p) if method == "bonferroni" else 1), 1)
