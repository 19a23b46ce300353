"""The draws, their summaries, and the checks on which any conclusion depends."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from analysis.convergence import effective_size, rhat
from analysis.mixed.bayes.joint import JointSampler, first_choice
from analysis.mixed.bayes.sampler import Chains, Sampler
from analysis.mixed.inference.marginal_means import centred, expected, is_transformed, typical_offset
from analysis.mixed.inference.response_scale import SIZES, Contrast, ratios, response_unit

HIGHEST_RHAT = 1.01
FEWEST_EFFECTIVE = 400
MOST_EXTENSIONS = 4
STUCK_SHARE = 0.04
LARGEST_SHIFT = 0.5
"""How far, in SDs, the last term of an expansion may move a parameter."""
CHUNK_CELLS = 500_000


class Posterior:
    """Arrays of draws have a row for each draw, chain after chain."""

    def __init__(self, sampler: Chains, confidence: float) -> None:
        self.sampler, self.model, self.confidence = sampler, sampler.model, confidence
        draws = [draw for chain in zip(*sampler.draws, strict=True) for draw in chain]
        self.positions, coefficients, self._corrections = map(np.array, zip(*draws, strict=True))
        self.columns = coefficients @ sampler.coefficients.to_columns.T
        """The coefficients of the model's columns."""
        self.thresholds = centred(coefficients[:, sampler.coefficients.slopes :])

    @cached_property
    def parameters(self) -> dict[tuple[str, str], np.ndarray]:
        """The draws of every parameter, by its kind and name."""
        model, variances, first = self.model, self.sampler.variances, int(self.model.family == "ordinal")
        found = {
            ("fixed", name): each
            for name, each in zip(model.fixed.names[first:], self.columns.T[first:], strict=True)
        }
        for place, (low, high) in enumerate(pairwise(model.categories) if first else ()):
            found["threshold", f"{low}|{high}"] = self.thresholds[:, place] - self.columns[:, 0]
        sds, directions, _ = variances.decompose(variances.positive(self.positions))
        correlations = directions @ directions.mT
        for index, term in enumerate(model.effects):
            for i, name in enumerate(term.names):
                found["sd", f"sd({name} | {term.group})"] = sds[:, index, i, 0] * variances.scales[index][i]
            for (i, one), (j, other) in combinations(enumerate(term.names), 2):
                found["correlation", f"cor({one}, {other} | {term.group})"] = correlations[:, index, i, j]
        if variances.has_residual:
            found["sd", "sigma"] = sds[:, -1, 0, 0] * variances.scales[-1][0]
        return found

    @cached_property
    def table(self) -> pd.DataFrame:
        draws = np.array(list(self.parameters.values()))
        chains = draws.T.reshape(len(self.sampler.draws[0]), -1, len(draws))
        table = pd.DataFrame(
            [{"term": name, **self.summary(each)} for (_, name), each in self.parameters.items()]
        )
        return table.assign(
            ess=effective_size(chains), rhat=rhat(chains), kind=[k for k, _ in self.parameters]
        )

    @property
    def converged(self) -> bool:
        return bool(((self.table["rhat"] <= HIGHEST_RHAT) & (self.table["ess"] >= FEWEST_EFFECTIVE)).all())

    def shifts(self) -> np.ndarray:
        """How far an approximation's second-order term moved each mean, in SDs. It is 0 if there is none."""
        draws = np.array(list(self.parameters.values()))
        return np.abs(
            draws @ (self._corrections - self._corrections.mean()) / draws.shape[1] / draws.std(axis=1)
        )

    def summary(self, draws: np.ndarray) -> dict[str, float]:
        low, high = np.quantile(draws, [(1 - self.confidence) / 2, (1 + self.confidence) / 2])
        return {"mean": draws.mean(), "sd": draws.std(ddof=1), "ci_low": low, "ci_high": high}

    def of(self, contrast: Contrast) -> np.ndarray:
        """Return a contrast's draws on the model's scale. They are NaN if the data say nothing of it."""
        return self.columns @ self.model.on_kept(contrast.weights[None])[0]

    def prior_sd(self, contrast: Contrast) -> float:
        coefficients = self.sampler.coefficients
        weights = self.model.on_kept(contrast.weights[None])[0] @ coefficients.to_columns
        return float(np.sqrt(weights @ coefficients.prior.covariance @ weights))

    def on_response_scale(self, contrast: Contrast) -> np.ndarray:
        rows, offset = self.model.on_kept(contrast.rows), typical_offset(self.model)
        chunks = np.array_split(
            np.arange(len(self.columns)), 1 + len(self.columns) * len(rows) // CHUNK_CELLS
        )
        means = (
            expected(self.model, self.columns[c] @ rows.T + offset, self.thresholds[c, None]) for c in chunks
        )
        return np.concatenate([each @ contrast.shares for each in means])

    def describe(self, contrast: Contrast) -> dict[str, object]:
        """Summarise a difference, with the columns `SIZES` if the response has a scale of its own."""
        draws = self.of(contrast)
        row = self.summary(draws) | {"probability_positive": share(draws > 0, draws)}
        if not is_transformed(self.model):
            return dict(row)
        size, keys = self.summary(self.on_response_scale(contrast)), ("mean", "ci_low", "ci_high")
        ratio = ratios(self.model, np.array([row[key] for key in keys]))
        return row | dict(
            zip(SIZES, [*(size[key] for key in keys), response_unit(self.model), *ratio], strict=True)
        )


def share(holds: np.ndarray, draws: np.ndarray) -> float:
    """The share of the draws for which something holds, or NaN if they are undefined or never vary."""
    return float(holds.mean()) if draws.std() > 0 else np.nan


def sample(sampler: Sampler, draws: int, confidence: float, progress: Callable[[float], None]) -> Posterior:
    """Take the draws, and as many again up to a limit while the chains have not converged.

    If the first choice of sampler fails its checks, start again with the other.
    """
    chains = first_choice(sampler)
    chains.extend(draws, progress)
    posterior = Posterior(chains, confidence)
    is_stuck = posterior.table["ess"].min() < STUCK_SHARE * draws or posterior.shifts().max() > LARGEST_SHIFT
    if is_stuck and chains.estimator:
        chains = JointSampler(sampler) if chains is sampler else sampler
        chains.extend(draws)
        posterior = Posterior(chains, confidence)
    for _ in range(MOST_EXTENSIONS):
        if posterior.converged:
            break
        chains.extend(draws)
        posterior = Posterior(chains, confidence)
    return posterior
