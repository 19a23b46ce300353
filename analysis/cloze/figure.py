"""The figure of a cloze task."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.cloze.counting import Norms
from analysis.figure_labels import wrap
from analysis.results import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MAX_ROWS = 40
NAMES = {"modal_probability": "modal word", "true_probability": "true word"}


def figure(norms: Norms) -> Figure:
    about = f" ({norms.subset.name})" if norms.subset.name else ""
    stimuli = norms.stimuli.sort_values(["modal_probability", "entropy"], ascending=[False, True])
    if len(stimuli) > MAX_ROWS:
        caption = f"How the contexts differ in cloze probability and entropy{about}."
        return Figure(caption, partial(_draw_spread, stimuli), (6.4, 3.0))
    caption = f"Each context with its modal word, cloze probability and entropy{about}."
    return Figure(caption, partial(_draw_rows, stimuli), (6.4, 1.3 + 0.22 * len(stimuli)))


def _draw_rows(stimuli: pd.DataFrame, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    places = np.arange(len(stimuli))
    left.plot(stimuli["modal_probability"], places, "o", markerfacecolor="none", label="modal word")
    if "true_probability" in stimuli:
        left.plot(stimuli["true_probability"], places, "x", markersize=4, label="true word")
    pairs = zip(stimuli["stimulus"], stimuli["modal_word"], strict=True)
    left.set_yticks(places, [f"{wrap(name, 22, 1)}  “{wrap(word, 16, 1)}”" for name, word in pairs])
    left.set(xlabel="cloze probability", xlim=(-0.04, 1.04), ylim=(len(places) - 0.4, -0.6))
    left.grid(axis="y", color="0.92")
    right.barh(places, stimuli["entropy"], color="0.6")
    right.set(xlabel="entropy (bits)", xlim=(0, None))
    canvas.legend(loc="outside upper center", ncols=2)


def _draw_spread(stimuli: pd.DataFrame, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2)
    shown = [name for name in NAMES if name in stimuli]
    left.hist([stimuli[name].dropna() for name in shown], 10, (0, 1), label=[NAMES[name] for name in shown])
    left.set(xlabel="cloze probability", ylabel="contexts")
    right.hist(stimuli["entropy"], 12, color="0.6", edgecolor="white")
    right.set(xlabel="entropy (bits)")
    for axes in (left, right):
        axes.locator_params(axis="y", integer=True)
    canvas.legend(loc="outside upper left", ncols=2)
