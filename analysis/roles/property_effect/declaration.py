from analysis.base import Analysis
from analysis.roles.settings import GoldSettings


class EffectSettings(GoldSettings):
    baseline: str | None = None
    """The respondent with whom all others are compared. By default, the same model without properties."""


class PropertyEffect(Analysis[EffectSettings]):
    """The change in accuracy on core roles that proto-role properties bring, with McNemar's test."""

    settings = EffectSettings
    title = "Effect of properties on roles"
    further_sources = ("model",)
