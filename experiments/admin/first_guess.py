"""The settings that the editor proposes for a table of items."""

from contextlib import suppress
from typing import Any

from analysis.errors import FlorpError
from analysis.faults import parse
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.spec.blocks import TaskBlock
from experiments.spec.folder import Files
from experiments.spec.guessing import guess_block
from experiments.spec.item_tables import wanted_columns
from experiments.spec.rewriting import as_texts
from experiments.spec.table_views import read_as_is
from experiments.task_types.base import TaskType
from experiments.task_types.guesses import Table, choices_in, named
from experiments.task_types.registry import get_task_type
from experiments.task_types.triad import Triad

WORD_HEADERS = "(word|verb|noun|adjective|predicate|lemma)s?"


def guess_for(block: dict[str, Any], name: str, files: Files) -> dict[str, Any] | None:
    """The block's `lists` and `options`, and for words its `items`. None where those that it has fit."""
    try:
        task, frame = get_task_type(str(block.get("task"))), read_as_is(files, name, block)
    except FlorpError:
        return None
    with suppress(FlorpError):
        if set(wanted_columns(parse(TaskBlock, block), "target")[0]) <= set(frame.columns):
            return None
    if frame.empty:
        return None
    table = frame.to_dict("list")
    guess = (issubclass(task, Triad) and _triads_of_words(name, table)) or guess_block(task, table)
    options = block["options"] if isinstance(block.get("options"), dict) else {}
    return as_texts(guess | {"options": _kept_options(task, options, guess["options"]) | guess["options"]})


def _triads_of_words(name: str, table: Table) -> dict[str, Any] | None:
    """For a table that lists words, and not triads."""
    likely = named(table, WORD_HEADERS)
    if len(table) >= 3 and (len(likely) != 1 or len(choices_in(table)) == 3):
        return None
    column = (likely or [each for each in table if not "".join(table[each]).isdecimal()] or list(table))[0]
    words = [word for word in table[column] if word]
    items: dict[str, Any] = {"generate": "triads", "words": name, "column": column}
    if len(table) == 1 and not named(table, f"{WORD_HEADERS}|items?|stimul(us|i)"):
        # The header may be the first word. In the form's own list, it is easy to see and to remove.
        words = [column, *words]
        items = {"generate": "triads", "words": words}
    guess: dict[str, Any] = {"lists": {}, "options": {"choices": Triad().choices}}
    with suppress(FlorpError):
        guess = guess_block(Triad, generate_items(words, parse(Generate, items)).to_dict("list"))
    return guess | {"items": items}


def _kept_options(task: type[TaskType], options: dict[str, Any], guessed: dict[str, Any]) -> dict[str, Any]:
    """Those that name no column of the old table, and that fit beside the guesses."""
    try:
        plain = parse(task, guessed)
    except FlorpError:
        return options
    kept: dict[str, Any] = {}
    for key, value in options.items():
        with suppress(FlorpError):
            tried = parse(task, guessed | kept | {key: value})
            if {*tried.columns(), *tried.optional_columns()} <= {*plain.columns(), *plain.optional_columns()}:
                kept[key] = value
    return kept if guessed else options
