"""Small item tables, and judges of lists that are written from the manual and share no code with Florp."""

from collections import Counter
from itertools import product
from operator import itemgetter

import pandas as pd
from hypothesis import settings


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def table(columns, rows):
    """A table as a file gives it: text, with the header in row 1."""
    rows = [[str(value) for value in row] for row in rows]
    return pd.DataFrame(rows, columns=list(columns), index=range(2, len(rows) + 2), dtype=str)


def crossed(**levels):
    return table(levels, product(*(range(n) if isinstance(n, int) else n for n in levels.values())))


def planted(rng, count, size, levels):
    """Shuffled rows with uneven levels, made from `count` lists on which every column is balanced."""
    columns = []
    for number in levels:
        weights = [rng.random() ** 2 + 0.02 for _ in range(number)]
        values = sorted(rng.choices(range(number), weights, k=count * size))
        hands = [rng.sample(values[start::count], size) for start in rng.sample(range(count), count)]
        columns.append([value for hand in hands for value in hand])
    return table("abcdef"[: len(levels)], rng.sample(list(zip(*columns, strict=True)), count * size))


def within_one(counts):
    counts = list(counts)
    return max(counts) - min(counts) <= 1


def keeps_split(records, lists, count, balance=(), never_repeat=(), copies=1):
    wanted = {row: int(record.get(copies, copies)) for row, record in enumerate(records)}
    placed = Counter(row for rows in lists for row in set(rows))
    if placed != wanted or sum(map(len, lists)) != placed.total():
        return False
    if len(lists) != count or not all(lists) or not within_one(map(len, lists)):
        return False
    for group in balance:
        levels = [itemgetter(*([group] if isinstance(group, str) else group))(record) for record in records]
        counts = [Counter(levels[row] for row in rows) for rows in lists]
        if not all(within_one(count[level] for count in counts) for level in set(levels)):
            return False
    return all(
        len({tuple(records[row][column] for column in group) for row in rows}) == len(rows)
        for group in never_repeat
        for rows in lists
    )
