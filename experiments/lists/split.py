"""Splitting rows into lists under constraints."""

import random
from collections.abc import Sequence

import pandas as pd

from analysis.errors import FlorpError
from experiments.lists.levels import cells
from experiments.lists.settings import ListDesign
from experiments.lists.verify import broken_constraints


def split(
    table: pd.DataFrame, design: ListDesign, seed: int, name: str, word_columns: Sequence[str]
) -> list[list[int]]:
    rows = random.Random(seed).sample(range(len(table)), len(table))
    if design.columns():
        rows.sort(key=cells(table, design.columns()).__getitem__)
    dealt = [row for row in rows for _ in range(design.copies)]
    lists = [sorted(dealt[start :: design.count]) for start in range(design.count or 1)]
    if broken := list(broken_constraints(table, design, lists, word_columns)):
        raise FlorpError(f"{name}: found no lists that keep '{broken[0]}'.")
    return lists
