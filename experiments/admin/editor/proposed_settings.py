"""The settings that the editor proposes for a table of items."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from analysis.errors import FlorpError
from analysis.formats.tables import ZIP
from analysis.name_matching import fold
from analysis.pydantic_faults import parse
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.lists.table_file import CONDITION
from experiments.spec.build.item_tables import wanted_columns
from experiments.spec.build.reshaping import ROWS_COMPARED, condition_columns
from experiments.spec.files.folder import Files
from experiments.spec.files.rewriting import as_texts
from experiments.spec.review.as_screens import KEYS_OF_THE_SCREEN
from experiments.spec.review.guessing_screens import media_columns, slots_of
from experiments.spec.review.guessing_settings import guess_block, guess_screens
from experiments.spec.review.table_views import read_as_is
from experiments.spec.schema.blocks import parse_task_block
from experiments.spec.schema.screens import MEDIA
from experiments.task_types.base import TaskType
from experiments.task_types.guesses import Table, choices_in, is_aside, named, sentence_columns
from experiments.task_types.registry import get_task_type
from experiments.task_types.templates import columns_in
from experiments.task_types.triad import Triad

WORD_HEADERS = "(word|verb|noun|adjective|predicate|lemma)s?"


def guess_for(block: dict[str, Any], source: Any, files: Files) -> dict[str, Any] | None:
    """Guess the block's `lists`, `undecided`, and `options` or `trial`, and for a table of words its `items`.

    Return None if the block's own settings fit. `source` is the table as a study file names it.
    """
    with suppress(FlorpError):
        frame = read_as_is(files, source, block)
        if frame.empty:
            return None
        guess = _guess(block, source, frame.to_dict("list"))
        with suppress(FlorpError):
            whole = parse_task_block(block)
            if not whole.undecided and set(wanted_columns(whole, "target")[0]) <= set(frame.columns):
                return None if block.get("lists") else _new_design(guess["lists"])
        return guess
    return None


def _new_design(lists: dict[str, Any]) -> dict[str, Any] | None:
    """Propose lists for a block that has none, if its new table has conditions. The user confirms them."""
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
    """Propose the block's keys with each of several like columns as a condition, or return None."""
    with suppress(FlorpError):
        source = block["items"] if isinstance(block["items"], dict) else {"file": block["items"]}
        if "wide" in source:
            return None
        table = read_as_is(files, source, block).head(ROWS_COMPARED).to_dict("list")
        has_screens = bool(_screens(block, table))
        if columns := _versions_shown(block, table) if has_screens else _versions_of_text(block, table):
            into = next(name for name in _names_for(columns, table) if name not in map(fold, table))
            source = source | {"wide": {"columns": columns, "into": into}}
            block = copy.deepcopy(block) | {"lists": {}}
            for slot in slots_of(_screens(block, table)):
                slot.name([into if name in columns else name for name in slot.columns])
            guess = _guess(block, source, read_as_is(files, source, block).to_dict("list"))
            if CONDITION not in guess["lists"].get("factors", ()):
                item = {key: name for key, name in guess["lists"].items() if key == "item"}
                guess["lists"] = {"design": "latin_square", "factors": [CONDITION]} | item
            guess["undecided"] = [name for name in guess["undecided"] if name not in (CONDITION, into)]
            if not has_screens:
                guess["options"]["text"] = f"{{{into}}}"
            return guess | {"items": source}
    return None


def _names_for(columns: list[str], table: Table) -> Iterator[str]:
    """Names for the column that holds them all: what they share, as `prime` in "related prime"."""
    if kind := media_columns(table).get(columns[0]):
        yield kind
    elif columns[0] not in sentence_columns(table):
        yield from sorted(set.intersection(*map(_words_in, columns)) - {CONDITION, "item"})
    yield from ("sentence", "text")
    yield from (f"stimulus_text{'_' * more}" for more in count())


