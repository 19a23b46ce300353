"""The columns that a model's rows add to the judgments table."""

from collections.abc import Iterable
from typing import Literal, get_args

from analysis.formats.writers import Column

Outcome = Literal["answered", "tie", "unreadable", "refused", "cut_off", "too_long", "unscorable"]
OUTCOME = Column("model_outcome", "text", meaning=f"What came of asking: {', '.join(get_args(Outcome))}.")
REPLY = Column("model_reply", "text", typed=True, meaning="A prompted model's reply, as it came.")
REVISION = Column(
    "model_revision", "text", meaning="The model's commit or digest, or an endpoint's name for it."
)
SETTINGS = Column("model_settings", "text", meaning="The model's settings, as JSON.")


def score_column(option: int) -> Column:
    """`option` is numbered like the column `option`, or like the points of a scale."""
    return Column(f"score_{option}", "number", meaning=f"A model's log-probability for option {option}.")


def option_scores(scores: Iterable[float | None]) -> dict[str, float | None]:
    return {score_column(option).name: each for option, each in enumerate(scores, 1)}
