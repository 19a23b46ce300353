from pydantic import Field

from analysis.base import Settings, TableName, Where


class RoleAgreementSettings(Settings):
    judgments: int | None = Field(default=None, ge=2)
    """Use only the cases with exactly this many judgments. By default, all with two or more."""
    drop_repeats: bool = True
    """Leave out a rater's second judgment of the same thing. If false, it counts as another rater's."""


class GoldSettings(Settings):
    gold: TableName | None = None
    """The right answers: JSON Lines, an SPR table or people's judgments. By default the items' own."""
    gold_where: Where = {}
    """Which rows of the `gold` table to use."""
