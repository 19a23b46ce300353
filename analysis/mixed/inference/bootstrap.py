"""The parametric bootstrap: simulate from a fit, and refit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.mixed.fit.families import Response
from analysis.mixed.fit.fitting import Fit, estimate
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.repetitions import repeat

ROWS_PER_BATCH = 40_000
Parameter = tuple[str, str | None, str]


def parameters(fit: Fit) -> dict[Parameter, float]:
    """Return every estimate, keyed by kind, group and term. An undefined estimate is NaN."""
    kinds = ["fixed"] * len(fit.names) + ["threshold"] * len(fit.thresholds)
    values = np.where(fit.finite(np.eye(len(kinds))), fit.coefficients, np.nan)
    found: dict[Parameter, float] = {
        (kind, None, name): value
        for kind, name, value in zip(kinds, fit.names + fit.threshold_names, values, strict=True)
    }
    for index, term in enumerate(fit.model.effects):
        sds, correlations = fit.spread(index)
        for i, name in enumerate(term.names):
            found["sd", term.group, name] = sds[i]
            found |= {
                ("correlation", term.group, f"{term.names[j]}, {name}"): correlations[i, j] for j in range(i)
            }
    if fit.model.family == "gaussian":
        found["sd", "Residual", ""] = fit.sigma
    return found


def intervals(fit: Fit, count: int, confidence: float, seed: int, context: Context) -> pd.DataFrame:
    """Percentile intervals. `resamples` counts the refits in which each parameter had a value."""
    batch, message = _batch_size(fit), "Resampling"
    (refits,) = repeat(_estimates, [fit], count, seed=seed, batch=batch, context=context, message=message)
    rows = []
    for key, value in parameters(fit).items():
        draws = pd.Series([refit.get(key) for refit in refits], dtype=float).dropna()
        low, high = draws.quantile([(1 - confidence) / 2, (1 + confidence) / 2])
        spread = (np.nan,) * 3 if np.isnan(value) else (draws.std(), low, high)
        rows.append((*key, value, *spread, len(draws)))
    columns = ["kind", "group", "term", "estimate", "se", "ci_low", "ci_high", "resamples"]
    return pd.DataFrame(rows, columns=columns)


def ratio_test(comparison: Comparison, count: int, seed: int, context: Context) -> tuple[float, int]:
    """Return the bootstrap p value, simulating from the smaller model, and the number of usable refits."""
    batch, message = _batch_size(comparison.larger), "Resampling from the smaller model"
    (ratios,) = repeat(_ratios, [comparison], count, seed=seed, batch=batch, context=context, message=message)
    known = np.array(ratios)[~np.isnan(ratios)]
    larger = (known >= comparison.statistic - 1e-6).sum()
    return (1 + larger) / (1 + len(known)) if len(known) else np.nan, len(known)


def _batch_size(fit: Fit) -> int:
    return int(np.clip(ROWS_PER_BATCH // fit.model.rows, 1, 100))


def _refit(fit: Fit, response: Response) -> Fit | None:
    if not np.ptp(response.y):
        return None
    try:
        refit = estimate(replace(fit.model, response=response), reml=fit.reml, theta=fit.theta, exact=False)
    except FlorpError:
        return None
    return refit if refit.converged else None


def _estimates(fit: Fit, generators: list[np.random.Generator]) -> list[dict[Parameter, float]]:
    refits = (_refit(fit, fit.simulate(random)) for random in generators)
    return [parameters(refit) if refit else {} for refit in refits]


def _ratios(comparison: Comparison, generators: list[np.random.Generator]) -> list[float]:
    ratios = []
    for random in generators:
        response = comparison.smaller.simulate(random)
        smaller, larger = _refit(comparison.smaller, response), _refit(comparison.larger, response)
        ratios.append(Comparison(smaller, larger).statistic if smaller and larger else np.nan)
    return ratios
