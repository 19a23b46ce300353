"""The size and direction of each term, as differences and slopes that do not depend on the coding."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.formula.syntax import Node
from analysis.mixed.formula.terms import Term, label
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.marginal_means import (
    MAX_GRID,
    condition_of,
    conditions,
    estimable,
    marginal_means,
)
from analysis.mixed.inference.wald import Wald


@dataclass(frozen=True)
class Effect:
    """A term's differences and slopes, taken together, in each combination of the levels of `across`."""

    term: Term
    slopes: list[Node]
    """The term's numeric predictors."""
    pairs: dict[str, tuple[str, ...]]
    """The levels of each two-level factor. The difference is the second minus the first."""
    across: list[str]
    """The term's factors that have more than two levels, and the factors in which the term is nested."""
    table: pd.DataFrame
    signs: np.ndarray
    """The sign of each row's estimate. It is known even if separation makes the estimate infinite."""

    @property
    def contrast(self) -> str:
        pieces = [f"slope of {node}" for node in self.slopes]
        pieces += [f"{second} − {first}" for first, second in self.pairs.values()]
        return " × ".join(f"({piece})" for piece in pieces) if pieces[1:] else "".join(pieces)


def term_effects(wald: Wald, terms: Sequence[Term]) -> dict[str, Effect]:
    """Return each term's effect, keyed by its label. Polynomials have no single size and are left out."""
    model = wald.fit.model
    factors = conditions(model)
    if math.prod(len(factor.levels) for factor in factors.values()) > MAX_GRID:
        return {}
    found = {}
    for term in terms:
        slopes = [node for node in term if condition_of(node, factors) is None]
        if any(np.ndim(model.values[node]) == 2 for node in slopes):  # type: ignore[arg-type]
            continue
        nesting = {condition_of(node, factors) for node in nesting_factors(model, term)}
        names = list(dict.fromkeys(filter(None, (condition_of(node, factors) for node in term))))
        across = [name for name in names if name in nesting or len(factors[name].levels) > 2]
        pairs = {name: factors[name].levels for name in names if name not in across}
        found[label(term)] = effect_of(wald, term, slopes, pairs, across)
    return found


def effect_of(
    wald: Wald, term: Term, slopes: list[Node], pairs: dict[str, tuple[str, ...]], across: list[str]
) -> Effect:
    fit, by = wald.fit, [*across, *pairs]
    grids = [
        ((-1) ** (len(slopes) - size), marginal_means(fit.model, by, raised))
        for size in range(len(slopes) + 1)
        for raised in combinations(slopes, size)
    ]
    weights = np.sum([sign * grid.weights for sign, grid in grids], axis=0)
    differences = kronecker(np.array([-1.0, 1.0]) for _ in pairs)
    weights = differences @ weights.reshape(-1, len(differences), weights.shape[1])
    contrasts = estimable(fit, np.where(np.abs(weights) > 1e-12, weights, 0))
    table = wald.table(contrasts)
    cells = grids[0][1].cells[across][:: len(differences)]
    table.insert(0, "condition", ["/".join(cell) for cell in cells.to_numpy()])
    return Effect(term, slopes, pairs, across, table, np.sign(contrasts @ fit.coefficients))


def effects_table(effects: dict[str, Effect]) -> pd.DataFrame:
    """Tabulate the effects' estimates and intervals. Their tests are in the table `anova`."""
    columns = ["term", "contrast", "condition", "estimate", "se", "ci_low", "ci_high"]
    rows = [
        each.table.assign(term=term, contrast=each.contrast)[columns]
        for term, each in effects.items()
        if each.contrast
    ]
    return pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(columns=columns)
