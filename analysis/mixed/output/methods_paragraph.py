"""What was done to fit and test a model, as sentences for a paper's methods."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from analysis.messages import Message, as_message
from analysis.mixed.defaults.default_formula import FEW_LEVELS, DefaultModel
from analysis.mixed.defaults.simplify import Attempt, random_effects_of, trouble
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.syntax import is_comparison
from analysis.mixed.formula.terms import label
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.marginal_means import condition_of, conditions
from analysis.mixed.inference.wald import RATIO, Wald
from analysis.mixed.output.words import (
    change_in_words,
    group_name,
    measure_name,
    model_name,
    nested_term_name,
    random_effects_named,
    terms_named,
    variable_name,
)
from analysis.prose import counted, listed, spoken
from analysis.references import cite

CITED = {
    "maximal": ["barr2013"],
    "all_slopes": ["barr2013"],
    "equivalence": ["schuirmann1987"],
    "sampling": ["vehtari2021"],
    "bayes_factors": ["wagenmakers2010", "lee2013"],
}
"""The works that a sentence cites, by the sentence's code."""
COUNTABLE = (
    "participant",
    "item",
    "verb",
    "participation",
    "training set",
    "subject",
    "annotator",
    "rater",
    "sentence",
    "word",
)
MOST_CODED_LEVELS = 12
CODINGS = {"helmert": "Helmert", "successive": "successive-difference"}
fact = partial(Message, severity="note")


def method(
    wald: Wald,
    steps: Sequence[Attempt],
    default: DefaultModel | None,
    response: str = "",
    fixed_groups: Mapping[str, int] | None = None,
) -> Iterator[Message]:
    """Describe the model and its fit, but not its tests. `response` overrides the response's name."""
    fixed_groups = default.fixed_groups if default else fixed_groups or {}
    fit, model = wald.fit, wald.fit.model
    how = "REML" if fit.reml else "maximum likelihood"
    if model.family != "gaussian" and model.effects:
        how += " with the Laplace approximation"
    yield from _opening(model, response, fixed_groups, how)
    if default:
        yield from starting_point(default, is_final=len(steps) == 1)
    yield from treated_as_fixed(fixed_groups)
    yield from simplification(steps)
    yield from structure(model, is_simplified=len(steps) > 1)
    for group, count in _random_groups(model).items():
        if count < FEW_LEVELS:
            template = "With only {levels}, the variance by {group} is poorly estimated."
            yield fact(
                template, code="small_group", levels=_counted_levels(group, count), group=spoken(group)
            )
    if not fit.converged:
        yield fact("The fit did not converge.", code="not_converged")
    elif fit.singular:
        yield fact("The fit was singular.", code="singular")


def bayesian_model(model: Model, default: DefaultModel | None) -> Iterator[Message]:
    fixed_groups = default.fixed_groups if default else {}
    yield from _opening(model, "", fixed_groups, "Bayesian inference")
    if default:
        yield from starting_point(default, is_final=len(model.effects) <= len(default.slopes))
    yield from treated_as_fixed(fixed_groups)
    yield from structure(model, is_simplified=False)


def _opening(model: Model, response: str, fixed_groups: Mapping[str, int], how: str) -> Iterator[Message]:
    yield fact(
        "We modelled {response} with a {model} in Florp, fitted to {sample} by {how}.",
        code="model",
        response=response or _response(model),
        model=model_name(model.family, model.response.link, bool(model.effects)),
        sample=_sample(model, fixed_groups),
        how=how,
    )
    for note in map(as_message, model.variables.notes):
        if note.code == "missing_left_out":
            template = "That left out {count:,} of {total:,} observations for missing values ({counts})."
            yield fact(template, code="missing_values", **note.values)


def references(sentences: Sequence[str]) -> list[str]:
    """The works that these sentences cite."""
    return cite(*(key for each in sentences for key in CITED.get(as_message(each).code, ())))


def _response(model: Model) -> str:
    name = measure_name(model)
    return f"the {name}" if name.startswith(("odds", "proportion", "ratings", "responses")) else name


def _random_groups(model: Model) -> dict[str, int]:
    """Count each random group's levels. Leave out a group that stands for a factor's slope."""
    return {
        name: len(effects.levels)
        for term, effects in zip(model.formula.random, model.effects, strict=True)
        if ":".join(random_effects_of(term, model.variables.factors).group) == (name := term.name)
    }


def _sample(model: Model, fixed_groups: Mapping[str, int]) -> str:
    sizes = {**_random_groups(model), **fixed_groups}
    counts = [_counted_levels(name, count) for name, count in sizes.items()]
    rows = counted(model.rows, "observation")
    return f"{rows} from {listed(counts)}" if counts else rows


def _counted_levels(group: str, count: int) -> str:
    name = group_name(group.split(":"))
    return (
        counted(count, name.lower()) if name.lower() in COUNTABLE else f"{counted(count, 'level')} of {name}"
    )


def starting_point(default: DefaultModel, is_final: bool) -> Iterator[Message]:
    """Describe the default model. Call it maximal only if it is maximal and is also the final model."""
    if any(default.slopes.values()):
        if is_final and not (default.uncorrelated or default.fixed_groups):
            template = (
                "Its random effects were the maximal ones that the design justifies (Barr et al., 2013)."
            )
            yield fact(template, code="maximal")
        else:
            yield fact(
                "We began with every random slope by {groups} that the design allows (Barr et al., 2013).",
                code="all_slopes",
                groups=listed([spoken(name) for name, slopes in default.slopes.items() if slopes]),
            )
    if default.uncorrelated:
        yield fact(
            "The slopes by {groups} were too many to estimate their correlations.",
            code="too_many_slopes",
            groups=listed(list(map(spoken, default.uncorrelated))),
        )


