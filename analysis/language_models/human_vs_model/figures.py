"""Figures after Masis and Anderson's (2021) figures 4 to 6 and 13."""

from __future__ import annotations

import textwrap
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.figure_style import in_order, order_of
from analysis.language_models.human_vs_model.answers import MAJORITY
from analysis.language_models.human_vs_model.respondents import PEOPLE
from analysis.language_models.human_vs_model.stimuli import ByStimulus
from analysis.results import Figure

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

MARKERS = "os^vDP"
ALL = ("all items",)
MOST_PANELS, MOST_LABEL_LINES, TALL = 12, 3, 15
Estimates = dict[tuple[str, ...], pd.DataFrame]
"""For each group, its table of accuracies."""


def figures(table: ByStimulus, tables: dict[str, pd.DataFrame], grouped: Estimates) -> dict[str, Figure]:
    answers, found = table.answers, {}
    what = "Agreement with people" if answers.measure == "agreement" else "Accuracy"
    by = f" by {' and '.join(answers.by)}" if answers.by else ""
    if "accuracy" in tables:
        if PEOPLE in table.values:
            found["people_by_item"] = _boxes(table, f"{what} of people on each item{by}", what)
        found["accuracy"] = _overall(tables["accuracy"], what)
        if grouped:
            found["accuracy_by"] = _grouped(grouped, answers.by, what + by, what)
    if answers.models and PEOPLE in table.values:
        found["item_against_item"] = _scatter(table)
        if len(own := tables["correlation"].query("first == @PEOPLE").dropna(subset="ceiling")):
            found["correlation"] = _correlations(own)
    return found


def _label(text: str, width: int = 28) -> str:
    """Wrap a label. A long label is cut in the middle, since models' settings differ at the end."""
    most = width * (MOST_LABEL_LINES - 1)
    text = text if len(text) <= most + width // 2 else f"{text[: most // 2]}…{text[-most // 2 :]}"
    # Names such as long_distance break after an underscore.
    return textwrap.fill(
        text.replace("_", "_\t"), width, expand_tabs=False, replace_whitespace=False
    ).replace("\t", "")


