"""Pictures of features, loadings, WAIC and the chains."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from analysis.figure_style import order_of
from analysis.results import Figure
from analysis.structure.latent.posterior import Posterior

if TYPE_CHECKING:
    import matplotlib.figure

MOST_LABELS = 120
LONGEST_LABEL = 72


def figures(
    best: Posterior, given: np.ndarray, compared: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]
) -> dict[str, Figure]:
    """Only the features that are `given` are drawn."""
    used = np.where(best.present.any(axis=0), best.loadings["loading"].T, np.nan)
    drawn, numbers = {}, np.flatnonzero(given) + 1
    if given.any():
        caption = "The probability that each row has each feature."
        drawn["features"] = _heat_map(caption, best.probabilities[:, given], rows, numbers, 1)
        caption = "How strongly each feature projects onto each column. Grey marks a feature that no row has."
        drawn["loadings"] = _heat_map(caption, used[:, given], columns, numbers, None)
    drawn["chains"] = Figure(
        "The log likelihood of each chain's draws. Chains that have converged overlap.",
        partial(_draw_traces, best.traces),
    )
    if len(compared) > 1:
        drawn["waic"] = Figure(
            "WAIC by number of features, with two standard errors of its difference from the lowest.",
            partial(_draw_waic, compared),
        )
    return drawn


def _heat_map(
    caption: str, values: np.ndarray, labels: Sequence[str], numbers: np.ndarray, top: float | None
) -> Figure:
    names = [name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…" for name in labels]
    width = 2.2 + 0.07 * max(map(len, names)) + 0.28 * values.shape[1]
    height = 1.4 + 0.16 * min(max(len(names), 6), MOST_LABELS)
    return Figure(caption, partial(_draw_heat_map, values, names, numbers, top), (width, height))


def _draw_heat_map(
    values: np.ndarray,
    names: list[str],
    numbers: np.ndarray,
    top: float | None,
    figure: "matplotlib.figure.Figure",
) -> None:
    order = leaves_list(linkage(np.nan_to_num(values), "average"))
    order = order[order_of(names[place] for place in order)]
    axes = figure.subplots()
    axes.set_facecolor("0.8")
    image = axes.imshow(values[order], cmap="Blues", vmin=0, vmax=top, aspect="auto", interpolation="nearest")
    places = range(0, len(order), -(-len(order) // MOST_LABELS))
    axes.set_yticks(places, [names[order[place]] for place in places], fontsize="small")
    axes.set_xticks(range(values.shape[1]), list(map(str, numbers)))
    axes.set_xlabel("feature")
    axes.tick_params(length=0)
    figure.colorbar(image, label="probability" if top else "loading", shrink=min(20 / len(places), 1))


def _draw_traces(traces: np.ndarray, figure: "matplotlib.figure.Figure") -> None:
    axes = figure.subplots()
    for number, trace in enumerate(traces, 1):
        axes.plot(trace, linewidth=0.8, label=f"chain {number}")
    axes.set(xlabel="draw", ylabel="log likelihood")
    if len(traces) <= 7:
        figure.legend(loc="outside upper center", ncols=4)


def _draw_waic(compared: pd.DataFrame, figure: "matplotlib.figure.Figure") -> None:
    axes, counts = figure.subplots(), compared["features"]
    axes.errorbar(
        counts, compared["waic"], 2 * compared["difference_se"], marker="o", label="WAIC, chains pooled"
    )
    axes.fill_between(
        counts,
        compared["lowest_chain"],
        compared["highest_chain"],
        color="0.8",
        label="WAIC of single chains",
    )
    axes.plot(counts, -2 * compared["lppd"], linestyle="--", color="C1", label="−2 lppd")
    axes.set(xlabel="features", ylabel="deviance scale", xticks=counts[:: -(-len(counts) // 20)])
    axes.legend()
