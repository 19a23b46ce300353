"""The settings of the SNACS analyses of agreement and of a corpus."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from analysis.base import Analysis, Context, Settings, TableName
from analysis.snacs import inventory as inventories

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result


class InventorySettings(Settings):
    inventory: Literal["2.0", "2.6"] | None = None
    """The version of the hierarchy. By default the study's, or 2.6 unless 2.0 fits the labels better."""
    hierarchy: TableName | None = None
    """A hierarchy of your own: a table with the columns label and parent."""
    labels: list[dict[str, Any]] = []
    """A hierarchy of your own, written out as rows. A study supplies its own."""

    @field_validator("inventory", mode="before")
    @classmethod
    def _allow_a_number(cls, version: object) -> object:
        return f"{version:.1f}" if isinstance(version, int | float) else version

    def columns(self) -> list[str]:
        return [
            *inventories.COLUMNS,
            "sent_id",
            "token_id",
            "annotator",
            "role",
            "function",
            "text",
            "tokens",
        ]


class SnacsAgreementSettings(InventorySettings):
    resamples: int = Field(default=1000, ge=0, le=100_000)
    """Bootstrap resamples for the intervals of alpha; 0 for no intervals."""


class SnacsAgreement(Analysis[SnacsAgreementSettings]):
    """How far SNACS annotators agree on targets, roles and functions, at each depth of the hierarchy."""

    settings = SnacsAgreementSettings
    title = "SNACS agreement"
    topic = "agreement"

    def run(self, table: pd.DataFrame, settings: SnacsAgreementSettings, context: Context) -> Result:
        from analysis.snacs.agreement.run import report

        return report(table, settings, context)


class SnacsCorpus(Analysis[InventorySettings]):
    """What a SNACS corpus holds: sentences, targets of each kind, and how often each label is used."""

    settings = InventorySettings
    title = "SNACS corpus statistics"
    reads_corpus = True
    sees_adjudication = True

    def run(self, table: pd.DataFrame, settings: InventorySettings, context: Context) -> Result:
        from analysis.snacs.corpus_statistics.run import report

        return report(table, settings, context)
