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
    """The response's distribution. By default it suits the task. For a formula on a file that states no
    scale, it is gaussian."""
    link: Literal["logit", "probit", "identity", "log"] | None = None
    """The link function. Binomial and ordinal models take logit (the default) or probit. Gaussian models use
    identity, and Poisson models log."""
    reml: bool | None = None
    """Fit a gaussian model by REML (the default) or, if false, by maximum likelihood."""
    factors: Names = []
    """With a formula, the numeric columns to treat as categories. Without a formula, the design's factors."""
    value: str | None = None
    """For a table with no formula, the column to model. By default correct, or else response."""
    groups: Names = []
    """For a table with no formula, the columns of participants and of items, if they have other names."""
    contrasts: Literal["treatment", "sum"] | None = None
    """How factors are coded. By default treatment with a formula, and sum in a derived model."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first, or its last with sum contrasts."""
    order: Names = []
    """The response's categories from lowest to highest; for binomial, the failure and then the success."""
    test: Literal["t", "z"] | None = None
    """t (the default) corrects for small samples, with Satterthwaite's degrees of freedom. z makes no
    correction, like R's glmer and clmm."""
    simplify: bool | None = None
    """If the fit is singular, drop the correlations and then the slopes with no variance. By default only
    in a derived model."""
    compare: str | None = None
    """A second formula, with terms added or removed, to compare with the first by a likelihood-ratio test."""
    lrt: bool | None = None
    """Also test each fixed term by a plain likelihood ratio, as R's drop1 does. This needs an extra fit for
    each term, and gives too many false positives with few items or participants."""
    means: Names = []
    """The factors by which to estimate means. By default as many as give 24 conditions or fewer."""
    adjust: Literal["holm", "tukey", "bonferroni", "none"] = "holm"
    """How the p values of differences between means are corrected for multiple comparisons."""
    bootstrap: int = Field(default=0, ge=0, le=100_000)
    """The number of resamples for a parametric bootstrap of the intervals and of any model comparison."""
    confidence: float = Field(default=0.95, gt=0, lt=1)
    """The confidence level of every interval."""
    block: str | None = None
    """The block to model, where a study has several."""
    question: str | None = None
    """The question to model, where a trial asks several."""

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
    sees_repeats = True
    slow = True
