"""Estimated marginal means (Searle, Speed and Milliken 1980), and the differences between them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion
from analysis.messages import Message
from analysis.mixed.fit.families import INVERSE_LINKS, Binomial, Ordinal
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.matrices import model_matrix
from analysis.mixed.formula.syntax import Call, Name, Node, Number, is_comparison, names_in
from analysis.mixed.formula.variables import Value
from analysis.mixed.inference.hypotheses import centre, power_of
from analysis.mixed.inference.wald import Wald

MAX_GRID = 50_000
USUAL_MEANS = 24
MAX_COMPARED = 50
TRUTH_VALUES = ("true", "false", "yes", "no")
NO_FACTORS = "The formula has none; see {--factors}."
ANTILOGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": partial(np.power, 10.0),
    "log1p": np.expm1,
}


@dataclass(frozen=True)
class Means:
    cells: pd.DataFrame
    """A column for each factor, and a row for each combination of their levels."""
    grid: np.ndarray
    """For each cell and each combination of the other factors' levels, all the model's columns."""

    @property
    def weights(self) -> np.ndarray:
        """For each cell, weights on all the model's columns."""
        return self.grid.mean(axis=1)

    @property
    def labels(self) -> list[str]:
        return ["/".join(cell) for cell in self.cells.to_numpy()]


def conditions(model: Model) -> dict[str, Factor]:
    """What divides the rows into conditions: factors, comparisons, and numbers with two values."""
    found: dict[str, Factor] = {}
    for node, value in model.values.items():
        name, *others = names_in(node) or [""]
        if isinstance(value, Factor) and is_comparison(node):
            # Comparisons with one column's levels are not free to vary apart, so the column is the factor.
            is_shared = sum(name in names_in(each) for each in model.values) > 1
            if is_shared and not others and name not in model.variables.numeric:
                found.setdefault(name, model.variables.factor(name))
            else:
                found[str(node)] = value
        elif isinstance(value, Factor):
            found[name] = value
        elif not others and name in model.variables.numbers_read:
            pair, codes = np.unique(model.variables.numbers(Name(name)), return_inverse=True)
            if len(pair) == 2:
                found.setdefault(name, Factor(codes, tuple(f"{number:.15g}" for number in pair)))
    return found


def unclear_levels(factors: Mapping[str, Factor]) -> frozenset[str]:
    """The levels that need their factor's name: those that several factors have, and truth values."""
    uses = Counter(level for each in factors.values() for level in each.levels)
    return frozenset(each for each, count in uses.items() if count > 1 or each.casefold() in TRUTH_VALUES)


def condition_of(node: Node, known: Collection[str]) -> str | None:
    """Return the name in `known` that is this comparison or this predictor's only column, if any."""
    if is_comparison(node) and str(node) in known:
        return str(node)
    names = names_in(node)
    return names[0] if len(names) == 1 and names[0] in known else None


def usual_factors(model: Model, apart_from: Collection[str] = ()) -> list[str]:
    """Return the first factors, as many as keep the table of means short enough to read."""
    sizes = {name: len(factor.levels) for name, factor in conditions(model).items()}
    if math.prod(sizes.values()) > MAX_GRID:
        return []
    chosen: dict[str, int] = {}
    for name, size in sizes.items():
        if name not in apart_from and (not chosen or size * math.prod(chosen.values()) <= USUAL_MEANS):
            chosen[name] = size
    return list(chosen)


def require_conditions(model: Model, by: Sequence[str]) -> dict[str, Factor]:
    """Return the model's `conditions`, or refuse a name in `by` that is not among them."""
    factors = conditions(model)
    for name in by:
        if name not in factors:
            raise FlorpError(
                "{--means} takes factors of the fixed effects, and '{name}' is not one. {hint}",
                code="means_need_factor",
                name=name,
                hint=suggestion(name, factors) if factors else Message(NO_FACTORS, code="no_factors"),
            )
    return factors


