"""Heat maps, trees and maps of labelled points."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from analysis.figure_labels import CHARACTER_INCHES, LINE_INCHES, width, wrap
from analysis.figure_style import current_style, order_of, text_scale
from analysis.results import Figure

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

MAX_LABELLED = 120
MAX_OUTLIERS = 24
LABEL_LETTERS = 36
TREE_INCHES = 0.9
MAP_INCHES = (7, 6)


def short(labels: Sequence[str] | pd.Index) -> list[str]:
    """Shorten each label to one line. Return no labels if there are too many to read."""
    return [wrap(label, LABEL_LETTERS, 1) for label in labels] if len(labels) <= MAX_LABELLED else []


def margin(labels: list[str]) -> float:
    return CHARACTER_INCHES * max(map(width, labels), default=0)


def span(labels: list[str]) -> float:
    return max(LINE_INCHES * len(labels), 1.6) if labels else 7


def heat_map(matrix: pd.DataFrame, trees: list[np.ndarray], unit: str, caption: str) -> Figure:
    """`trees` is empty, or holds the row tree and the column tree. The matrix must be in their order."""
    if not trees:
        matrix = matrix.iloc[order_of(matrix.index), order_of(matrix.columns)]
    rows, columns = short(matrix.index), short(matrix.columns)

    def draw(figure: matplotlib.figure.Figure) -> None:
        if trees:
            (corner, top), (left, axes) = figure.subplots(
                2, 2, width_ratios=[TREE_INCHES, span(columns)], height_ratios=[TREE_INCHES, span(rows)]
            )
            _branches(left, trees[0], sideways=True)
            _branches(top, trees[1], sideways=False)
            for each in (corner, top, left):
                each.set_axis_off()
            axes.yaxis.tick_right()
            axes.yaxis.set_label_position("right")
        else:
            axes = figure.subplots()
        axes.set_facecolor("#FBE9D0")
        image = axes.imshow(matrix, cmap="Blues", aspect="auto", interpolation="nearest")
        axes.set_yticks(range(len(rows)), rows, size="small")
        axes.set_xticks(range(len(columns)), columns, size="small", rotation=90)
        axes.set(xlabel=matrix.columns.name or "", ylabel=matrix.index.name or "")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        figure.colorbar(image, ax=axes, label=unit, shrink=min(2 / span(rows), 1), aspect=12)

    extra = TREE_INCHES + 0.3 if trees else 0
    size = (span(columns) + margin(rows) + extra + 1.2, span(rows) + margin(columns) + extra + 0.3)
    if matrix.isna().any(axis=None):
        caption += " Cells without a value are beige."
    return Figure(caption, draw, size)


def tree(links: np.ndarray, labels: pd.Index, clusters: int, linkage: str) -> Figure:
    names = short(labels[hierarchy.leaves_list(links)])

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        _branches(axes, links, sideways=True)
        if 1 < clusters < len(labels):
            axes.axvline(links[-clusters:, 2][:2].mean(), color="C1", linestyle="--", linewidth=1)
        axes.yaxis.tick_right()
        axes.set_yticks(range(len(names)), names, size="small")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.set_xlabel("Euclidean distance")

    caption = f"Clustering by {labels.name}, with {linkage} linkage. A dashed line marks the cut."
    return Figure(caption, draw, (4.5 + margin(names), span(names) + 0.7))


def _branches(axes: Axes, links: np.ndarray, sideways: bool) -> None:
    """Draw a tree with a leaf at each integer. SciPy's dendrogram needs pyplot, and fails on deep trees."""
    from matplotlib.collections import LineCollection

    leaves = len(links) + 1
    nodes = [(float(place), 0.0) for place in np.argsort(hierarchy.leaves_list(links))]
    brackets = []
    for one, other, height, _ in links:
        left, right = nodes[int(one)], nodes[int(other)]
        brackets.append(
            np.array([left, (left[0], height), (right[0], height), right])[:, :: -1 if sideways else 1]
        )
        nodes.append(((left[0] + right[0]) / 2, height))
    axes.add_collection(LineCollection(brackets, colors="0.25", linewidths=0.8))
    along, up = (-0.5, leaves - 0.5), (0, 1.03 * links[:, 2].max() or 1)
    axes.set(**({"xlim": up[::-1], "ylim": along[::-1]} if sideways else {"xlim": along, "ylim": up}))


