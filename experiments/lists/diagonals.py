"""Splits of fully crossed columns by modular arithmetic, which finds patterns too rigid for a search."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from experiments.lists.problem import Problem
from experiments.lists.rounding import Ints, Random, ranks, renumbered

_MOST_SLOPES = 2_000
_MOST_SLOTS_TRIED = 5_000_000


def diagonals(problem: Problem, columns: Sequence[Ints], rng: Random) -> Iterator[Ints]:
    """Candidates, to be checked: rows grouped by their levels' sum, differences or weighted sum."""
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
    terms = np.column_stack([np.transpose(levels)[problem.row_of], copy])
    for _ in range(min(_MOST_SLOPES, _MOST_SLOTS_TRIED // len(copy))):
        yield terms @ rng.randint(problem.lists, size=terms.shape[1], dtype=np.int64) % problem.lists
