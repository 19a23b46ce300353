"""Charts of estimates and shares, each as wide as a page and as tall as its labels need."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.columns import natural_order
from analysis.figure_labels import CHARACTER_INCHES, LINE_INCHES, lines, width, wrap, wrap_apart
from analysis.figure_style import current_style, in_order, order_of
from analysis.results import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

POINT = ["mid", "low", "high"]
"""The columns of a table of estimates with their intervals."""
SPREAD = "spread"
"""A further column of such a table: for each estimate, an array of the values behind it."""
PAGE_INCHES = 6.4
MARKERS = "osD^vP"
MAX_SERIES = len(MARKERS)
MAX_DODGED = 4


@dataclass(frozen=True)
class Measure:
    """The axis that shows a chart's values."""

    title: str
    limits: tuple[float, float] | None = None
    reference: float | None = None
    """The value at which to draw a dashed line."""
    ticks: Mapping[int, str] | None = None
    """A label for each point of a scale. A horizontal axis has room only for those at its ends."""

    def set_up(self, axes: Axes, along: str) -> None:
        if self.limits:
            margin = (self.limits[1] - self.limits[0]) * 0.03
            axes.set(**{f"{along}lim": (self.limits[0] - margin, self.limits[1] + margin)})
        if self.ticks:
            shown = self.ticks if along == "y" else (min(self.ticks), max(self.ticks))
            form = "{1}  {0}" if along == "y" else "{0}\n{1}"
            labels = [
                form.format(n, wrap(text, 16, 2) if n in shown else "") for n, text in self.ticks.items()
            ]
            getattr(axes, f"set_{along}ticks")(list(self.ticks), labels)
        if self.reference is not None:
            line = axes.axvline if along == "x" else axes.axhline
            line(self.reference, color="0.6", linestyle="--", linewidth=0.8, zorder=0)


