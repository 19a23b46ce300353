import re
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from analysis.base import PERSON_COLUMNS, Analysis, Declaration, Names, Settings
from analysis.costs import Cost
from analysis.errors import FlorpError, InvalidValue, fault_message
from analysis.mixed.formula.terms import parse_formula
from analysis.pydantic_faults import Fault, InvalidDeclaration

FamilyName = Literal["gaussian", "lognormal", "binomial", "poisson", "ordinal"]
QUICKEST_REFIT_SECONDS = 0.0002
MAX_PLANNED = 100
USUAL_DRAWS = 4000


def _as_fraction(value: Any) -> Any:
    is_fraction = isinstance(value, str) and re.fullmatch(r"[-+]?\d{1,9}/[1-9]\d{0,8}", value.strip())
    return float(Fraction(value)) if is_fraction else value


Share = Annotated[float, BeforeValidator(_as_fraction)]
"""A number, which may be written as a fraction such as 1/3."""


class Priors(Declaration):
    """The priors of a Bayesian fit, on the scale of the coefficients."""

    effect: PositiveFloat | None = None
    """The SD of the normal prior on each difference between two levels, difference of differences, or change
    over two SDs of a number. By default the response's SD, or 2 log odds, 1.25 probits or 1 log count."""
    sd: PositiveFloat | None = None
    """The scale of the half-normal prior on each random effect's SD. Its default is that of `effect`."""
    correlation: float = Field(default=2, ge=1, le=1000)
    """The shape of the LKJ prior on correlations. 1 is flat, and more favours smaller correlations."""
    intercept: PositiveFloat | None = None
    """The SD of the normal prior on the intercept or each threshold. By default 2.5 usual effects."""
    intercept_mean: float | None = None
    """The mean of that prior. By default the response's mean, the log of the mean count, or 0."""
    residual: PositiveFloat | None = None
    """The scale of the half-normal prior on the residual SD. By default the response's SD."""


