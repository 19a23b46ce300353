"""Figures whose labels stand in the order of the hierarchy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.figure_style import order_of
from analysis.results import Figure
from analysis.snacs.inventory import PREFIX, Inventory

if TYPE_CHECKING:
    import matplotlib.figure

MAX_LABELS = 80
"""More labels than this would be illegible, so only the commonest are drawn."""


def confusion_figure(matrix: pd.DataFrame, side: str, inventory: Inventory) -> Figure:
    kept = [label for label in matrix.index if label in matrix.sum().nlargest(MAX_LABELS)]
    kept = [kept[place] for place in order_of(label.removeprefix(PREFIX) for label in kept)]
    counts, names = matrix.loc[kept, kept].to_numpy(), [label.removeprefix(PREFIX) for label in kept]

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes, diagonal = figure.subplots(), np.eye(len(kept), dtype=bool)
        lower = np.where(np.tri(len(kept), dtype=bool) & (counts > 0), counts, np.nan)
        most = max(counts[~diagonal].max(initial=0), 1)
        axes.imshow(np.where(diagonal, lower * 0 + 1, np.nan), cmap="Greys", vmin=0, vmax=5)
        axes.imshow(np.where(diagonal, np.nan, lower), cmap="Oranges", vmin=-most / 6, vmax=most)
        for row, column in np.argwhere(lower > 0):
            count = counts[row, column]
            colour = "white" if row != column and count > 0.6 * most else "black"
            size = min(6.5, 17 / len(str(count)))
            axes.text(column, row, str(count), ha="center", va="center", size=size, color=colour)
        for border in _borders(kept, inventory):
            axes.plot([-0.5, border, border], [border, border, len(kept) - 0.5], color="0.5", linewidth=0.6)
        axes.set_xticks(range(len(kept)), names, rotation=90, size=7)
        axes.set_yticks(range(len(kept)), names, size=7)

    caption = (
        f"Pairs of annotators by the {side}s that they gave to one target. Agreements are grey, and lines "
        "divide the branches of the hierarchy."
    )
    return Figure(caption, draw, (1.8 + 0.17 * len(kept),) * 2)


def frequency_figure(labels: pd.DataFrame, inventory: Inventory) -> Figure:
    """`labels` has the columns label, as_role and as_function."""
    totals = labels["as_role"] + labels["as_function"]
    shown = labels.loc[totals[totals > 0].nlargest(MAX_LABELS).index.sort_values()]
    shown = shown.iloc[order := order_of(label.removeprefix(PREFIX) for label in shown["label"])]

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(shown))
        for shift, side in ((-0.2, "role"), (0.2, "function")):
            axes.barh(places + shift, shown[f"as_{side}"], 0.4, label=f"as {side}")
        for border in _borders(list(shown["label"]), inventory):
            axes.axhline(border, color="0.7", linewidth=0.6)
        axes.set_yticks(places, [label.removeprefix(PREFIX) for label in shown["label"]], size=8)
        axes.set(xlabel="Targets", ylim=(len(shown) - 0.4, -0.6))
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)

    caption = (
        f"How often each label is used{'' if order != sorted(order) else ', in the order of the hierarchy'}."
    )
    return Figure(caption, draw, (6, 1.2 + 0.17 * len(shown)))


def _borders(labels: Sequence[str], inventory: Inventory) -> list[float]:
    tops = [inventory.at_depth(label, 1) if label in inventory else "" for label in labels]
    return [place - 0.5 for place in range(1, len(tops)) if tops[place] != tops[place - 1]]