class _Legend:
    """A legend above the chart, in as many columns as fit."""

    def __init__(self, names: pd.Index, title: object, inches: float = PAGE_INCHES) -> None:
        room = int(inches / CHARACTER_INCHES)
        self.names, self.title = wrap_apart(names, room - 8, 2), wrap(title, room - 8, 2)
        rows = math.ceil(len(self.names) / max(room // (max(map(width, self.names)) + 4), 1))
        self.columns = math.ceil(len(self.names) / rows)
        self.height = 0.15 + (rows * lines(self.names) + lines([self.title])) * LINE_INCHES * 1.2

    def draw(self, canvas: Canvas, handles: Sequence[Any]) -> None:
        spacing: dict[str, Any] = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1.0}
        canvas.legend(
            handles, self.names, title=self.title, loc="outside upper center", ncols=self.columns, **spacing
        )


class _RowLabels:
    def __init__(self, labels: pd.Index, least_inches: float = 0.22) -> None:
        self.labels = wrap_apart(labels, 38, 4 if len(labels) <= 12 else 2)
        self.title = wrap(labels.name or "", 38, 2) if len(labels) > 1 else ""
        each = max(least_inches, lines(self.labels) * LINE_INCHES + 0.05)
        self.height = 1.0 + max(each * len(labels), min(0.4 * len(labels), 2.4))

    def draw(self, axes: Axes) -> None:
        axes.set_yticks(range(len(self.labels)), self.labels)
        axes.set_ylim(len(self.labels) - 0.45, -0.55)
        axes.annotate(
            self.title,
            (0, 1),
            (-7, 0),
            "axes fraction",
            "offset points",
            ha="right",
            va="bottom",
            color="0.35",
        )


def _levels(factor: pd.Series | pd.Index) -> pd.Index:
    return pd.Index(in_order(natural_order(factor.unique())), name=factor.name)


def _error_bars(points: pd.DataFrame) -> np.ndarray:
    return np.array([points["mid"] - points["low"], points["high"] - points["mid"]]).clip(min=0)


def _offsets(count: int, step: float) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * step


def with_spread(points: pd.DataFrame, values: pd.Series, cell: pd.Series, who: pd.Series) -> pd.DataFrame:
    """Add the mean of each of `who` in each cell, if the style shows them. `points` is indexed by cell."""
    if not current_style().show_distribution:
        return points
    means = values.groupby([cell, who]).mean().dropna()
    spreads = {key: own.to_numpy() for key, own in means.groupby(level=0)}
    return points.assign(**{SPREAD: [spreads.get(key) for key in points.index]})


def _draw_spread(
    axes: Axes, points: pd.DataFrame, places: np.ndarray, room: float, bars: Any, along: str
) -> None:
    from analysis.plotting import draw_distributions

    if SPREAD in points:
        draw_distributions(axes, points[SPREAD], places, room, bars.lines[0].get_color(), along)


def dots(caption: str, points: pd.DataFrame, measure: Measure) -> Figure:
    """A row for each label. With a second level in the index, each row has a dot for each of its values."""
    if points.index.nlevels == 1:
        points = points.iloc[order_of(points.index)]
        rows, series, legend = _RowLabels(points.index), [points], None
    else:
        labels, names = (_levels(points.index.get_level_values(place)) for place in (0, 1))
        series = [points.xs(name, level=1).reindex(labels) for name in names]
        rows, legend = _RowLabels(labels, max(0.22, 0.09 * len(names))), _Legend(names, names.name)

    def draw(canvas: Canvas) -> None:
        axes, handles = canvas.subplots(), []
        for own, offset, marker in zip(
            series, _offsets(len(series), 0.7 / len(series)), MARKERS, strict=False
        ):
            places = np.arange(len(own)) + offset
            bars = axes.errorbar(
                own["mid"], places, xerr=_error_bars(own), fmt=marker, markersize=4.5, linewidth=1.2
            )
            handles.append(bars.lines[0])
            _draw_spread(axes, own, places, 0.6 / len(series), bars, "x")
        rows.draw(axes)
        measure.set_up(axes, "x")
        axes.set_xlabel(wrap(measure.title, 36, 2))
        if legend:
            legend.draw(canvas, handles)
            for place in range(0, len(rows.labels), 2):
                axes.axhspan(place - 0.5, place + 0.5, color="0.95", linewidth=0, zorder=-1)
        else:
            axes.grid(axis="y", color="0.92")

    return Figure(caption, draw, (PAGE_INCHES, rows.height + (legend.height if legend else 0)))


def interaction(caption: str, points: pd.DataFrame, factors: pd.DataFrame, measure: Measure) -> Figure:
    """Draw the first factor as lines, the second along the x axis, and any third as panels."""
    if factors.shape[1] == 2:
        factors = factors.assign(**{"": ""})
    series, across, panels = (_levels(cells) for _, cells in factors.items())
    points = points.set_axis(pd.MultiIndex.from_frame(factors))
    per_row = 1 if len(panels) == 1 else 3 if len(panels) % 3 == 0 and len(across) <= 3 else 2
    down = math.ceil(len(panels) / per_row)
    inches = (
        4.4 if len(panels) == 1 and max(map(width, [*across, *series])) * len(across) < 40 else PAGE_INCHES
    )
    room = int((inches - 0.8) / per_row / CHARACTER_INCHES)
    # Words are not broken: where they would be, the labels are turned instead.
    turned = max(width(word) for label in across for word in label.split() or [""]) >= room // len(across)
    ticks = wrap_apart(across, 20, 2) if turned else wrap_apart(across, room // len(across) - 1, 5)
    titles = [wrap(f"{panels.name}: {label}", room - 2, 3) if len(panels) > 1 else "" for label in panels]
    tick_height = max(map(width, ticks)) * CHARACTER_INCHES if turned else lines(ticks) * LINE_INCHES
    legend, step = _Legend(series, series.name, inches), 0.5 / len(series) if SPREAD in points else 0.06

    def draw(canvas: Canvas) -> None:
        cells = canvas.subplots(down, per_row, sharey=True, squeeze=False).ravel()
        for number, (axes, panel, title) in enumerate(zip(cells, panels, titles, strict=False)):
            handles = []
            for name, offset, marker in zip(series, _offsets(len(series), step), MARKERS, strict=False):
                own = points.reindex([(name, level, panel) for level in across])
                places = np.arange(len(across)) + offset
                bars = axes.errorbar(
                    places, own["mid"], _error_bars(own), marker=marker, markersize=5, capsize=2
                )
                handles.append(bars.lines[0])
                _draw_spread(axes, own, places, 0.8 * step, bars, "y")
            axes.set_xticks(range(len(across)), ticks, rotation=90 if turned else 0)
            axes.set(xlabel=wrap(across.name, room, 2), xlim=(-0.5, len(across) - 0.5))
            axes.set_ylabel("" if number % per_row else wrap(measure.title, 26, 2))
            axes.set_title(title, fontsize="medium")
            measure.set_up(axes, "y")
        for axes in cells[len(panels) :]:
            axes.remove()
        legend.draw(canvas, handles)

    panel_height = (2.7 if down == 1 else 2.1) + tick_height + lines(titles) * LINE_INCHES
    return Figure(caption, draw, (inches, legend.height + down * panel_height))


def shares(caption: str, table: pd.DataFrame, ordered: bool) -> Figure:
    """A bar for each row, divided among the columns."""
    title = table.columns.name
    if not ordered and (table.shape[1] > MAX_SERIES or table.sum(axis=1).min() < 0.999):
        table = table[table.sum().nlargest(MAX_SERIES).index]
        table = table.assign(**{"(others)": 1 - table.sum(axis=1)})
    table = table.iloc[order_of(table.index), slice(None) if ordered else order_of(table.columns)]
    rows, legend = _RowLabels(table.index), _Legend(table.columns, title)

    def draw(canvas: Canvas) -> None:
        from matplotlib import colormaps

        from analysis.plotting import COLOURS

        ramp = colormaps["viridis"](np.linspace(0.05, 0.95, table.shape[1]))
        colours = list(ramp) if ordered else [*COLOURS[:MAX_SERIES], "0.8"]
        axes, starts = canvas.subplots(), table.cumsum(axis=1) - table
        bars = [
            axes.barh(range(len(table)), table[name], left=starts[name], color=colour, edgecolor="white")[0]
            for name, colour in zip(table, colours, strict=False)
        ]
        rows.draw(axes)
        axes.set(xlabel="share of judgments", xlim=(0, 1))
        legend.draw(canvas, bars)

    return Figure(caption, draw, (PAGE_INCHES, rows.height + legend.height))


def histogram(caption: str, values: pd.Series, measure: Measure, counted: str) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.hist(values, bins=12 if len(values) < 200 else 24, range=measure.limits, edgecolor="white")
        axes.locator_params(axis="y", integer=True)
        axes.set(xlabel=wrap(measure.title, 36, 2), ylabel=counted)
        measure.set_up(axes, "x")

    return Figure(caption, draw, (PAGE_INCHES, 2.8))


def grid(caption: str, table: pd.DataFrame, measure: Measure) -> Figure:
    """A heat map, with its highest rows and columns first."""
    rows, columns = (table.mean(axis=axis).sort_values(ascending=False).index for axis in (1, 0))
    return _heat_map(caption, table.loc[in_order(rows), in_order(columns)], measure)


def similarity(caption: str, pairs: pd.DataFrame) -> Figure:
    """A heat map of choices against choices, with similar choices next to each other."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    half = pairs.pivot(index="choice_1", columns="choice_2", values="share").rename_axis(index="", columns="")
    names = half.index.union(half.columns)
    matrix = half.combine_first(half.T).reindex(index=names, columns=names)
    distances = squareform(1 - matrix.fillna(pairs["share"].mean()).to_numpy(), checks=False)
    order = leaves_list(linkage(distances, "average", optimal_ordering=True))
    return _heat_map(caption, matrix.iloc[order, order], Measure("share in which neither was picked", (0, 1)))


def _heat_map(caption: str, table: pd.DataFrame, measure: Measure) -> Figure:
    down, across = (
        [wrap(label, 36, 2 if len(labels) <= 12 else 1) for label in labels] for labels in table.axes
    )
    left, below = (max(map(width, labels)) * CHARACTER_INCHES * 0.8 for labels in (down, across))
    cell = min(max((PAGE_INCHES - left - 1.2) / len(across), 0.13), 0.45)
    reach = table.abs().max(axis=None)
    diverging = measure.reference == 0
    low, high = (-reach, reach) if diverging else measure.limits or (None, None)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.set_facecolor("0.7")
        image = axes.imshow(table, cmap="RdBu" if diverging else "Blues", vmin=low, vmax=high, aspect="auto")
        axes.set_xticks(range(len(across)), across, rotation=90, fontsize=8)
        axes.set_yticks(range(len(down)), down, fontsize=8)
        axes.set(xlabel=wrap(table.columns.name, 36, 2), ylabel=wrap(table.index.name, 26, 2))
        canvas.colorbar(image, label=wrap(measure.title, 36, 2), shrink=0.8, aspect=30)

    size = (left + 1.2 + cell * len(across), below + 0.5 + max(cell * len(down), 2.6))
    return Figure(caption, draw, size)
