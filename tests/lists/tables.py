"""Small item tables, and a judge of splits that is written from the manual alone."""

from collections import Counter
from itertools import product

import pandas as pd


def table(columns, rows):
    """A table as a file gives it: text, with the header in row 1."""
    rows = [[str(value) for value in row] for row in rows]
    return pd.DataFrame(rows, columns=list(columns), index=range(2, len(rows) + 2), dtype=str)


def crossed(**levels):
    return table(levels, product(*(range(n) if isinstance(n, int) else n for n in levels.values())))


def keeps(records, design, lists):
    def within_one(counts):
        return max(counts) - min(counts) <= 1

    placed = Counter(row for rows in lists for row in set(rows))
    if placed != dict.fromkeys(range(len(records)), design.copies) or len(lists) != design.count:
        return False
    if sum(map(len, lists)) != placed.total() or not within_one([len(rows) for rows in lists]):
        return False
    for column in design.balance:
        counts = [Counter(records[row][column] for row in rows) for rows in lists]
        if not all(within_one([c[level] for c in counts]) for level in {r[column] for r in records}):
            return False
    return all(
        len({tuple(records[row][column] for column in group) for row in rows}) == len(rows)
        for group in design.never_repeat
        for rows in lists
    )