def marginal_means(model: Model, by: Sequence[str], raised: Collection[Node] = ()) -> Means:
    """Average over other factors with equal weights. Hold numbers fixed, and add 1 to those in `raised`."""
    factors = require_conditions(model, by)
    factors = {name: factors[name] for name in [*by, *factors]}
    shape = [len(each.levels) for each in factors.values()]
    if (size := math.prod(shape)) > MAX_GRID:
        raise FlorpError(
            "The factors have {size:,} combinations, and means can cover {most:,}.",
            code="too_many_means",
            size=size,
            most=MAX_GRID,
        )
    codes = dict(zip(factors, np.indices(shape).reshape(len(shape), size), strict=True))
    values: dict[Node, Value] = {}
    for node, value in model.values.items():
        if (column := condition_of(node, factors)) is None:
            values[node] = np.repeat(_held_value(model, node) + _increase(model, node, raised), size, axis=0)
        else:
            rows = np.unique(factors[column].codes, return_index=True)[1][codes[column]]
            values[node] = (
                replace(value, codes=value.codes[rows]) if isinstance(value, Factor) else value[rows]
            )
    by = list(dict.fromkeys(by))
    cells = pd.DataFrame(list(product(*(factors[name].levels for name in by))), columns=by)
    grid = model_matrix(model.formula.fixed, values, size).values
    return Means(cells, grid.reshape(len(cells), size // len(cells), -1))


def _held_value(model: Model, node: Node) -> np.ndarray:
    """Hold a number in an interaction where the tests hold it, and any other at its column's mean."""
    base, degree = power_of(model, node)
    value = model.values[base]
    if not isinstance(value, Factor) and any(base in term and term[1:] for term in model.formula.fixed.terms):
        return centre(value) ** degree
    return model.variables.typical(node)


def _increase(model: Model, node: Node, raised: Collection[Node]) -> np.ndarray | float:
    """Return the node's change when the `raised` numbers rise by 1. If x rises, x^2 follows its tangent."""
    base, degree = power_of(model, node)
    lower = [
        each for other, each in (power_of(model, one) for one in raised) if other == base and each <= degree
    ]
    return sum(math.comb(degree, each) * _held_value(model, base) ** (degree - each) for each in lower)


def estimable(fit: Fit, weights: np.ndarray) -> np.ndarray:
    """Weights on the coefficients, with NaN in the rows that the data do not determine."""
    return fit.on_coefficients(fit.model.on_kept(weights))


def means_table(wald: Wald, means: Means) -> pd.DataFrame:
    fit = wald.fit
    table = wald.table(estimable(fit, means.weights))[["estimate", "se", "df", "ci_low", "ci_high"]]
    placed = ["estimate", "ci_low", "ci_high"]
    table[placed] += typical_offset(fit.model)
    if is_transformed(fit.model):
        for source, name in zip(placed, ["expected", "expected_low", "expected_high"], strict=True):
            table[name] = expected(fit.model, table[source].to_numpy(), centred(fit.thresholds))
    table.insert(0, "condition", means.labels)
    return pd.concat([means.cells.drop(columns=table.columns, errors="ignore"), table], axis=1)


def typical_offset(model: Model) -> float:
    return sum(model.variables.typical(node)[0] for node in model.formula.offsets)


def is_transformed(model: Model) -> bool:
    """Whether the model's scale differs from the response's."""
    return model.family != "gaussian" or antilog(model.formula.response) is not None


def centred(thresholds: np.ndarray) -> np.ndarray:
    """The thresholds that go with a predictor whose intercept is minus their mean."""
    return thresholds - thresholds.mean(axis=-1, keepdims=True) if thresholds.size else thresholds


def expected(model: Model, predictor: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The mean response of an average participant to an average item. The thresholds are `centred`."""
    response = model.response
    if back := antilog(model.formula.response):
        return back(predictor)
    if not isinstance(response, Ordinal):
        return INVERSE_LINKS[response.link](predictor)
    return response.chances(predictor, thresholds) @ scores(response)


def scores(response: Ordinal) -> np.ndarray:
    """Return the ratings' values, or their ranks on the whole scale if they are words or descend."""
    scale = response.scale or response.categories
    values = pd.to_numeric(np.array(scale, dtype=object), errors="coerce")
    if not (np.diff(values) > 0).all():
        values = np.arange(1, len(scale) + 1)
    return values[[scale.index(each) for each in response.categories]]


def antilog(response: Node) -> Callable[[np.ndarray], np.ndarray] | None:
    """If the response is a logarithm, return the inverse function."""
    match response:
        case Call("log", (_, Number(base) | Call("=", (Name("base"), Number(base))))):
            return partial(np.power, base)
        case Call(head, (_,)):
            return ANTILOGS.get(head)
    return None


def observed_means(model: Model, by: Sequence[str]) -> np.ndarray:
    """Return the observed mean in each cell of `marginal_means`, or NaN for a cell with no rows."""
    factors, response = [conditions(model)[name] for name in by], model.response
    shape = [len(factor.levels) for factor in factors]
    cell = np.ravel_multi_index([factor.codes for factor in factors], shape)
    y = scores(response)[response.y] if isinstance(response, Ordinal) else response.y
    trials = response.trials if isinstance(response, Binomial) else None
    with np.errstate(invalid="ignore"):
        return np.bincount(cell, y, math.prod(shape)) / np.bincount(cell, trials, math.prod(shape))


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
    if method == "sidak":
        return 1 - (1 - p) ** len(p)
    if method == "holm":
        order = np.argsort(p)
        p = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))[np.argsort(order)]
    return np.minimum(p * (len(p) if method == "bonferroni" else 1), 1)
