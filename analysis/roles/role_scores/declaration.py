from typing import Literal

from pydantic import field_validator

from analysis.base import Analysis
from analysis.roles.settings import GoldSettings


class ScoreSettings(GoldSettings):
    inapplicable: Literal["false", "skip"] = "false"
    """Whether a property that does not apply counts as false, or is left out. The tables have both."""

    @field_validator("inapplicable", mode="before")
    @classmethod
    def _allow_the_boolean(cls, mode: object) -> object:
        return "false" if mode is False else mode


class RoleScores(Analysis[ScoreSettings]):
    """Models and people against gold: accuracy on core roles, F1 on proto-role properties, and errors."""

    settings = ScoreSettings
    title = "Roles and properties against gold"
    further_sources = ("model",)
