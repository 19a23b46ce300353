from typing import Any, Literal

from pydantic import field_validator

from analysis.base import Settings, TableName
from analysis.snacs import inventory as inventories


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
