from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Context, Intention, Names, Settings
from analysis.errors import InvalidValue

if TYPE_CHECKING:
    import pandas as pd


UNIT_COLUMNS = ("stimulus", "item", "unit")
NAMES = {
    "spearman": "Spearman's ρ",
    "cohen": "Cohen's κ",
    "percent": "the proportion of identical judgments",
    "fleiss": "Fleiss's κ",
    "alpha": "Krippendorff's α",
}


class RaterSettings(Settings):
    """Where a table says who gave which value to what."""

    rater: str | None = None
    """The column that says who judged. By default participant, rater, annotator or subject."""
    unit: Names = []
    """The column, or columns, that say what was judged. By default stimulus, item or unit."""
    factors: Names | None = None
    """The columns that say which version of a unit was shown. By default Florp finds them."""
    value: str | None = None
    """The column to compare. By default response, or the option where each trial has its own choices."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""

    def columns(self) -> list[str]:
        raters = [self.rater] if self.rater else PERSON_COLUMNS
        units = [*(self.unit or UNIT_COLUMNS), *(self.factors or [])]
        return [*raters, *units, self.value or "response", "condition"]


class AgreementSettings(RaterSettings):
    within: Names = []
    """Compare only raters who have the same values in these columns, such as list."""
    measure: Literal["spearman", "cohen", "fleiss", "alpha", "percent"] | None = None
    """By default spearman for ratings and cohen for labels, but alpha if you give a level or if raters
    share few units."""
    level: Literal["nominal", "ordinal", "interval"] | None = None
    """Whether the values are labels (nominal), ratings or measurements. By default the task's level."""
    min_shared: int | None = Field(default=None, ge=1)
    """The fewest units that a pair must share. By default 3 for spearman, 2 for cohen, 1 for percent."""
    listed_pairs: int = Field(default=20_000, ge=0)
    """The most pairs of raters to list in a table. More are sampled, but the statistics use every pair."""
    resamples: int = Field(default=1000, ge=0, le=100_000)
    """Bootstrap resamples for the interval of fleiss, alpha or two raters; 0 for no interval."""

    @field_validator("measure", mode="before")
    @classmethod
    def _ask_which_kappa(cls, measure: object) -> object:
        if measure == "kappa":
            raise InvalidValue(
                "say which kappa: cohen for each pair of raters, or fleiss for all at once.",
                code="which_kappa",
            )
        return measure

    def columns(self) -> list[str]:
        return [*super().columns(), *self.within]


class Agreement(Analysis[AgreementSettings]):
    """How far raters agree: Spearman's rho, Cohen's or Fleiss's kappa, Krippendorff's alpha, or percent."""

    settings = AgreementSettings
    topic = "agreement"

    def intention(
        self, settings: AgreementSettings, full_study: Callable[[], pd.DataFrame], context: Context
    ) -> Intention:
        if measure := settings.measure or (settings.level and "alpha"):
            return Intention(f"Agreement between raters, by {NAMES[measure]}.")
        return Intention(
            f"Agreement between raters, by {NAMES['spearman']} for ratings and {NAMES['cohen']} for "
            f"choices, or by {NAMES['alpha']} where raters share few units."
        )
