"""The plane of the first two components, and the blanks in it enlarged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from analysis.results import Figure

if TYPE_CHECKING:
    import matplotlib.figure

AXES = ["pc1", "pc2"]
OUTCOMES = {1: "right", 0: "wrong"}
NAMED = 6
BLANK_STYLES = {"right": ("o", "black"), "wrong": ("x", "0.55"), "unscored": ("+", "0.3")}


def states_figure(words: pd.DataFrame, blanks: pd.DataFrame, variance: Sequence[float]) -> Figure:
    def draw(figure: matplotlib.figure.Figure) -> None:
        whole, near = figure.subplots(1, 2, width_ratios=[3, 2])
        named = sorted(words["label"].value_counts().index[:NAMED])
        if len(others := words[~words["label"].isin(named)]):
            whole.scatter("pc1", "pc2", data=others, s=12, c="0.82", linewidths=0, label="other words")
        for label, marker in zip(named, "os^vDP", strict=False):
            rows = words[words["label"] == label]
            whole.scatter(
                *rows[AXES].to_numpy().T, s=14, marker=marker, alpha=0.7, linewidths=0, label=label[:24]
            )
        for outcome, rows in blanks.groupby(blanks["correct"].map(OUTCOMES).fillna("unscored")):
            marker, colour = BLANK_STYLES[outcome]
            points = rows[AXES].to_numpy().T
            whole.scatter(*points, s=7, marker=marker, c=colour, linewidths=0.6, label=f"blank, {outcome}")
            near.scatter(*points, s=12, marker=marker, c=colour, linewidths=0.8)
        first, second = (f"Component {at} ({share:.0%} of variance)" for at, share in enumerate(variance, 1))
        whole.set(xlabel=first, ylabel=second, title="Words and blanks")
        near.set(xlabel="Component 1", ylabel="Component 2", title="The blanks, enlarged")
        figure.legend(loc="outside right upper", markerscale=1.6)

    caption = (
        "The model's states for each word put in the blank, on their first two principal components, with "
        "the masked blanks projected in and marked by whether the model chose the right word."
    )
    return Figure(caption, draw, (9.2, 4.0))
