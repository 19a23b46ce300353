from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.figure_style import in_order, order_of
from analysis.results import Figure

if TYPE_CHECKING:
    import matplotlib.figure

MOST_ROWS, MOST_PANELS = 40, 6
MARKERS = "osD^v<>"


def short_names(labels: Iterable[object], width: int = 38) -> list[str]:
    """Wrap the labels. From models' names, drop the publisher and the settings that all of them share."""
    texts = list(map(str, labels))
    models = [re.fullmatch(r"(?:\S+/)?(\S+) \((.*=.*)\)(.*)", text) for text in texts]
    settings = [set(found[2].split()) for found in models if found]
    shared = set.intersection(*settings) if len(settings) > 1 else {"method=prompt"}

    def short(text: str, found: re.Match[str] | None) -> str:
        if not found:
            return text if " " in text else text.replace("_", " ")
        return " ".join([found[1], *(each for each in found[2].split() if each not in shared)]) + found[3]

    def wrapped(name: str) -> str:
        return textwrap.fill(name.replace("+", " + "), width, max_lines=6)

    return list(map(wrapped, map(short, texts, models)))


def dots(
    caption: str,
    series: Mapping[str, pd.DataFrame],
    axis: str,
    *,
    limits: tuple[float, float] | None = None,
    line: float | None = None,
) -> Figure:
    """A row for each label of the series' index. Each series has `value`, and perhaps `low` and `high`."""
    series = {name: series[name] for name in in_order(series)}
    every = in_order(dict.fromkeys(label for each in series.values() for label in each.index))
    is_cut = len(every) > MOST_ROWS or len(series) > len(MARKERS)
    labels, series = every[:MOST_ROWS], dict(list(series.items())[: len(MARKERS)])
    names = short_names(labels)
    keys = short_names(series)
    lines = max(name.count("\n") + 1 for name in names)

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        for place, (name, each) in enumerate(zip(keys, series.values(), strict=True)):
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
        for row in range(1, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.96", zorder=-1)
        axes.grid(axis="x", color="0.92")
        if len(series) > 1:
            figure.legend(
                loc="outside upper right",
                ncols=min(len(series), 4 if max(map(len, keys)) < 25 else 2),
                fontsize=8,
            )

    more = " Only the first are drawn: the tables have them all." if is_cut else ""
    return Figure(caption + more, draw, (7, 1.3 + len(labels) * max(0.17 * lines + 0.1, 0.13 * len(series))))


def grids(caption: str, panels: Mapping[str, pd.DataFrame], *, across: str, down: str = "") -> Figure:
    """Tables of shares, shaded, with the same rows and columns."""
    shown = {
        name: panels[name].iloc[order_of(panels[name].index), order_of(panels[name].columns)]
        for name in in_order(panels)[:MOST_PANELS]
    }
    rows, columns = next(iter(shown.values())).iloc[:MOST_ROWS, :MOST_ROWS].shape
    titles = short_names(shown, max(26, 5 * columns))
    wide = min(len(shown), 3)
    tall = -(-len(shown) // wide)

    def draw(figure: matplotlib.figure.Figure) -> None:
        every = figure.subplots(tall, wide, sharey=True, squeeze=False)
        for axes in every.flat[len(shown) :]:
            axes.set_visible(False)
        for axes, title, whole in zip(every.flat, titles, shown.values(), strict=False):
            shares = whole.iloc[:rows, :columns].astype(float)
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
            for (row, column), share in np.ndenumerate(shares.to_numpy()):
                text = "" if np.isnan(share) else f"{share * 100:.0f}"
                colour = "white" if share > 0.6 else "black"
                axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour)
            axes.set_xticks(range(columns), list(shares.columns), size=7.5, rotation=45, ha="right")
            axes.set_yticks(range(rows), short_names(shares.index), size=8)
            axes.set_title(title, size=8.5)
            axes.set_xlabel(across, size=8.5)
        for axes in every[:, 0]:
            axes.set_ylabel(down, size=8.5)

    more = f" The first {MOST_PANELS} of {len(panels)} panels are drawn." if len(panels) > MOST_PANELS else ""
    return Figure(caption + more, draw, (1.8 + wide * max(2.1, 0.42 * columns), tall * (1.5 + 0.25 * rows)))
