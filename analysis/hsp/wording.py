"""Estimates and tests as a paper writes them."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.hsp.models import ALPHA, Findings
from analysis.prose import coefficient, listed, p_clause

MAX_NAMED = 8


def by_condition(table: pd.DataFrame, factors: Sequence[str], column: str) -> str:
    """Such as ".36 for real and .24 for nonce", or nothing where conditions are too few or too many."""
    table = table.dropna(subset=column)
    if not factors or not 1 < len(table) <= MAX_NAMED:
        return ""
    labels = table[list(factors)].agg("/".join, axis="columns")
    return listed(
        [f"{coefficient(value)} for {label}" for value, label in zip(table[column], labels, strict=True)]
    )


def interval(mid: float, low: float, high: float) -> str:
    bounds = "" if math.isnan(low) else f" (95% CI [{coefficient(low)}, {coefficient(high)}])"
    return coefficient(mid) + bounds


def model_sentences(findings: Findings, outcome: str) -> Iterator[str]:
    model = findings.reduced.model
    kind = "linear" if model.family == "gaussian" else "logistic"
    effects = "intercepts and slopes" if model.structure.count > len(model.group_sizes) else "intercepts"
    yield (
        f"We modelled {outcome} with a {kind} mixed model in Florp ({model.rows:,} observations), with "
        f"random {effects} by {listed(list(model.group_sizes))}"
        + ", and tested terms by type II likelihood-ratio tests" * bool(len(findings.tests))
        + "."
    )
    for test in findings.tests.itertuples():
        name = test.term.replace(":", " × ")
        subject = f"The {name} interaction" if ":" in test.term else f"The effect of {name}"
        if math.isnan(test.p):
            yield f"{subject} could not be tested."
        else:
            verdict = "significant" if test.p < ALPHA else "not significant"
            yield f"{subject} was {verdict} (χ²({test.df}) = {test.statistic:.2f}, {p_clause(test.p)})."
    if not (findings.reduced.converged and findings.full.converged):
        yield "A fit did not converge."


def coefficient_sentence(fixed: pd.DataFrame) -> Iterator[str]:
    effects = fixed.iloc[1:].dropna(subset="se")
    if 0 < len(effects) <= MAX_NAMED:
        each = [f"{row.term} (b = {row.estimate:z.3f}, SE = {row.se:.3f})" for row in effects.itertuples()]
        yield f"The reduced model kept {listed(each).replace('= -', '= −')}."
