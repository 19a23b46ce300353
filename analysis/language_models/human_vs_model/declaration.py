from typing import Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Names, Settings

USUAL_COLUMNS = ("source", "model", "stimulus", "item", "condition", "response", "option", "correct", "score")
OPTION_SCORES = {number: f"score_{number}" for number in range(1, 27)}


class HumanVsModelSettings(Settings):
    by: list[str] | None = Field(default=None, max_length=3)
    """The item columns by which to break down the results, crossed. By default the design's factors."""
    models: list[str] = []
    """The models to compare. Part of a name is enough. By default all that have answered."""
    shared_only: bool = False
    """Keep only the stimuli that people and every model answered."""
    gaps: int = Field(default=10, ge=1, le=1000)
    """How many stimuli to list where people and a model differ most, for each model and direction."""
    value: Literal["correct", "response"] | None = None
    """Compare accuracy, or the responses themselves. By default this follows from the task or the table."""
    score: str = "score"
    """The column of the models' scores to set beside ratings, such as a length-normalised one."""
    order: Names = []
    """Where ratings are words: those words, from lowest to highest."""
    block: str | None = None
    """The block to compare, where a study has several."""
    question: str | None = None
    """A follow-up question to compare instead of the main task."""

    @field_validator("by", "models", mode="before")
    @classmethod
    def _allow_one_name(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    def columns(self) -> list[str]:
        usual = [*PERSON_COLUMNS, *USUAL_COLUMNS, *OPTION_SCORES.values(), "model_outcome"]
        return list(dict.fromkeys([*(self.by or []), self.score, *usual]))


class HumanVsModel(Analysis[HumanVsModelSettings]):
    """People beside language models: accuracy, correlation by item, and where each fails."""

    settings = HumanVsModelSettings
    title = "People and models"
    usual_columns = (("model_outcome",),)
    hypothesis_test = True
    slow = True
    further_sources = ("model",)
