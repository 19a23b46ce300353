"""Dealing a corpus to annotators in passages, so that each reads running text."""

from itertools import cycle, islice, pairwise

from experiments.lists.settings import ListDesign

LONGEST_PASSAGE = 25


def deal_passages(rows: int, design: ListDesign) -> list[list[int]] | None:
    """Deal the rows, or return None unless the design is a split with only `count` and `copies`.

    Each round gives every list `copies` passages of one length. The distances between the lists that share a
    passage change from round to round, so that every two annotators can be compared.
    """
    count, copies = design.count or 0, design.copies
    if design.design != "split" or design.balance or design.never_repeat or isinstance(copies, str):
        return None
    if rows < count:
        return None
    share, patterns = rows // count, _patterns(count, copies)
    rounds = min(share, len(patterns) * -(-share // (LONGEST_PASSAGE * len(patterns))))
    edges = [share * each // rounds for each in range(rounds + 1)]
    lists: list[list[int]] = [[] for _ in range(count)]
    for (start, stop), distances in zip(pairwise(edges), cycle(patterns)):
        for place in range(count):
            first = start * count + place * (stop - start)
            for distance in distances:
                lists[(place + distance) % count] += range(first, first + stop - start)
    turns = cycle(lists)
    for row in range(share * count, rows):
        for each in islice(turns, copies):
            each.append(row)
    return lists


def _patterns(count: int, copies: int) -> list[tuple[int, ...]]:
    """Sets of `copies` distances around the circle of lists, which together hold every distance."""
    if copies == 1:
        return [(0,)]
    fill = range(1, copies)
    patterns = (
        (0, first, *[each for each in fill if each != first][: copies - 2]) for first in range(1, count)
    )
    return list(dict.fromkeys(tuple(sorted(each)) for each in patterns))
