from typing import Literal

from pydantic import Field

from analysis.agreement.declaration import RaterSettings
from analysis.base import Analysis


class AggregateSettings(RaterSettings):
    method: Literal["majority", "dawid_skene", "mace"] = "mace"
    """majority counts votes. mace learns how often each rater guesses. dawid_skene learns which labels each
    rater confuses, which takes many judgments from each."""
    smoothing: float = Field(default=0, ge=0, le=1000)
    """For dawid_skene: how many judgments like the whole crowd's to add to each rater's, for each true
    label. 0 is the published method."""


class Aggregate(Analysis[AggregateSettings]):
    """One label for each unit from many raters' labels, with its probability and each rater's competence."""

    settings = AggregateSettings
    title = "Labels from a crowd"
    topic = "agreement"
