"""A split made by halving the lists again and again. It is exact for two chains of nested groupings."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints, Random, renumbered, round_together

_MOST_NESTED = 8


def halve(problem: Problem, rng: Random) -> Ints:
    """Spread the groupings that fit in two chains exactly, and any others roughly."""
    chains = _two_chains(list(problem.groupings.values()))
    # Each entry is some copies of a row, bound for the `span` lists from `first` on.
    rows = np.arange(problem.rows)
    copies, first, span = problem.copies, np.zeros_like(rows), np.full_like(rows, problem.lists)
    while span.max() > 1:
        half = span // 2
        left, right = (
            [first, *(renumbered(first * problem.rows + groups[rows]) for groups in chain)]
            for chain in chains
        )
        lower = round_together(copies * half, span, left, right, rng)
        copies = np.concatenate([lower, copies - lower])
        kept = copies > 0
        rows, copies = np.tile(rows, 2)[kept], copies[kept]
        first, span = np.concatenate([first, first + half])[kept], np.concatenate([half, span - half])[kept]
    return problem.longer_first(first[np.argsort(rows, kind="stable")])


def _two_chains(groupings: Sequence[Ints]) -> list[list[Ints]]:
    """Two chains from coarse to fine. The finest groupings are the hardest to repair, so they go in first."""
    finest = sorted((g for g in groupings if 0 < g.max() < len(g) - 1), key=lambda groups: -groups.max())
    places = range(min(len(finest), _MOST_NESTED))
    inside = {(i, j): _nested(finest[i], finest[j]) for j in places for i in range(j)}

    def fill(choices: Sequence[int]) -> list[list[int]]:
        chains: list[list[int]] = [[], []]
        for place, choice in enumerate(choices):
            if not chains[choice] or inside[chains[choice][-1], place]:
                chains[choice].append(place)
        return chains

    options = map(fill, product((0, 1), repeat=len(places)))
    best = max(options, key=lambda chains: [place in chains[0] + chains[1] for place in places])
    others = [groups for place, groups in enumerate(finest) if place not in best[0] + best[1]]
    chains = [[finest[place] for place in reversed(chain)] for chain in best]
    for chain, order in zip(chains, (others, others[::-1]), strict=True):
        for groups in order:
            chain.append(renumbered(*chain[-1:], groups))
    return chains


def _nested(fine: Ints, coarse: Ints) -> bool:
    return bool(renumbered(fine, coarse).max() == fine.max())
