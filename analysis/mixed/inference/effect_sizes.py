"""The size and direction of each term, as differences and slopes that do not depend on the coding."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.mixed.fit.model import Model
from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.formula.syntax import Node
from analysis.mixed.formula.terms import Term, label
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.marginal_means import (
    MAX_GRID,
    condition_of,
    conditions,
    estimable,
    is_transformed,
    marginal_means,
)
from analysis.mixed.inference.response_scale import Contrast, sizes
from analysis.mixed.inference.wald import Wald

MAX_SIZED_TERMS = 40


@dataclass(frozen=True)
class Differences:
    """A term's differences and slopes, taken together, in each combination of the levels of `across`."""

    term: Term
    slopes: list[Node]
    """The term's numeric predictors."""
    pairs: dict[str, tuple[str, ...]]
    """The levels of each two-level factor. The difference is the second minus the first."""
    across: list[str]
    """The term's factors that have more than two levels, and the factors in which the term is nested."""

    @property
    def contrast(self) -> str:
        pieces = [f"slope of {node}" for node in self.slopes]
        pieces += [f"{second} − {first}" for first, second in self.pairs.values()]
        return " × ".join(f"({piece})" for piece in pieces) if pieces[1:] else "".join(pieces)

    def contrasts(self, model: Model) -> list[tuple[str, Contrast]]:
        """Return the contrast in each combination of the levels of `across`, with its label."""
        by, count = [*self.across, *self.pairs], len(self.slopes)
        grids = [
            ((-1) ** (count - size), marginal_means(model, by, raised))
            for size in range(count + 1)
            for raised in combinations(self.slopes, size)
        ]
        differences = kronecker(np.array([-1.0, 1.0]) for _ in self.pairs)
        first = grids[0][1]
        _, others, width = first.grid.shape
        shares = np.concatenate([sign * np.repeat(differences, others) / others for sign, _ in grids])
        rows = np.hstack([each.grid.reshape(-1, len(differences) * others, width) for _, each in grids])
        cells = first.cells[self.across][:: len(differences)].to_numpy()
        return [("/".join(cell), Contrast(each, shares)) for cell, each in zip(cells, rows, strict=True)]


@dataclass(frozen=True)
class Effect(Differences):
    table: pd.DataFrame
    signs: np.ndarray
    """The sign of each row's estimate. It is known even if separation makes the estimate infinite."""


def term_differences(model: Model, terms: Sequence[Term]) -> dict[str, Differences]:
    """Say what each term compares, keyed by its label. Polynomials have no single size and are left out."""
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
        found[label(term)] = Differences(term, slopes, pairs, across)
    return found


def term_effects(wald: Wald, terms: Sequence[Term]) -> dict[str, Effect]:
    return {
        name: effect_of(wald, **vars(each)) for name, each in term_differences(wald.fit.model, terms).items()
    }


def effect_of(
    wald: Wald, term: Term, slopes: list[Node], pairs: dict[str, tuple[str, ...]], across: list[str]
) -> Effect:
    fit = wald.fit
    by_condition = Differences(term, slopes, pairs, across).contrasts(fit.model)
    contrasts = estimable(fit, np.array([each.weights for _, each in by_condition]))
    table = wald.table(contrasts)
    table.insert(0, "condition", [name for name, _ in by_condition])
    return Effect(term, slopes, pairs, across, table, np.sign(contrasts @ fit.coefficients))


def effects_table(wald: Wald, effects: dict[str, Effect]) -> pd.DataFrame:
    """Tabulate the effects' estimates and intervals. Their tests are in the table `anova`."""
    model, rows = wald.fit.model, []
    columns = ["term", "contrast", "condition", "estimate", "se", "ci_low", "ci_high"]
    for term, each in effects.items():
        if each.contrast:
            table = each.table.assign(term=term, contrast=each.contrast)[columns]
            if is_transformed(model):
                table = table.join(sizes(wald, [one for _, one in each.contrasts(model)], table))
            rows.append(table)
    return pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(columns=columns)
