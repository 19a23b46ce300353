"""Paired bars for the kernels, the weights and the frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.figure_style import order_of
from analysis.results import Figure
from analysis.structure.figures import MAX_LABELLED, margin, short

if TYPE_CHECKING:
    import matplotlib.figure


def models(table: pd.DataFrame) -> Figure:
    names = table["kernel"] + ", " + table["weighting"] + " weights"
    bars = table[["delta_aic", "delta_bic"]].set_axis(["AIC", "BIC"], axis="columns").set_axis(names)
    return _bars(
        bars, "above the best kernel", "How far each kernel's AIC and BIC lie above the lowest.", "%.1f"
    )


def weights(table: pd.DataFrame) -> Figure:
    bars = table.set_index("feature")[["linear", "diffusion"]]
    return _bars(bars, "weight (log odds)", "Each feature's learned weight, in the two kernels.")


def informativity(table: pd.DataFrame, kernel: str) -> Figure:
    bars = table.set_index("column").rename_axis(None).set_axis(["plain", "weighted"], axis="columns")
    caption = (
        f"How unevenly each frame loads on the features, before and after the {kernel} kernel's weights."
    )
    cut = f" These are the {MAX_LABELLED} highest." if len(bars) > MAX_LABELLED else ""
    return _bars(bars[:MAX_LABELLED], "Gini coefficient", caption + cut)


def _bars(table: pd.DataFrame, unit: str, caption: str, numbers: str = "") -> Figure:
    table = table.iloc[order_of(table.index)]
    labels = short(table.index)

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(table))
        for offset, (name, values) in zip((-0.2, 0.2), table.items(), strict=True):
            bars = axes.barh(places + offset, values, 0.4, label=name)
            if numbers:
                axes.bar_label(bars, fmt=numbers, padding=2, size="small")
        axes.set_yticks(places, labels)
        axes.margins(x=0.1)
        axes.set(xlabel=unit, ylabel=table.index.name or "", ylim=(len(table) - 0.4, -0.6), xlim=(0, None))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)

    return Figure(caption, draw, (4.8 + margin(labels), 1.2 + (0.4 if numbers else 0.24) * len(table)))
