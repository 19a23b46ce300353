"""Splits of fully crossed columns by modular arithmetic, which finds patterns too rigid for a search."""

from collections.abc import Iterator, Sequence

import numpy as np

from experiments.lists.problem import Problem
from experiments.lists.rounding import Ints, Random, renumbered


def diagonals(problem: Problem, columns: Sequence[Ints], rng: Random) -> Iterator[Ints]:
    """Candidates, to be checked: rows grouped by the sum of their levels, then by their differences."""
    levels = [rng.permutation(column.max() + 1)[column] for column in columns]
    if len(levels) < 2:
        return
    longest, *others = sorted(levels, key=lambda column: -column.max())
    differences = renumbered(*((column - longest) % (column.max() + 1) for column in others))
    for first in (np.sum(levels, axis=0), differences):
        yield (first[:, None] + np.arange(problem.copies)) % problem.lists
