"""The tables that describe one subset's judgments."""

from typing import Any

import pandas as pd

from analysis.columns import as_text, natural_order
from analysis.describe.intervals import clustered_mean
from analysis.describe.judgments import Judgments

MAX_CATEGORIES = 30
"""Past this many distinct responses, only the commonest are listed."""


def statistics(judgments: Judgments, cell: pd.Series) -> pd.DataFrame:
    """Counts, and whichever means and intervals apply, for each value of `cell`."""
    frame = judgments.frame
    people, items, groups = frame["participant"], frame.get("item"), frame.groupby(cell)
    table = pd.DataFrame({"n": groups.size(), "participants": groups["participant"].nunique()})
    if judgments.rated:
        binary = set(frame["value"].unique()) == {0, 1}
        means = clustered_mean(frame["value"], cell, people, binary, items, judgments.ends)
        table = table.assign(mean=means["mean"], sd=groups["value"].std(), median=groups["value"].median())
        table = table.join(means[["ci_low", "ci_high"]].clip(lower=0 if judgments.are_times else None))
    if "z" in frame:
        z = _without_rounding_error(
            clustered_mean(frame["z"], cell, people, item=items)[["mean", "ci_low", "ci_high"]]
        )
        table = table.assign(mean_z=z["mean"], z_ci_low=z["ci_low"], z_ci_high=z["ci_high"])
        table["mean_ridit"] = groups["ridit"].mean()
    if judgments.scored:
        right = clustered_mean(frame["correct"], cell, people, True, items)
        table["accuracy"] = right["mean"]
        table = table.join(right[["ci_low", "ci_high"]].add_prefix("accuracy_"))
    return table


def over_items(judgments: Judgments) -> pd.Series:
    """For each condition, whether it has enough items for its intervals to allow for their sampling."""
    frame = judgments.frame
    anything = pd.Series(0.0, frame.index)
    return clustered_mean(anything, frame["cell"], frame["participant"], item=frame.get("item"))["over_items"]


def _without_rounding_error(z: pd.DataFrame) -> pd.DataFrame:
    """All of a person's z-scores average 0, which floating point makes 2e-17."""
    return z.mask(z.abs() < 1e-12, 0)


def overall(judgments: Judgments) -> dict[str, Any]:
    frame = judgments.frame
    (found,) = statistics(judgments, pd.Series(0, index=frame.index)).to_dict("records")
    counts = {"judgments": found.pop("n"), "participants": found.pop("participants")}
    if "stimulus" in frame:
        counts["stimuli"] = frame["stimulus"].nunique()
    return counts | {"conditions": len(judgments.cells)} | found


def by_condition(judgments: Judgments) -> pd.DataFrame:
    return judgments.cells.join(statistics(judgments, judgments.frame["cell"]))


def by_label(judgments: Judgments, column: str) -> pd.DataFrame:
    """A row for each participant or stimulus."""
    groups = judgments.frame.groupby(column)
    wanted = {"n": ("value", "size")}
    if judgments.rated:
        wanted |= {"mean": ("value", "mean"), "sd": ("value", "std")}
    if "z" in judgments.frame:
        wanted |= {"mean_z": ("z", "mean"), "mean_ridit": ("ridit", "mean")}
    if judgments.scored:
        wanted["accuracy"] = ("correct", "mean")
    table = groups.agg(**wanted)
    if "mean_z" in table:
        table[["mean_z"]] = _without_rounding_error(table[["mean_z"]])
    return table.reindex(pd.Index(natural_order(table.index), dtype="str", name=column)).reset_index()


def responses(judgments: Judgments) -> pd.DataFrame:
    """How often each response was given in each condition. A scale's unused points are listed too."""
    frame, scale = judgments.frame, judgments.subset.scale
    labels = as_text(frame["value"])
    if judgments.order and judgments.rated:
        labels = frame["value"].map(dict(enumerate(judgments.order, 1)))
    given = labels.value_counts()
    order = natural_order(given.index)
    declared = judgments.order or (scale.categories if scale else ())
    if set(order) <= set(declared):
        order = list(declared)
    if len(order) > MAX_CATEGORIES and not declared:
        order = list(given.index[:MAX_CATEGORIES])
    pieces = []
    for label in order:
        hits = (labels == label).astype(float)
        shares = clustered_mean(hits, frame["cell"], frame["participant"], True, frame.get("item"))
        piece = {
            judgments.shown_as: label,
            **({"point_label": judgments.point_labels.get(label)} if judgments.point_labels else {}),
            "n": hits.groupby(frame["cell"]).sum().astype(int),
            "share": shares["mean"],
        }
        pieces.append(judgments.cells.assign(**piece).join(shares[["ci_low", "ci_high"]]))
    return pd.concat(pieces).sort_index(kind="stable")


def scores(judgments: Judgments) -> pd.DataFrame:
    """The z-score and ridit for each participant and rating, to be joined to the judgments."""
    groups = judgments.frame.groupby(["participant", "value"])
    table = groups.agg(n=("ridit", "size"), z=("z", "first"), ridit=("ridit", "first"))
    table = table.reset_index().rename(columns={"value": "response"})
    return table.replace({"response": dict(enumerate(judgments.order, 1))}) if judgments.order else table
