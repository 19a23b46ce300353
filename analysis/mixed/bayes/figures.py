"""Figures of a Bayesian fit."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.mixed.bayes.predictive import REPLICATES, Check
from analysis.mixed.fit.model import Model
from analysis.mixed.inference.response_scale import model_unit
from analysis.mixed.output.words import variable_name
from analysis.prose import capitalised
from analysis.results import Figure

MAX_EFFECTS = 24
CURVE_HEIGHT = 0.7


def posterior_figure(model: Model, draws: dict[str, np.ndarray], confidence: float) -> Figure:
    shown, unit = dict(list(draws.items())[:MAX_EFFECTS]), model_unit(model)
    which = f" (the first {MAX_EFFECTS})" if len(draws) > MAX_EFFECTS else ""
    caption = (
        f"Posteriors of the effects{which}, with their means and {100 * confidence:g}% credible intervals."
    )
    axis = f"Effect ({unit})" if unit else "Effect"
    return Figure(caption, partial(_posteriors, shown, confidence, axis), (6.4, 1.2 + 0.55 * len(shown)))


def _posteriors(draws: dict[str, np.ndarray], confidence: float, label: str, figure: Any) -> None:
    from scipy.stats import gaussian_kde

    axes = figure.subplots()
    axes.axvline(0, color="0.6", linewidth=0.8)
    for place, each in enumerate(draws.values()):
        x = np.linspace(np.quantile(each, 0.0005), np.quantile(each, 0.9995), 100)
        heights = gaussian_kde(each)(x)
        axes.fill_between(
            x, place, place - CURVE_HEIGHT * heights / heights.max(), color="C0", alpha=0.25, lw=0
        )
        axes.hlines(place, *np.quantile(each, [(1 - confidence) / 2, (1 + confidence) / 2]), color="C0")
        axes.plot(each.mean(), place, "o", color="C0")
    axes.set_yticks(range(len(draws)), [name[:50] for name in draws])
    axes.set(xlabel=label, ylim=(len(draws) - 0.7, -0.9))


def predictive_figure(model: Model, check: Check, confidence: float) -> Figure:
    caption = (
        f"The responses (bars), and the mean and {100 * confidence:g}% interval of {REPLICATES} data sets "
        "that the model simulates for the same participants and items (points). A bar that ends far from its "
        "interval suggests a poor fit."
    )
    label = capitalised(variable_name(model.formula.response))
    is_one_each = not check.is_binned and len(model.categories) == len(check.shares)
    return Figure(caption, partial(_predictive, check.shares, label, model.categories if is_one_each else ()))


def _predictive(shares: pd.DataFrame, label: str, categories: tuple[str, ...], figure: Any) -> None:
    axes, x = figure.subplots(), shares["value"].to_numpy()
    bars = axes.bar(x, shares["observed"], 0.85 * np.diff(x).min(), color="0.82", label="Observed")
    axes.vlines(x, shares["ci_low"], shares["ci_high"], color="C0")
    (points,) = axes.plot(x, shares["mean"], "o", markersize=4, color="C0", label="Simulated")
    if categories:
        axes.set_xticks(
            x, [each[:20] for each in categories], rotation=30 if sum(map(len, categories)) > 50 else 0
        )
    axes.set(xlabel=label, ylabel="Share of the responses")
    figure.legend(handles=[bars, points], loc="outside upper right", ncols=2)
