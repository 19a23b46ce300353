"""What a model found, as sentences for a paper: each term's test, direction and size, and the means."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import Call, Name
from analysis.mixed.formula.terms import Term, label
from analysis.mixed.inference import marginal_means
from analysis.mixed.inference.effect_sizes import Differences, Effect, effect_of
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.response_scale import response_unit
from analysis.mixed.inference.wald import WHERE_VARIED, Wald
from analysis.mixed.output.words import (
    measure_name,
    random_effects_named,
    term_name,
    terms_named,
    variable_name,
)
from analysis.prose import capitalised, counted, degrees, estimates, listed, number, p_clause

MAX_TERMS = 15
MAX_LISTED = 8
# Keyed by a term's number of slopes and its number of two-level factors.
KINDS = {(0, 1): "difference", (1, 0): "slope", (0, 2): "difference of differences", (1, 1): "difference"}
UNITS = {"logit": " log odds", "probit": " probits", "log": " log units", "identity": ""}
OBSERVED = {
    "binomial": "proportions",
    "poisson": "mean counts",
    "ordinal": "mean ratings",
    "gaussian": "means",
}
EXPECTED = {"binomial": "probabilities", "poisson": "expected counts", "ordinal": "expected ratings"}


def term_sentences(
    wald: Wald, tests: pd.DataFrame, effects: dict[str, Effect], measure: str = ""
) -> Iterator[str]:
    """Report each term in `tests`. `measure` overrides the response's name, as in "higher accuracy"."""
    model = wald.fit.model
    terms = {label(term): term for term in model.formula.fixed.terms}
    for test in tests.head(MAX_TERMS).itertuples():
        subject, effect = term_subject(model, terms[test.term]), effects.get(test.term)
        is_partial = test.test == WHERE_VARIED
        if math.isnan(test.p):
            why = ", since conditions at ceiling or floor could hide it" if is_partial else ""
            yield f"{subject} could not be tested{why}."
            continue
        is_significant = test.p < 1 - wald.confidence
        verdict = f"{subject} was {'significant' if is_significant else 'not significant'}"
        if is_partial:
            verdict += " in the conditions that were not at ceiling or floor"
        if effect and not effect.across and (is_partial or np.isnan(effect.signs[0])):
            # Some conditions have no rows or no variation, so only simple effects have a size.
            others = _interacting(model, effect)
            effect = effect_of(wald, effect.term, effect.slopes, effect.pairs, others) if others else None
        if effect is None or effect.across:
            yield f"{verdict} ({statistic_in_words(test)}, {p_clause(test.p)})."
            if effect:
                yield from _level_sentences(wald, effect)
        else:
            direction = _direction(model, effect, measure or measure_name(model)) if is_significant else ""
            yield f"{verdict}{direction} ({_size(wald, effect, test, bool(direction))}, {p_clause(test.p)})."
            if len(effect.pairs) > 1 and not effect.slopes and math.isnan(effect.table["estimate"].iloc[0]):
                yield f"The observed {_observed(model, list(effect.pairs))}."
    if len(tests) > MAX_TERMS:
        yield f"The table has the other {counted(len(tests) - MAX_TERMS, 'term')}."


def _interacting(model: Model, effect: Effect) -> list[str]:
    """The other factors of the interactions that contain this term."""
    factors = marginal_means.conditions(model)
    nodes = (node for term in model.formula.fixed.terms if set(effect.term) < set(term) for node in term)
    names = dict.fromkeys(
        marginal_means.condition_of(node, factors) for node in nodes if node not in effect.term
    )
    return [name for name in names if name]


def term_subject(model: Model, term: Term) -> str:
    nesting = nesting_factors(model, term)
    inner = [node for node in term if node not in nesting]
    if not inner:
        return f"The variation among the combinations of {listed(list(map(variable_name, term)))}"
    subject = f"The {term_name(inner)} interaction" if inner[1:] else f"The effect of {term_name(inner)}"
    if nesting:
        subject += f", nested within {listed(list(map(variable_name, nesting)))},"
    return subject


def statistic_in_words(test: Any) -> str:
    if math.isnan(getattr(test, "den_df", math.nan)):
        return f"χ²({test.df:.0f}) = {test.statistic:.2f}"
    return f"F({test.df}, {degrees(test.den_df)}) = {test.statistic:.2f}"


def _is_reversed(effect: Effect) -> bool:
    """Whether to name the last pair of levels in reverse, so that the difference is positive."""
    return bool(effect.pairs) and len(effect.slopes) + len(effect.pairs) <= 2 and effect.signs[0] < 0


