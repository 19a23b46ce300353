"""Wording estimates for a paper."""

import math
from collections.abc import Sequence

import pandas as pd

from analysis.prose import coefficient, listed

MAX_NAMED = 8


def by_condition(table: pd.DataFrame, factors: Sequence[str], column: str) -> str:
    """Return text such as ".36 for real and .24 for nonce", or "" for too few or too many conditions."""
    table = table.dropna(subset=column)
    if not factors or not 1 < len(table) <= MAX_NAMED:
        return ""
    labels = table[list(factors)].agg("/".join, axis="columns")
    return listed(
        [f"{coefficient(value)} for {label}" for value, label in zip(table[column], labels, strict=True)]
    )


def interval(mid: float, low: float, high: float) -> str:
    bounds = "" if math.isnan(low) else f" (95% CI [{coefficient(low)}, {coefficient(high)}])"
    return coefficient(mid) + bounds
