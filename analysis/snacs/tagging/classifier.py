"""What the four methods have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from analysis.base import Progress
from analysis.costs import Expect, allow_any
from analysis.snacs.sentences import Sentence

Pair = tuple[str, str]
"""A role and a function."""


@dataclass(frozen=True)
class Training:
    sentences: Sequence[Sentence]
    """Every sentence has targets, and every target is labelled with one of `pairs`."""
    pairs: Sequence[Pair]
    """The pairs that occur in the sentences, in the order of first occurrence."""
    seed: int
    model: str | None
    progress: Progress
    expect: Expect = allow_any

    @property
    def answers(self) -> np.ndarray:
        """For each target, the number of its pair."""
        numbers = {pair: number for number, pair in enumerate(self.pairs)}
        return np.array([numbers[each.role, each.function] for s in self.sentences for each in s.targets])


def label_numbers(pairs: Sequence[Pair]) -> np.ndarray:
    """Two rows: the number of each pair's role among the roles, and of its function among the functions."""
    return np.array([np.unique(labels, return_inverse=True)[1] for labels in zip(*pairs, strict=True)])


@dataclass
class Classifier(ABC):
    """A trained model. It holds only JSON values and arrays of numbers, so that saving needs no pickle."""

    facts: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    plain_every: ClassVar[int] = 0
    """Every nth parsed sentence is also learned without its parse. 0 means none."""

    @classmethod
    @abstractmethod
    def train(cls, training: Training) -> Self: ...

    @abstractmethod
    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        """A row for each target and a column for each pair. Higher is likelier."""


def progress_between(progress: Progress, start: float, end: float) -> Progress:
    """Map a step's own progress, from 0 to 1, onto the range from `start` to `end`."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
