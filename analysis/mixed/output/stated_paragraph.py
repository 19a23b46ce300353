"""Stated hypotheses in words: before there is data, and with their results."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.messages import Message
from analysis.mixed.inference.stated import OVERALL, Hypothesis, families_in_words, named
from analysis.mixed.inference.stated_tests import adjustment
from analysis.mixed.inference.wald import Wald
from analysis.mixed.output.methods_paragraph import fact
from analysis.mixed.output.results_paragraph import statistic_in_words
from analysis.mixed.output.size_paragraph import familiar_size, in_unit, interval
from analysis.prose import counted, degrees, estimates, number, p_clause, spoken

MAX_REPORTED = 24
METHODS = {"holm": "Holm", "bonferroni": "Bonferroni", "sidak": "Šidák"}
PLACED = ("estimate", "ci_low", "ci_high")


def subject(hypothesis: Hypothesis) -> str:
    """Name what is tested, so that it can follow "the"."""
    if hypothesis.kind == "chance":
        return "overall mean" if hypothesis.name == OVERALL else f"mean for {hypothesis.name}"
    if hypothesis.kind == "simple":
        return f"simple effect {hypothesis.name}"
    if hypothesis.kind == "control":
        return f"difference from the control, {hypothesis.name},"
    if hypothesis.name == hypothesis.written:
        return f"contrast {hypothesis.name}"
    planned = "planned " if hypothesis.kind == "planned" else ""
    return f"{planned}contrast “{hypothesis.name}” ({hypothesis.written})"


def planned_hypotheses(hypotheses: Sequence[Hypothesis], unit: str) -> Iterator[str]:
    """State the hypotheses for a preregistration. `unit` is that of the bounds of equivalence."""
    for family in dict.fromkeys(each.family for each in hypotheses):
        members = [each for each in hypotheses if each.family == family]
        first, names = members[0], "; ".join(each.name for each in members)
        if first.kind == "planned":
            yield from (f"Planned contrast “{each.name}”: {each.written}." for each in members)
        elif first.kind == "control":
            yield f"Comparisons with the control {named(first.cells[1][1], first.unclear)}: {names}."
        elif first.kind == "simple":
            yield f"Simple effects of {spoken(next(iter(first.cells[0][1])))}: {names}."
        elif first.kind == "chance":
            yield f"Means that are compared with chance, which is {first.value:g}: {names}."
        else:
            for each in members:
                yield f"The {subject(each)} is tested for equivalence, within ±{each.value:g}{in_unit(unit)}."


def corrections(hypotheses: Sequence[Hypothesis], adjust: str, verb: str = "were") -> Iterator[Message]:
    if families := families_in_words(hypotheses):
        method = METHODS.get(adjustment(adjust))
        yield fact(
            "Among {families}, p values {verb} {corrected}.",
            code="stated_correction",
            families=families.replace(", ", ", among ").replace(" and ", " and among "),
            verb=verb,
            corrected=f"corrected by {method}'s method" if method else "not corrected",
        )


def method(hypotheses: Sequence[Hypothesis], adjust: str) -> Iterator[Message]:
    if any(each.kind == "equivalence" for each in hypotheses):
        yield fact("Equivalence was tested by two one-sided tests (Schuirmann, 1987).", code="equivalence")
    yield from corrections(hypotheses, adjust)


def stated_sentences(
    wald: Wald, hypotheses: Sequence[Hypothesis], tables: Mapping[str, pd.DataFrame]
) -> Iterator[str]:
    for test in tables["simple"].head(MAX_REPORTED).itertuples() if "simple" in tables else ():
        if not math.isnan(test.p):
            yield (
                f"For {test.condition}, the uncorrected test of {spoken(test.factor)} gave "
                f"{statistic_in_words(test)}, {p_clause(test.p)}."
            )
    for name, sentence in (("planned", _difference), ("equivalence", _equivalence)):
        own = [each for each in hypotheses if (each.kind == "equivalence") == (name == "equivalence")]
        rows = tables[name].to_dict("records") if own else []
        for hypothesis, row in zip(own[:MAX_REPORTED], rows, strict=False):
            is_tested = not math.isnan(row["p"])
            yield sentence(wald, hypothesis, row) if is_tested else f"The {subject(hypothesis)} has no test."
        if len(own) > MAX_REPORTED:
            yield f"The table has the other {counted(len(own) - MAX_REPORTED, 'test')}."


def _evidence(row: Mapping[str, Any], confidence: float) -> str:
    pieces = []
    if math.isnan(row["estimate"]):
        pieces.append("no finite estimate; by a likelihood ratio")
    else:
        se = row.get("test_se", row["se"])
        quantity = "difference from chance" if row.get("kind") == "chance" else "estimate"
        pieces.append(f"{quantity} = {interval(row, PLACED, f'{100 * confidence:g}% CI', row['unit'])}")
        pieces.append(f"{'corrected SE' if 'test_se' in row else 'SE'} = {estimates(se, se)[0]}")
    name = "z" if math.isnan(row["df"]) else f"t({degrees(row['df'])})"
    pieces += [f"{name} = {number(row['statistic'])}", p_clause(row["p"])]
    if row["adjustment"] != "none":
        pieces.append(f"{METHODS[row['adjustment']]}-corrected {p_clause(row['p_adjusted'])}")
    return ", ".join(pieces)


def _difference(wald: Wald, hypothesis: Hypothesis, row: Mapping[str, Any]) -> str:
    is_significant = row["p_adjusted"] < 1 - wald.confidence
    verdict = "was significant" if is_significant else "was not significant"
    if hypothesis.kind == "chance":
        side = "above" if row["statistic"] > 0 else "below"
        verdict = f"was significantly {side}" if is_significant else "did not differ significantly from"
        verdict += f" the chance level of {hypothesis.value:g}"
    sentence = f"The {subject(hypothesis)} {verdict} ({_evidence(row, wald.confidence)})"
    size = familiar_size(wald.fit.model, row, f"{100 * wald.confidence:g}% CI", order=hypothesis.order)
    return (
        f"{sentence}: a difference of {size}." if size and row["unit"] != row["size_unit"] else f"{sentence}."
    )


def _equivalence(wald: Wald, hypothesis: Hypothesis, row: Mapping[str, Any]) -> str:
    verdict = "lay significantly" if row["p_adjusted"] < 1 - wald.confidence else "was not shown to lie"
    return (
        f"The {subject(hypothesis)} {verdict} within the equivalence bounds of ±{hypothesis.value:g}"
        f"{in_unit(row['unit'])} ({_evidence(row, 2 * wald.confidence - 1)})."
    )
