"""What a researcher asks for: models, conditions and stimuli."""

import shlex
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints

from analysis.base import Declaration, Where
from analysis.language_models.settings import ScoringSettings
from experiments.operations.refusals import Invalid

MOST_RESPONDENTS = 200
Value = bool | int | float | str
Condition = dict[str, Value | list[Value]]
ModelName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=500),
    AfterValidator(lambda name: name.removeprefix("https://huggingface.co/")),
]


class AskSettings(ScoringSettings):
    method: Literal["score", "prompt"] | None = None
    """Read the answer off the model's probabilities, or have it read the instructions and reply. By default
    score, unless the model is behind an endpoint or named as instruction-tuned, or the task needs that."""
    order: int = Field(default=1, ge=1, le=10_000)
    """Which counterbalanced order of the choices to show. Orders 1 to 3 put each of 3 in every position."""
    temperature: float = Field(default=0, ge=0, le=2)
    """How freely a prompted model picks its words. At 0 it takes the likeliest."""
    max_tokens: int | None = Field(default=None, ge=1, le=200_000)
    """The longest reply, instead of the task's own limit. A model that reasons needs thousands."""
    probabilities: bool = True
    """Whether to ask a prompted model for the options' log-probabilities."""
    seed: int = Field(default=1, ge=0, lt=2**63)
    """Seed for a prompted model with a temperature, and for training the lstm baseline."""


PROMPTING = ("order", "temperature", "max_tokens", "probabilities")
SCORING = tuple(name for name in ScoringSettings.model_fields if name not in ("revision", "seed"))
"""The settings that apply only to prompting, and those that apply only to scoring."""


class RequestedRuns(Declaration):
    models: list[ModelName] = Field(min_length=1, max_length=MOST_RESPONDENTS)
    """Names on the Hugging Face Hub or in FLORP_MODELS, ENDPOINT:MODEL, trigram or lstm."""
    settings: dict[str, Value] = {}
    """Settings that apply in every condition, such as {"method": "prompt"}."""
    conditions: list[Condition] = Field(default=[], max_length=MOST_RESPONDENTS)
    """Every model answers in every condition. Lists of values are crossed, to make one condition each."""
    where: Where = {}
    """Ask only about the stimuli with these values."""
    sample: int | None = Field(default=None, ge=1)
    """Ask about only this many stimuli. All models get the same ones. A larger sample includes a smaller."""

    def cells_of_the_grid(self) -> Iterator[dict[str, Any]]:
        conditions = [
            {name: value if isinstance(value, list) else [value] for name, value in condition.items()}
            for condition in self.conditions or [{}]
        ]
        sizes = [prod(map(len, condition.values())) for condition in conditions]
        if not all(sizes):
            raise Invalid("invalid", "A condition has a setting with no value. Give it one.")
        if (size := len(self.models) * sum(sizes)) > MOST_RESPONDENTS:
            raise Invalid(
                "too_many",
                f"That makes {size:,} pairs of model and condition. Ask {MOST_RESPONDENTS} at most.",
            )
        for condition in conditions:
            for values in product(*condition.values()):
                yield self.settings | dict(zip(condition, values, strict=True))


def read_condition(text: str) -> Condition:
    """Parse a line such as `method=prompt order=1,2`."""
    fault = Invalid("invalid", f"Write a condition as in: method=prompt order=1,2. This one is '{text:.80}'.")
    try:
        pairs = [word.partition("=") for word in shlex.split(text)]
    except ValueError:
        raise fault from None
    if not all(name and value for name, _, value in pairs) or len({name for name, *_ in pairs}) < len(pairs):
        raise fault
    return {name.replace("-", "_"): [*filter(None, value.split(","))] for name, _, value in pairs}