def _style(name: str, names: list[str]) -> dict[str, Any]:
    from analysis.plotting import COLOURS

    if name in (PEOPLE, MAJORITY):
        return {"color": "black", "marker": "D", "markerfacecolor": "black" if name == PEOPLE else "white"}
    place, colours = [each for each in names if each not in (PEOPLE, MAJORITY)].index(name), COLOURS[:-1]
    return {
        "color": colours[place % len(colours)],
        "marker": MARKERS[(place + place // len(colours)) % len(MARKERS)],
    }


def _set_row_axes(axes: Axes, labels: list[str], what: str) -> None:
    from matplotlib.ticker import PercentFormatter

    axes.set_yticks(range(len(labels)), map(_label, labels))
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlim=(-0.02, 1.02), xlabel=what)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", color="0.9")
    axes.tick_params(labeltop=len(labels) > TALL)
    axes.set_axisbelow(True)


def _height(labels: list[str], least: float) -> float:
    lines = max(_label(each).count("\n") + 1 for each in labels)
    return len(labels) * max(least, 0.17 * lines + 0.08)


def _point(axes: Axes, row: pd.Series, place: float, names: list[str]) -> Any:
    style = _style(row["respondent"], names)
    axes.plot([row["ci_low"], row["ci_high"]], [place, place], color=style["color"], linewidth=1.2)
    return axes.plot(row["accuracy"], place, linestyle="", markersize=5, **style)[0]


def _boxes(table: ByStimulus, caption: str, what: str) -> Figure:
    groups = table.answers.groups or {ALL: table.values.index}
    means = {", ".join(key): table.values.loc[own, PEOPLE].dropna() for key, own in groups.items()}
    means = {label: means[label] for label in in_order(means) if len(means[label])}

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes, chance = figure.subplots(), np.random.default_rng(0)
        for place, values in enumerate(means.values()):
            spread = place + chance.uniform(-0.25, 0.25, len(values))
            axes.scatter(
                values, spread, s=8, alpha=0.35, linewidths=0, color="C0", rasterized=len(values) > 2000
            )
        axes.boxplot(
            list(means.values()),
            positions=range(len(means)),
            orientation="horizontal",
            widths=0.6,
            showfliers=False,
            showmeans=True,
            meanprops={"marker": "D", "markerfacecolor": "black", "markeredgecolor": "white"},
            medianprops={"color": "black"},
        )
        _set_row_axes(axes, list(means), f"{what} of people")

    caption += ". A box holds the middle half of the items, and a diamond is their mean."
    return Figure(caption, draw, (6.4, 1.0 + _height(list(means), 0.5 if len(means) <= TALL else 0.25)))


def _overall(table: pd.DataFrame, what: str) -> Figure:
    names = list(table["respondent"])
    table = table.iloc[order_of(names)]

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes = figure.subplots()
        for place, (_, row) in enumerate(table.iterrows()):
            _point(axes, row, place, names)
        _set_row_axes(axes, list(table["respondent"]), what)

    return Figure(f"{what} of each respondent, with 95% intervals.", draw, (6.4, 1.0 + _height(names, 0.35)))


def _correlations(table: pd.DataFrame) -> Figure:
    table = table.iloc[order_of(table["second"])]
    names = list(table["second"])

    def draw(figure: matplotlib.figure.Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(table))
        axes.hlines(places, table["ci_low"], table["ci_high"], linewidth=1.2)
        axes.plot(table["spearman"], places, "o", markersize=5)
        axes.vlines(table["ceiling"], places - 0.5, places + 0.5, color="0.3", linestyle="--", linewidth=1)
        axes.set_yticks(places, map(_label, names))
        axes.set(xlabel="Spearman's ρ with people", ylim=(len(names) - 0.5, -0.5))
        axes.set_xlim(min(table["ci_low"].min(), 0) - 0.02, 1.02)

    caption = (
        "Correlation with people by item, with 95% intervals. People's reliability sets the dashed ceiling."
    )
    return Figure(caption, draw, (6.4, 1.0 + _height(names, 0.35)))


def _grouped(grouped: Estimates, by: list[str], caption: str, what: str) -> Figure:
    """If `by` has several columns, each level of the first gets a panel."""
    names = list(dict.fromkeys(name for table in grouped.values() for name in table["respondent"]))
    names = sorted((name for name in names if name != MAJORITY), key=lambda name: name != PEOPLE)
    split = int(len(by) > 1 and len({key[0] for key in grouped}) <= MOST_PANELS)
    panels = in_order(dict.fromkeys(key[:split] for key in grouped))
    levels = in_order(dict.fromkeys(key[split:] for key in grouped))
    labels, across = [", ".join(level) for level in levels], min(len(panels), 3)

    def draw(figure: matplotlib.figure.Figure) -> None:
        grid, handles = _panels(figure, len(panels), across), {}
        for panel, axes in zip(panels, grid, strict=True):
            for place, level in enumerate(levels):
                axes.axhspan(place - 0.5, place + 0.5, color="0.96", zorder=0, visible=bool(place % 2))
                for _, row in grouped.get(panel + level, pd.DataFrame()).iterrows():
                    if (name := row["respondent"]) in names:
                        offset = 0.8 * ((names.index(name) + 0.5) / len(names) - 0.5)
                        handles[name] = _point(axes, row, place + offset, names)
            _set_row_axes(axes, labels, what)
            axes.set_title(_label("".join(panel)), size="medium")
        figure.legend(
            [handles[name] for name in names],
            [_label(name, 40) for name in names],
            loc="outside upper center",
            ncols=2,
        )

    panel_height = 0.9 + _height(labels, 0.1 * len(names) + 0.1)
    height = ceil(len(panels) / across) * panel_height + _height(names, 0.25) / 2
    return Figure(f"{caption}, with 95% intervals.", draw, (4.4 + 2 * across, min(height, 100)))


def _panels(figure: matplotlib.figure.Figure, count: int, across: int, sharey: bool = True) -> list[Axes]:
    grid = list(figure.subplots(ceil(count / across), across, sharey=sharey, squeeze=False).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def _scatter(table: ByStimulus) -> Figure:
    models, is_rating = table.answers.models, table.answers.measure == "rating"
    across = min(len(models), 3)

    def draw(figure: matplotlib.figure.Figure) -> None:
        for model, axes in zip(models, _panels(figure, len(models), across, sharey=False), strict=True):
            points = table.strengths.groupby([PEOPLE, model]).size()
            x, y = (points.index.get_level_values(level) for level in (0, 1))
            size = points.to_numpy() * min(12, 400 / max(points, default=1))
            colour = _style(model, models)["color"]
            axes.scatter(x, y, s=size, alpha=0.45, linewidths=0, color=colour, rasterized=len(points) > 2000)
            axes.set_title(_label(model, 34), size="medium")
            if is_rating:
                axes.set(xlabel="People's mean rating", ylabel="Model's rating or score")
            else:
                axes.set(xlabel="Share of people who were right", ylabel="Model's probability of being right")
                axes.set(xlim=(-0.07, 1.07), ylim=(-0.07, 1.07))
                axes.axline((0, 0), (1, 1), color="0.7", linewidth=0.8, zorder=0)

    caption = "People against each model, by item. A dot's area shows how many items it stands for."
    return Figure(caption, draw, (0.6 + 3.3 * across, 3.7 * ceil(len(models) / across)))
