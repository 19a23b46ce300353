"""A Bayesian fit in words: its priors before there is data, its method, and its results."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.display import LARGEST_BAYES_FACTOR, bayes_factor
from analysis.messages import Message
from analysis.mixed.bayes.bayes_factors import WIDTHS
from analysis.mixed.bayes.posterior import FEWEST_EFFECTIVE, HIGHEST_RHAT, Posterior
from analysis.mixed.bayes.predictive import REPLICATES
from analysis.mixed.bayes.priors import INTERCEPT_UNITS, UNITS, Scales
from analysis.mixed.bayes.sampler import CHAINS
from analysis.mixed.declaration import Priors
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.terms import label
from analysis.mixed.inference.effect_sizes import Differences
from analysis.mixed.inference.response_scale import model_unit
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.output.methods_paragraph import fact
from analysis.mixed.output.results_paragraph import (
    MAX_LISTED,
    MAX_TERMS,
    estimated_means,
    quantity,
    term_subject,
)
from analysis.mixed.output.size_paragraph import familiar_size, in_unit, interval
from analysis.mixed.output.stated_paragraph import MAX_REPORTED, subject
from analysis.prose import capitalised, listed, p_value

PLACED = ("mean", "ci_low", "ci_high")
STRENGTHS = {100: "extreme", 30: "very strong", 10: "strong", 3: "moderate"}
STATISTICS = {
    "mean": "mean",
    "sd": "SD",
    "lowest": "minimum",
    "highest": "maximum",
    "dispersion": "dispersion",
}
CONVERGENCE = (
    f"every R-hat is at most {HIGHEST_RHAT} and every effective sample size at least {FEWEST_EFFECTIVE}"
)


def _priors(scales: Mapping[str, str], family: str, is_mixed: bool, is_correlated: bool) -> str:
    centre = "each threshold" if family == "ordinal" else "the intercept"
    effect = "each difference between levels, difference of differences or change over two SDs of a number"
    pieces = [
        f"Normal(0, {scales['effect']}) on {effect}" if "effect" in scales else "",
        f"Normal({scales['intercept_mean']}, {scales['intercept']}) on {centre} at the predictors' means",
        f"half-Normal(0, {scales['sd']}) on the SDs of random intercepts and slopes" if is_mixed else "",
        f"LKJ({scales['correlation']}) on their correlations" if is_correlated else "",
        f"half-Normal(0, {scales['residual']}) on the residual SD" if family == "gaussian" else "",
    ]
    *first, last = filter(None, pieces)
    return f"{'; '.join(first)}; and {last}" if first else last


def planned_priors(stated: Priors, family: str, link: str, is_mixed: bool) -> Iterator[str]:
    """State the priors and the rule for conclusions, for a preregistration."""
    unit = f"{UNITS[link]:g}" if link in UNITS else "s"
    scales = dict.fromkeys(("effect", "sd", "residual"), unit)
    scales["intercept"] = f"{INTERCEPT_UNITS * UNITS[link]:.3g}" if link in UNITS else f"{INTERCEPT_UNITS} s"
    scales["intercept_mean"] = {"gaussian": "m", "poisson": "log m"}.get(family, "0")
    scales |= {name: f"{value:g}" for name, value in stated.model_dump(exclude_none=True).items()}
    yield f"The priors are {_priors(scales, family, is_mixed, is_mixed)}."
    if family in ("gaussian", "poisson"):
        yield "Where they appear, m and s are the mean and SD of the response as it is modelled."
    yield "Each term and stated difference gets a Bayes factor, also with its prior's SD times ¼, ½ and 2."
    yield f"A conclusion is drawn only if {CONVERGENCE}."


def method(posterior: Posterior, scales: Scales) -> Iterator[Message]:
    model, table, unit = posterior.model, posterior.table, model_unit(posterior.model)
    written = {name: f"{value:zg}".replace("-", "−") for name, value in vars(scales).items()}
    if not model.formula.fixed.terms:
        del written["effect"]
    is_correlated = any(term.names[1:] for term in model.effects)
    yield fact(
        "The priors{unit} were {priors}.",
        code="priors",
        unit=f", in {unit}," if unit else "",
        priors=_priors(written, model.family, bool(model.effects), is_correlated),
    )
    yield fact(
        "We took {draws:,} draws from {chains} chains{how}. The "
        "largest R-hat was {rhat:.3f}, and the smallest effective sample size {ess:,.0f} (Vehtari et al., "
        "2021).",
        code="sampling",
        draws=len(posterior.columns),
        chains=CHAINS,
        how="" if posterior.sampler.is_exact else ", with the random effects integrated out approximately",
        rhat=table["rhat"].max(),
        ess=table["ess"].min(),
    )


def bayes_factor_method() -> Message:
    return fact(
        "Bayes factors compare each effect with none, by the Savage–Dickey ratio (Wagenmakers et al., 2010). "
        "Their ranges are for prior SDs of the effect from a quarter to twice the stated one, and the words "
        "for their strength follow Lee and Wagenmakers (2013).",
        code="bayes_factors",
    )


def _factor(value: float) -> str:
    return bayes_factor(value).replace("<", "under").replace(">", "over")


def _evidence(row: Mapping[str, Any], effect: str, prior: str = "") -> str:
    """Return text such as "There was moderate evidence against the effect (BF01 = 4.2, range 1.5 to 8.1)"."""
    is_for = row["bf10"] >= 1
    first, *others = (row[key] if is_for else 1 / row[key] for key in ("bf10", *WIDTHS))
    low, high = _factor(min(first, *others)), _factor(max(first, *others))
    shown = f"BF{'10' if is_for else '01'} {'' if first > LARGEST_BAYES_FACTOR else '= '}{_factor(first)}"
    shown += " throughout the range" if low == high else f", range {low} to {high}"
    strength = next((word for least, word in STRENGTHS.items() if first >= least), "")
    verdict = (
        f"{strength} evidence {'for' if is_for else 'against'}" if strength else "inconclusive evidence on"
    )
    return f"There was {verdict} {effect.removesuffix(',')} ({shown}{prior})"


def _probability(share: float) -> str:
    return p_value(share).replace("<", "under").replace(">", "over")


def term_sentences(
    model: Model, tables: Mapping[str, pd.DataFrame], effects: Mapping[str, Differences], level: str
) -> Iterator[str]:
    terms, sizes = {label(term): term for term in model.formula.fixed.terms}, tables["effects"]
    single = {row["term"]: row for row in sizes[sizes["condition"] == ""].to_dict("records")}
    for test in tables["bayes_factors"].query("kind == 'term'").head(MAX_TERMS).to_dict("records"):
        name, size = term_subject(model, terms[test["name"]]), ""
        if (row := single.get(test["name"])) and not math.isnan(row["mean"]):
            effect = effects[test["name"]]
            sign = -1 if effect.pairs and row["mean"] < 0 else 1
            size = (
                f": {quantity(model, effect, sign)} = {interval(row, PLACED, level, model_unit(model), sign)}"
            )
        yield (
            f"{name} could not be tested."
            if math.isnan(test["bf10"])
            else f"{_evidence(test, f't{name[1:]}')}{size}."
        )


def stated_sentences(
    model: Model, hypotheses: Sequence[Hypothesis], tables: Mapping[str, pd.DataFrame], level: str
) -> Iterator[str]:
    tests = iter(tables["bayes_factors"].query("kind != 'term'").to_dict("records"))
    rows = {
        name: iter(tables[name].to_dict("records")) for name in ("planned", "equivalence") if name in tables
    }
    for each in hypotheses[:MAX_REPORTED]:
        row = next(rows["equivalence" if each.kind == "equivalence" else "planned"])
        test, name = None if each.kind in ("chance", "equivalence") else next(tests), subject(each)
        if not row["sd"] > 0:
            yield f"The {name} could not be estimated."
            continue
        size = interval(row, PLACED, level, row["unit"])
        if test:
            familiar = familiar_size(model, row, level, order=each.order)
            evidence = _evidence(test, f"the {name}", f"; prior SD {row['prior_sd']:.3g}")
            yield f"{evidence}: {size}{f', or {familiar}' if familiar else ''}."
        elif each.kind == "chance":
            above = _probability(row["probability_positive"])
            yield f"The {name} less chance ({each.value:g}) was {size}, positive with probability {above}."
        else:
            bounds, within = f"±{each.value:g}{in_unit(row['unit'])}", _probability(row["probability_within"])
            yield f"The {name} was {size}, and lay within {bounds} with probability {within}."
    if len(hypotheses) > MAX_REPORTED:
        yield "The tables have the other hypotheses."


def mean_sentences(model: Model, means: pd.DataFrame, by: Sequence[str]) -> Iterator[str]:
    if len(means) <= MAX_LISTED and means["mean"].notna().all():
        yield estimated_means(model, means.assign(estimate=means["mean"], se=means["sd"]), by)


def predictive_sentence(check: pd.DataFrame, confidence: float) -> str:
    """Say which of the responses' statistics the model reproduces, among those that can vary."""
    check = check[(check["sd"] > 0) | (check["p"] != 0.5)]
    names, is_within = check["statistic"].map(STATISTICS), (check["p"] - 0.5).abs() <= confidence / 2
    found = [
        f"{listed(list(own))} lay {where}"
        for own, where in ((names[is_within], "within"), (names[~is_within], "outside"))
        if len(own)
    ]
    verdict = f"{found[0]}, and their {found[1]}," if found[1:] else found[0]
    return (
        f"In a posterior predictive check, the responses' {verdict} "
        f"the central {100 * confidence:g}% of those of {REPLICATES} simulated data sets."
    )


def no_conclusion(faults: Sequence[str]) -> str:
    return f"{capitalised(listed(faults))}, so we draw no conclusion."
