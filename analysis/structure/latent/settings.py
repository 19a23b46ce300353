"""The settings of the two models that find binary features behind a table."""

import re
from typing import ClassVar, Literal

from pydantic import Field, field_validator

from analysis.base import Settings
from analysis.costs import Cost
from analysis.errors import InvalidValue

MOST_FEATURES = 40
# White, Hacquard and Lidz's (2017) tables: a frame's columns, the main clauses, and their frame.
WHITE_FRAME = ("obj", "prep1", "comp", "embtense", "embsubj")
WHITE_MAIN = {"matrix": "True", "subj": "True"}
WHITE_MAIN_FRAME = {"subj": "True", "embtense": "TENSED", "embsubj": "True"}
SPAN = re.compile(r"([0-9]{1,6})(?:\s*(?:-|–|:|\.\.|to)\s*([0-9]{1,6}))?")


def feature_counts(text: str) -> list[int]:
    """The numbers that `14`, `1-15` or `2,4,8` stands for."""
    counts: set[int] = set()
    for piece in text.split(","):
        if not (span := SPAN.fullmatch(piece.strip())):
            raise InvalidValue(
                "give a number such as 14, a range such as 1-15, or a list such as 2,4,8.", code="not_a_range"
            )
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= MOST_FEATURES:
            raise InvalidValue(
                "give numbers from 1 to {most_features}, and a range's smaller end first.",
                code="not_a_range",
                most_features=MOST_FEATURES,
            )
        counts.update(range(first, last + 1))
    return sorted(counts)


class LatentSettings(Settings):
    quickest_sweep_seconds: ClassVar[float] = 0.00003
    features: str = "1-6"
    """How many features: a number, a range such as 1-15, or a list such as 2,4,8. WAIC chooses among them."""
    choose: Literal["fewest", "lowest"] = "fewest"
    """Report the model with the fewest features whose WAIC is within two standard errors of the lowest
    (fewest), or the model with the lowest WAIC (lowest)."""
    disputed: Literal["omit", "keep"] = "omit"
    """Whether to omit or keep features on which the sampler's chains disagree, if they did not converge."""
    chains: int = Field(default=4, ge=1, le=32)
    """Independent runs of the sampler for each number of features."""
    sweeps: int | None = Field(default=None, ge=40, le=1_000_000)
    """The length of each chain, warm-up included. By default it grows with the number of features."""

    @field_validator("features", mode="before")
    @classmethod
    def _read_features(cls, given: object) -> str:
        text = ",".join(map(str, given)) if isinstance(given, list | tuple | range) else str(given)
        feature_counts(text)
        return text

    def least_cost(self) -> Cost:
        chain = (self.sweeps or 0) * self.quickest_sweep_seconds
        return Cost(seconds=chain, shared_seconds=len(feature_counts(self.features)) * self.chains * chain)
