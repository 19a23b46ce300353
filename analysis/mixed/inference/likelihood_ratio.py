"""Likelihood-ratio tests, and the conditions under which one is valid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.linalg import null_space

from analysis.errors import FlorpError
from analysis.mixed.fit.fitting import Fit, estimate
from analysis.mixed.fit.model import Model
from analysis.mixed.fit.random_effects import Effects
from analysis.mixed.formula.matrices import Matrix, spans


@dataclass(frozen=True)
class Comparison:
    smaller: Fit
    larger: Fit

    @property
    def statistic(self) -> float:
        return max(2 * (self.larger.loglik - self.smaller.loglik), 0.0)

    @property
    def df(self) -> int:
        return self.larger.parameter_count - self.smaller.parameter_count

    @property
    def p(self) -> float:
        """The p value, or NaN unless both fits reached their maxima."""
        ordered = self.larger.loglik > self.smaller.loglik - 1e-3
        sound = ordered and self.smaller.converged and self.larger.converged
        return float(special.chdtrc(self.df, self.statistic)) if sound else np.nan

    @property
    def tests_variances(self) -> bool:
        return len(self.smaller.theta) < len(self.larger.theta)


def same_fixed_effects(first: Model, second: Model) -> bool:
    """Whether REML likelihoods can be compared. Even rescaling a column changes a REML likelihood."""
    return (
        sorted(first.fixed.names) == sorted(second.fixed.names)
        and first.rows == second.rows
        and np.allclose(first.offset, second.offset)
    )


def compare(
    first: Model, second: Model, *, reml: bool, tick: Callable[[], None] = lambda: None
) -> Comparison:
    """Fit both models, or refuse with the reason why their likelihoods cannot be compared."""
    if not first.variables.table.index.equals(second.variables.table.index):
        raise FlorpError(
            "The models cannot be compared, because missing values leave them different rows ({rows:,} and "
            "{other_rows:,}). Remove the rows that either model cannot use.",
            code="different_rows",
            rows=first.rows,
            other_rows=second.rows,
        )
    kinds = [(model.family, model.response.link, model.formula.response) for model in (first, second)]
    if kinds[0] != kinds[1]:
        raise FlorpError(
            "The models cannot be compared, because their responses differ. Use the same one.",
            code="different_responses",
        )
    smaller, larger = sorted((first, second), key=lambda model: len(model.kept) + model.structure.count)
    if not _nested(smaller, larger):
        raise FlorpError(
            "The models cannot be compared by a likelihood-ratio test, because neither is a special case of "
            "the other. Make one by removing terms from the other, or fit each alone and compare their AIC.",
            code="not_nested",
        )
    if len(smaller.kept) + smaller.structure.count == len(larger.kept) + larger.structure.count:
        raise FlorpError(
            "The two formulas give the same model, so there is nothing to test. Remove a term.",
            code="same_model",
        )
    if reml and first.family == "gaussian" and not same_fixed_effects(first, second):
        raise FlorpError(
            "REML fits with different fixed effects cannot be compared, because their likelihoods are of "
            "different data. Use {--reml:false}.",
            code="reml_comparison",
        )
    return Comparison(*(estimate(model, reml=reml, tick=tick) for model in (smaller, larger)))


def _nested(smaller: Model, larger: Model) -> bool:
    fixed = np.column_stack([smaller.fixed.values, smaller.offset - larger.offset])
    return spans(larger.fixed.values, fixed) and all(
        any(_within(term, other) for other in larger.effects) for term in smaller.effects
    )


def _within(term: Effects, other: Effects) -> bool:
    cells = len(np.unique(term.codes * len(other.levels) + other.codes))
    return cells == len(term.levels) == len(other.levels) and spans(other.values, term.values)


def without(fit: Fit, hypothesis: np.ndarray, tick: Callable[[], None] = lambda: None) -> Comparison:
    """Compare a maximum-likelihood fit with the model in which a hypothesis about its columns is true."""
    fixed = fit.model.fixed
    free = ~(np.abs(hypothesis) > 1e-9 * np.abs(hypothesis).max()).any(axis=0)
    values = np.hstack([fixed.values[:, free], fixed.values[:, ~free] @ null_space(hypothesis[:, ~free])])
    columns = Matrix(values, [""] * values.shape[1], [()] * values.shape[1])
    smaller = estimate(replace(fit.model, fixed=columns), reml=False, theta=fit.theta, tick=tick)
    return Comparison(smaller, fit)
