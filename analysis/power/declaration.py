from typing import Annotated, Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Names, Settings
from analysis.costs import Cost

Size = Annotated[int, Field(ge=2, le=10_000)]
Effect = Annotated[float, Field(ge=-100, le=100)]
QUICKEST_SIMULATION_SECONDS = 0.0005


class PowerSettings(Settings):
    participants: list[Size] = Field(default=[], max_length=50)
    """The numbers of participants to try. By default five sizes, up to twice the study's quota."""
    items: list[Size] = Field(default=[], max_length=50)
    """The numbers of target items to try. By default the study's own."""
    simulations: int = Field(default=200, ge=1, le=100_000)
    """How many experiments to simulate at each size."""
    effects: dict[str, Effect] = {}
    """An assumed effect in residual SDs, as TERM=SIZE. a=0.3 means that the last level of a is 0.3 above its
    first, and a:b=0.5 is a difference of such differences. Other terms are zero."""
    means: dict[str, Effect] = {}
    """A condition's assumed mean in residual SDs, as CONDITION=MEAN, instead of effects. Others are zero."""
    pilot: bool | None = None
    """Treat the judgments so far as a pilot: estimate the variances from them, and the effects too unless you
    state them. By default this is done only if no effect is stated."""
    cautious: bool = True
    """Allow for a pilot's uncertainty. Simulate each effect at the lower limit of its one-sided 80%
    confidence interval, and each random effect that the pilot estimated as zero at the upper limit of its SD.
    If false, use the pilot's estimates as they are."""
    participant_sd: float = Field(default=0.5, ge=0, le=100)
    """Without a pilot, the SD of the participants' intercepts, in residual SDs."""
    item_sd: float = Field(default=0.5, ge=0, le=100)
    """Without a pilot, the SD of the items' intercepts, in residual SDs."""
    slope_sd: float = Field(default=0.5, ge=0, le=100)
    """Without a pilot, the SD of each effect over participants and over items, in residual SDs."""
    baseline: float = Field(default=0.5, gt=0, lt=1)
    """For a binomial model without a pilot, the probability of a success when all effects are zero."""
    family: Literal["gaussian", "binomial", "ordinal"] | None = None
    """The model to simulate and fit. By default what suits the study's task."""
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The significance level of each test."""
    target: float = Field(default=0.8, gt=0, lt=1)
    """The power that you want to reach."""
    factors: list[str] = []
    """The columns that hold the design's factors. By default the study's own."""
    value: str | None = None
    """In a pilot's table, the column of judgments. By default correct, or else response."""
    groups: list[str] = []
    """In a pilot's table, the columns of participants and of items, if they have other names."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""
    block: str | None = None
    """The block to simulate, where a study has several."""
    question: str | None = None
    """The question to simulate, where a trial asks several."""

    @field_validator("participants", "items", "factors", "groups", mode="before")
    @classmethod
    def _allow_one(cls, values: object) -> object:
        return [values] if isinstance(values, str | int) else values or []

    def least_cost(self) -> Cost:
        sizes = max(len(set(self.participants)), 1) * max(len(set(self.items)), 1)
        return Cost(shared_seconds=sizes * self.simulations * QUICKEST_SIMULATION_SECONDS)

    def columns(self) -> list[str]:
        return [*(self.groups or [*PERSON_COLUMNS, "item"]), self.value or "response", *self.factors]


class Power(Analysis[PowerSettings]):
    """Power by number of participants and items, from simulating a study and refitting its mixed model."""

    settings = PowerSettings
    slow = True
    sees_repeats = True
    needs_judgments = False
