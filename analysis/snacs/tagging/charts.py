from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from analysis.results import Figure
from analysis.snacs.inventory import PREFIX

if TYPE_CHECKING:
    import matplotlib.figure

SHOWN = 10
NAMES = {"role": "Role", "function": "Function", "full": "Both"}


def depth_chart(scores: pd.DataFrame, measure: str) -> Figure:
    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        for (label, rows), marker in zip(scores.groupby("label", sort=False), "os^", strict=True):
            axes.plot(rows["depth"], 100 * rows["f"], marker=marker, label=NAMES[label], clip_on=False)
        depths = sorted(set(scores["depth"]))
        axes.set_xticks(depths, [*map(str, depths[:-1]), f"{depths[-1]} (exact)"])
        axes.set(xlabel="Depth of the hierarchy", ylabel=f"{measure} (%)", ylim=(0, 100))
        axes.legend()

    return Figure(f"{measure} when labels are coarsened to each depth of the hierarchy.", draw, (5, 3.6))


def confusion_chart(confusions: pd.DataFrame) -> Figure:
    def draw(figure: matplotlib.figure.Figure) -> None:
        for axes, side in zip(figure.subplots(1, 2, sharex=True), ("role", "function"), strict=True):
            rows = confusions[confusions["label"] == side].head(SHOWN)
            pairs = rows[["gold", "predicted"]].to_numpy()
            names = [" → ".join(label.removeprefix(PREFIX) for label in pair) for pair in pairs]
            axes.barh(range(len(rows)), rows["count"])
            axes.set_yticks(range(len(rows)), names)
            axes.set(title=NAMES[side], xlabel="Targets", ylim=(SHOWN - 0.4, -0.6))
            axes.locator_params(axis="x", integer=True, nbins=5)

    return Figure("The commonest mistakes, from the corpus's label to the predicted one.", draw, (8.4, 3.6))
