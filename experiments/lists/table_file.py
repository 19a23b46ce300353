"""How a study file names a table: by its file alone, or with a sheet, an encoding or a reshaping."""

from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from analysis.base import Declaration
from analysis.errors import InvalidValue

CONDITION = "condition"


class Wide(Declaration):
    """A table with a column for each condition. Others, such as `query_a` and `query_b`, become `query`."""

    columns: list[str] = Field(min_length=2)
    """The columns that hold an item's versions. Their names become the levels of `condition`."""
    into: str = Field(default="sentence", min_length=1)
    """The column that their cells go into."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len(set(self.columns)) < len(self.columns):
            raise InvalidValue("{key columns} names a column twice. Remove one.", code="column_twice")
        if self.into in (CONDITION, "item"):
            raise InvalidValue(
                "reshaping fills the column '{name}' itself. Give {key into} another name.",
                code="column_twice",
                name=self.into,
            )
        return self


class TableFile(Declaration):
    file: str
    """The file that holds the table."""
    sheet: str | None = None
    """The sheet to read, in a workbook with several."""
    encoding: str | None = None
    """The text encoding, such as `cp1252`. Set it if Florp guesses wrong."""
    wide: Wide | None = None
    """Reshape a table that has a column for each condition."""


def shape_of(source: Any) -> str:
    """Return the union tag of a table's source: a path, a TableFile or Generate."""
    if isinstance(source, dict):
        return "Generate" if source.keys() & {"generate", "words"} else "TableFile"
    return type(source).__name__ if isinstance(source, Declaration) else "path"


def _table_shape(source: Any) -> str:
    return "TableFile" if isinstance(source, dict | TableFile) else "path"


Table = Annotated[
    Annotated[str, Tag("path")] | Annotated[TableFile, Tag("TableFile")], Discriminator(_table_shape)
]
