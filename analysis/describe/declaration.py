from typing import Literal

from analysis.base import PERSON_COLUMNS, Analysis, Names, Settings


class DescribeSettings(Settings):
    value: str = "response"
    """The column to describe."""
    by: Names = []
    """The columns whose values define a condition. By default the design's factors, or condition."""
    participant: str | None = None
    """The column that says who judged. By default participant, rater, annotator or subject."""
    item: str | None = None
    """The column that names the item. Intervals allow for variation by item. By default item or stimulus."""
    level: Literal["nominal", "ordinal", "interval"] | None = None
    """Nominal values get shares, and others get means. By default the task's level, or else a guess."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""
    ridit: Literal["midpoint", "cumulative"] = "midpoint"
    """A ridit is the share of a participant's ratings below this one, plus half or all of the equal ones."""

    def columns(self) -> list[str]:
        people = [self.participant] if self.participant else PERSON_COLUMNS
        return [self.value, *(self.by or ["condition"]), *people, "stimulus", self.item or "item", "correct"]


class Describe(Analysis[DescribeSettings]):
    """Counts, means, shares and intervals by condition, with z-scores and ridits by participant."""

    settings = DescribeSettings
    title = "Descriptive statistics"
    topic = "responses"
    sees_repeats = True
