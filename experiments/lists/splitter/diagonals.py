"""Splits of fully crossed columns by modular arithmetic, which finds patterns too rigid for a search."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from math import isqrt, prod

import numpy as np

from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints, Random, ranks, renumbered

_MOST_SLOPES = 2_000
_MOST_SLOTS_TRIED = 5_000_000


def diagonals(problem: Problem, columns: Sequence[Ints], rng: Random) -> Iterator[Ints]:
    """Yield unchecked candidates: rows grouped by their levels' sum, differences or weighted sums."""
    levels = [rng.permutation(column.max() + 1)[column] for column in columns]
    if len(levels) < 2:
        return
    longest, *others = sorted(levels, key=lambda column: -column.max())
    differences = renumbered(*((column - longest) % (column.max() + 1) for column in others))
    copy = ranks(problem.row_of)
    for first in (np.sum(levels, axis=0), differences):
        yield (first[problem.row_of] + copy) % problem.lists
    if renumbered(*levels).max() + 1 < prod(int(column.max()) + 1 for column in levels):
        return
    terms = np.array([*(column[problem.row_of] for column in levels), copy])
    # The lists stand in a grid, and two randomly weighted sums say how far down and across a row goes.
    widths = [width for width in range(1, isqrt(problem.lists) + 1) if problem.lists % width == 0]
    for width in islice(cycle(widths), min(_MOST_SLOPES, _MOST_SLOTS_TRIED // len(copy))):
        down, across = rng.randint(problem.lists, size=(2, len(levels) + 1), dtype=np.int64) @ terms
        yield down % (problem.lists // width) * width + across % width
