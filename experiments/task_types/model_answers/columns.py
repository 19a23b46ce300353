"""The columns that a model's rows add to the judgments table."""

from collections.abc import Iterable
from typing import Literal

from analysis.formats.writers import Column

Outcome = Literal["answered", "tie", "unreadable", "refused", "cut_off", "too_long", "unscorable"]
OUTCOME = Column("model_outcome", "text")
REPLY = Column("model_reply", "text", typed=True)
REVISION = Column("model_revision", "text")
SETTINGS = Column("model_settings", "text")


def score_column(option: int) -> Column:
    """Numbered as the column `option` is, or as a scale's points are."""
    return Column(f"score_{option}", "number")


def option_scores(scores: Iterable[float | None]) -> dict[str, float | None]:
    return {score_column(option).name: each for option, each in enumerate(scores, 1)}
