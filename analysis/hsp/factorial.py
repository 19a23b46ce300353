"""The design and the findings of an HSP mixed model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import pandas as pd

from analysis.messages import Message
from analysis.mixed.defaults.simplify import written
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.formula.syntax import Name
from analysis.mixed.inference.effect_sizes import term_effects
from analysis.mixed.inference.wald import RATIO, Wald
from analysis.mixed.output import results_paragraph, tables
from analysis.prose import listed

TOO_FEW = "There are too few participants and items to estimate how they vary."
Term = tuple[str, ...]


@dataclass(frozen=True)
class Factorial:
    """A response, modelled by factors and all their interactions."""

    response: str
    in_words: str
    """The response's name in a paper."""
    measure: str
    """A short name for the response, which can follow the word "higher"."""
    family: str
    factors: Sequence[str]
    groups: Sequence[str]
    slope: str | None = None
    """A numeric predictor that is crossed with the factors and has a random slope by each group."""
    reference: Mapping[str, str] = field(default_factory=dict)

    @property
    def terms(self) -> list[Term]:
        variables = [*filter(None, [self.slope]), *self.factors]
        return [term for size in range(1, len(variables) + 1) for term in combinations(variables, size)]

    @property
    def tested(self) -> list[Term]:
        """The terms to test. If there is a slope, only the terms that contain it are tested."""
        return [term for term in self.terms if not self.slope or self.slope in term]


@dataclass
class FactorialResult:
    design: Factorial
    full: Wald
    reported: Wald
    """The full model, or the reduced model if White's method dropped terms."""
    tests: pd.DataFrame
    method: list[Message]
    """The sentences for a paper's methods section."""
    warnings: list[str]

    @property
    def summary(self) -> dict[str, object]:
        fit = self.reported.fit
        shape = {"formula": written(fit.model.formula), "reml": fit.reml, "n": fit.model.rows}
        return shape | {key: tables.measures(fit)[key] for key in ("loglik", "converged", "singular")}

    def tables(self, prefix: str = "") -> dict[str, pd.DataFrame]:
        found = {
            "lrt": self.tests,
            "fixed": tables.coefficient_tables(self.reported)[0],
            "random": tables.variance_tables(self.reported.fit)[0],
            "fixed_full": tables.coefficient_tables(self.full)[0],
        }
        return {prefix + name: table for name, table in found.items()}

    def sentences(self) -> list[str]:
        effects = term_effects(self.full, [tuple(map(Name, term)) for term in self.design.tested])
        found = results_paragraph.term_sentences(self.full, self.tests, effects, self.design.measure)
        return [*self.method, *dict.fromkeys(found)]


def fit_cautions(design: Factorial, tests: pd.DataFrame, *fits: Fit) -> Iterator[Message]:
    tested = set(tests["term"][tests["df"] > 0])
    if untestable := [name for name in map(":".join, design.tested) if name not in tested]:
        template = "There is no test of {terms}, for some conditions have no answers."
        yield Message(template, code="untestable_term", terms=listed(untestable))
    if unsound := list(tests["term"][tests["p"].isna() & (tests["test"] == RATIO)]):
        template = "The test of {terms} has no p value, for a fit did not reach its maximum."
        yield Message(template, code="unsound_ratio", terms=listed(unsound))
    if not all(fit.converged for fit in fits):
        yield Message("A fit did not converge, so do not rely on its estimates.", code="not_converged")
    if any(fit.separated for fit in fits):
        yield Message(
            "In some condition the outcome is always the same, so some coefficients have no finite estimate. "
            "A term that those conditions could hide is tested in the others.",
            code="separation",
        )
