"""Shows how a study's tables were read, even while the study has faults."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from analysis.errors import FlorpError
from analysis.fault_locations import file_of, rows_of, without_place
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.pydantic_faults import Fault, KeyPath, parse
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.lists.table_file import TableFile, shape_of
from experiments.spec.build.item_tables import read_source, table_file, wanted_columns
from experiments.spec.files.folder import Files, FolderInMemory
from experiments.spec.files.sheets import sheets_of
from experiments.spec.schema.blocks import TABLE_KEYS, parse_task_block
from experiments.task_types.registry import get_task_type

ROWS_SHOWN = 40
LONGEST_CELL = 300
MOST_WORDS = 1000


def source_of(named: Any, block: dict[str, Any], kind: str = "target") -> TableFile:
    """The table that a key of the block names, with the block's own sheet and encoding filled in."""
    usual = {"encoding": block.get("encoding"), "sheet": block.get("sheet") if kind == "target" else None}
    return parse(TableFile, usual | (named if isinstance(named, dict) else {"file": named}))


def read_as_is(files: Files, named: Any, block: dict[str, Any], kind: str = "target") -> pd.DataFrame:
    """Read a table, using as many of the block's settings as are valid."""
    required: list[str] = []
    expected: list[str] = []
    task = item = None
    with suppress(FlorpError):
        task = parse(get_task_type(str(block.get("task"))), {})
    with suppress(FlorpError):
        whole = parse_task_block(block)
        task, item, (required, expected) = whole.task_type, whole.lists.item, wanted_columns(whole, kind)
        if kind == "target" and isinstance(whole.items, Generate):
            required = expected = [whole.items.column or "word"]
    source = source_of(named, block, kind)
    file = table_file(FolderInMemory(files), source, kind, required, expected)
    return read_source(task, file, source, expected, item)


def table_views(
    files: Files, definition: dict[str, Any], faults: Sequence[Fault]
) -> Iterator[dict[str, Any]]:
    """Yield a view of each table, with its key's `path`, its `columns` and its workbook's `sheets`.

    A readable table also has its `count` of rows, its first and faulty `rows`, its `sheet` or `encoding`, and
    `warnings`.
    """
    for place, block in enumerate(blocks_of(definition)):
        for kind, key in TABLE_KEYS.items():
            path: KeyPath = ("blocks", place, key)
            named = block.get(key)
            if isinstance(named, dict) and shape_of(named) == "Generate":
                with suppress(FlorpError):
                    example = parse(Generate, named | {"words": ["a", "b", "c"], "column": None})
                    yield {"path": path, "columns": list(generate_items(["a", "b", "c"], example).columns)}
                path, named = (*path, "words"), named.get("words")
            if isinstance(named, str | dict):
                with suppress(FlorpError):
                    yield _view(files, path, named, block, kind, faults)
        for name, named in block["draw"].items() if isinstance(block.get("draw"), dict) else ():
            with suppress(FlorpError):
                yield _drawn_view(files, ("blocks", place, "draw", name), source_of(named, block, "drawn"))


def blocks_of(definition: dict[str, Any]) -> list[dict[str, Any]]:
    blocks = definition.get("blocks")
    return [each if isinstance(each, dict) else {} for each in blocks] if isinstance(blocks, list) else []


def _view(
    files: Files, path: KeyPath, named: Any, block: dict[str, Any], kind: str, faults: Sequence[Fault]
) -> dict[str, Any]:
    name = source_of(named, block, kind).file
    view: dict[str, Any] = {
        "path": path,
        "file": name,
        "columns": [],
        "sheets": list(sheets_of(FolderInMemory(files).file(name))),
    }
    # Two tables can be sheets of one file. A fault in the lists is about the items.
    own = {path[:3], (*path[:2], "lists")} if kind == "target" else {path[:3]}
    wrong = {
        row: without_place(fault.message)
        for fault in faults
        # A row's fault may itself be about another file, such as a picture.
        if fault.path in own and name in (fault.message.values.get("file"), file_of(fault.message))
        for row in rows_of(fault.message)
    }
    # Where the task's own reader refuses a row, the plain table can still show it.
    for settings in (block, {key: block.get(key) for key in ("encoding", "sheet")}):
        with suppress(FlorpError):
            table = read_as_is(files, named, settings, kind)
            if path[-1] == "words" and len(table) <= MOST_WORDS:
                view["words"] = {column: [word for word in cells if word] for column, cells in table.items()}
            from analysis.mixed.formula.offered_levels import offered_levels

            return view | _contents(table, wrong) | {"levels": offered_levels(table)}
    return view


def _drawn_view(files: Files, path: KeyPath, source: TableFile) -> dict[str, Any]:
    file = FolderInMemory(files).file(source.file, source.encoding, source.sheet)
    view = {"path": path, "file": source.file, "columns": [], "sheets": list(sheets_of(file))}
    with suppress(FlorpError):
        return view | _contents(read_source(None, file, source, [str(path[-1]), "name", "word"], None), {})
    return view


def _contents(table: pd.DataFrame, wrong: dict[int, Message]) -> dict[str, Any]:
    # One row of the file may become several here, by reshaping or in the task's reader.
    is_wrong = table.index.isin(list(wrong))
    shown = pd.concat([table[is_wrong].head(ROWS_SHOWN), table[~is_wrong].head(ROWS_SHOWN)])
    rows = [
        {
            "number": int(number),
            "cells": [cell[:LONGEST_CELL] for cell in cells],
            "fault": wrong.get(number) if is_last else None,
        }
        for (number, *cells), is_last in zip(
            shown.itertuples(name=None), ~shown.index.duplicated(keep="last"), strict=True
        )
    ]
    read_as = {key: table.attrs.get(key) for key in ("sheet", "encoding")}
    warnings = [each for each in table.attrs["warnings"] if isinstance(each, Message)]
    return {"columns": list(table.columns), "count": len(table), "rows": rows, "warnings": warnings} | read_as
