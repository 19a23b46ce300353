"""How alike pairs of verbs are, from a table of ratings."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import as_labels, first_present, lookalikes, need_column, require
from analysis.describe.scores import standardise
from analysis.errors import FlorpError, about_table
from analysis.hsp.settings import PAIRS, ChainSettings
from analysis.hsp.shared_columns import note_missing, words
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.subsets import Subset, order_if_needed, rating_numbers, split_subsets


@dataclass(frozen=True)
class Similarities:
    ratings: pd.DataFrame
    """One row per rating: `first`, `second`, `rater`, and its `z` and `ridit` within that rater."""
    settings: dict[str, Any]

    def in_either_order(self, first: pd.Series, second: pd.Series) -> pd.DataFrame:
        """Look up each pair's mean `z`, mean `ridit` and count of `ratings`. The reverse order fills gaps."""
        return _look_up(self.ratings, first, second).fillna(_look_up(self.ratings, second, first))

    def in_both_orders(self, first: pd.Series, second: pd.Series) -> pd.DataFrame:
        """Look up the same values as `in_either_order`, but pool the ratings of both orders."""
        turned = self.ratings.rename(columns={"first": "second", "second": "first"})
        return _look_up(pd.concat([self.ratings, turned[turned["first"] != turned["second"]]]), first, second)


def _look_up(ratings: pd.DataFrame, first: pd.Series, second: pd.Series) -> pd.DataFrame:
    means = ratings.groupby(["first", "second"]).agg(
        z=("z", "mean"), ridit=("ridit", "mean"), ratings=("ridit", "size")
    )
    return means.reindex(pd.MultiIndex.from_arrays([first, second])).set_axis(first.index)


def read_similarities(table: pd.DataFrame, settings: ChainSettings, notes: list[str]) -> Similarities:
    with about_table("similarity", notes) as own:
        return _read(table, settings, own)


def _read(table: pd.DataFrame, settings: ChainSettings, notes: list[str]) -> Similarities:
    usual = (list(pair) for pair in PAIRS if all(first_present(table, name) for name in pair))
    pair = settings.similarity_pair or next(usual, [])
    if len(set(pair)) != 2:
        raise FlorpError(
            "Name the two columns of verbs that were compared, with {--similarity-pair:A,B}.",
            code="no_pair_columns",
        )
    rater = need_column(table, settings.similarity_rater, PERSON_COLUMNS, "the raters", "similarity_rater")
    need_column(table, settings.similarity_value, (), "the ratings", "similarity_value")
    require(table, *pair)
    subsets = [
        subset
        for subset in split_subsets(table, None)
        if subset.kind in ("target", "filler") and not subset.keys.get("question")
    ]
    # Fillers share their block's scale, so they help to show how a rater uses that scale.
    blocks = {
        subset.keys.get("block") for subset in subsets if subset.rows[pair].notna().all(axis="columns").any()
    }
    if not blocks:
        raise FlorpError(
            "No rating has both '{first}' and '{second}'.",
            code="no_ratings",
            first=pair[0],
            second=pair[1],
        )
    subsets = [subset for subset in subsets if subset.keys.get("block") in blocks]
    rows, scale = pd.concat([subset.rows for subset in subsets]), subsets[0].scale
    order = settings.similarity_order or order_if_needed(rows[settings.similarity_value], settings.order)
    ratings = pd.DataFrame(
        {
            "first": words(rows[pair[0]]),
            "second": words(rows[pair[1]]),
            "rater": as_labels(rows[rater]),
            "value": rating_numbers(Subset(rows, {}, scale), settings.similarity_value, order, notes),
        }
    ).dropna(subset=["rater", "value"])
    note_missing(len(rows) - len(ratings), "rating or rater", notes)
    for own, column in zip(("first", "second", "rater"), (*pair, rater), strict=True):
        notes += lookalikes(ratings[own].rename(column))
    ratings = ratings.join(standardise(ratings["value"], ratings["rater"], "midpoint"))
    if constant := ratings["rater"][ratings["z"].isna()].nunique():
        notes.append(
            Message(
                "The ratings of {raters} never vary, so they have a ridit of .5 and no z-score.",
                code="constant_raters",
                raters=counted(constant, "rater"),
            )
        )
    used: dict[str, Any] = {"similarity_pair": pair, "similarity_rater": rater}
    return Similarities(ratings.dropna(subset=["first", "second"]), used)
