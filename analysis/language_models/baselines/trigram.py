"""An interpolated Kneser-Ney trigram model (Chen and Goodman 1999)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analysis.base import Progress
from analysis.language_models.baselines.words import BOUNDARY
from analysis.language_models.scoring.predictions import Read

# The ids of three words must fit in one 63-bit number.
MAX_WORDS = 2_000_000


def train(stream: np.ndarray, size: int) -> dict[str, np.ndarray]:
    """Return the sorted trigrams, each encoded as one number in base `size`, and their counts."""
    previous = stream[:-1]
    earlier = np.where(previous == BOUNDARY, BOUNDARY, np.roll(previous, 1))
    trigrams, counts = np.unique((earlier * size + previous) * size + stream[1:], return_counts=True)
    return {"trigrams": trigrams, "counts": counts}


class Order:
    """The n-grams of one length."""

    def __init__(self, keys: np.ndarray, counts: np.ndarray, size: int) -> None:
        self.keys, self.counts, self.size = keys, counts, size
        once, twice = (counts == 1).sum(), (counts == 2).sum()
        self.discount = once / (once + 2 * twice) if once and twice else 0.75

    def shorter(self, length: int) -> "Order":
        """Return the n-grams' endings, each counted by how many different words precede it."""
        return Order(*np.unique(self.keys % self.size**length, return_counts=True), self.size)

    def interpolate(self, context: int, tokens: np.ndarray, lower: np.ndarray) -> np.ndarray:
        first, last = np.searchsorted(self.keys, [context * self.size, (context + 1) * self.size])
        if first == last:
            return lower
        keys, counts, wanted = self.keys[first:last], self.counts[first:last], context * self.size + tokens
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        kept = np.where(keys[at] == wanted, counts[at] - self.discount, 0)
        return (kept + self.discount * len(keys) * lower) / counts.sum()


class Trigram:
    device = "cpu"

    def __init__(self, arrays: Mapping[str, np.ndarray], size: int) -> None:
        self.size = size
        self.trigrams = Order(arrays["trigrams"], arrays["counts"], size)
        self.bigrams = self.trigrams.shorter(2)
        # The unigrams are interpolated with a uniform distribution, which includes the unknown word.
        self.unigrams = self.bigrams.shorter(1).interpolate(0, np.arange(size), np.full(size, 1 / size))

    def read(self, reads: Sequence[Read], progress: Progress) -> dict[Read, Any]:
        found = {}
        for number, read in enumerate(reads):
            if number % 500 == 0:
                progress(number / len(reads), "Scoring")
            earlier, previous = (BOUNDARY, *read.ids[max(0, read.position - 1) : read.position + 1])[-2:]
            tokens = np.arange(self.size) if read.token is None else np.array([read.token])
            chances = self.bigrams.interpolate(previous, tokens, self.unigrams[tokens])
            logs = np.log(self.trigrams.interpolate(earlier * self.size + previous, tokens, chances))
            found[read] = logs if read.token is None else float(logs[0])
        return found
