"""The validation rules, as a researcher writes them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from analysis.base import Declaration
from analysis.errors import FlorpError, InvalidValue
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import parse_formula

# With fewer values than this, none can lie outside Tukey's fences.
SMALLEST_SAMPLE = 4


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Values = Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
Side = Literal["low", "high", "both"]


class ReadsAnswers(Declaration):
    """A rule that reads some of each participation's rows."""

    rule: str
    question: str | None = None
    """Read the answers to this question, in place of each trial's main one."""
    where: dict[str, Values] = {}
    """Read only the rows with these values, such as {block: main}."""


class ReadsAccuracy(ReadsAnswers):
    column: str | None = None
    """A column of 1 for right and 0 for wrong, in place of the attention checks' `correct`."""


class Fenced(ReadsAnswers):
    iqrs: float = Field(default=1.5, gt=0)
    """How many interquartile ranges a fence lies beyond its quartile."""


class NeedsSample(Declaration):
    """A rule that compares a participation with the rest."""

    wait_for: int | None = Field(default=None, ge=SMALLEST_SAMPLE)
    """In a running study, the cut-off is computed from this many first finishers. By default 30, or the
    size of a smaller study."""


class Checks(ReadsAccuracy):
    """Excludes whoever got too few attention checks right."""

    rule: Literal["checks"]
    min_accuracy: float = Field(gt=0, le=1)
    """The lowest share of right answers that passes, such as 0.8."""


class FirstPerParticipant(Declaration):
    """Keeps only each person's first participation."""

    rule: Literal["first_per_participant"]
    per_list: bool = False
    """Keep each person's first participation on each list. A study always does at least this."""


class FirstPerList(Declaration):
    """Keeps only the first participations on each list."""

    rule: Literal["first_per_list"]
    n: int | None = Field(default=None, ge=1)
    """How many to keep on a list. In a study it defaults to `participants_per_list`."""


class SameAnswer(ReadsAnswers):
    """Excludes whoever gave the same answer, or pressed the same place on the screen, throughout."""

    rule: Literal["same_answer"]
    share: float = Field(default=1, gt=0, le=1)
    """The share of identical answers that excludes."""
    min_trials: int = Field(default=5, ge=2)
    """People with fewer answers than this are not judged by this rule."""
    column: str | None = None
    """The column of answers, in place of `response` and `response_position`."""


class ControlMean(ReadsAnswers):
    """Excludes anyone whose mean in a control condition is too low or too high."""

    rule: Literal["control_mean"]
    where: dict[str, Values] = Field(min_length=1)
    """The rows of the control condition."""
    min: float | None = None
    """The lowest mean that passes."""
    max: float | None = None
    """The highest mean that passes."""
    minus: dict[str, Values] = {}
    """A second condition, whose mean is subtracted first."""
    column: str | None = None
    """The column to average, in place of `response`."""

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if self.min is None and self.max is None:
            raise InvalidValue("give {key min}, {key max} or both.", code="no_limit")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InvalidValue("{key min} is above {key max}, so nobody could pass.", code="empty_range")
        return self


class TimeAway(ReadsAnswers):
    """Excludes whoever had the page hidden for too long."""

    rule: Literal["time_away"]
    max_seconds: float = Field(ge=0)
    """The longest total time away that passes."""


class TypedByHand(ReadsAnswers):
    """Excludes whoever pasted most of their written answers, or had them appear with no typing.

    Composition, dictation and a phone's suggestions count as typing.
    """

    rule: Literal["typed_by_hand"]
    max_share: float = Field(default=0.5, ge=0, lt=1)
    """The largest share of a person's characters that may have been pasted, or have appeared untyped."""


class RtProfile(Fenced, NeedsSample):
    """A rule on one statistic of each person's log times."""

    weighted: bool = False
    """When computing the sample's quartiles, weight each person by their number of trials."""


class RtMedian(RtProfile):
    """Excludes people whose median log response time lies outside the sample's Tukey fence."""

    rule: Literal["rt_median"]
    side: Side = "low"
    """Which fence excludes: low is too fast, high too slow."""


class RtSpread(RtProfile):
    """Excludes people whose interquartile range of log response time lies outside the sample's fences."""

    rule: Literal["rt_spread"]
    side: Side = "both"
    """Which fence excludes: low is too regular, high too erratic."""


class RtTrial(Fenced):
    """Drops each trial whose log response time lies outside that participant's own Tukey fence.

    Each question has its own fences. In word-by-word reading, single words or phrases are dropped.
    """

    rule: Literal["rt_trial"]
    side: Side = "low"
    """Which fence drops a trial: low is too fast, high too slow."""


class RtFloor(ReadsAnswers):
    """Drops each trial that was answered faster than a fixed time.

    It applies to the words or phrases of word-by-word reading only if `question` or `where` names them.
    """

    rule: Literal["rt_floor"]
    min_ms: float = Field(gt=0)
    """The shortest time that passes, in milliseconds."""
    max_share: float | None = Field(default=None, ge=0, lt=1)
    """Also exclude whoever has more than this share of their trials under the floor."""


class PeerAgreement(Fenced, NeedsSample):
    """Excludes whoever agrees with nobody else on their list. It can remove a real dialect."""

    rule: Literal["peer_agreement"]
    measure: Literal["spearman", "cohen", "percent"] | None = None
    """How two people are compared. It defaults to spearman for ratings and cohen for choices."""
    value: str | None = None
    """The column in which answers are compared: `option` for choices, or else `response`."""
    min: float | None = Field(default=None, gt=-1, le=1)
    """A fixed cut-off, in place of the low Tukey fence of all pairings."""
    above_chance: bool = True
    """Raise the fence wherever guessing could reach it. False keeps the fence alone, as White (2015) did."""
    peers: int | None = Field(default=None, ge=1)
    """In a running study, how many others on the list to wait for: 4 unless the quota is smaller."""


class AccuracyModel(ReadsAccuracy, NeedsSample):
    """Excludes whoever a logistic mixed model finds far less accurate than the rest."""

    rule: Literal["accuracy_model"]
    formula: str | None = None
    """The model, with a random intercept for the participant. It defaults to that intercept alone."""
    min_z: float = Field(default=-2, lt=0)
    """The lowest standardised participant effect that passes."""
    allow_slips: bool = True
    """Keep anyone whose errors could be an attentive person's slips. False goes by min_z alone, as White
    (2015) did."""

    @field_validator("formula")
    @classmethod
    def _parses(cls, formula: str | None) -> str | None:
        try:
            is_column = formula is None or isinstance(parse_formula(formula).response, Name)
        except FlorpError as error:
            raise InvalidValue(error.message) from None
        if not is_column:
            raise InvalidValue("the formula needs a column of 1 and 0 before its ~.", code="not_a_column")
        return formula


Rule = Annotated[
    Checks
    | FirstPerParticipant
    | FirstPerList
    | SameAnswer
    | ControlMean
    | TimeAway
    | TypedByHand
    | RtMedian
    | RtSpread
    | RtTrial
    | RtFloor
    | PeerAgreement
    | AccuracyModel,
    Field(discriminator="rule"),
]


class Decision(Declaration):
    """A researcher's verdict on one participation, which overrides every rule."""

    participation: str
    """The participation's id."""
    excluded: bool
    """True to exclude it, false to keep it."""
    reason: str = Field(min_length=1)
    """The reason, which is recorded with the verdict."""
