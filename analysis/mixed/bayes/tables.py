"""A Bayesian fit's tables of effects, means, stated hypotheses and Bayes factors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.mixed.bayes.bayes_factors import BayesFactors
from analysis.mixed.bayes.posterior import Posterior, share
from analysis.mixed.formula.terms import Term, label
from analysis.mixed.inference.effect_sizes import Differences
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.marginal_means import Means, expected, is_transformed, typical_offset
from analysis.mixed.inference.response_scale import Contrast, model_unit, response_unit
from analysis.mixed.inference.stated import Hypothesis, whole_grid
from analysis.mixed.inference.stated_tests import chance_on_model_scale


def effects_table(posterior: Posterior, effects: Mapping[str, Differences]) -> pd.DataFrame:
    rows = [
        {"term": term, "contrast": effect.contrast, "condition": condition, **posterior.describe(contrast)}
        for term, effect in effects.items()
        if effect.contrast
        for condition, contrast in effect.contrasts(posterior.model)
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["term", "contrast", "condition"])


def means_table(posterior: Posterior, means: Means) -> pd.DataFrame:
    model, rows = posterior.model, []
    for condition, weights in zip(means.labels, means.weights, strict=True):
        draws = posterior.of(Contrast(weights[None], np.ones(1))) + typical_offset(model)
        rows.append({"condition": condition, **posterior.summary(draws)})
        if is_transformed(model):
            back = posterior.summary(expected(model, draws, posterior.thresholds))
            rows[-1] |= {
                "expected": back["mean"],
                "expected_low": back["ci_low"],
                "expected_high": back["ci_high"],
            }
    table = pd.DataFrame(rows)
    return pd.concat([means.cells.drop(columns=table.columns, errors="ignore"), table], axis=1)


def pairs_table(posterior: Posterior, means: Means) -> pd.DataFrame:
    rows, weights = [], means.weights
    for (a, first), (b, second) in combinations(enumerate(means.labels), 2):
        draws = posterior.of(Contrast(weights[[a, b]], np.array([1.0, -1.0])))
        positive = share(draws > 0, draws)
        rows.append(
            {"contrast": f"{first} − {second}", **posterior.summary(draws), "probability_positive": positive}
        )
    return pd.DataFrame(rows)


def stated_tables(
    posterior: Posterior, hypotheses: Sequence[Hypothesis], bounds_on: str | None
) -> dict[str, pd.DataFrame]:
    """Return those of the tables `planned` and `equivalence` that have rows."""
    model, grid = posterior.model, whole_grid(posterior.model)
    rows: dict[str, list[dict[str, object]]] = {"planned": [], "equivalence": []}
    for each in hypotheses:
        contrast = each.contrast(grid)
        if each.kind == "equivalence":
            on_response = bounds_on == "response"
            draws = posterior.on_response_scale(contrast) if on_response else posterior.of(contrast)
            row = {"bound": each.value, **posterior.summary(draws)}
            unit = response_unit(model) if on_response else model_unit(model)
            within = share(np.abs(draws) < each.value, draws)
            rows["equivalence"].append({"name": each.name, **row, "probability_within": within, "unit": unit})
        elif each.kind == "chance":
            chance_on_model_scale(model, each.value)
            draws = posterior.on_response_scale(contrast) - each.value
            row = posterior.summary(draws) | {"probability_positive": share(draws > 0, draws)}
            rows["planned"].append(
                {"name": each.name, **row, "unit": response_unit(model), "kind": each.kind}
            )
        else:
            described = posterior.describe(contrast) | {"prior_sd": posterior.prior_sd(contrast)}
            rows["planned"].append(
                {"name": each.name, **described, "unit": model_unit(model), "kind": each.kind}
            )
    return {name: pd.DataFrame(found) for name, found in rows.items() if found}


def bayes_factor_table(
    posterior: Posterior, terms: Sequence[Term], hypotheses: Sequence[Hypothesis]
) -> pd.DataFrame:
    """Test each term as a type III test does, and then each stated difference."""
    model, factors, every = posterior.model, BayesFactors(posterior.sampler), type_three(posterior.model)
    rows = [{"name": label(term), "kind": "term", **factors.of(every[label(term)])} for term in terms]
    if stated := [each for each in hypotheses if each.kind not in ("chance", "equivalence")]:
        grid = whole_grid(model)
        for each in stated:
            weights = model.on_kept(each.contrast(grid).weights[None])
            rows.append({"name": each.name, "kind": each.kind, **factors.of(weights)})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["name", "kind"])
