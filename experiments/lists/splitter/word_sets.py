"""A split of all pairs or triads in which each list uses the words equally often.

This is Baranyai's construction. Every list starts with empty sets. Each word in turn joins its fair
share of every list's unfinished sets, rounded so that each set is begun exactly as often as it is needed.
"""

import numpy as np

from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints, Random, round_together


def spread_words(problem: Problem, words: Ints, rng: Random) -> Ints:
    """No list gets the same set twice, whether as a copy or in another order."""
    vocabulary, width = words.max() + 1, words.shape[1]
    base = vocabulary + 1
    # Each entry is `times` unfinished sets on a list. A set's words so far are the digits of its key.
    lists, times = np.arange(problem.lists), problem.sizes()
    keys, missing = np.zeros_like(lists), np.full_like(lists, width)
    finished = []
    for word in range(vocabulary):
        joined = round_together(times * missing, np.full_like(times, vocabulary - word), [lists], [keys], rng)
        grown = np.stack([lists, joined, keys * base + word + 1, missing - 1])[:, joined > 0]
        finished.append(grown[:, grown[3] == 0])
        times = times - joined
        kept = times > 0
        lists, times, keys, missing = (
            np.concatenate([old[kept], new])
            for old, new in zip((lists, times, keys, missing), grown[:, grown[3] > 0], strict=True)
        )
    lists, _, keys, _ = np.concatenate(finished, axis=1)
    row_keys = (np.sort(rng.permutation(vocabulary)[words], axis=1) + 1) @ base ** np.arange(width)[::-1]
    solution = np.empty_like(problem.row_of)
    by_set = np.lexsort((rng.permutation(len(keys)), keys))
    solution[np.argsort(row_keys[problem.row_of], kind="stable")] = lists[by_set]
    return solution
