"""One Markov chain: an annealed warm-up, and then draws from the posterior itself."""

from copy import copy
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from analysis.structure.latent.response import Response
from analysis.structure.latent.state import State
from analysis.structure.latent.waic import PointwiseSums

WARM_UP = 0.7
MOST_DRAWS = 250
WARM_OBSERVATIONS = 40
"""The likelihood starts tempered to the weight of this many observations per row, so features flip freely."""


@dataclass(frozen=True)
class Model:
    kind: type[State[Any]]
    """The sampler: `RatingState` or `CountState`."""
    response: Response
    features: int
    sweeps: int
    """The length of a chain, including its warm-up."""
    pinned: int | None = None
    """The row that has the first feature, and no other."""

    def least_bytes(self) -> int:
        """The memory that a finished chain needs for its draws and for three sums per observation."""
        rows, columns = self.response.shape
        kept = self.sweeps - round(WARM_UP * self.sweeps)
        draws = kept // ceil(kept / MOST_DRAWS)
        return draws * self.features * (rows + 4 * columns) + 3 * 8 * self.response.observations


class Chain:
    """A chain holds its own random generator, so it can stop after a sweep and resume in another process."""

    def __init__(self, model: Model, seed: list[int]) -> None:
        response, count, sweeps, pinned = model.response, model.features, model.sweeps, model.pinned
        self.rng = np.random.default_rng(seed)
        rows, columns = response.shape
        features = (self.rng.random((rows, count)) < 0.5).astype(float)
        if pinned is not None:
            features[pinned] = np.arange(count) == 0
        loadings = self.rng.exponential(min(4 / count, 0.5), (count, columns))
        self.state = model.kind(copy(response), features, loadings, pinned)
        self.sweeps, self.done, self.warm_up = sweeps, 0, round(WARM_UP * sweeps)
        self._thinning = ceil((sweeps - self.warm_up) / MOST_DRAWS)
        self.sums = PointwiseSums(response.observations)
        self.features: list[np.ndarray] = []
        self.loadings: list[np.ndarray] = []
        self.log_likelihoods: list[float] = []
        self.log_priors: list[float] = []

    def advance(self, sweeps: int) -> None:
        # An impossible proposal has a likelihood of NaN or minus infinity, and is refused.
        with np.errstate(all="ignore"):
            for _ in range(min(sweeps, self.sweeps - self.done)):
                if warming := self.done < self.warm_up:
                    self.state.heat = self._heat()
                self.state.sweep(self.done, warming, self.rng)
                self.done += 1
                if self.done > self.warm_up and (self.sweeps - self.done) % self._thinning == 0:
                    self._record()

    def _heat(self) -> float:
        """Return the likelihood's power. It rises slowly while the features settle, then quickly to 1."""
        response = self.state.response
        first = min(WARM_OBSERVATIONS * response.shape[0] / response.observations, 0.2)
        return float(
            np.exp(np.interp(self.done / self.warm_up, [0, 0.72, 0.86], np.log([first, 3.5 * first, 1])))
        )

    def _record(self) -> None:
        state = self.state
        pointwise = state.response.pointwise(state.strengths)
        self.sums.add(pointwise)
        self.features.append(state.features.astype(bool))
        self.loadings.append(state.loadings.astype(np.float32))
        self.log_likelihoods.append(pointwise.sum())
        self.log_priors.append(state.log_prior())
