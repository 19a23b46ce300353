"""Finding more rows that must all be on different lists than there are lists."""

import numpy as np

from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints

_MOST_ROWS = 2_000


def clashing_rows(problem: Problem, suspects: Ints) -> tuple[Ints, list[str]] | None:
    """Find such rows among the suspects' neighbours, with the constraints that keep them apart."""
    # Under each constraint, label a row by its group if no list may repeat that, and else uniquely.
    apart = {
        name: np.where(problem.totals(groups)[groups] <= problem.lists, groups, -1 - np.arange(problem.rows))
        for name, groups in problem.groupings.items()
    }
    for suspect in suspects:
        near = np.flatnonzero(np.any([labels == labels[suspect] for labels in apart.values()], axis=0))
        near = near[:_MOST_ROWS]
        clashes = {name: labels[near, None] == labels[near] for name, labels in apart.items()}
        kept = _clique(np.any(list(clashes.values()), axis=0))
        if problem.copies[near[kept]].sum() > problem.lists:
            among = {name: clash[np.ix_(kept, kept)] for name, clash in clashes.items()}
            for name in list(among):
                if np.all(np.any([clash for other, clash in among.items() if other != name], axis=0)):
                    del among[name]
            return near[kept], list(among)
    return None


def _clique(clash: np.ndarray) -> Ints:
    """Drop the row that clashes with the fewest, until each of the rest clashes with all of them."""
    kept, degrees = np.arange(len(clash)), clash.sum(axis=1)
    while degrees[kept].min() < len(kept):
        loosest = kept[degrees[kept].argmin()]
        degrees -= clash[loosest]
        kept = kept[kept != loosest]
    return kept
