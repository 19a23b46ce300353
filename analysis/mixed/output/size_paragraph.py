"""Sizes of effects in units that readers know, as sentences for a paper."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.mixed.fit.model import Model
from analysis.mixed.inference.effect_sizes import Differences
from analysis.mixed.output.results_paragraph import MAX_TERMS, quantity
from analysis.prose import estimates, number

RATIOS = {"binomial": "odds ratio", "ordinal": "cumulative odds ratio"}


def interval(
    row: Mapping[str, Any], keys: tuple[str, str, str], level: str, unit: str = "", sign: int = 1
) -> str:
    """Return text such as "0.80 rating points, 95% CI [0.51, 1.09]". `level` is its "95% CI"."""
    value, (low, high) = sign * row[keys[0]], sorted(sign * row[key] for key in keys[1:])
    shown = estimates((high - low) / 4, value, low, high)
    if unit == "ms" and high - low > 4:
        shown = [number(each, 0 if high - low > 40 else 1) for each in (value, low, high)]
    return f"{shown[0]}{in_unit(unit)}, {level} [{shown[1]}, {shown[2]}]"


def in_unit(unit: str) -> str:
    return " in probability" if unit == "probability" else f" {unit}".rstrip()


def familiar_size(model: Model, row: Mapping[str, Any], level: str, sign: int = 1, order: int = 1) -> str:
    """Word a row's size and ratio, or return "". `order` is 2 or more for a difference of differences.

    It is 0 for any other weighted sum, whose ratio compares no two conditions.
    """
    if math.isnan(row.get("size_low", math.nan)):
        return ""
    size = interval(row, ("size", "size_low", "size_high"), level, row["size_unit"], sign)
    if math.isnan(row["ratio"]) or not order:
        return size
    ratio, *ends = (row[key] ** sign for key in ("ratio", "ratio_low", "ratio_high"))
    name = RATIOS.get(model.family, "ratio")
    shown, low, high = (_ratio(each, abs(ends[1] - ends[0]) < 0.2) for each in (ratio, *sorted(ends)))
    return f"{size} ({name if order == 1 else f'ratio of {name}s'} = {shown}, {level} [{low}, {high}])"


def _ratio(value: float, is_precise: bool) -> str:
    power = math.floor(math.log10(value)) if 0 < value < math.inf else 0
    return number(value, max((2 - power if power >= 0 else 1 - power), 3 if is_precise else 0))


def typical(model: Model) -> str:
    """Say for whom sizes on the response's scale hold."""
    scale = "Transformed back to medians" if model.family == "gaussian" else "On the response's scale"
    return f"{scale}, with the random effects at zero" if model.effects else scale


def size_sentences(
    model: Model, effects: Mapping[str, Differences], table: pd.DataFrame, level: str
) -> Iterator[str]:
    """Report each term that has one size. Its levels are named in the order that makes it positive."""
    pieces = []
    for row in table[table["condition"] == ""].head(MAX_TERMS).to_dict("records"):
        effect = effects[row["term"]]
        sign = -1 if effect.pairs and row.get("size", 0) < 0 else 1
        if size := familiar_size(model, row, level, sign, len(effect.pairs) + len(effect.slopes)):
            per_unit = " for one unit more" if effect.slopes else ""
            pieces.append(f"{_named(model, effect, sign)}{per_unit} was {size}")
    if pieces:
        yield f"{typical(model)}, {'; '.join(pieces)}."


def _named(model: Model, effect: Differences, sign: int) -> str:
    if not effect.pairs:
        return f"the {quantity(model, effect)}"
    is_double = len(effect.pairs) == 2 and not effect.slopes
    return f"the difference {'of differences ' if is_double else ''}{quantity(model, effect, sign)}"


def z_sentence(model: Model, effect: Differences, row: Mapping[str, Any], basis: str, level: str) -> str:
    key = "estimate" if "estimate" in row else "mean"
    sign = -1 if row[key] < 0 else 1
    return (
        f"In a linear model of each participant's z-scores, based on {basis}, {_named(model, effect, sign)} "
        f"was {interval(row, (key, 'ci_low', 'ci_high'), level, sign=sign)}."
    )
