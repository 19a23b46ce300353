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
    """Each has targets, and each target has one of the pairs."""
    pairs: Sequence[Pair]
    """In the order in which they first occur."""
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
    """All that it has learned is JSON values and arrays of numbers, so saving it takes no pickle."""

    facts: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    plain_every: ClassVar[int] = 0
    """Of every so many parsed sentences, one is learned again as plain text. 0 for none."""

    @classmethod
    @abstractmethod
    def train(cls, training: Training) -> Self: ...

    @abstractmethod
    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        """A row for each target and a column for each pair. Higher is likelier."""


def progress_between(progress: Progress, start: float, end: float) -> Progress:
    """For a step that counts from 0 to 1 by itself."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
