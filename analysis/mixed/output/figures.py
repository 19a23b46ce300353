"""Figures of a fit's effects and residuals."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.base import PERSON_COLUMNS
from analysis.figure_labels import wrap
from analysis.figure_style import current_style, order_of
from analysis.mixed.fit.families import Binomial, Ordinal
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.matrices import INTERCEPT
from analysis.mixed.formula.syntax import Call
from analysis.mixed.inference.marginal_means import antilog, conditions, scores
from analysis.mixed.output.words import variable_name
from analysis.prose import spoken
from analysis.results import Figure

MAX_EFFECTS = 40
MOST_DOTS = 3000
MOST_MEANS = 100
MAX_PANELS = 8
SCALES = {"identity": "", "logit": " (log odds)", "probit": " (probit scale)", "log": " (log scale)"}
EXPECTED = {"binomial": "Probability", "poisson": "Expected count", "ordinal": "Expected rating"}
MARKERS = "osD^v<>"


def figures(fit: Fit, tables: dict[str, pd.DataFrame], by: list[str], confidence: float) -> dict[str, Figure]:
    family, interval = fit.model.family, f"{100 * confidence:g}% confidence intervals"
    found = {}
    effects = tables["fixed"][tables["fixed"]["term"] != INTERCEPT].dropna(subset="se")
    if len(effects):
        which = f" (the first {MAX_EFFECTS})" if len(effects) > MAX_EFFECTS else ""
        caption = f"Fixed effects{which}, with {interval}."
        if fit.model.variables.factors and fit.model.variables.coding.contrasts == "sum":
            caption += " A factor's numbered effect is that level's distance from the mean of its levels."
        effects, axis = effects.head(MAX_EFFECTS), "Estimate" + SCALES[fit.model.response.link]
        found["effects"] = Figure(caption, partial(_effects, effects, axis), (6.4, 1.2 + 0.32 * len(effects)))
    if by:
        found |= means_figure(fit.model, tables["means"], by, interval)
    mean, variance = fit.response.moments(fit.predictor, fit.thresholds)
    residuals = (fit.response.y - mean) / np.sqrt(np.maximum(variance, 1e-12))
    if family == "gaussian":
        caption = "Standardised residuals against fitted values, and against a normal distribution."
        found["residuals"] = Figure(caption, partial(_residuals, mean, residuals), (7.2, 3.4))
    else:
        caption = (
            "Mean Pearson residuals in bins of the linear predictor. About 95% should lie within the band; a "
            "gentle rise comes from the shrinkage of random effects, and a curve suggests a poor fit."
        )
        found["residuals"] = Figure(caption, partial(_binned, fit.predictor, residuals))
    if len(tables["modes"]):
        panels = [panel for _, panel in tables["modes"].groupby(["group", "term"], sort=False)][:MAX_PANELS]
        caption = "Each level's conditional mode, in order of size, with two conditional SDs on either side."
        found["modes"] = Figure(caption, partial(_modes, panels), (7.2, 2.2 * ((len(panels) + 1) // 2) + 0.3))
    return found


def means_figure(model: Model, means: pd.DataFrame, by: list[str], interval: str) -> dict[str, Figure]:
    """Return the figure `means`, unless they are too many to draw."""
    if len(means) > MOST_MEANS:
        return {}
    family, response = model.family, model.formula.response
    caption = f"Estimated means by condition, with {interval}"
    caption += "." if family == "gaussian" or not model.effects else ", where every random effect is zero."
    if family == "gaussian" and "expected" in means and isinstance(response, Call):
        caption += " They are transformed back from logarithms."
        response = response.args[0]
    if current_style().show_distribution:
        whose, observed = _observed(model, by)
        means = means.assign(observed=[observed.get(condition) for condition in means["condition"]])
        caption += f" Behind each are the observed {whose}."
    axis = EXPECTED.get(family, variable_name(response))
    return {"means": Figure(caption, partial(_means, means, by, axis))}


def _observed(model: Model, by: list[str]) -> tuple[str, dict[str, np.ndarray]]:
    """What is averaged, and by condition each participant's mean, on the scale of the estimated means."""
    values = model.response.y.astype(float)
    if isinstance(model.response, Ordinal):
        values = scores(model.response)[model.response.y]
    elif isinstance(model.response, Binomial):
        values = values / model.response.trials
    groups = sorted(model.effects, key=lambda each: each.group not in PERSON_COLUMNS)
    factors = conditions(model)
    levels = [pd.Categorical.from_codes(factors[name].codes, factors[name].levels) for name in by]
    means = pd.Series(values).groupby([*levels, groups[0].codes if groups else np.arange(len(values))]).mean()
    if back := antilog(model.formula.response):
        means = pd.Series(back(means.to_numpy()), means.index)
    cells = means.groupby([means.index.get_level_values(place) for place in range(len(by))])
    whose = f"means of each {spoken(groups[0].group)}" if groups else "values"
    return whose, {"/".join(key): own.to_numpy() for key, own in cells}


