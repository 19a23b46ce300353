"""Agreement on labels: between pairs of annotators at each depth, and with the plurality."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.agreement.pairwise import MIN_SHARED, compare_pairs, named, pooled, too_many_pairs
from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.errors import FlorpError
from analysis.snacs.annotations import SIDES, TARGET
from analysis.snacs.inventory import Inventory

ASPECTS = (*SIDES, "full")


def values(labels: pd.DataFrame, aspect: str, inventory: Inventory, depth: int | None = None) -> pd.Series:
    if aspect == "full":
        return values(labels, "role", inventory, depth) + ">" + values(labels, "function", inventory, depth)
    coarse = {
        label: inventory.at_depth(label, depth or inventory.max_depth) for label in labels[aspect].unique()
    }
    return labels[aspect].map(coarse).astype("str")


def pair_agreement(
    labels: pd.DataFrame, aspects: tuple[str, ...], inventory: Inventory
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each aspect and depth, and one for each aspect and pair of annotators."""
    placed = collect_ratings(labels, labels["role"], "annotator", ["unit"], [])
    if too_many_pairs(placed):
        raise FlorpError(
            "{count:,} annotators make too many pairs. Choose some with {--where}.",
            code="too_many_annotators",
            count=len(placed.rater_names),
        )
    depths, pairs = list[dict[str, object]](), []
    deepest = max((inventory.depth(label) for side in SIDES for label in labels[side].unique()), default=1)
    for aspect in aspects:
        for depth in range(1, deepest + 1):
            category, categories = pd.factorize(values(labels, aspect, inventory, depth).iloc[placed.row])
            ratings = replace(placed, category=category, categories=np.asarray(categories))
            each = _pairs(ratings)
            distinct = pd.Series(category).groupby(ratings.unit).nunique()
            depths.append(
                {
                    "label": aspect,
                    "depth": depth,
                    "labels_used": len(categories),
                    "agreement": pooled(ratings, "percent"),
                    "kappa": pooled(ratings, "cohen"),
                    "mean_agreement": each["agreement"].mean(),
                    "mean_kappa": each["kappa"].mean(),
                    "unanimous": int((distinct == 1).sum()),
                }
            )
        depths += [depths[-1] | {"depth": depth} for depth in range(deepest + 1, inventory.max_depth + 1)]
        pairs.append(each.assign(label=aspect)[["label", *each.columns]])
    return pd.DataFrame(depths), pd.concat(pairs, ignore_index=True)


def _pairs(ratings: Ratings) -> pd.DataFrame:
    percent, cohen = (
        compare_pairs(ratings, measure, MIN_SHARED[measure]) for measure in ("percent", "cohen")
    )
    names = {"rater_1": "annotator_1", "rater_2": "annotator_2", "n": "targets", "estimate": "agreement"}
    return named(percent, ratings).rename(columns=names).assign(kappa=cohen["estimate"].to_numpy())


def annotator_agreement(
    labels: pd.DataFrame, final: pd.DataFrame, aspects: tuple[str, ...], inventory: Inventory
) -> pd.DataFrame:
    """Compare each annotator with the commonest label. Tied labels share the credit equally."""
    tables = []
    for aspect in aspects:
        votes = labels.assign(value=values(labels, aspect, inventory))
        count = votes.groupby(["unit", "value"])["unit"].transform("size")
        most = count.groupby(votes["unit"]).transform("max")
        tied = (count == most).groupby(votes["unit"]).transform("sum") / most
        votes["plurality"] = (count == most) / tied
        # Without their own vote, only a sole leader still leads, tied with any labels one vote behind.
        behind = (count == most - 1).groupby(votes["unit"]).transform("sum") / (most - 1).clip(lower=1)
        votes["plurality_of_others"] = ((count == most) & (tied == 1)) / (1 + behind)
        measures = {name: (name, "mean") for name in ("plurality", "plurality_of_others")}
        if len(final):
            decided = final.assign(decided=values(final, aspect, inventory))[[*TARGET, "decided"]]
            votes = votes.merge(decided, how="left", on=TARGET)
            votes["adjudicated"] = (
                (votes["value"] == votes["decided"]).astype(float).mask(votes["decided"].isna())
            )
            measures["adjudicated"] = ("adjudicated", "mean")
        each = votes.groupby("annotator").agg(targets=("unit", "size"), **measures).reset_index()
        tables.append(each.assign(label=aspect)[["label", *each.columns]])
    return pd.concat(tables, ignore_index=True)
