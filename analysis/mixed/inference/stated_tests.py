"""Testing stated hypotheses: contrasts, simple effects, tests against chance and tests of equivalence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import FlorpError
from analysis.mixed.fit.families import QUANTILES, Ordinal
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import Call
from analysis.mixed.inference import response_scale
from analysis.mixed.inference.marginal_means import (
    Means,
    adjusted_p,
    antilog,
    estimable,
    expected,
    is_transformed,
    scores,
    typical_offset,
)
from analysis.mixed.inference.response_scale import SIZES, model_unit, on_response_scale, response_unit
from analysis.mixed.inference.stated import Hypothesis, named, whole_grid
from analysis.mixed.inference.wald import Joint, Wald

PLACED = ["estimate", "ci_low", "ci_high"]


def stated_tables(
    wald: Wald, hypotheses: Sequence[Hypothesis], adjust: str, bounds_on: str | None, tick: Callable[[], None]
) -> dict[str, pd.DataFrame]:
    """Return those of the tables `planned`, `simple` and `equivalence` that have rows."""
    grid, tables = whole_grid(wald.fit.model), {}
    if tested := [each for each in hypotheses if each.kind != "equivalence"]:
        table = pd.concat([_test(wald, each, grid, tick) for each in tested], ignore_index=True)
        first = ["name", "estimate", "se", "df", "p", "p_adjusted", "adjustment"]
        table = _adjusted(table, tested, adjust)
        tables["planned"] = table[[*first, *table.columns.drop(first)]]
    if joint := _joint_simple_effects(wald, hypotheses, grid, tick):
        tables["simple"] = pd.DataFrame(joint, columns=["factor", "condition", *Joint._fields])
    if bounded := [each for each in hypotheses if each.kind == "equivalence"]:
        rows = [_equivalence(wald, each, grid, bounds_on == "response") for each in bounded]
        tables["equivalence"] = _adjusted(pd.concat(rows, ignore_index=True), bounded, adjust)
    return tables


def adjustment(adjust: str) -> str:
    """Tukey's method is for all pairs. For other families it gives way to Šidák's, as in emmeans."""
    return "sidak" if adjust == "tukey" else adjust


def _adjusted(table: pd.DataFrame, hypotheses: Sequence[Hypothesis], adjust: str) -> pd.DataFrame:
    table = table.assign(name=[each.name for each in hypotheses], p_adjusted=table["p"], adjustment="none")
    for _, family in table.dropna(subset="p").groupby(pd.Series([each.family for each in hypotheses])):
        if len(family) > 1:
            table.loc[family.index, "p_adjusted"] = adjusted_p(family, adjustment(adjust), len(family))
            table.loc[family.index, "adjustment"] = adjustment(adjust)
    return table[["name", *table.columns.drop("name")]]


def _test(wald: Wald, hypothesis: Hypothesis, grid: Means, tick: Callable[[], None]) -> pd.DataFrame:
    tick()
    fit, model, contrast = wald.fit, wald.fit.model, hypothesis.contrast(grid)
    is_chance, weights = hypothesis.kind == "chance", estimable(fit, contrast.weights[None])
    null = chance_on_model_scale(model, hypothesis.value) if is_chance else 0.0
    if null is None:
        row = on_response_scale(wald, contrast, hypothesis.value).assign(unit=response_unit(model))
    else:
        row = wald.table(weights, -null).assign(unit=model_unit(model))
    if row["estimate"].isna().all() and null == 0 and np.isfinite(weights).all() and weights.any():
        # Separation has made the estimate infinite.
        joint = wald.joint(weights, tick)
        root = np.sign(weights @ fit.coefficients) * np.sqrt(joint.statistic)
        row = row.assign(test=joint.test, statistic=root, df=joint.den_df, p=joint.p)
    if not is_transformed(model):
        return row.assign(kind=hypothesis.kind)
    if not is_chance:
        return row.join(response_scale.sizes(wald, [contrast], row)).assign(kind=hypothesis.kind)
    above = row[PLACED].to_numpy()[0]
    if null is not None:
        above = expected(model, above + null + typical_offset(model), fit.thresholds) - hypothesis.value
    sized = dict(zip(SIZES, [*above, response_unit(model), *[np.nan] * 3], strict=True))
    return row.assign(**sized, kind=hypothesis.kind)


def chance_on_model_scale(model: Model, chance: float) -> float | None:
    """Return what the fixed effects add up to at chance. Ratings have no one value, and give None."""
    response, node = model.response, model.formula.response
    back = antilog(node) if model.family == "gaussian" else None
    low, high = {"binomial": (0, 1), "poisson": (0, np.inf)}.get(model.family, (-np.inf, np.inf))
    if isinstance(response, Ordinal):
        low, high = scores(response)[[0, -1]]
    elif back:
        low = float(back(np.array(-np.inf)))
    if not low < chance < high:
        raise FlorpError(
            "{--chance} is on the response's scale, so it must be above {low:g}{and_below}.",
            code="chance_out_of_range",
            low=low,
            and_below=f" and below {high:g}" if high < np.inf else "",
        )
    if isinstance(response, Ordinal):
        return None
    if back and isinstance(node, Call):
        chance = np.log(chance - low) / np.log(back(np.array(1.0)) - low)
    elif model.family != "gaussian":
        chance = QUANTILES.get(response.link, np.log)(chance)
    return float(chance - typical_offset(model))


def _joint_simple_effects(
    wald: Wald, hypotheses: Sequence[Hypothesis], grid: Means, tick: Callable[[], None]
) -> list[tuple[object, ...]]:
    """Test a factor of three or more levels as a whole, in each condition of the others."""
    rows: list[tuple[object, ...]] = []
    for (factor, within), members in simple_sets(hypotheses).items():
        weights = estimable(wald.fit, np.array([each.contrast(grid).weights for each in members]))
        is_known = np.isfinite(weights).all() and np.linalg.matrix_rank(weights) == len(weights)
        rows.append((factor, within, *wald.joint(weights if is_known else weights[:0], tick)))
    return rows


def simple_sets(hypotheses: Sequence[Hypothesis]) -> dict[tuple[str, str], list[Hypothesis]]:
    """By factor and condition, the differences from the factor's first level, if there are several."""

    def place(hypothesis: Hypothesis) -> tuple[str, str]:
        (factor, _), *within = hypothesis.cells[0][1].items()
        return factor, named(dict(within), hypothesis.unclear)

    sets = {key: list(each) for key, each in groupby((h for h in hypotheses if h.kind == "simple"), place)}
    return {
        key: [each for each in members if each.cells[1] == members[0].cells[1]]
        for key, members in sets.items()
        if members[1:]
    }


def _equivalence(wald: Wald, hypothesis: Hypothesis, grid: Means, on_response: bool) -> pd.DataFrame:
    """Two one-sided tests (Schuirmann 1987). The interval is the one that lies in the bounds if they pass."""
    model, contrast = wald.fit.model, hypothesis.contrast(grid)
    narrower = replace(wald, confidence=2 * wald.confidence - 1)
    if on_response and is_transformed(model):
        row, unit = on_response_scale(narrower, contrast), response_unit(model)
    else:
        row, unit = narrower.table(estimable(wald.fit, contrast.weights[None])), model_unit(model)
    statistic = (row["estimate"].abs() - hypothesis.value) / row.get("test_se", row["se"])
    p = special.stdtr(row["df"].fillna(np.inf), statistic)
    row.insert(0, "bound", hypothesis.value)
    return row.assign(statistic=statistic, p=p, unit=unit)
