"""Charts for the Human Simulation Paradigm (HSP) analyses."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.describe import charts
from analysis.describe.charts import MARKERS, MAX_SERIES, PAGE_INCHES, POINT, Measure
from analysis.describe.figures import MAX_ROWS
from analysis.figure_labels import joined, wrap
from analysis.figure_style import in_order, order_of
from analysis.results import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MAX_PANELS = 16
ANSWERS_A_PANEL = 5
BINS = 10


def labels(table: pd.DataFrame, factors: Sequence[str]) -> pd.Index:
    rows = table[list(factors)].to_numpy()
    return pd.Index([joined(levels) or "all" for levels in rows], name=joined(list(factors)))


def by_condition(
    name: str,
    caption: str,
    table: pd.DataFrame,
    factors: Sequence[str],
    columns: list[str],
    measure: Measure,
    items: pd.DataFrame | None = None,
) -> Iterator[tuple[str, Figure]]:
    """Yield a dot chart, unless the table is empty or too long. `columns` are estimate, low and high.

    `items` has each item's own estimate, to draw behind its condition's.
    """
    table = table.dropna(subset=columns[0])
    if 0 < len(table) <= MAX_ROWS:
        points = table[columns].set_axis(POINT, axis="columns").set_axis(labels(table, factors))
        if items is not None:
            cell = pd.Series(labels(items, factors), items.index)
            points = charts.with_spread(points, items[columns[0]], cell, items.index.to_series())
        if charts.SPREAD in points:
            caption += " Behind each mean are the items' own."
        yield name, charts.dots(caption, points, measure)


def items_by_verb(
    name: str, items: pd.DataFrame, factors: Sequence[str], column: str, measure: Measure
) -> Iterator[tuple[str, Figure]]:
    """Yield a chart of the measure's distribution over each verb's items."""
    items = items.dropna(subset=column)
    if items.empty:
        return
    if "verb" not in items or items["verb"].nunique() > MAX_ROWS:
        yield (
            name,
            charts.histogram(f"How the items differ in {measure.title}.", items[column], measure, "items"),
        )
        return
    conditions = labels(items, factors)
    is_split = 1 < conditions.nunique() <= MAX_SERIES
    groups = items[column].groupby([items["verb"], conditions] if is_split else items["verb"])
    points = pd.concat([groups.quantile(share) for share in (0.5, 0.25, 0.75)], axis="columns", keys=POINT)
    caption = (
        f"Items' {measure.title} by {'verb and condition' if is_split else 'verb'}. A dot is the median "
        "item, and its line covers the middle half of the items."
    )
    yield name, charts.dots(caption, points, measure)


def _grid(count: int, across: int) -> tuple[int, int]:
    across = min(across, count)
    return math.ceil(count / across), across


def commonest(answers: pd.DataFrame) -> Figure:
    """Draw a panel for each verb. `answers` has `verb`, `word` and `share`, commonest first."""
    by_verb = dict(list(answers.groupby("verb", sort=False)))
    verbs = [(verb, by_verb[verb]) for verb in in_order(by_verb)]
    panels = [(verb, rows.head(ANSWERS_A_PANEL)) for verb, rows in verbs[:MAX_PANELS]]
    down, across = _grid(len(panels), 3)

    def draw(canvas: Canvas) -> None:
        cells = canvas.subplots(down, across, squeeze=False).ravel()
        for axes, (verb, rows) in zip(cells, panels, strict=False):
            colours = ["C1" if word == verb else "C0" for word in rows["word"]]
            axes.barh(range(len(rows)), rows["share"], color=colours)
            axes.set_yticks(range(len(rows)), [wrap(word, 12, 1) for word in rows["word"]])
            axes.set(ylim=(ANSWERS_A_PANEL - 0.4, -0.6), xlim=(0, min(answers["share"].max() * 1.05, 1)))
            axes.set_title(wrap(verb, 18, 1), fontsize=10, fontweight="bold")
        for axes in cells[len(panels) :]:
            axes.set_visible(False)
        canvas.supxlabel("share of the verb's answers", fontsize=10)

    some = f"the first {MAX_PANELS} verbs" if len(verbs) > MAX_PANELS else "each verb"
    caption = f"The commonest answers for {some}. The true verb is orange."
    return Figure(caption, draw, (PAGE_INCHES if across > 1 else 3.6, 0.4 + 1.5 * down))


def scatter(caption: str, points: pd.DataFrame, x: Measure, y: Measure) -> Figure:
    """Plot the second column against the first, with the line y = x."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot(*points.to_numpy().T, "o", markersize=4, alpha=0.8 if len(points) < 100 else 0.35, mew=0)
        middle = points.mean(axis=None)
        axes.axline((middle, middle), slope=1, color="0.6", linestyle="--", linewidth=0.8, zorder=0)
        x.set_up(axes, "x")
        y.set_up(axes, "y")
        axes.set(xlabel=x.title, ylabel=y.title)

    return Figure(caption, draw, (4.4, 4.0))


def learned_against_true(ratings: pd.DataFrame, factors: Sequence[str]) -> Iterator[tuple[str, Figure]]:
    """Plot mean `z` in bins of `true_similarity`. The first factor sets colours, and the rest panels."""
    coloured = [name for name in factors[:1] if ratings[name].nunique() <= MAX_SERIES]
    others = [name for name in factors if name not in coloured]
    ratings = ratings.assign(rank=pd.qcut(ratings["true_similarity"].rank(), BINS, False, duplicates="drop"))
    panels = list(ratings.groupby(others)) if others else [((), ratings)]
    if len(panels) > MAX_PANELS:
        return
    panels = [panels[place] for place in order_of(key for key, _ in panels)]
    levels = in_order(sorted(ratings[coloured[0]].unique())) if coloured else [""]
    down, across = _grid(len(panels), 2 if len(panels) <= 4 else 4)

    def draw(canvas: Canvas) -> None:
        cells, handles = canvas.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel(), {}
        for axes, (key, rows) in zip(cells, panels, strict=False):
            for number, level in enumerate(levels):
                own = rows[rows[coloured[0]] == level] if coloured else rows
                x, y = own.groupby("rank")[["true_similarity", "z"]].mean().to_numpy().T
                (handles[level],) = axes.plot(x, y, MARKERS[number], markersize=4, color=f"C{number}")
                if len(x) > 1:
                    line = np.polyfit(own["true_similarity"], own["z"], 1)
                    axes.plot(x, np.polyval(line, x), color=f"C{number}", linewidth=1)
            title = [
                wrap(f"{name}: {level}", 80 // across, 1) for name, level in zip(others, key, strict=True)
            ]
            axes.set_title("\n".join(title), fontsize=9 if across <= 2 else 8)
        for axes in cells[len(panels) :]:
            axes.set_visible(False)
        canvas.supxlabel("similarity to the true verb (z)", fontsize=10)
        canvas.supylabel("similarity to the nonce verb (z)", fontsize=10)
        if coloured:
            names = [wrap(level, 16, 2) for level in handles]
            canvas.legend(handles.values(), names, title=coloured[0], loc="outside upper center", ncols=3)

    caption = (
        "Ratings of the nonce verb against those of the true verb. A point is the mean in a tenth of the "
        "true similarities, and a line is a least-squares fit."
    )
    yield "ratings", Figure(caption, draw, (PAGE_INCHES, 1.2 + 2.2 * down))
