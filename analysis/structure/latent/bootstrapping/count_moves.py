"""The Gibbs sampler of the count model. A cell's likelihood is strength^seen exp(-strength exposure).

A loading is Exponential(rate), and the rate is Exponential(1). Most frames are rare, so most loadings are
far below 1: at a fixed rate of 1 a feature would cost so much that few were used.
"""

import numpy as np

from analysis.structure.latent.bootstrapping.poisson import LEAST_STRENGTH, PoissonResponse
from analysis.structure.latent.response import accepted
from analysis.structure.latent.state import State, all_patterns, drawn_places

BLOCK = 4


class CountState(State[PoissonResponse]):
    def sweep(self, number: int, warming: bool, rng: np.random.Generator) -> None:
        if not self.free.all():
            self.swap_pinned(rng)
        self.draw_shares(rng)
        self.draw_loadings(rng)
        order = rng.permutation(len(self.loadings))
        for first in range(0, len(order), BLOCK):
            self.draw_block(order[first : first + BLOCK], rng)
        self.strengths = self.features @ self.loadings
        self.response.update(self.strengths, rng)

    def log_prior(self) -> float:
        return super().log_prior() - (1 + self.loadings.size) * np.log1p(self.loadings.sum())

    def swap_pinned(self, rng: np.random.Generator) -> None:
        """Propose swapping the first feature with another, which changes only the pinned row's strengths.

        Without this a chain would keep whichever class of verbs first formed around that row.
        """
        pair, row = np.array([0, rng.integers(len(self.loadings))]), int(self.free.argmin())
        offered = self.loadings[pair] + LEAST_STRENGTH
        fit = np.log(offered) @ (self.response.counts[row] > 0) - offered @ self.response.exposure[row]
        if accepted(self.heat * (fit[1] - fit[0]), rng):
            self.loadings[pair] = self.loadings[pair[::-1]]
            self.features[np.ix_(self.free, pair)] = self.features[np.ix_(self.free, pair[::-1])]

    def draw_block(self, block: np.ndarray, rng: np.random.Generator) -> None:
        """Redraw several features of each row jointly, from all their possible patterns."""
        data, patterns = self.response, all_patterns(len(block))
        others = self.features.copy()
        others[:, block] = 0
        added = (patterns @ self.loadings[block]).T
        rest = (others @ self.loadings).take(data.seen) + LEAST_STRENGTH
        fit = data.by_row @ np.log(added[data.seen_columns] + rest[:, None]) - data.exposure @ added
        scores = self.heat * fit + patterns @ self.log_odds[block]
        others[:, block] = patterns[drawn_places(np.exp(scores - scores.max(axis=1, keepdims=True)), rng)]
        np.copyto(self.features, others, where=self.free[:, None])

    def draw_loadings(self, rng: np.random.Generator) -> None:
        """Attribute each non-zero cell to one of its row's features. Each loading is then a gamma draw."""
        data, (count, columns) = self.response, self.loadings.shape
        weights = np.full((len(data.seen), count + 1), LEAST_STRENGTH)
        weights[:, :count] = self.features[data.seen_rows] * self.loadings.T[data.seen_columns]
        causes = drawn_places(weights, rng) * columns + data.seen_columns
        caused = np.bincount(causes, minlength=(count + 1) * columns).reshape(-1, columns)[:count]
        rate = rng.gamma(1 + self.loadings.size) / (1 + self.loadings.sum())
        self.loadings = rng.gamma(1 + self.heat * caused) / (
            rate + self.heat * self.features.T @ data.exposure
        )
