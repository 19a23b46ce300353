"""The settings that the editor proposes for a table of items."""

from contextlib import suppress
from typing import Any

from analysis.columns import fold
from analysis.errors import FlorpError
from analysis.formats.tables import ZIP
from analysis.pydantic_faults import parse
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.lists.table_file import CONDITION
from experiments.spec.build.item_tables import wanted_columns
from experiments.spec.build.reshaping import ROWS_COMPARED, condition_columns
from experiments.spec.files.folder import Files
from experiments.spec.files.rewriting import as_texts
from experiments.spec.review.guessing_settings import guess_block
from experiments.spec.review.table_views import read_as_is
from experiments.spec.schema.blocks import parse_task_block
from experiments.task_types.base import TaskType
from experiments.task_types.guesses import Table, choices_in, named
from experiments.task_types.registry import get_task_type
from experiments.task_types.templates import columns_in
from experiments.task_types.triad import Triad

WORD_HEADERS = "(word|verb|noun|adjective|predicate|lemma)s?"


def guess_for(block: dict[str, Any], source: Any, files: Files) -> dict[str, Any] | None:
    """Guess the block's `lists`, `options` and `undecided`, and for a table of words its `items`.

    Return None if the block's own settings fit. `source` is the table as a study file names it.
    """
    try:
        task, frame = get_task_type(str(block.get("task"))), read_as_is(files, source, block)
    except FlorpError:
        return None
    with suppress(FlorpError):
        whole = parse_task_block(block)
        if not whole.undecided and set(wanted_columns(whole, "target")[0]) <= set(frame.columns):
            return None if block.get("lists") or frame.empty else _new_design(task, frame.to_dict("list"))
    return None if frame.empty else _guess(task, block, source, frame.to_dict("list"))


def _new_design(task: type[TaskType], table: Table) -> dict[str, Any] | None:
    """Propose lists for a block that has none, if its new table has conditions. The user confirms them."""
    lists = guess_block(task, table)["lists"]
    columns = [lists.get("column"), lists.get("item"), *lists.get("factors", ())]
    return {"lists": lists, "undecided": list(filter(None, columns))} if any(columns) else None


def read_like(old: dict[str, Any], name: str, content: bytes) -> str | dict[str, Any]:
    """Name a new file as a study file would, keeping the old one's sheet and reshaping where they fit."""
    old = old if content.startswith(ZIP) else {"wide": old.get("wide")}
    for keys in (("sheet", "wide"), ("sheet",), ("wide",)):
        if all(map(old.get, keys)):
            source = {"file": name} | {key: old[key] for key in keys}
            with suppress(FlorpError):
                read_as_is({name: content}, source, {})
                return source
    return name


def reshaped(block: dict[str, Any], files: Files) -> dict[str, Any] | None:
    """Propose the block's keys with each column of sentences as a condition, or return None."""
    with suppress(FlorpError):
        task, source = get_task_type(str(block.get("task"))), block["items"]
        source = source if isinstance(source, dict) else {"file": source}
        if "wide" in source or task.annotates or "text" not in task.model_fields:
            return None
        options = block["options"] if isinstance(block.get("options"), dict) else {}
        table = read_as_is(files, source, block).head(ROWS_COMPARED).to_dict("list")
        if columns := condition_columns(table, without=_beside_the_text(options)):
            into = next(
                name for name in ("sentence", "text", "stimulus_text") if name not in map(fold, table)
            )
            source = source | {"wide": {"columns": columns, "into": into}}
            table = read_as_is(files, source, block | {"lists": {}}).to_dict("list")
            guess = _guess(task, block, source, table)
            if CONDITION not in guess["lists"].get("factors", ()):
                guess["lists"] = {"design": "latin_square", "factors": [CONDITION]}
            guess["undecided"] = [name for name in guess["undecided"] if name not in (CONDITION, into)]
            guess["options"]["text"] = f"{{{into}}}"
            return guess | {"items": source}
    return None


def _beside_the_text(options: dict[str, Any]) -> list[str]:
    choices = options["choices"] if isinstance(options.get("choices"), list) else []
    return [*choices, *columns_in(str(options.get("context") or ""))]


def _guess(task: type[TaskType], block: dict[str, Any], source: Any, table: Table) -> dict[str, Any]:
    guess = (issubclass(task, Triad) and _triads_of_words(source, table)) or guess_block(task, table)
    options = block["options"] if isinstance(block.get("options"), dict) else {}
    return as_texts(guess | {"options": _kept_options(task, options, guess["options"]) | guess["options"]})


def _triads_of_words(source: Any, table: Table) -> dict[str, Any] | None:
    """Propose generated triads, if the table lists words and not triads."""
    likely = named(table, WORD_HEADERS)
    if len(table) >= 3 and (len(likely) != 1 or len(choices_in(table)) == 3):
        return None
    spelled = [each for each in table if not "".join(table[each]).isdecimal()]
    column = (likely or spelled or list(table))[0]
    items: dict[str, Any] = {"generate": "triads", "words": source, "column": column}
    guess: dict[str, Any] = {"lists": {}, "options": {"choices": Triad().choices}}
    with suppress(FlorpError):
        triads = generate_items([word for word in table[column] if word], parse(Generate, items))
        guess = guess_block(Triad, triads.to_dict("list"))
    # The top cell may be a header in any language, or the first word.
    is_header = named({column: ()}, f"{WORD_HEADERS}|items?|stimul(us|i)")
    return guess | {"items": items, "undecided": [] if is_header else [column]}


def _kept_options(task: type[TaskType], options: dict[str, Any], guessed: dict[str, Any]) -> dict[str, Any]:
    """Keep the options that name no column of the old table, and are valid with the guessed ones."""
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