def variance(components: pd.DataFrame) -> Figure:
    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        axes.bar(components["component"], components["share"], label="each component")
        axes.plot(components["component"], components["cumulative"], "C1.-", label="together")
        axes.axhline(0.95, color="0.5", linestyle=":", label="95%")
        axes.set(xlabel="component", ylabel="share of variance")
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)

    return Figure("The variance of the standardised means that the components account for.", draw)


def point_map(
    labels: list[str], points: np.ndarray, axis_names: list[str], caption: str, groups: Sequence[int] = ()
) -> Figure:
    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        axes.scatter(points[:, 0], points[:, 1], s=14, c=[f"C{group - 1}" for group in groups] or "C0")
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
        axes.margins(0.12)
        axes.set_aspect("equal", adjustable="datalim")
        _label_points(figure, axes, short(labels), points[:, :2])

    return Figure(caption, draw, MAP_INCHES)


def two_spaces(pairs: pd.DataFrame, outliers: pd.DataFrame, across: str, up: str) -> Figure:
    named = outliers.loc[outliers["residual"].abs().nlargest(MAX_OUTLIERS).index]

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        axes.scatter(pairs["value"], pairs["other"], s=9, alpha=0.35, lw=0, rasterized=len(pairs) > 5000)
        axes.scatter(outliers["value"], outliers["other"], s=14, c="C1", rasterized=len(outliers) > 5000)
        ends = pairs.loc[[pairs["value"].idxmin(), pairs["value"].idxmax()]]
        axes.plot(ends["value"], ends["expected"], color="0.3", linewidth=1)
        axes.set(xlabel=wrap(f"first table: {across}", 80), ylabel=wrap(f"other table: {up}", 70))
        axes.margins(0.08)
        labels = short(list(named["first"] + "–" + named["second"]))
        _label_points(figure, axes, labels, named[["value", "other"]].to_numpy())

    return Figure("Each pair in both spaces, with the robust line. Outliers are orange.", draw, MAP_INCHES)


def _label_points(
    figure: matplotlib.figure.Figure, axes: Axes, labels: list[str], points: np.ndarray
) -> None:
    """Put each label at the nearest place with the least overlap. Join distant labels to their points."""
    from matplotlib.transforms import Bbox

    # The labels are renamed and shrunk later, and need the room that they will then take.
    style = current_style()
    scale = text_scale(MAP_INCHES[0], style.width_mm)
    figure.draw_without_rendering()
    pixels, area = figure.dpi / 72, axes.get_window_extent()
    dots = axes.transData.transform(points)
    taken = [Bbox([dot - 2 * pixels, dot + 2 * pixels]) for dot in dots]
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
    # Label the most crowded points first, while there is still space beside them.
    neighbours = (cdist(dots, dots) < 20 * pixels).sum(axis=1)
    for index in np.argsort(-neighbours, kind="stable") if labels else []:
        label, point, dot = labels[index], points[index], dots[index]
        probe = axes.text(0, 0, style.level_names.get(label, label), size=8 * scale)
        size = np.array(probe.get_window_extent().size) + pixels
        probe.remove()
        offsets = [
            np.array(side) * (size / 2 + gap * pixels) for gap, side in product((3, 12, 22, 34), sides)
        ]
        boxes = [Bbox([dot + offset - size / 2, dot + offset + size / 2]) for offset in offsets]
        # A label would seem to belong to whatever lies between it and its point.
        crossed = [Bbox([dot, dot + offset]).count_overlaps(taken) for offset in offsets]
        covered = [box.count_overlaps(taken) + 2 * (4 - area.count_contains(box.corners())) for box in boxes]
        best = int(np.argmin(3 * np.array(covered) + crossed))
        taken.append(boxes[best])
        line = {"arrowstyle": "-", "color": "0.6", "linewidth": 0.5, "shrinkA": 0}
        text = axes.annotate(
            label,
            tuple(point),
            tuple(offsets[best] / pixels),
            textcoords="offset points",
            arrowprops=line if best >= len(sides) else None,
        )
        text.set(ha="center", va="center", size=8, in_layout=False)
