"""A split as numbers: groups of rows, each to be spread over the lists to within one."""

from dataclasses import dataclass

import numpy as np

from experiments.lists.rounding import Ints


@dataclass(frozen=True)
class Problem:
    """A solution is an array with a line for each row, holding the lists of its copies.

    `never_repeat` needs nothing of its own: a group with no more copies than there are lists is
    spread to within one exactly when no list has it twice.
    """

    rows: int
    lists: int
    copies: int
    groupings: dict[str, Ints]
    """Each constraint's name for messages, and each row's group under it, from 0 without gaps."""
    words: Ints | None = None
    """For generated items, each row's words, which every list must use equally often to within one."""

    def sizes(self) -> Ints:
        """How long each list is. The longer ones come first."""
        least, longer = divmod(self.rows * self.copies, self.lists)
        return least + (np.arange(self.lists) < longer)

    def bounds(self, groups: Ints) -> tuple[Ints, Ints]:
        """The least and the most rows of each group on any list."""
        total = np.bincount(groups) * self.copies
        return total // self.lists, -(-total // self.lists)

    def word_bounds(self, words: Ints) -> tuple[Ints, Ints]:
        """The least and the most uses of any word on each list."""
        uses, vocabulary = self.sizes() * words.shape[1], words.max() + 1
        return uses // vocabulary, -(-uses // vocabulary)

    def spreads(self, solution: Ints) -> bool:
        """Whether a solution keeps the groupings and the sizes."""
        for groups in [np.zeros(self.rows, dtype=np.int64), *self.groupings.values()]:
            least, most = self.bounds(groups)
            cells, counts = np.unique(groups[:, None] * self.lists + solution, return_counts=True)
            group = cells // self.lists
            absent = (np.bincount(group) < self.lists) & (least > 0)
            if absent.any() or (counts < least[group]).any() or (counts > most[group]).any():
                return False
        return True

    def longer_first(self, solution: Ints) -> Ints:
        """The same lists, renumbered to match `sizes`."""
        order = np.argsort(-np.bincount(solution.ravel(), minlength=self.lists), kind="stable")
        return np.argsort(order)[solution]
