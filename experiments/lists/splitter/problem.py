"""A split as numbers: groups of rows, each to be spread over the lists to within one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from experiments.lists.splitter.rounding import Ints


@dataclass(frozen=True)
class Problem:
    """A slot is one copy of a row, and a solution is an array that holds the list of each slot.

    `never_repeat` needs nothing of its own: a group with no more copies than there are lists is
    spread to within one exactly when no list has it twice.
    """

    lists: int
    copies: Ints
    """How many lists each row goes on."""
    groupings: dict[str, Ints]
    """Each constraint's name for messages, and each row's group under it, from 0 without gaps."""
    words: Ints | None = None
    """For generated items, each row's words, which every list must use equally often to within one."""

    @property
    def rows(self) -> int:
        return len(self.copies)

    @cached_property
    def row_of(self) -> Ints:
        """Each slot's row, in ascending order."""
        return np.repeat(np.arange(self.rows), self.copies)

    def totals(self, groups: Ints) -> Ints:
        """How many slots each group has."""
        return np.bincount(groups[self.row_of])

    def sizes(self) -> Ints:
        """How long each list is. The longer ones come first."""
        least, longer = divmod(len(self.row_of), self.lists)
        return least + (np.arange(self.lists) < longer)

    def bounds(self, groups: Ints) -> tuple[Ints, Ints]:
        """The least and the most rows of each group on any list."""
        total = self.totals(groups)
        return total // self.lists, -(-total // self.lists)

    def word_bounds(self, words: Ints) -> tuple[Ints, Ints]:
        """The least and the most uses of any word on each list."""
        uses, vocabulary = self.sizes() * words.shape[1], words.max() + 1
        return uses // vocabulary, -(-uses // vocabulary)

    def spreads(self, solution: Ints) -> bool:
        """Whether a solution keeps the sizes and the groupings, and no list has a row twice."""
        if np.ptp(np.bincount(solution, minlength=self.lists)) > 1:
            return False
        for groups in [*self.groupings.values(), np.arange(self.rows)]:
            least, most = self.bounds(groups)
            cells, counts = np.unique(groups[self.row_of] * self.lists + solution, return_counts=True)
            group = cells // self.lists
            absent = (np.bincount(group) < self.lists) & (least > 0)
            if absent.any() or (counts < least[group]).any() or (counts > most[group]).any():
                return False
        return True

    def longer_first(self, solution: Ints) -> Ints:
        """The same lists, renumbered to match `sizes`."""
        order = np.argsort(-np.bincount(solution, minlength=self.lists), kind="stable")
        return np.argsort(order)[solution]
