"""Times by region and condition, above an example sentence."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.regions import Regions
from analysis.results import Figure

MOST_EXAMPLES, LONGEST_LABEL = 4, 24
LINE_POINTS, INCHES_A_LETTER, LEGEND_MARK_INCHES = 13, 0.075, 0.75


def times_figure(means: pd.DataFrame, chunk_times: ChunkTimes, regions: Regions, is_within: bool) -> Figure:
    conditions = [name for name in chunk_times.conditions if name in set(means["condition"])]
    example = _example(chunk_times, regions, conditions[:MOST_EXAMPLES])
    letters = [
        max(len(name), *(len(words.get(name, "")) for words in [{}, *example.values()]))
        for name in regions.shown
    ]
    widths = np.maximum(np.minimum(letters, LONGEST_LABEL), 4) + 1.5
    kind = "within" if is_within else "between"
    caption = f"Mean reading time by region and condition, with 95% intervals {kind} participants."
    caption += " Shaded regions were tested." if regions.tested else ""
    width = max(6.4, 1 + INCHES_A_LETTER * widths.sum())
    lines = len(example) + len(conditions) // _legend_columns(conditions, width)
    size = (width, 3.8 + 0.2 * lines)
    places = dict(zip(regions.shown, np.cumsum(widths) - widths / 2, strict=True))
    return Figure(caption, partial(_draw, means, conditions, places, widths, regions.tested, example), size)


def _example(chunk_times: ChunkTimes, regions: Regions, conditions: list[str]) -> dict[str, dict[str, str]]:
    """For each condition, the words at each region of one trial, from one item as far as possible."""
    words = regions.members.join(chunk_times.chunks.drop(columns="region"), on="chunk").dropna(subset="text")
    fullest = words.groupby(["item", "condition", "trial"], sort=False).size().reset_index(name="words")
    fullest = fullest.sort_values("words", ascending=False, kind="stable").drop_duplicates(
        ["item", "condition"]
    )
    fullest["total"] = fullest.groupby("item")["words"].transform("sum")
    fullest = fullest.sort_values(["total", "item"], ascending=[False, True]).drop_duplicates("condition")
    trials = dict(zip(fullest["condition"], fullest["trial"], strict=True))
    return {
        name: words[words["trial"] == trials[name]]
        .sort_values("element")
        .groupby("region")["text"]
        .agg(" ".join)
        .to_dict()
        for name in conditions
        if name in trials
    }


def _draw(
    means: pd.DataFrame,
    conditions: list[str],
    places: dict[str, float],
    widths: np.ndarray,
    tested: list[str],
    example: dict[str, dict[str, str]],
    figure: Any,
) -> None:
    axes = figure.add_subplot()
    for (name, place), width in zip(places.items(), widths, strict=True):
        if name in tested:
            axes.axvspan(place - width / 2 + 0.15, place + width / 2 - 0.15, color="0.94", linewidth=0)
    shifts = (np.arange(len(conditions)) - (len(conditions) - 1) / 2) * min(0.5, 3 / len(conditions))
    for number, (condition, shift) in enumerate(zip(conditions, shifts, strict=True)):
        own = means[means["condition"] == condition]
        line = axes.errorbar(
            own["region"].map(places) + shift,
            own["mean_ms"],
            own["ci_high"] - own["mean_ms"],
            marker="osD^v<>"[number % 7],
            linestyle=["-", "--", "-.", ":"][number % 4],
            markersize=4,
            linewidth=1.2,
            label=condition,
        )[0]
        for name, words in example.get(condition, {}).items():
            axes.annotate(
                _shortened(words),
                (places[name], 0),
                (0, -24 - LINE_POINTS * list(example).index(condition)),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                va="top",
                size=9,
                color=line.get_color(),
            )
    axes.set_xticks(list(places.values()), list(map(_shortened, places)), size=9)
    axes.set(xlim=(0, widths.sum()), ylabel="Reading time (ms)", xlabel="" if example else "Region")
    if len(conditions) > 1:
        figure.legend(loc="outside upper center", ncols=_legend_columns(conditions, figure.get_figwidth()))


def _legend_columns(conditions: list[str], inches: float) -> int:
    entry = LEGEND_MARK_INCHES + INCHES_A_LETTER * max(map(len, conditions))
    return max(1, min(len(conditions), 4, int(inches / entry)))


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
