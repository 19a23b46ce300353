"""Factorial mixed models: a likelihood-ratio test of each term, and the model that the tests leave."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion
from analysis.mixed import tables
from analysis.mixed.cautions import FEW_LEVELS
from analysis.mixed.comparison import Comparison
from analysis.mixed.fitting import Fit, estimate, finish
from analysis.mixed.formula import Formula, RandomTerm, Terms
from analysis.mixed.inference import Wald
from analysis.mixed.model import Model, build_model
from analysis.mixed.simplify import Simplifier, written
from analysis.mixed.syntax import Name
from analysis.mixed.variables import Coding
from analysis.prose import listed

ALPHA = 0.05
MAX_FACTORS = 4
MAX_CONDITIONS = 64
Term = tuple[str, ...]


@dataclass(frozen=True)
class Factorial:
    """A response, modelled by factors and all their interactions."""

    response: str
    family: str
    factors: Sequence[str]
    groups: Sequence[str]
    slope: str | None = None
    """A number that is crossed with the factors, and has a random slope by each group. Then only its terms
    are tested, and every term of two variables or fewer stays."""
    reference: Mapping[str, str] = field(default_factory=dict)
    reml: bool = False
    """Whether the reduced model is estimated by REML. Tests never are."""


@dataclass
class Findings:
    full: Fit
    reduced: Fit
    tests: pd.DataFrame
    warnings: list[str]

    @property
    def summary(self) -> dict[str, object]:
        fit = self.reduced
        shape = {"formula": written(fit.model.formula), "reml": fit.reml, "n": fit.model.rows}
        return shape | {key: tables.measures(fit)[key] for key in ("loglik", "converged", "singular")}

    def tables(self, prefix: str = "") -> dict[str, pd.DataFrame]:
        found = {
            "lrt": self.tests,
            "fixed": tables.coefficient_tables(wald(self.reduced))[0],
            "random": tables.variance_tables(self.reduced)[0],
            "fixed_full": tables.coefficient_tables(wald(self.full))[0],
        }
        return {prefix + name: table for name, table in found.items()}


def wald(fit: Fit) -> Wald:
    return Wald(fit, "t" if fit.model.family == "gaussian" else "z")


def check_references(frame: pd.DataFrame, factors: Sequence[str], reference: Mapping[str, str]) -> None:
    for name, level in reference.items():
        if name not in factors:
            raise FlorpError(f"--reference names '{name}', which is no factor. {suggestion(name, factors)}")
        if level not in (levels := list(frame[name].unique())):
            raise FlorpError(f"The factor '{name}' has no level '{level}'. {suggestion(level, levels)}")


def fit_factorial(frame: pd.DataFrame, design: Factorial, tick: Callable[[], None]) -> Findings:
    """Raises FlorpError, with the reason, where the rows support no model."""
    frame = frame.dropna(subset=[design.response, *filter(None, [design.slope])])
    if frame[design.response].nunique() < 2:
        raise FlorpError("The outcome never varies." if len(frame) else "No answer has this outcome.")
    factors = [name for name in design.factors if frame[name].nunique() > 1]
    if len(factors) > MAX_FACTORS or np.prod([frame[name].nunique() for name in factors]) > MAX_CONDITIONS:
        raise FlorpError(
            f"The limit is {MAX_FACTORS} factors and {MAX_CONDITIONS} conditions. Name fewer in --factors."
        )
    groups, warnings = _usable_groups(frame, design)
    reference = {name: level for name, level in design.reference.items() if name in factors}
    reference = {name: level for name, level in reference.items() if (frame[name] == level).any()}
    variables = [*filter(None, [design.slope]), *factors]
    terms = [term for size in range(1, len(variables) + 1) for term in combinations(variables, size)]
    effects = Terms(True, ((Name(design.slope),),) if design.slope else ())
    random = tuple(RandomTerm(effects, (Name(group),)) for group in groups)
    fits = _Fits(frame, design, Coding(factors, "treatment", reference), terms, random, tick)
    warnings += fits.changes

    tested = [term for term in terms if not design.slope or design.slope in term]
    ratios = {term: fits.test(term) for term in tested}
    tests = tables.ratio_table({":".join(term): ratio for term, ratio in ratios.items() if ratio.df})
    if untestable := [":".join(term) for term, ratio in ratios.items() if not ratio.df]:
        warnings.append(f"There is no test of {listed(untestable)}, for some conditions have no answers.")
    if unsound := list(tests["term"][tests["p"].isna()]):
        warnings.append(f"The test of {listed(unsound)} has no p value, for a fit did not reach its maximum.")
    # A term goes only on the evidence of a sound test.
    wanted = [term for term, ratio in ratios.items() if ratio.df and not ratio.p >= ALPHA]
    kept = [
        term
        for term in terms
        if any(set(term) <= set(each) for each in wanted) or (design.slope and len(term) <= 2)
    ]
    full, reduced = finish(fits.full, tick), fits.of(kept)
    reduced = estimate(reduced.model, reml=design.reml, theta=reduced.theta, tick=tick)
    return Findings(full, reduced, tests, [*warnings, *_cautions(reduced, full)])


def _usable_groups(frame: pd.DataFrame, design: Factorial) -> tuple[list[str], list[str]]:
    """The groups that have a variance to estimate, and why the others do not."""
    groups: list[str] = []
    notes = []
    for group in design.groups:
        levels = frame[group].nunique()
        same = [
            each for each in groups if frame[each].nunique() == frame.groupby([each, group]).ngroups == levels
        ]
        if levels == 1 or same:
            continue
        if levels * (2 if design.slope else 1) >= len(frame):
            notes.append(f"There is no random effect by {group}, since each has too few answers.")
        else:
            groups.append(group)
    if not groups:
        raise FlorpError("There are too few participants and items to estimate how they vary.")
    return groups, notes


class _Fits:
    """Maximum-likelihood fits of sets of terms, all with the random effects that the full model supports."""

    def __init__(
        self,
        frame: pd.DataFrame,
        design: Factorial,
        coding: Coding,
        terms: list[Term],
        random: tuple[RandomTerm, ...],
        tick: Callable[[], None],
    ) -> None:
        self._frame, self._family, self._coding, self._terms, self._tick = (
            frame,
            design.family,
            coding,
            terms,
            tick,
        )
        self._formula = Formula(Name(design.response), Terms(True, ()), (), random)
        model = self._model(terms)
        steps = Simplifier(model, False, tick).steps(model.response)
        self.full = steps[-1].fit
        self._formula = replace(self._formula, random=self.full.model.formula.random)
        self._fits = {frozenset(terms): self.full}
        changes = ", and then ".join(step.change for step in steps[1:])
        self.changes = [f"The first fit was singular or did not converge, so Florp {changes}."] * bool(
            changes
        )

    def _model(self, terms: Sequence[Term]) -> Model:
        fixed = Terms(True, tuple(tuple(map(Name, term)) for term in terms))
        formula = replace(self._formula, fixed=fixed)
        return build_model(self._frame, formula, self._family, None, self._coding)

    def of(self, terms: Sequence[Term]) -> Fit:
        if (key := frozenset(terms)) not in self._fits:
            model = self._model(terms)
            self._fits[key] = estimate(model, reml=False, theta=self.full.theta, exact=False, tick=self._tick)
        return self._fits[key]

    def test(self, term: Term) -> Comparison:
        """Type II: the term is added to all those that do not contain it."""
        larger = [each for each in self._terms if not set(term) < set(each)]
        return Comparison(self.of([each for each in larger if each != term]), self.of(larger))


def _cautions(reduced: Fit, full: Fit) -> Iterator[str]:
    if not (reduced.converged and full.converged):
        yield "A fit did not converge, so do not rely on its estimates."
    if reduced.separated or full.separated:
        yield (
            "In some condition the outcome is always the same, so some coefficients have no finite estimate. "
            "The likelihood-ratio tests are still usable."
        )
    if flat := list(dict.fromkeys(reduced.model.effects[index].group for index in reduced.singular_terms)):
        yield f"The fit is singular: an effect has no variance of its own by {listed(flat)}."
    for group, count in reduced.model.group_sizes.items():
        if count < FEW_LEVELS:
            yield f"With only {count} levels of {group}, its variance is poorly estimated."