def _words_in(header: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", fold(header)))


def _versions_of_text(block: dict[str, Any], table: Table) -> list[str]:
    task, options = get_task_type(str(block.get("task"))), _options(block)
    if task.annotates or "text" not in task.model_fields:
        return []
    choices = options["choices"] if isinstance(options.get("choices"), list) else []
    beside = columns_in(*(str(options.get(key) or "") for key in ("context", "distractors")))
    return condition_columns(table, without=[*choices, *beside, *named(table, "distractors")])


def _versions_shown(block: dict[str, Any], table: Table) -> list[str]:
    """Find a column that a screen shows, and the unused ones that are like it."""
    slots, files, sentences = slots_of(_screens(block, table)), media_columns(table), sentence_columns(table)
    used = {name for slot in slots for name in slot.columns}

    def are_alike(one: str, other: str) -> bool:
        if one in files or other in files:
            return files.get(one) == files.get(other)
        is_varied = 2 * len(set(table[other])) > len(table[other]) and not is_aside(other)
        return is_varied and bool({one, other} <= {*sentences} or _words_in(one) & _words_in(other))

    for shown in (name for slot in slots if slot.key in ("text", *MEDIA) for name in slot.columns):
        alike = [name for name in table if shown in table and name not in used and are_alike(shown, name)]
        if alike:
            return [name for name in table if name in (shown, *alike)]
    return []


def _options(block: dict[str, Any]) -> dict[str, Any]:
    return block["options"] if isinstance(block.get("options"), dict) else {}


def _screens(block: dict[str, Any], table: Table) -> list[dict[str, Any]]:
    """The screens to point at the table. There are none where the block's one task can guess by itself."""
    if "trial" in block:
        is_sound = isinstance(block["trial"], list) and all(isinstance(each, dict) for each in block["trial"])
        return block["trial"] if is_sound else []
    task, options = get_task_type(str(block.get("task"))), _options(block)
    has_media = block.get("show") or options.get("pictures") or options.get("clips") or media_columns(table)
    return [block] if has_media and not task.annotates else []


def _guess(block: dict[str, Any], source: Any, table: Table) -> dict[str, Any]:
    if (screens := _screens(block, table)) and "trial" in block:
        return as_texts(guess_screens(screens, table))
    task, options = get_task_type(str(block.get("task"))), _options(block)
    if screens:
        screen = {key: block[key] for key in KEYS_OF_THE_SCREEN if key in block}
        guess = guess_screens([screen | {"options": _for_files(task, options, table)}], table)
        (screen,) = guess.pop("trial")
        return as_texts(guess | {key: screen[key] for key in ("show", "options", "timeout") if key in screen})
    guess = (issubclass(task, Triad) and _triads_of_words(source, table)) or guess_block(task, table)
    guessed = guess["options"]
    options = _kept_options(task, options, guessed, table) | guessed
    own = {key: options[key] for key in options.keys() - guessed.keys()}
    settled = [name for slot in slots_of([{"task": block["task"], "options": own}]) for name in slot.columns]
    undecided = [name for name in guess["undecided"] if name not in settled]
    return as_texts(guess | {"options": options, "undecided": undecided})


def _for_files(task: type[TaskType], options: dict[str, Any], table: Table) -> dict[str, Any]:
    """Several columns of pictures are a choice between them. A task with no options yet gets some to fit."""
    files = media_columns(table)
    words = {name: cells for name, cells in table.items() if name not in files}
    options = options or (guess_block(task, words)["options"] if words else {})
    if (
        "pictures" in task.model_fields
        and not options.get("clips")
        and [*files.values()].count("picture") > 1
    ):
        rest = {key: value for key, value in options.items() if key != "labels"}
        return (
            {"choices": ["first picture", "second picture"], "answer": "answer"} | rest | {"pictures": "true"}
        )
    return options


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


def _kept_options(
    task: type[TaskType], options: dict[str, Any], guessed: dict[str, Any], table: Table
) -> dict[str, Any]:
    """Keep the options that name no column which the table lacks, and are valid with the guessed ones."""
    try:
        plain = parse(task, guessed)
    except FlorpError:
        return options
    kept: dict[str, Any] = {}
    for key, value in options.items():
        with suppress(FlorpError):
            tried = parse(task, guessed | kept | {key: value})
            if {*tried.columns(), *tried.optional_columns()} <= {
                *table,
                *plain.columns(),
                *plain.optional_columns(),
            }:
                kept[key] = value
    return kept if guessed else options
