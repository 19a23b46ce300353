"""A fit's tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from analysis.mixed.defaults.simplify import Attempt, written
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.wald import RATIO, Joint, Wald
from analysis.mixed.output.words import change_in_words


def coefficient_tables(wald: Wald) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fixed effects, and the thresholds."""
    fit = wald.fit
    table = wald.table(np.eye(len(fit.coefficients)))
    table.insert(0, "term", fit.names + fit.threshold_names)
    thresholds = table[len(fit.names) :][["term", "estimate", "se", "ci_low", "ci_high"]]
    return table[: len(fit.names)], thresholds.reset_index(drop=True)


def variance_tables(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The variances, and the correlations."""
    variances: list[tuple[str, str | None, float, float]] = []
    pairs = []
    for index, term in enumerate(fit.model.effects):
        sds, correlations = fit.spread(index)
        variances += [(term.group, name, sd**2, sd) for name, sd in zip(term.names, sds, strict=True)]
        for i, j in zip(*np.triu_indices(len(sds), 1), strict=True):
            pairs.append((term.group, term.names[i], term.names[j], correlations[i, j]))
    if fit.model.family == "gaussian":
        variances.append(("Residual", None, fit.sigma**2, fit.sigma))
    return (
        pd.DataFrame(variances, columns=["group", "term", "variance", "sd"]),
        pd.DataFrame(pairs, columns=["group", "term", "other", "correlation"]),
    )


def anova_table(wald: Wald, hypotheses: dict[str, np.ndarray], tick: Callable[[], None]) -> pd.DataFrame:
    rows = [(term, *wald.term(term, each, tick)) for term, each in hypotheses.items()]
    return pd.DataFrame(rows, columns=["term", *Joint._fields])


def ratio_table(comparisons: dict[str, Comparison]) -> pd.DataFrame:
    rows = [(term, RATIO, each.statistic, each.df, each.p) for term, each in comparisons.items()]
    return pd.DataFrame(rows, columns=["term", "test", "statistic", "df", "p"])


def measures(fit: Fit) -> dict[str, float | bool]:
    return {
        "loglik": fit.loglik,
        "aic": 2 * fit.parameter_count - 2 * fit.loglik,
        "bic": float(np.log(fit.model.rows)) * fit.parameter_count - 2 * fit.loglik,
        "parameters": fit.parameter_count,
        "converged": fit.converged,
        "singular": fit.singular,
    }


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    test = {"test": RATIO, "statistic": comparison.statistic, "df": comparison.df, "p": comparison.p}
    smaller, larger = (
        {"formula": written(fit.model.formula), "reml": fit.reml, **measures(fit)}
        for fit in (comparison.smaller, comparison.larger)
    )
    return pd.DataFrame([smaller, larger | test])


def steps_table(steps: Sequence[Attempt]) -> pd.DataFrame:
    return pd.DataFrame(
        {"change": change_in_words(step), "formula": written(step.fit.model.formula), **measures(step.fit)}
        for step in steps
    )