def _thinned(count: int, most: int = MOST_DOTS) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _effects(table: pd.DataFrame, label: str, figure: Any) -> None:
    axes, places, table = figure.subplots(), np.arange(len(table)), table.iloc[order_of(table["term"])]
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.hlines(places, table["ci_low"], table["ci_high"])
    axes.plot(table["estimate"], places, "o")
    axes.set_yticks(places, [term[:50] for term in table["term"]])
    axes.set(xlabel=label, ylim=(len(table) - 0.5, -0.5))


def _means(table: pd.DataFrame, by: list[str], label: str, figure: Any) -> None:
    from analysis.plotting import draw_distributions

    axes = figure.subplots()
    columns = (
        ["expected", "expected_low", "expected_high"]
        if "expected" in table
        else ["estimate", "ci_low", "ci_high"]
    )
    crossed = len(by) > 1 and all(table[name].dtype == "str" for name in by)
    table = table.iloc[order_of(table[by].itertuples(index=False) if crossed else table["condition"])]
    across = table[by[-1] if crossed else "condition"]
    lines = table[by[:-1]].agg("/".join, axis=1) if crossed else pd.Series("", table.index)
    levels, count = list(across.unique()), lines.nunique()
    handles, step = [], 0.5 / count if "observed" in table else min(0.06, 0.6 / count)
    for index, (_, rows) in enumerate(table.groupby(lines, sort=False)):
        x = np.arange(len(rows)) + (index - (count - 1) / 2) * step
        middle, low, high = rows[columns].to_numpy().T
        style = MARKERS[index % len(MARKERS)] + ("-" if crossed else "")
        bars = axes.errorbar(x, middle, np.abs([middle - low, high - middle]), fmt=style, capsize=3)
        handles.append(bars.lines[0])
        if "observed" in rows:
            draw_distributions(axes, rows["observed"], x, 0.8 * step, bars.lines[0].get_color(), "y")
    crowded = sum(map(len, levels)) > 50
    axes.set_xticks(
        range(len(levels)), [wrap(level, 30, 1) for level in levels], rotation=90 if crowded else 0
    )
    axes.set(xlabel=by[-1] if crossed else "/".join(by), ylabel=label, xlim=(-0.5, len(levels) - 0.5))
    if crossed:
        figure.legend(handles, list(lines.unique()), title="/".join(by[:-1]), loc="outside right upper")


def _residuals(fitted: np.ndarray, residuals: np.ndarray, figure: Any) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    # Evenly spaced in order of size, so that the extremes are always drawn.
    ranks = _thinned(len(residuals))
    shown = np.argsort(residuals)[ranks]
    left.plot(fitted[shown], residuals[shown], ".", markersize=3, alpha=0.5)
    left.axhline(0, color="0.4", linewidth=0.8)
    left.set(xlabel="Fitted value", ylabel="Standardised residual")
    right.plot(special.ndtri((ranks + 0.5) / len(residuals)), residuals[shown], ".", markersize=3)
    right.axline((0, 0), slope=residuals.std(), color="0.4", linewidth=0.8)
    right.set(xlabel="Normal quantile")


def _binned(predictor: np.ndarray, residuals: np.ndarray, figure: Any) -> None:
    axes = figure.subplots()
    bins = np.array_split(
        np.lexsort([_shuffled(len(predictor)), predictor]), min(int(len(predictor) ** 0.5), 60)
    )
    x, reach = [predictor[rows].mean() for rows in bins], 2 / np.sqrt([len(rows) for rows in bins])
    axes.fill_between(x, -reach, reach, color="0.9")
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.plot(x, [residuals[rows].mean() for rows in bins], "o", markersize=4)
    axes.set(xlabel="Linear predictor", ylabel="Mean Pearson residual")


def _shuffled(count: int) -> np.ndarray:
    """Return a tie-breaking order. Without it, a table sorted by response would show a false pattern."""
    return np.random.default_rng(0).permutation(count)


def _modes(panels: list[pd.DataFrame], figure: Any) -> None:
    for index, panel in enumerate(panels):
        axes = figure.add_subplot((len(panels) + 1) // 2, min(len(panels), 2), index + 1)
        ranks = _thinned(len(panel), 200)
        shown = panel.sort_values("mode").iloc[ranks]
        axes.axhline(0, color="0.4", linewidth=0.8)
        axes.vlines(ranks, shown["mode"] - 2 * shown["sd"], shown["mode"] + 2 * shown["sd"], color="0.8")
        axes.plot(ranks, shown["mode"], ".", markersize=4)
        term = re.sub(r"contrast\(([^(),]+)\)", r"\1", panel["term"].iloc[0]).replace(":", " × ")
        axes.set_title(f"{term[:40]}\nby {panel['group'].iloc[0][:40]}", fontsize=9)
        axes.set(xticks=[], ylabel="Conditional mode" if index % 2 == 0 else "")