def _direction(model: Model, effect: Effect, measure: str) -> str:
    """Return text such as ", with higher ratings for short than for long"."""
    slopes, pairs = list(map(variable_name, effect.slopes)), _pairs(model, effect)
    if len(slopes) + len(pairs) > 2 or abs(effect.signs[0]) != 1:
        return ""
    if pairs:
        low, high = pairs.pop()[:: -1 if _is_reversed(effect) else 1]
        word, where = "higher", f"for {high} than for {low}"
    else:
        word, where = "higher" if effect.signs[0] > 0 else "lower", f"at higher values of {slopes.pop()}"
    if not slopes and not pairs:
        return f", with {word} {measure} {where}"
    what = f"the slope of {slopes[0]}" if slopes else f"the difference {_minus(*pairs[0])}"
    units = UNITS[model.response.link]
    return f": {f'in{units}, ' if units else ''}{what} was {word} {where}"


def _pairs(model: Model, effect: Differences) -> list[list[str]]:
    return [[_level(model, name, level) for level in levels] for name, levels in effect.pairs.items()]


def _level(model: Model, factor: str, level: str) -> str:
    """Name a level. One that is unclear alone, such as a number, gets its factor's name too."""
    unclear = marginal_means.unclear_levels(marginal_means.conditions(model))
    needs_name = factor in model.variables.numeric or level in unclear
    return f"{variable_name(Name(factor))} = {level}" if needs_name else level


def _minus(first: str, second: str) -> str:
    return " − ".join(f"[{level}]" if " " in level else level for level in (second, first))


def _cell(model: Model, factors: Sequence[str], levels: Sequence[str]) -> str:
    names = [_level(model, *each) for each in zip(factors, levels, strict=True)]
    return "/".join(names) if names == list(levels) or len(names) == 1 else f"[{', '.join(names)}]"


def _size(wald: Wald, effect: Effect, test: Any, has_direction: bool) -> str:
    """Give the estimate and interval, or else the observed means, followed by the test statistic."""
    model, row = wald.fit.model, effect.table.iloc[0]
    if math.isnan(row["estimate"]):
        is_plain = len(effect.pairs) == 1 and not effect.slopes
        observed = _observed(model, list(effect.pairs), _interacting(model, effect)) if is_plain else ""
        return f"observed {observed}; {statistic_in_words(test)}" if observed else statistic_in_words(test)
    sign = -1 if _is_reversed(effect) else 1
    se = row.get("test_se", row["se"])
    low, high = sorted([sign * row["ci_low"], sign * row["ci_high"]])
    shown = estimates(se, sign * row["estimate"], se, low, high)
    kind = KINDS.get((len(effect.slopes), len(effect.pairs))) if has_direction else None
    pieces = [
        f"{kind or quantity(model, effect, sign)} = {shown[0]}{UNITS[model.response.link]}",
        f"{'corrected SE' if 'test_se' in row else 'SE'} = {shown[1]}",
        f"{100 * wald.confidence:g}% CI [{shown[2]}, {shown[3]}]",
    ]
    response = model.formula.response
    is_ratio = not effect.slopes and isinstance(response, Call) and response.head != "log1p"
    if is_ratio and (back := marginal_means.antilog(response)):
        pieces.insert(1, f"a ratio of {number(float(back(sign * row['estimate'])), 3)}")
    if hasattr(test, "den_df") and math.isclose(row["p"], test.p, rel_tol=1e-5):
        name = f"t({degrees(row['df'])})" if wald.is_t else "z"
        return ", ".join([*pieces, f"{name} = {number(sign * row['statistic'])}"])
    return ", ".join([*pieces, statistic_in_words(test)])


def quantity(model: Model, effect: Differences, sign: int = 1) -> str:
    pairs = _pairs(model, effect)
    if pairs:
        pairs[-1] = pairs[-1][::sign]
    pieces = [f"slope of {variable_name(node)}" for node in effect.slopes]
    pieces += [_minus(*pair) for pair in pairs]
    return " × ".join(f"({piece})" for piece in pieces) if pieces[1:] else pieces[0]


