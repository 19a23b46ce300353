"""The posterior predictive check: the data beside data that the fitted model simulates."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.mixed.bayes.posterior import Posterior
from analysis.mixed.fit.families import Binomial, Gaussian, Ordinal, Response
from analysis.mixed.inference.marginal_means import scores

REPLICATES = 200
MOST_BARS = 12
BINS = 24


@dataclass(frozen=True)
class Check:
    table: pd.DataFrame
    """For each statistic, `p` is the share of the simulated data sets in which it is larger."""
    shares: pd.DataFrame
    """For each value or bin, the `observed` share of the data, and its predicted `mean` and interval."""
    is_binned: bool


def predictive_check(posterior: Posterior) -> Check:
    sampler, model, random = posterior.sampler, posterior.model, posterior.sampler.random
    observed = _values(model.response)
    is_binned = len(bars := np.unique(observed)) > MOST_BARS
    edges = np.linspace(bars[0], bars[-1], BINS + 1)[1:-1] if is_binned else (bars[1:] + bars[:-1]) / 2
    if is_binned:
        bars = np.linspace(bars[0], bars[-1], 2 * BINS + 1)[1::2]

    def shares(values: np.ndarray) -> np.ndarray:
        return np.bincount(np.searchsorted(edges, values), minlength=len(bars)) / len(values)

    real: list[dict[str, float]] = []
    simulated: list[dict[str, float]] = []
    histograms = []
    for _ in range(REPLICATES):
        (predictor, thresholds, sigma), response = sampler.simulator(), model.response
        response = replace(response, sd=sigma) if isinstance(response, Gaussian) else response
        fake = response.draw(predictor, thresholds, random)
        for each, found in ((response, real), (fake, simulated)):
            values = _values(each, response)
            found.append(
                {"mean": values.mean(), "sd": values.std(), "lowest": values.min(), "highest": values.max()}
            )
            if model.has_counts:
                mean, variance = response.moments(predictor, thresholds)
                found[-1]["dispersion"] = ((each.y - mean) ** 2 / np.maximum(variance, 1e-12)).mean()
        histograms.append(shares(_values(fake, response)))
    seen, expected = pd.DataFrame(real), pd.DataFrame(simulated)
    larger = (expected > seen).mean() + (expected == seen).mean() / 2
    rows = [
        {
            "statistic": name,
            "observed": seen[name].mean(),
            **posterior.summary(expected[name].to_numpy()),
            "p": larger[name],
        }
        for name in seen
    ]
    predicted = pd.DataFrame(map(posterior.summary, np.array(histograms).T))
    return Check(pd.DataFrame(rows), predicted.assign(value=bars, observed=shares(observed)), is_binned)


def _values(response: Response, original: Response | None = None) -> np.ndarray:
    """Return ratings, proportions or numbers. A simulated response may lack some `original` ratings."""
    if isinstance(response, Ordinal):
        whole = original if isinstance(original, Ordinal) else response
        return scores(whole)[[whole.categories.index(each) for each in response.categories]][response.y]
    return response.y / np.maximum(response.trials, 1) if isinstance(response, Binomial) else response.y
