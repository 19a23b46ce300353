from pydantic import Field

from analysis.base import Analysis
from analysis.snacs.settings import InventorySettings


class SnacsAgreementSettings(InventorySettings):
    resamples: int = Field(default=1000, ge=0, le=100_000)
    """Bootstrap resamples for the intervals of alpha; 0 for no intervals."""


class SnacsAgreement(Analysis[SnacsAgreementSettings]):
    """How far SNACS annotators agree on targets, roles and functions, at each depth of the hierarchy."""

    settings = SnacsAgreementSettings
    title = "SNACS agreement"
    usual_columns = (("role", "function"),)
    topic = "agreement"
    works = ("schneider2018",)