def _level_sentences(wald: Wald, effect: Effect) -> Iterator[str]:
    """Report a value for each level, because a term with several degrees of freedom has no single size."""
    model = wald.fit.model
    if not effect.contrast:
        yield from mean_sentences(wald, effect.across)
        return
    cells = marginal_means.marginal_means(model, effect.across).cells.to_numpy()
    known = [
        (row.estimate, estimates(row.se, row.estimate)[0], _cell(model, effect.across, cell))
        for row, cell in zip(effect.table.itertuples(), cells, strict=True)
        if not math.isnan(row.estimate)
    ]
    if known:
        what = quantity(model, effect)
        what = f"The {what}" if effect.slopes and not effect.pairs else f"The difference {what}"
        units = UNITS[model.response.link]
        yield f"{what}{f', in{units},' if units else ''} {_values_in_words(known, 'was')}."
    if (
        len(known) < len(cells)
        and not effect.slopes
        and (observed := _observed(model, [*effect.across, *effect.pairs]))
    ):
        yield f"The observed {observed}."


def _values_in_words(cells: Sequence[tuple[float, str, str]], verb: str) -> str:
    """List the cells, or give their range if there are many. A cell is (value, value as text, name)."""
    if len(cells) <= MAX_LISTED:
        return f"{verb} {listed([f'{value} for {name}' for _, value, name in cells])}"
    (_, low, lowest), (_, high, highest) = min(cells), max(cells)
    return f"ranged from {low} for {lowest} to {high} for {highest}"


def _observed(model: Model, by: Sequence[str], over: Sequence[str] = ()) -> str:
    """Report the observed means. As in the tests, the levels of the factors in `over` count equally."""
    by = [name for name in marginal_means.conditions(model) if name in by]
    cells = marginal_means.marginal_means(model, by).cells.to_numpy()
    values = marginal_means.observed_means(model, [*by, *over]).reshape(len(cells), -1).mean(axis=1)
    known = [
        (value, _mean(value), _cell(model, by, cell))
        for value, cell in zip(values, cells, strict=True)
        if not math.isnan(value)
    ]
    return f"{OBSERVED[model.family]} {_values_in_words(known, 'were')}"


def _mean(value: float) -> str:
    """Format a mean, with a third decimal where two might round it to the ceiling or the floor."""
    return number(value, 3 if 0 < abs(value) < 0.1 or 0.99 < value < 1 else 2)


def mean_sentences(wald: Wald, by: Sequence[str]) -> Iterator[str]:
    model = wald.fit.model
    table = marginal_means.means_table(wald, marginal_means.marginal_means(model, by))
    if table["estimate"].isna().any() or wald.fit.runaway_term is not None:
        if not marginal_means.antilog(model.formula.response):
            yield f"The observed {_observed(model, by)}."
        return
    yield estimated_means(model, table, by)


def estimated_means(model: Model, table: pd.DataFrame, by: Sequence[str]) -> str:
    """The sentence for a table of means, none of which is missing."""
    if "expected" in table:
        values = [(value, _mean(value)) for value in table["expected"]]
    else:
        values = [(row.estimate, estimates(row.se, row.estimate)[0]) for row in table.itertuples()]
    levels = marginal_means.marginal_means(model, by).cells.to_numpy()
    cells = [(*value, _cell(model, by, cell)) for value, cell in zip(values, levels, strict=True)]
    if model.family != "gaussian":
        lead = "with the random effects at zero, the" if model.effects else "the"
        subject = f"{lead} {EXPECTED[model.family]}"
    else:
        subject = "transformed back from logarithms, the" if "expected" in table else "the"
        subject += " estimated means" + (", in ms," if response_unit(model) == "ms" else "")
    return f"{capitalised(subject)} {_values_in_words(cells, 'were')}."


def comparison_sentences(comparison: Comparison) -> Iterator[str]:
    if np.isnan(comparison.p):
        return
    smaller, larger = comparison.smaller.model, comparison.larger.model
    kept = {frozenset(term) for term in smaller.formula.fixed.terms}
    changes = []
    if fixed := [term for term in larger.formula.fixed.terms if frozenset(term) not in kept]:
        changes.append(f"without {terms_named(fixed)}")
    if smaller.formula.random != larger.formula.random:
        few, many = (
            random_effects_named(each.formula.random, each.variables.factors) for each in (smaller, larger)
        )
        changes.append(f"with {few or 'no random effects'}" if few != many else "with fewer correlations")
    yield (
        f"A likelihood-ratio test of the larger model against one {' and '.join(changes) or 'nested in it'} "
        f"gave χ²({comparison.df}) = {comparison.statistic:.2f}, {p_clause(comparison.p)}."
    )
