"""The settings of the analyses of semantic roles and proto-role properties."""

from pydantic import Field

from analysis.base import Settings, TableName, Where


class RoleAgreementSettings(Settings):
    judgments: int | None = Field(default=None, ge=2)
    """Use only what has exactly this many judgments. By default, all that has two or more."""
    drop_repeats: bool = True
    """Leave out a rater's second judgment of the same thing. If false, it counts as another rater's."""


class GoldSettings(Settings):
    gold: TableName | None = None
    """The right answers: JSON Lines, an SPR table or people's judgments. By default the items' own."""
    gold_where: Where = {}
    """Which of that table's rows to use."""