class MixedSettings(Settings):
    formula: str | None = None
    """The model in lme4's notation, such as "y ~ a * b + (1 + a | participant) + (1 | item)". By default it
    is derived from the study's design, or from the factors."""
    family: FamilyName | None = None
    """The response's distribution. By default it suits the task, or is gaussian for a formula on a table
    from elsewhere. lognormal is for times: it models their logarithm, and gives effects in their own unit."""
    method: Literal["likelihood", "bayes"] = "likelihood"
    """likelihood gives estimates and p values. bayes gives posteriors, and Bayes factors for or against each
    effect with their sensitivity to the prior."""
    priors: Priors | None = None
    """For a Bayesian fit, priors in place of the weakly informative defaults."""
    draws: int = Field(default=USUAL_DRAWS, ge=80, le=100_000)
    """For a Bayesian fit, the number of draws. Up to five times as many are taken if convergence needs it."""
    link: Literal["logit", "probit", "identity", "log"] | None = None
    """The link function. Binomial and ordinal models take logit (the default) or probit. Gaussian models use
    identity, and Poisson models log."""
    reml: bool | None = None
    """Fit a gaussian model by REML (the default) or, if false, by maximum likelihood."""
    factors: Names = []
    """With a formula, the numeric columns to treat as categories. Without a formula, the design's factors."""
    value: str | None = None
    """With no formula, the column to model. By default correct, or else response. A study takes rt_ms."""
    groups: Names = []
    """For a table with no formula, the columns of participants and of items, if they have other names."""
    contrasts: Literal["treatment", "sum", "deviation", "helmert", "successive"] | None = None
    """How factors are coded. By default treatment with a formula, and sum in a derived model. sum is ±1 and
    deviation ±0.5. helmert compares each level with the earlier ones, and successive with the one before."""
    levels: dict[str, list[str]] = {}
    """The order of a factor's levels, by factor. By default alphabetical, or by size."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first, or its last with sum or deviation
    contrasts."""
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
    planned: dict[str, dict[str, Share]] = Field(default={}, max_length=MAX_PLANNED)
    """Contrasts by name, each with weights on conditions that add up to zero, as in
    `{island: {long/island: 1, long/plain: -1}}`. They replace the list of all pairs."""
    control: str | None = None
    """The condition, or one factor's level, with which each of the others is compared."""
    simple: Names = []
    """Factors whose levels are compared within each condition of the factors that they interact with."""
    chance: Share | None = None
    """A value against which each condition's mean is tested, such as a rating or a probability of 1/3."""
    equivalence: dict[str, PositiveFloat] = {}
    """For a planned contrast or a term of two-level factors, the smallest effect that would matter, as
    NAME=BOUND. The test shows whether the effect is smaller than that in both directions."""
    equivalence_scale: Literal["model", "response"] | None = None
    """Whether the bounds are on the model's scale, such as log odds, or on the response's, such as rating
    points, probability or milliseconds. It is needed where the two differ."""
    adjust: Literal["holm", "tukey", "bonferroni", "none"] = "holm"
    """How the p values of differences between means, and those of each kind of stated hypothesis, are
    corrected for multiple comparisons."""
    bootstrap: int = Field(default=0, ge=0, le=100_000)
    """The number of resamples for a parametric bootstrap of the intervals and of any model comparison."""
    confidence: float = Field(default=0.95, gt=0, lt=1)
    """The confidence level of every interval."""
    block: str | None = None
    """The block to model, where a study has several."""
    question: str | None = None
    """The question to model, where a trial asks several."""
    refinements = ("figures", "planned", "control", "simple", "chance", "equivalence", "equivalence_scale")

    @field_validator("formula", "compare")
    @classmethod
    def _readable(cls, text: str | None) -> str | None:
        if text is not None:
            try:
                parse_formula(text)
            except FlorpError as error:
                raise InvalidValue(error.message) from None
        return text

    @field_validator("planned")
    @classmethod
    def _balanced(cls, planned: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for name, weights in planned.items():
            size, total = sum(map(abs, weights.values())), sum(weights.values())
            if not name.strip() or not size:
                template = "the contrast '{name}' needs a name, and weights on two or more conditions."
                raise InvalidValue(fault_message(template, code="empty_contrast", name=name))
            if abs(total) > 1e-9 * size:
                template = (
                    "the weights of '{name}' add up to {total:.3g}, and those of a contrast add up to 0. "
                    "Write a third as 1/3. To test a mean, give {--chance}."
                )
                raise InvalidValue(
                    fault_message(template, code="unbalanced_contrast", name=name, total=total)
                )
        return {
            name: {key: each for key, each in weights.items() if each} for name, weights in planned.items()
        }

    @model_validator(mode="after")
    def _suit_the_method(self) -> Self:
        if self.method == "bayes":
            unused = {
                name: getattr(self, name)
                for name in ("reml", "test", "simplify", "compare", "lrt", "bootstrap")
            }
        else:
            unused = {"priors": self.priors, "draws": self.draws != USUAL_DRAWS}
        template = "this has no use with {--method:{method}}. Leave it out."
        fault = fault_message(template, code="not_for_method", method=self.method)
        if faults := [Fault((name,), fault) for name, value in unused.items() if value]:
            raise InvalidDeclaration(faults)
        return self

    @model_validator(mode="after")
    def _leave_room_for_two_tests(self) -> Self:
        if self.equivalence and self.method != "bayes" and self.confidence <= 0.5:
            fault = fault_message("a test of equivalence needs this to be above 0.5.", code="low_confidence")
            raise InvalidDeclaration([Fault(("confidence",), fault)])
        return self

    @property
    def replaces_pairs(self) -> bool:
        """Whether the researcher has said which conditions to compare."""
        return bool(self.planned or self.control or self.simple)

    def least_cost(self) -> Cost:
        return Cost(shared_seconds=self.bootstrap * QUICKEST_REFIT_SECONDS)

    def columns(self) -> list[str]:
        named = [
            name for text in (self.formula, self.compare) if text for name in parse_formula(text).columns
        ]
        named += (
            [] if self.formula else [*(self.groups or [*PERSON_COLUMNS, "item"]), self.value or "response"]
        )
        return list(dict.fromkeys([*named, *self.factors, *self.reference, *self.levels, *self.means]))


class Mixed(Analysis[MixedSettings]):
    """A mixed-effects model: linear, logistic, Poisson or ordinal, with crossed or nested groups."""

    settings = MixedSettings
    title = "Mixed model"
    hypothesis_test = True
    sees_repeats = True
    slow = True