def treated_as_fixed(groups: Mapping[str, int]) -> Iterator[Message]:
    for group, count in groups.items():
        yield fact(
            "With only {levels}, too few to estimate a variance, we treated {group} as fixed, so the "
            "tests hold for {these} alone.",
            code="fixed_group",
            levels=_counted_levels(group, count),
            group=spoken(group),
            these="that one" if count == 1 else "these",
        )


def simplification(steps: Sequence[Attempt]) -> Iterator[Message]:
    if len(steps) > 1:
        yield fact(
            "Because the first fit {trouble}, we {changes}.",
            code="simplified",
            trouble=trouble(steps[0].fit),
            changes=", and then ".join(map(change_in_words, steps[1:])),
        )


def structure(model: Model, is_simplified: bool) -> Iterator[Message]:
    formula, factors = model.formula, model.variables.factors
    fixed = f"fixed effects of {_fixed_terms(model)}" if formula.fixed.terms else "no predictors"
    if formula.offsets:
        fixed += f", with {listed(list(map(variable_name, formula.offsets)))} as an offset"
    yield fact(
        "The {model} had {fixed}.",
        code="fixed_effects",
        model="final model" if is_simplified else "model",
        fixed=fixed,
    )
    if formula.random:
        named = random_effects_named(formula.random, factors)
        yield fact("It had {random}.", code="random_effects", random=named)
    if any(":".join(random_effects_of(term, factors).group) != term.name for term in formula.random):
        yield fact(
            "A slope of a factor had one variance for all its levels, and no correlations.",
            code="one_variance",
        )
    yield from _coding(model)


def _coding(model: Model) -> Iterator[Message]:
    """Say how the factors were coded, without which their coefficients cannot be read."""
    contrasts, fixed = model.variables.coding.contrasts, model.formula.fixed
    described = [
        f"{variable_name(node)} ({_codes(factor)})"
        for node, factor in model.values.items()
        if isinstance(factor, Factor) and factor.coding == contrasts and not is_comparison(node)
        if fixed.intercept and (node,) in fixed.terms and len(factor.levels) <= MOST_CODED_LEVELS
    ]
    if described:
        template = "The levels of {factors} had {contrasts} contrasts."
        yield fact(
            template, code="coding", factors=listed(described), contrasts=CODINGS.get(contrasts, contrasts)
        )


def _codes(factor: Factor) -> str:
    if factor.levels[2:]:
        return ", ".join(factor.levels)
    codes = (f"{code:zg}".replace("-", "−") for code in factor.contrasts()[0][:, 0])
    return ", ".join(f"{level}: {code}" for level, code in zip(factor.levels, codes, strict=True))


def _fixed_terms(model: Model) -> str:
    terms = model.formula.fixed.terms
    nesting = {term: nesting_factors(model, term) for term in terms}
    if not any(nesting.values()):
        return terms_named(terms)
    return listed([nested_term_name(term, outer) for term, outer in nesting.items()])


def test_name(family: str, test: str, is_mixed: bool, by_ratio: bool = False) -> str:
    if by_ratio:
        return "likelihood-ratio tests of maximum-likelihood fits"
    if test == "z" or not (is_mixed or family == "gaussian"):
        return "Wald tests"
    if family == "gaussian":
        return "t and F tests with Satterthwaite's degrees of freedom" if is_mixed else "t and F tests"
    return (
        "Wald t and F tests, with standard errors corrected by restricted (REML) estimates of the variances, "
        "and with Satterthwaite's degrees of freedom"
    )


def tests(wald: Wald, table: pd.DataFrame, by_ratio: bool = False) -> Iterator[Message]:
    """Describe how the table's terms were tested. `by_ratio` means by plain likelihood-ratio tests."""
    model = wald.fit.model
    if len(table):
        name = test_name(
            model.family, "t" if wald.is_t else "z", bool(model.effects) or model.has_counts, by_ratio
        )
        yield fact("Terms were tested by type III {tests}.", code="tests", tests=name)
    if wald.is_t and not by_ratio and model.tested_structure is not model.structure:
        yield fact("The tests allowed for overdispersion by a variance for each row.", code="overdispersion")
    factors, terms = conditions(model), model.formula.fixed.terms
    tested = [set(term) for term in terms if label(term) in set(table["term"])]
    held = [node for term in terms for node in term if any(each <= set(term) - {node} for each in tested)]
    if numbers := [node for node in dict.fromkeys(held) if condition_of(node, factors) is None]:
        yield fact(
            "Terms that interact with {numbers} were tested at its mean.",
            code="tested_at_mean",
            numbers=" or ".join(map(variable_name, numbers)),
        )
    if (table["test"] == RATIO).any() and not by_ratio:
        yield fact(
            "Where separation, as of a condition at ceiling or floor, left an effect no finite estimate, "
            "a likelihood ratio took the Wald statistic's place.",
            code="separation",
        )
    elif wald.fit.separated:
        yield fact("Because of separation, some coefficients have no finite estimate.", code="separation")
