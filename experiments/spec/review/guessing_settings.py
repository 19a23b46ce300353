"""A first guess at a block's lists and options, from its table of items."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from statistics import mode
from typing import Any

from experiments.spec.review.guessing_screens import fit_screens, media_columns, slots_of
from experiments.task_types.base import TaskType
from experiments.task_types.capabilities import DesignHelp
from experiments.task_types.guesses import (
    TEXT_WORDS,
    Table,
    choices_in,
    holds_sentences,
    is_aside,
    named,
    named_like_answers,
    sentence_columns,
)
from experiments.task_types.templates import columns_in

LONGEST_SINGLE_LIST = 200
TRIALS_ON_A_SPLIT_LIST = 100
ITEM_WORDS = "items?(id|no|num|number)?|set|lexicali[sz]ation"
MOST_FACTORS = 6
MOST_CANDIDATES = 8
# A Latin square with a few cells missing is still guessed, so that the fault can then be named.
TOLERANCE = 0.7


def guess_block(task: type[TaskType], table: Table) -> dict[str, Any]:
    """Guess the block's keys `lists`, `options` and `undecided`."""
    lists, spare = _guess_lists(table, annotates=task.annotates)
    options = DesignHelp(task.model_construct()).guess_options(spare or table)
    doubts = {*_doubtful_lists(table, spare, lists, options), *_doubtful_options(spare, options)}
    undecided = [] if task.annotates else [name for name in table if name in doubts]
    return {"lists": lists, "options": options, "undecided": undecided}


def guess_screens(screens: list[dict[str, Any]], table: Table) -> dict[str, Any]:
    """Guess the keys `lists`, `trial` and `undecided`, for a block that is to keep these screens."""
    files = media_columns(table)
    lists, spare = _guess_lists({name: table[name] for name in table if name not in files} or table)
    trial, doubts = fit_screens(screens, table, {**spare, **{name: table[name] for name in files}})
    used = [column for slot in slots_of(trial) for column in slot.columns]
    doubts.update(_doubtful_lists(table, spare, lists, {"choices": used}))
    return {"lists": lists, "trial": trial, "undecided": [name for name in table if name in doubts]}


def _guess_lists(table: Table, *, annotates: bool = False) -> tuple[dict[str, Any], Table]:
    """Return the key `lists`, and the columns that are left for the trial."""
    rows = len(next(iter(table.values())))
    given = next((name for name in named(table, "lists?") if 1 < len(set(table[name])) <= rows / 2), None)
    labels = {name: cells for name, cells in table.items() if name != given}
    lists: dict[str, Any] = {}
    # Annotators' lists must overlap, and the researcher decides by how much.
    if square := {} if annotates else _latin_square(labels):
        lists = {"design": "latin_square"} | square
    elif rows > LONGEST_SINGLE_LIST and not annotates:
        lists = {"design": "split", "count": math.ceil(rows / TRIALS_ON_A_SPLIT_LIST)}
    if given:
        lists = {"design": "given", "column": given} | square
    taken = {given, square.get("item"), *square.get("factors", ())}
    return lists, {
        name: cells for name, cells in table.items() if name not in taken and not _is_numbering(name, cells)
    }


def _doubtful_lists(table: Table, spare: Table, lists: dict[str, Any], options: dict[str, Any]) -> list[str]:
    square = lists if "item" in lists else {}
    repeats = [] if square or "column" in lists else _doubtful_repeats(table, spare, options)
    return [*_doubtful_design(spare, square), *repeats]


def _doubtful_design(spare: Table, square: dict[str, Any]) -> list[str]:
    """List an item column that was guessed from its cells alone, and unused columns named like factors."""
    unused = named(spare, "conditions?|cond|factor")
    if square and not named({square["item"]: ()}, ITEM_WORDS):
        return [square["item"], *unused]
    # Beside its factors, a table often spells out their combination.
    return [] if square else [name for name in unused if len(set(spare[name])) > 1]


def _doubtful_repeats(table: Table, spare: Table, options: dict[str, Any]) -> list[str]:
    """List the item column and likely factors, if items have several rows that form no Latin square."""
    items = [name for name in named(table, ITEM_WORDS) if 1 < len(set(table[name])) < len(table[name])]
    used = {*options.get("choices", ()), options.get("answer"), *sentence_columns(spare), *items}
    factors = [name for name in spare if name not in used and 1 < len(set(spare[name])) <= MOST_CANDIDATES]
    return items[:1] + factors if items and factors else []


def _doubtful_options(spare: Table, options: dict[str, Any]) -> Iterator[str]:
    """Yield the columns whose role was guessed from cells or position, where another role fits too."""
    text, context = (next(iter(columns_in(options.get(key))), None) for key in ("text", "context"))
    choices, answer = options.get("choices", []), options.get("answer")
    used = {text, context, answer, options.get("memory"), *columns_in(options.get("placeholder")), *choices}
    unused = {name: cells for name, cells in spare.items() if name not in used and any(cells)}
    sentences = sentence_columns(unused)
    unseen = [name for name in sentences if not is_aside(name)]
    yield from unseen
    if text and text in spare:
        is_named = text in named(spare, TEXT_WORDS)
        rivals = (
            sentences if holds_sentences(spare[text]) else [name for name in unused if not is_aside(name)]
        )
        if named(dict.fromkeys(unseen, ()), TEXT_WORDS) or (rivals and not is_named):
            yield text
    if context and context not in named(spare, "context|preamble"):
        yield context
    if choices and choices != choices_in(spare) and unused:
        yield from choices
    if "choices" in options or "labels" in options:
        if answer and answer not in named_like_answers(spare):
            yield answer
        # Such a column may give the answer in another way, as A or B.
        yield from named(unused, "answer|correct|key")
    if "labels" in options and not answer:
        words = [name for name, cells in unused.items() if name not in sentences and len(set(cells)) > 2]
        yield from words if len(words) > 1 else ()


def _is_numbering(name: str, cells: Any) -> bool:
    return all(cell.isdecimal() for cell in cells) and bool(named({name: cells}, "item|id|trial|number|no"))


def _latin_square(table: Table) -> dict[str, Any]:
    likely = named(table, ITEM_WORDS)
    # If a column is named like an item column, no other is considered.
    for item in (likely or list(table))[:MOST_CANDIDATES]:
        if factors := _factors(table, item):
            return {"item": item, "factors": factors}
    return {}


def _factors(table: Table, item: str) -> list[str]:
    """Find the largest set of columns whose crossing gives each row of an item its own condition."""
    rows = defaultdict(list)
    for number, name in enumerate(table[item]):
        rows[name].append(number)
    size = mode(map(len, rows.values()))
    if not 2 <= size <= 2 * len(rows) or len(rows) < 2:
        return []
    levels = {
        name: sum(count >= TOLERANCE * len(rows) for count in Counter(cells).values())
        for name, cells in table.items()
        if name != item and not (holds_sentences(cells) and len(set(cells)) > size)
    }
    varying = [name for name, count in levels.items() if 2 <= count <= size][:MOST_CANDIDATES]
    for count in range(min(MOST_FACTORS, len(varying)), 0, -1):
        for names in combinations(varying, count):
            if math.prod(levels[name] for name in names) == size:
                conditions = list(zip(*(table[name] for name in names), strict=True))
                whole = sum(len({conditions[row] for row in own}) == size for own in rows.values())
                if whole >= TOLERANCE * len(rows):
                    return list(names)
    return []
