"""The figures that describe one part's judgments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.describe.judgments import Judgments
from analysis.results import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

MAX_ROWS = 40
"""The most conditions or choices that one figure names."""
MAX_SERIES = 6
MAX_SEGMENTS = 11
MARKERS = "osD^vP"


def figures(
    judgments: Judgments, tables: dict[str, pd.DataFrame], value: str
) -> Iterator[tuple[str, Figure]]:
    conditions, labels = tables["conditions"], judgments.labels
    about = f" ({judgments.part.name})" if judgments.part.name else ""
    for name, column, prefix, title in (
        ("means", "mean", "", f"mean {value}"),
        ("z_scores", "mean_z", "z_", "mean z-score"),
        ("accuracy", "accuracy", "accuracy_", "accuracy"),
    ):
        if column not in conditions or (name == "z_scores" and len(conditions) == 1):
            continue
        points = conditions[[column, f"{prefix}ci_low", f"{prefix}ci_high"]].set_axis(
            ["mid", "low", "high"], axis=1
        )
        caption = f"{title[0].upper()}{title[1:]} by condition, with 95% intervals{about}."
        limits = {"means": _scale_ends(judgments), "accuracy": (0.0, 1.0)}.get(name)
        factors = judgments.factors
        if (
            factors.shape[1] == 2
            and factors.nunique().between(2, MAX_SERIES).all()
            and factors.notna().all(axis=None)
        ):
            yield (
                name,
                Figure(caption, partial(_draw_interaction, points, factors, title, limits), (5.6, 4.0)),
            )
        else:
            yield name, _dot_figure(caption, points.set_axis(labels), title, limits)
    if "similarity" in tables:
        choices = tables["choices"].set_index("choice")[["share", "ci_low", "ci_high"]]
        caption = f"How often each choice was picked when it was offered, with 95% intervals{about}."
        yield (
            "choices",
            _dot_figure(caption, choices.set_axis(["mid", "low", "high"], axis=1), "share picked", (0, 1)),
        )
        if len(choices) <= MAX_ROWS:
            caption = f"How often neither of two choices was picked when both were offered{about}."
            yield "similarity", Figure(caption, partial(_draw_similarity, tables["similarity"]), (7.2, 6.2))
    elif "responses" in tables and len(conditions) <= MAX_ROWS:
        long = tables["responses"]
        shares = long.pivot(columns=judgments.shown_as, values="share")[long[judgments.shown_as].unique()]
        if judgments.rated and shares.shape[1] > MAX_SEGMENTS:
            return
        draw = partial(_draw_shares, shares.set_axis(labels), judgments.shown_as, judgments.rated)
        yield "responses", Figure(f"Shares of the responses{about}.", draw, (6.4, _height(len(shares)) + 0.6))


def _height(rows: int) -> float:
    return 1.2 + max(0.22 * rows, min(0.4 * rows, 2.4))


def _short(label: object) -> str:
    text = " ".join(str(label).split())
    return text if len(text) <= 36 else f"{text[:35]}…"


def _scale_ends(judgments: Judgments) -> tuple[float, float] | None:
    if judgments.level != "ordinal":
        return None
    scale, values = judgments.part.scale, judgments.frame["value"]
    points = pd.to_numeric(pd.Series(scale.categories if scale else ()), errors="coerce").dropna()
    low, high = min([values.min(), *points]), max([values.max(), *points])
    return (low, high) if low < high else None


def _padded(limits: tuple[float, float]) -> tuple[float, float]:
    margin = (limits[1] - limits[0]) * 0.03
    return limits[0] - margin, limits[1] + margin


def _reach(points: pd.DataFrame) -> np.ndarray:
    return np.array([points["mid"] - points["low"], points["high"] - points["mid"]])


def _dot_figure(caption: str, points: pd.DataFrame, title: str, limits: tuple[float, float] | None) -> Figure:
    if len(points) > MAX_SERIES * 2:
        points = points.sort_values("mid", ascending=False)
    if len(points) > MAX_ROWS:
        caption += f" Of {len(points):,}, the {MAX_ROWS // 2} highest and lowest are shown."
        points = pd.concat([points.head(MAX_ROWS // 2), points.tail(MAX_ROWS // 2)])
    return Figure(caption, partial(_draw_dots, points, title, limits), (6.4, _height(len(points))))


def _name_rows(axes: Axes, labels: pd.Index) -> None:
    axes.set_yticks(range(len(labels)), map(_short, labels))
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _draw_dots(points: pd.DataFrame, title: str, limits: tuple[float, float] | None, canvas: Canvas) -> None:
    axes = canvas.subplots()
    axes.errorbar(points["mid"], range(len(points)), xerr=_reach(points), fmt="o", markersize=5)
    _name_rows(axes, points.index)
    axes.set(xlabel=title, xlim=limits and _padded(limits))
    axes.grid(axis="y", color="0.92")


def _draw_interaction(
    points: pd.DataFrame,
    factors: pd.DataFrame,
    title: str,
    limits: tuple[float, float] | None,
    canvas: Canvas,
) -> None:
    axes = canvas.subplots()
    series, across = (factors.iloc[:, place] for place in (0, 1))
    places, levels = pd.factorize(across)
    lines = []
    for number, level in enumerate(series.unique()):
        own = (series == level).to_numpy()
        shift = (number - (series.nunique() - 1) / 2) * 0.05
        x, y = places[own] + shift, points["mid"][own]
        lines.append(axes.errorbar(x, y, _reach(points[own]), marker=MARKERS[number], capsize=3).lines[0])
    axes.set_xticks(range(len(levels)), map(_short, levels), rotation=20 if sum(map(len, levels)) > 40 else 0)
    axes.set(
        xlabel=across.name, ylabel=title, xlim=(-0.4, len(levels) - 0.6), ylim=limits and _padded(limits)
    )
    canvas.legend(lines, map(_short, series.unique()), title=str(series.name), loc="outside right center")


def _draw_shares(shares: pd.DataFrame, title: str, ordered: bool, canvas: Canvas) -> None:
    from matplotlib import colormaps

    from analysis.plotting import COLOURS

    if ordered:
        colours = list(colormaps["viridis"](np.linspace(0.05, 0.95, shares.shape[1])))
    else:
        colours = [*COLOURS[:MAX_SERIES], "0.8"]
        if shares.shape[1] > MAX_SERIES or shares.sum(axis=1).min() < 0.999:
            shares = shares[shares.sum().nlargest(MAX_SERIES).index]
            shares = shares.assign(**{"(others)": 1 - shares.sum(axis=1)})
    axes, starts = canvas.subplots(), shares.cumsum(axis=1) - shares
    bars = [
        axes.barh(range(len(shares)), shares[name], left=starts[name], color=colour, edgecolor="white")[0]
        for name, colour in zip(shares, colours, strict=False)
    ]
    _name_rows(axes, shares.index)
    axes.set(xlabel="share of judgments", xlim=(0, 1))
    names = list(map(_short, shares))
    columns = max(1, min(len(names), 70 // (max(map(len, names)) + 6)))
    canvas.legend(
        bars, names, title=title, loc="outside upper center", ncols=columns, handlelength=1, columnspacing=1.2
    )


def _draw_similarity(pairs: pd.DataFrame, canvas: Canvas) -> None:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    half = pairs.pivot(index="choice_1", columns="choice_2", values="share")
    names = half.index.union(half.columns)
    matrix = half.combine_first(half.T).reindex(index=names, columns=names)
    distances = squareform(1 - matrix.fillna(pairs["share"].mean()).to_numpy(), checks=False)
    order = leaves_list(linkage(distances, "average", optimal_ordering=True))
    matrix = matrix.iloc[order, order]
    axes = canvas.subplots()
    axes.set_facecolor("0.85")
    image = axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(matrix)), map(_short, matrix.columns), rotation=90, fontsize=8)
    axes.set_yticks(range(len(matrix)), map(_short, matrix.index), fontsize=8)
    canvas.colorbar(image, label="share in which neither was picked", shrink=0.7)
