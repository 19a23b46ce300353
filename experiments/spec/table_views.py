"""How a study's tables were read, for someone who is still mending the study."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from analysis.errors import FlorpError
from analysis.faults import Fault, KeyPath, parse
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.spec.blocks import TaskBlock
from experiments.spec.folder import Files, FolderInMemory
from experiments.spec.item_tables import TABLE_KEYS, read_rows, wanted_columns
from experiments.task_types.registry import get_task_type

ROWS_SHOWN = 40
LONGEST_CELL = 300


def read_as_is(files: Files, name: str, block: dict[str, Any], kind: str = "target") -> pd.DataFrame:
    """With as much of the block's help as its faults allow."""
    expected: list[str] = []
    task = None
    with suppress(FlorpError):
        task = parse(get_task_type(str(block.get("task"))), {})
    with suppress(FlorpError):
        whole = parse(TaskBlock, block)
        task, expected = whole.task_type, wanted_columns(whole, kind)[1]
    encoding, sheet = (
        text if isinstance(text := block.get(key), str) else None for key in ("encoding", "sheet")
    )
    file = FolderInMemory(files).file(name, encoding, sheet if kind == "target" else None)
    return read_rows(task, file, expected)


def table_views(
    files: Files, definition: dict[str, Any], faults: Sequence[Fault]
) -> Iterator[dict[str, Any]]:
    """Each has its key's `path`, its `columns`, its `count` of rows, and the first and the faulty `rows`."""
    for place, block in enumerate(blocks_of(definition)):
        for kind, key in TABLE_KEYS.items():
            path: KeyPath = ("blocks", place, key)
            source = block.get(key)
            if isinstance(source, dict):
                with suppress(FlorpError):
                    example = parse(Generate, source | {"words": ["a", "b", "c"], "column": None})
                    yield {"path": path, "columns": list(generate_items(example.words, example).columns)}
                path, source = (*path, "words"), source.get("words")
            if isinstance(source, str):
                # Where the task's own reader refuses a row, the plain table can still show it.
                for reading in (block, block | {"task": None}):
                    with suppress(FlorpError):
                        yield _view(path, source, read_as_is(files, source, reading, kind), faults)
                        break


def blocks_of(definition: dict[str, Any]) -> list[dict[str, Any]]:
    blocks = definition.get("blocks")
    return [each if isinstance(each, dict) else {} for each in blocks] if isinstance(blocks, list) else []


def _view(path: KeyPath, name: str, table: pd.DataFrame, faults: Sequence[Fault]) -> dict[str, Any]:
    wrong: dict[int, str] = {}
    for fault in faults:
        if fault.path[:2] == path[:2] and fault.message.startswith(name):
            found = re.search(r"\brows? (\d+(?:(?:, | and )\d+)*)", fault.message)
            words = re.sub(r"^(, row \d+)?: ", "", fault.message.removeprefix(name))
            wrong |= dict.fromkeys(map(int, re.findall(r"\d+", found[1] if found else "")), words)
    # A task may make several items of one row of the file.
    table, count = table[~table.index.duplicated()], len(table)
    numbers = [number for number in wrong if number in table.index]
    numbers += [number for number in table.index[:ROWS_SHOWN] if number not in wrong]
    rows = [
        {
            "number": int(number),
            "cells": [cell[:LONGEST_CELL] for cell in table.loc[number]],
            "fault": wrong.get(number),
        }
        for number in numbers
    ]
    return {"path": path, "columns": list(table.columns), "count": count, "rows": rows}
