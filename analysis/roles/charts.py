"""The figures of the analyses of roles and properties."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.results import Figure

if TYPE_CHECKING:
    import matplotlib.figure

MOST_ROWS, MOST_PANELS = 40, 6
MARKERS = "osD^v<>"


def wrapped(label: object, width: int = 38) -> str:
    return textwrap.fill(
        str(label).replace("_", " ") if " " not in str(label) else str(label), width, max_lines=4
    )


def dots(
    caption: str,
    series: Mapping[str, pd.DataFrame],
    axis: str,
    *,
    limits: tuple[float, float] | None = None,
    line: float | None = None,
) -> Figure:
    """A row for each label of the series' index. Each series has `value`, and perhaps `low` and `high`."""
    every = list(dict.fromkeys(label for each in series.values() for label in each.index))
    labels, series = every[:MOST_ROWS], dict(list(series.items())[: len(MARKERS)])
    names = [wrapped(label) for label in labels]
    lines = max(name.count("\n") + 1 for name in names)

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        for place, (name, each) in enumerate(series.items()):
            rows = each.reindex(labels)
            heights = np.arange(len(labels)) + (place - (len(series) - 1) / 2) * min(0.2, 0.7 / len(series))
            (drawn,) = axes.plot(
                rows["value"], heights, MARKERS[place], label=name, markersize=5, clip_on=False
            )
            if "low" in rows:
                axes.hlines(heights, rows["low"], rows["high"], color=drawn.get_color(), linewidth=1.2)
        if line is not None:
            axes.axvline(line, color="0.5", linewidth=0.8, zorder=0)
        axes.set_yticks(range(len(labels)), names, size=8)
        axes.set(xlabel=axis, xlim=limits, ylim=(len(labels) - 0.5, -0.5))
        axes.grid(axis="x", color="0.92")
        if len(series) > 1:
            figure.legend(loc="outside upper right", ncols=min(len(series), 4), fontsize=8)

    more = f" The first {MOST_ROWS} of {len(every)} are drawn." * (len(every) > MOST_ROWS)
    return Figure(caption + more, draw, (7, 1.3 + len(labels) * max(0.17 * lines + 0.1, 0.13 * len(series))))


def grids(caption: str, panels: Mapping[str, pd.DataFrame], *, across: str, down: str = "") -> Figure:
    """Tables of shares, shaded, with the same rows and columns."""
    shown = dict(list(panels.items())[:MOST_PANELS])
    rows, columns = next(iter(shown.values())).iloc[:MOST_ROWS, :MOST_ROWS].shape
    wide = min(len(shown), 3)
    tall = -(-len(shown) // wide)

    def draw(figure: matplotlib.figure.Figure) -> None:
        every = figure.subplots(tall, wide, sharey=True, squeeze=False)
        for axes in every.flat[len(shown) :]:
            axes.set_visible(False)
        for axes, (title, whole) in zip(every.flat, shown.items(), strict=False):
            shares = whole.iloc[:rows, :columns].astype(float)
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
            for (row, column), share in np.ndenumerate(shares.to_numpy()):
                text, colour = (
                    "" if np.isnan(share) else f"{share * 100:.0f}",
                    "white" if share > 0.6 else "black",
                )
                axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour)
            axes.set_xticks(range(columns), list(shares.columns), size=7.5, rotation=45, ha="right")
            axes.set_yticks(range(rows), list(map(wrapped, shares.index)), size=8)
            axes.set_title(wrapped(title, max(26, 5 * columns)), size=8.5)
            axes.set_xlabel(across, size=8.5)
        for axes in every[:, 0]:
            axes.set_ylabel(down, size=8.5)

    more = f" The first {MOST_PANELS} of {len(panels)} panels are drawn." * (len(panels) > MOST_PANELS)
    return Figure(caption + more, draw, (1.8 + wide * max(2.1, 0.42 * columns), tall * (1.5 + 0.25 * rows)))
