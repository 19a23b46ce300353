from typing import Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from analysis.base import PERSON_COLUMNS, TIME_COLUMNS, Analysis, Names, Settings, TableName, Where
from analysis.errors import InvalidValue
from analysis.power.declaration import Size

ELEMENT_COLUMNS = ("element", "word_number", "word_position", "word_index", "wordnum", "chunk")
TEXT_COLUMNS = ("element_text", "word")
OTHER_COLUMNS = ("item", "condition", "region", "correct", "question_correct", "trial", "surprisal")
ALPHA = 0.05


class Limits(NamedTuple):
    """The exclusion rules that apply. None is no limit."""

    min_accuracy: float | None = None
    wrong_trials: bool = False
    min_ms: float | None = None
    max_ms: float | None = None
    max_sd: float | None = None
    away: bool = False
    wrong_choices: bool = False


USUAL = Limits(0.7, True, 100, 5000, None, True, True)


class ReadingTimesSettings(Settings):
    factors: Names = []
    """The columns that hold the design's factors. By default the study's own, or those of condition."""
    order: Names = []
    """Factors' levels in the order that you want. An effect is an earlier level minus a later one."""
    regions: dict[str, str] = {}
    """Regions by their chunks' numbers from 1, in place of the column region: verb=4, noun=5-6, or by
    condition, as in 'verb=subject:4 object:6'. With neither, each position is a region."""
    critical: str | None = None
    """The one region that you chose in advance, such as verb or verb+1. Its tests are not corrected for the
    other regions."""
    spillover: int = Field(default=2, ge=0, le=5)
    """How many chunks after each region to model, and how many earlier chunks' covariates to include."""
    trim: Literal["usual", "none"] = "usual"
    """usual applies the limits below, and leaves out a maze's wrong choices and times when the page was
    hidden. none keeps every time and every trial, apart from any limit that you set."""
    min_accuracy: float | None = Field(default=None, ge=0, le=1)
    """Leave out people with a smaller share of right answers, or of right choices in a maze. Usually 0.7."""
    drop_wrong_trials: bool | None = None
    """Leave out trials whose comprehension question was answered wrongly. Usually true."""
    min_ms: float | None = Field(default=None, ge=0)
    """Leave out a chunk's time if it is shorter. Usually 100."""
    max_ms: float | None = Field(default=None, gt=0)
    """Leave out a chunk's time if it is longer. Usually 5,000."""
    max_sd: float | None = Field(default=None, ge=1)
    """Leave out a log time that is more than so many SDs from that person's mean. Usually no limit."""
    covariates: Names = []
    """What to adjust the times for: length, frequency, surprisal, position (in the sentence), trial (in the
    experiment), or any column of numbers."""
    language: str | None = None
    """The words' language, for their frequency. By default English."""
    model: str | None = None
    """Whose surprisal to use, where several language models have read the sentences."""
    surprisal_table: TableName | None = None
    """A second table with each chunk's surprisal. By default it comes from a column surprisal, or from a
    language model's rows."""
    surprisal_table_where: Where = {}
    """Keep these rows of that table. For a study or an export, give source=model."""
    power: bool = False
    """Treat the data as a pilot, and simulate the power at the critical region, or else at the first."""
    effects_ms: dict[str, float] = {}
    """For power, the smallest effect that matters, as TERM=MILLISECONDS. By default the lower end of the
    pilot's one-sided 80% confidence interval."""
    participants: list[Size] = Field(default=[], max_length=50)
    """For power, the numbers of participants to try."""
    items: list[Size] = Field(default=[], max_length=50)
    """For power, the numbers of items to try."""
    simulations: int = Field(default=200, ge=1, le=100_000)
    """For power, how many experiments to simulate at each size."""
    value: str | None = None
    """A table's column of times in milliseconds. By default rt_ms or rt."""
    element: str | None = None
    """A table's column that numbers a sentence's chunks. By default element or word_number."""
    correct: str | None = None
    """A table's column that is 1 where the trial's question was answered rightly, and 0 where not. By default
    question_correct or correct."""
    groups: Names = []
    """A table's columns of participants and of items, if they have other names."""
    block: str | None = None
    """The block to analyse, where a study has several."""
    question: str | None = None
    """The name of the screen that was read, where a trial has several."""

    @field_validator("participants", "items", mode="before")
    @classmethod
    def _allow_one(cls, values: object) -> object:
        return [values] if isinstance(values, str | int) else values or []

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(self.groups) not in (0, 2):
            raise InvalidValue(
                "{--groups} takes two columns, the participants' and then the items': subj,sentence.",
                code="two_groups_needed",
            )
        if (self.limits.min_ms or 0) >= (self.limits.max_ms or float("inf")):
            raise InvalidValue("{--min-ms} must be less than {--max-ms}.", code="empty_range")
        return self

    @property
    def limits(self) -> Limits:
        given = {name: getattr(self, name) for name in ("min_accuracy", "min_ms", "max_ms", "max_sd")}
        given["wrong_trials"] = self.drop_wrong_trials
        usual = USUAL if self.trim == "usual" else Limits()
        return usual._replace(**{name: value for name, value in given.items() if value is not None})

    @property
    def wants_power(self) -> bool:
        return bool(self.power or self.effects_ms or self.participants or self.items)

    @property
    def all_covariates(self) -> list[str]:
        implied = ["surprisal"] if self.model or self.surprisal_table else []
        return list(dict.fromkeys([*self.covariates, *implied]))

    def columns(self) -> list[str]:
        named = [*self.factors, *self.groups, *filter(None, [self.value, self.element, self.correct])]
        usual = [*PERSON_COLUMNS, *TIME_COLUMNS, *ELEMENT_COLUMNS, *TEXT_COLUMNS, *OTHER_COLUMNS]
        # A name that the caller gave keeps its spelling.
        return [*named, *(name for name in usual if name not in map(str.lower, named))]


class ReadingTimes(Analysis[ReadingTimesSettings]):
    """Self-paced reading and the maze: exclusions, times by region, and a mixed model of log time at each."""

    settings = ReadingTimesSettings
    title = "Reading times"
    usual_columns = (("element", "region", "rt_ms"), ("word_number", "rt_ms"))
    hypothesis_test = True
    slow = True
    # Excluded rows are counted, and an excluded word is still the one before the next.
    sees_excluded = True
    further_sources = ("model",)
