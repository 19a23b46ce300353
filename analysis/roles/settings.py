"""The settings of the analyses of semantic roles and proto-role properties."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field, field_validator

from analysis.base import Analysis, Context, Settings, TableName, Where

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result


class AgreementSettings(Settings):
    judgments: int | None = Field(default=None, ge=2)
    """Use only what has exactly this many judgments. By default, all that has two or more."""
    drop_repeats: bool = True
    """Leave out a rater's second judgment of the same thing. If false, it counts as another rater's."""


class ProtoroleAgreement(Analysis[AgreementSettings]):
    """How far raters agree on proto-role properties: as ratings, as true or false, and on what applies."""

    settings = AgreementSettings
    title = "Proto-role agreement"
    topic = "agreement"

    def run(self, table: pd.DataFrame, settings: AgreementSettings, context: Context) -> Result:
        from analysis.roles.agreement import property_report

        return property_report(table, settings)


class SrlAgreement(Analysis[AgreementSettings]):
    """How far annotators agree on predicates' senses, on arguments' spans and on their roles."""

    settings = AgreementSettings
    title = "Agreement on semantic roles"
    topic = "agreement"

    def run(self, table: pd.DataFrame, settings: AgreementSettings, context: Context) -> Result:
        from analysis.roles.agreement import role_report

        return role_report(table, settings)


class GoldSettings(Settings):
    gold: TableName | None = None
    """The right answers: JSON Lines, an SPR table or people's judgments. By default the items' own."""
    gold_where: Where = {}
    """Which of that table's rows to use."""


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

    def run(self, table: pd.DataFrame, settings: ScoreSettings, context: Context) -> Result:
        from analysis.roles.role_scores.run import report

        return report(table, settings, context)


class EffectSettings(GoldSettings):
    baseline: str | None = None
    """The respondent with whom all others are compared. By default, the same model without properties."""


class PropertyEffect(Analysis[EffectSettings]):
    """The change in accuracy on core roles that proto-role properties bring, with McNemar's test."""

    settings = EffectSettings
    title = "Effect of properties on roles"
    further_sources = ("model",)

    def run(self, table: pd.DataFrame, settings: EffectSettings, context: Context) -> Result:
        from analysis.roles.property_effect.run import report

        return report(table, settings, context)


class RoleProperties(Analysis[GoldSettings]):
    """How proto-role properties and semantic roles go together, in gold and in predictions."""

    settings = GoldSettings
    title = "Properties by role"
    further_sources = ("model",)

    def run(self, table: pd.DataFrame, settings: GoldSettings, context: Context) -> Result:
        from analysis.roles.role_properties.run import report

        return report(table, context)
