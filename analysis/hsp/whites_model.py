"""White's (2015) models, for replications. Type II likelihood-ratio tests decide which terms are kept."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from analysis.errors import FlorpError
from analysis.hsp.factorial import TOO_FEW, Factorial, FactorialResult, Term, fit_cautions
from analysis.messages import Message
from analysis.mixed.defaults.default_formula import FEW_LEVELS
from analysis.mixed.defaults.simplify import Simplifier
from analysis.mixed.fit.fitting import Fit, estimate, finish
from analysis.mixed.fit.model import Model, build_model
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.wald import Wald
from analysis.mixed.output import methods_paragraph, tables
from analysis.mixed.output.warnings import simplification_note

ALPHA = 0.05
AS_PUBLISHED = methods_paragraph.fact(
    "This is the model of White (2015), whose random effects leave the conditions without error terms of "
    "their own, so its tests hold for these very materials alone.",
    code="whites_model",
)
SELECTION = methods_paragraph.fact(
    "Terms were tested by type II likelihood-ratio tests. The reduced model dropped those with p ≥ .05, and "
    "its own intervals and p values make no allowance for that selection.",
    code="selection",
)


def fit_as_white(
    frame: pd.DataFrame, design: Factorial, coding: Coding, tick: Callable[[], None]
) -> FactorialResult:
    """If the design has a slope, terms of one or two variables always stay and the reduced fit is by ML."""
    groups, warnings = _usable_groups(frame, design)
    effects = Terms(True, ((Name(design.slope),),) if design.slope else ())
    fits = _Fits(frame, design, coding, tuple(RandomTerm(effects, (Name(each),)) for each in groups), tick)
    ratios = {term: fits.test(term) for term in design.tested}
    tests = tables.ratio_table({":".join(term): ratio for term, ratio in ratios.items() if ratio.df})
    # A term whose test has no p value is kept.
    wanted = [term for term, ratio in ratios.items() if ratio.df and not ratio.p >= ALPHA]
    kept = [
        term
        for term in design.terms
        if any(set(term) <= set(each) for each in wanted) or (design.slope and len(term) <= 2)
    ]
    full, reduced = finish(fits.full, tick), fits.of(kept)
    reduced = estimate(reduced.model, reml=not design.slope, theta=reduced.theta, tick=tick)
    warnings += [AS_PUBLISHED.as_severity("warning"), *simplification_note(fits.steps)]
    warnings += fit_cautions(design, tests, full, reduced)
    template = "With only {count} levels of {group}, its variance is poorly estimated."
    for group, count in reduced.model.group_sizes.items():
        if count < FEW_LEVELS:
            warnings.append(Message(template, code="small_group", group=group, count=count))
    full_wald, reduced_wald = (
        Wald(fit, "t" if design.family == "gaussian" else "z") for fit in (full, reduced)
    )
    sentences = [
        *methods_paragraph.method(full_wald, fits.steps, None, design.in_words),
        AS_PUBLISHED,
        SELECTION,
    ]
    return FactorialResult(design, full_wald, reduced_wald, tests, sentences, warnings)


def _usable_groups(frame: pd.DataFrame, design: Factorial) -> tuple[list[str], list[str]]:
    """Return the groups whose variance can be estimated, and warnings about those with too few answers."""
    groups: list[str] = []
    notes: list[str] = []
    for group in design.groups:
        levels = frame[group].nunique()
        same = [
            each for each in groups if frame[each].nunique() == frame.groupby([each, group]).ngroups == levels
        ]
        if levels == 1 or same:
            continue
        if levels * (2 if design.slope else 1) >= len(frame):
            template = "There is no random effect by {group}, since each has too few answers."
            notes.append(Message(template, code="too_few_answers_each", group=group))
        else:
            groups.append(group)
    if not groups:
        raise FlorpError(TOO_FEW, code="no_random_effects")
    return groups, notes


class _Fits:
    """Maximum-likelihood fits of sets of terms, all with the random effects that the full model supports."""

    def __init__(
        self,
        frame: pd.DataFrame,
        design: Factorial,
        coding: Coding,
        random: tuple[RandomTerm, ...],
        tick: Callable[[], None],
    ) -> None:
        self._frame, self._design, self._coding, self._tick = frame, design, coding, tick
        self._formula = Formula(Name(design.response), Terms(True, ()), (), random)
        model = self._model(design.terms)
        self.steps = Simplifier(model, False, tick).steps(model.response)
        self.full = self.steps[-1].fit
        self._formula = replace(self._formula, random=self.full.model.formula.random)
        self._fits = {frozenset(design.terms): self.full}

    def _model(self, terms: Sequence[Term]) -> Model:
        fixed = Terms(True, tuple(tuple(map(Name, term)) for term in terms))
        formula = replace(self._formula, fixed=fixed)
        return build_model(self._frame, formula, self._design.family, None, self._coding)

    def of(self, terms: Sequence[Term]) -> Fit:
        if (key := frozenset(terms)) not in self._fits:
            model = self._model(terms)
            self._fits[key] = estimate(model, reml=False, theta=self.full.theta, exact=False, tick=self._tick)
        return self._fits[key]

    def test(self, term: Term) -> Comparison:
        """Make a type II test: add the term to the model of all terms that do not contain it."""
        larger = [each for each in self._design.terms if not set(term) < set(each)]
        return Comparison(self.of([each for each in larger if each != term]), self.of(larger))
