from typing import Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Names, Settings
from analysis.costs import Cost
from analysis.errors import FlorpError, InvalidValue
from analysis.mixed.formula.terms import parse_formula

FamilyName = Literal["gaussian", "binomial", "poisson", "ordinal"]
QUICKEST_REFIT_SECONDS = 0.0002


class MixedSettings(Settings):
    formula: str | None = None
    """The model in lme4's notation, such as "y ~ a * b + (1 + a | participant) + (1 | item)". By default it
    is derived from the study's design, or from the factors."""
    family: FamilyName | None = None
    """How the response is distributed. By default what suits the task; for a formula on a file, gaussian."""
    link: Literal["logit", "probit", "identity", "log"] | None = None
    """logit (the default) or probit for binomial and ordinal. gaussian has identity, and poisson log."""
    reml: bool | None = None
    """Fit a gaussian model by REML (the default) or, if false, by maximum likelihood."""
    factors: Names = []
    """With a formula, columns of numbers to treat as categories. Without one, the design's factors."""
    value: str | None = None
    """For a table with no formula, the column to model. By default correct, or else response."""
    groups: Names = []
    """For a table with no formula, its columns of participants and of items, if they have other names."""
    contrasts: Literal["treatment", "sum"] | None = None
    """How factors are coded. By default treatment with a formula, and sum in a derived model."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first, or its last with sum contrasts."""
    order: Names = []
    """The response's categories from lowest to highest; for binomial, the failure and then the success."""
    test: Literal["t", "z"] | None = None
    """t (the default) allows for the size of the sample, with Satterthwaite's df. z does not, as in glmer and
    clmm."""
    simplify: bool | None = None
    """If the fit is singular, drop the correlations and then the slopes with no variance. By default only
    in a derived model."""
    compare: str | None = None
    """A second formula, nested in the first or around it, for a likelihood-ratio test."""
    lrt: bool | None = None
    """Test each fixed term by a plain likelihood ratio too, as R's drop1 does. That takes a fit for each, and
    rejects too often with few items or participants."""
    means: Names = []
    """The factors by which to estimate means. By default as many as give 24 conditions or fewer."""
    adjust: Literal["holm", "tukey", "bonferroni", "none"] = "holm"
    """How the p values of the differences between means allow for their number."""
    bootstrap: int = Field(default=0, ge=0, le=100_000)
    """Resamples for a parametric bootstrap of the intervals, and of the test against a second formula."""
    confidence: float = Field(default=0.95, gt=0, lt=1)
    """The coverage of every interval."""
    block: str | None = None
    """The block to model, where a study has several."""
    question: str | None = None
    """A follow-up question to model instead of the main task."""

    @field_validator("formula", "compare")
    @classmethod
    def _readable(cls, text: str | None) -> str | None:
        if text is not None:
            try:
                parse_formula(text)
            except FlorpError as error:
                raise InvalidValue(error.message) from None
        return text

    def least_cost(self) -> Cost:
        return Cost(shared_seconds=self.bootstrap * QUICKEST_REFIT_SECONDS)

    def columns(self) -> list[str]:
        named = [
            name for text in (self.formula, self.compare) if text for name in parse_formula(text).columns
        ]
        named += (
            [] if self.formula else [*(self.groups or [*PERSON_COLUMNS, "item"]), self.value or "response"]
        )
        return list(dict.fromkeys([*named, *self.factors, *self.reference, *self.means]))


class Mixed(Analysis[MixedSettings]):
    """A mixed-effects model: linear, logistic, Poisson or ordinal, with crossed or nested groups."""

    settings = MixedSettings
    title = "Mixed model"
    hypothesis_test = True
    slow = True
