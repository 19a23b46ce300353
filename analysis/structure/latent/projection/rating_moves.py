"""The moves of the rating model, whose loadings are Exponential(1). Each is accepted by Metropolis's rule."""

import numpy as np

from analysis.structure.latent.projection.ordinal import OrdinalResponse, Quadratic
from analysis.structure.latent.response import accepted
from analysis.structure.latent.state import State, all_patterns, drawn_places

BLOCK = 7
LEAPS = 10
TRUST = 0.8
"""The quadratic is multiplied by this, so that a row can leave a state that the quadratic underrates."""


class RatingState(State[OrdinalResponse]):
    def __init__(
        self, response: OrdinalResponse, features: np.ndarray, loadings: np.ndarray, pinned: int | None = None
    ) -> None:
        super().__init__(response, features, loadings, pinned)
        self._refresh()
        self._near = self.strengths.copy()

    def sweep(self, number: int, warming: bool, rng: np.random.Generator) -> None:
        if warming:
            self._near += 0.05 * (self.strengths - self._near)
        self.draw_shares(rng)
        quadratic = self.response.quadratic(self._near)
        self.redraw_block(quadratic, rng)
        self.redraw_block(quadratic, rng)
        self.hamiltonian_step(quadratic, rng)
        self.flip_features(rng)
        self.scale_loadings(number % len(self.loadings), rng)
        if number % 2 == 0:
            self.update_response(rng)

    def log_prior(self) -> float:
        return super().log_prior() - self.loadings.sum()

    def flip_features(self, rng: np.random.Generator) -> None:
        """Propose flipping one or two features in each row. Two flips let a row exchange features."""
        rows, count = self.features.shape
        first, second = rng.integers(count, size=(2, rows, 1))
        places = np.arange(count)
        flipped = (places == first) | ((places == second) & (rng.random((rows, 1)) < 0.5))
        proposed = np.abs(self.features - flipped)
        self._propose_rows(
            proposed, proposed @ self.loadings, (proposed - self.features) @ self.log_odds, rng
        )

    def redraw_block(self, quadratic: Quadratic, rng: np.random.Generator) -> None:
        """Propose several features of each row jointly, from all their patterns weighted by the quadratic."""
        block = rng.permutation(len(self.loadings))[:BLOCK]
        patterns, trust = all_patterns(len(block)), TRUST * self.heat
        rest = self.strengths - self.features[:, block] @ self.loadings[block]
        added = patterns @ self.loadings[block]
        fit = (quadratic.pull - quadratic.weight * rest) @ added.T - 0.5 * quadratic.weight @ (added**2).T
        scores = trust * fit + patterns @ self.log_odds[block]
        chosen = drawn_places(np.exp(scores - scores.max(axis=1, keepdims=True)), rng)
        proposed = self.features.copy()
        proposed[:, block] = patterns[chosen]
        strengths = proposed @ self.loadings
        expected = trust * (quadratic.at(strengths) - quadratic.at(self.strengths)).sum(axis=1)
        self._propose_rows(proposed, strengths, -expected, rng)

    def hamiltonian_step(self, quadratic: Quadratic, rng: np.random.Generator) -> None:
        """Move the loadings, reflecting at 0. Use the quadratic's gradient, and accept by the likelihood."""
        features, weight = self.features, self.heat * quadratic.weight
        step = rng.uniform(0.15, 0.35) / np.sqrt(features.T @ weight + 1)
        pull = self.heat * features.T @ quadratic.pull - 1
        position, momentum = self.loadings.copy(), rng.standard_normal(self.loadings.shape)
        before = (momentum**2).sum(axis=0)
        for leap in range(LEAPS + 1):
            if leap:
                position += step * momentum
                momentum *= np.copysign(1, position)
                np.abs(position, out=position)
            push = step * (pull - features.T @ (weight * (features @ position)))
            momentum += push if 0 < leap < LEAPS else push / 2
        self._propose_columns(position, (before - (momentum**2).sum(axis=0)) / 2, rng)

    def scale_loadings(self, feature: int, rng: np.random.Generator) -> None:
        """A random walk in the logarithms of one feature's loadings."""
        width = rng.uniform(1, 8) / np.sqrt(self.heat * self.features[:, feature].sum() + 4)
        step = width * rng.standard_normal(self.loadings.shape[1])
        proposed = self.loadings.copy()
        proposed[feature] *= np.exp(step)
        self._propose_columns(proposed, step, rng)

    def update_response(self, rng: np.random.Generator) -> None:
        self.response.update(self.strengths, self.heat, rng)
        self.loadings = self.loadings * self.response.rescale(self.strengths, self.loadings, self.heat, rng)
        self._refresh()

    def _refresh(self) -> None:
        self.strengths = self.features @ self.loadings
        self._cells = self.response.cells(self.strengths)

    def _propose_rows(
        self, features: np.ndarray, strengths: np.ndarray, log_ratio: np.ndarray, rng: np.random.Generator
    ) -> None:
        cells = self.response.cells(strengths)
        taken = accepted(self.heat * (cells - self._cells).sum(axis=1) + log_ratio, rng) & self.free
        for own, offered in ((self.features, features), (self.strengths, strengths), (self._cells, cells)):
            np.copyto(own, offered, where=taken[:, None])

    def _propose_columns(self, loadings: np.ndarray, log_ratio: np.ndarray, rng: np.random.Generator) -> None:
        strengths = self.features @ loadings
        cells = self.response.cells(strengths)
        prior = (self.loadings - loadings).sum(axis=0)
        taken = accepted(self.heat * (cells - self._cells).sum(axis=0) + prior + log_ratio, rng)
        for own, offered in ((self.loadings, loadings), (self.strengths, strengths), (self._cells, cells)):
            np.copyto(own, offered, where=taken)
