"""The columns of the judgments table, and how an item's own columns fit among them."""

from collections.abc import Collection, Iterable

from analysis.formats.writers import Column
from experiments.spec.blocks import TaskBlock

BEFORE_ITEM = (
    Column("participant", "text"),
    Column("participation", "integer"),
    Column("source", "text"),
    Column("model", "text"),
    Column("status", "text"),
    Column("version", "integer"),
    Column("list", "integer"),
    Column("block", "text"),
    Column("position", "integer"),
    Column("kind", "text"),
    Column("stimulus", "text"),
    Column("item", "text"),
    Column("condition", "text"),
)
AFTER_ITEM = (
    Column("question", "text"),
    Column("response", "text", typed=True),
    Column("option", "integer"),
    Column("response_position", "integer"),
    Column("correct", "integer"),
    Column("score", "number"),
    Column("rt_ms", "number"),
    Column("away_ms", "number"),
    Column("answered_at", "text"),
    Column("excluded", "integer"),
    Column("exclusion_reason", "text"),
)
RESERVED = tuple(column.name for column in BEFORE_ITEM + AFTER_ITEM)
REVISION = Column("revision", "integer")
"""Filled in the rows of annotation blocks, and in no others."""


def added_columns(blocks: Iterable[TaskBlock]) -> list[Column]:
    """Those that only a study with these blocks has."""
    columns: dict[str, Column] = {}
    for block in blocks:
        tasks = (asking.task_type for asking in (block, block.follow_up) if asking)
        own = [column for task in tasks for column in task.detail_columns]
        columns |= {column.name: column for column in own + [REVISION] * block.is_annotation}
    return list(columns.values())


def export_names(
    own: Iterable[str], supplied: Collection[str], taken: Collection[str] = ()
) -> list[tuple[str, str]]:
    """Each of an item's own columns with its name in the table, less those that supplied a field."""
    own = list(own)
    names = []
    for column in own:
        name = column
        while name in RESERVED or name in taken or (name != column and name in own):
            name = f"item_{name}"
        if column not in supplied:
            names.append((column, name))
    return names
