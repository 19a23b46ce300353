"""What the editor's script is told about a draft."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analysis.errors import FlorpError
from analysis.faults import parse
from analysis.formats.text import decode
from experiments.models.draft import Draft
from experiments.operations.reviewing import read_draft, review
from experiments.spec.blocks import TaskBlock
from experiments.spec.folder import STUDY_FILE, Files, FolderInMemory
from experiments.spec.guessing import guess_block
from experiments.spec.item_tables import wanted_columns
from experiments.spec.rewriting import as_texts, read_definition
from experiments.spec.table_views import blocks_of, read_as_is, table_views
from experiments.task_types.base import TaskType
from experiments.task_types.registry import get_task_type


def draft_state(user: Any, draft: Draft) -> dict[str, Any]:
    reading, study = read_draft(draft), draft.study
    definition = read_definition(reading.files[STUDY_FILE])
    return review(user, reading, study) | {
        "revision": draft.revision,
        "is_edited": draft.is_edited,
        "saved_by": draft.saved_by,
        "definition": definition,
        "pages": dict(_pages(reading.files, definition)),
        "files": list(reading.files),
        "tables": list(table_views(reading.files, definition, reading.faults)),
        "study": study
        and {"state": study.state, "overtaken_by": study.revision != draft.based_on and study.revision},
    }


def _pages(files: Files, definition: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for block in blocks_of(definition):
        order = block["order"] if isinstance(block.get("order"), dict) else {}
        for name in (block.get("consent"), block.get("page"), order.get("break_page")):
            with suppress(FlorpError):
                if isinstance(name, str):
                    yield name, decode(FolderInMemory(files).read(name), name)


def guess_for(block: dict[str, Any], name: str, content: bytes) -> dict[str, Any] | None:
    """The block's `lists` and `options` for a new table of items. None where those that it has still fit."""
    try:
        task, table = get_task_type(str(block.get("task"))), read_as_is({name: content}, name, block)
    except FlorpError:
        return None
    with suppress(FlorpError):
        if set(wanted_columns(parse(TaskBlock, block), "target")[0]) <= set(table.columns):
            return None
    if table.empty:
        return None
    guess = guess_block(task, {column: table[column].tolist() for column in table.columns})
    options = block["options"] if isinstance(block.get("options"), dict) else {}
    return as_texts(guess | {"options": _kept_options(task, options, guess["options"]) | guess["options"]})


def _kept_options(task: type[TaskType], options: dict[str, Any], guessed: dict[str, Any]) -> dict[str, Any]:
    """Those that name no column of the old table, and that fit beside the guesses."""
    kept: dict[str, Any] = {}
    for key, value in options.items():
        with suppress(FlorpError):
            named = parse(task, guessed | kept | {key: value})
            plain = parse(task, guessed)
            if {*named.columns(), *named.optional_columns()} <= {*plain.columns(), *plain.optional_columns()}:
                kept[key] = value
    return kept if guessed else options
