"""A first guess at a block's lists and options, from its table of items."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mode
from typing import Any

from experiments.task_types.base import TaskType
from experiments.task_types.guesses import Table, holds_sentences, named

LONGEST_SINGLE_LIST = 200
TRIALS_ON_A_SPLIT_LIST = 100
MOST_FACTORS = 6
MOST_CANDIDATES = 8
# A square with a cell missing is still meant as one, and the fault is then named.
TOLERANCE = 0.7


def guess_block(task: type[TaskType], table: Table) -> dict[str, Any]:
    """The keys `lists` and `options`."""
    rows = len(next(iter(table.values())))
    given = next((name for name in named(table, "lists?") if 1 < len(set(table[name])) <= rows / 2), None)
    labels = {name: cells for name, cells in table.items() if name != given}
    lists: dict[str, Any] = {}
    # Annotators need overlap, and how much is for the researcher to say.
    if square := {} if task.annotates else _latin_square(labels):
        lists = {"design": "latin_square"} | square
    elif rows > LONGEST_SINGLE_LIST and not task.annotates:
        lists = {"design": "split", "count": math.ceil(rows / TRIALS_ON_A_SPLIT_LIST)}
    if given:
        lists = {"design": "given", "column": given} | square
    taken = {given, square.get("item"), *square.get("factors", ())}
    spare = {
        name: cells for name, cells in table.items() if name not in taken and not _is_numbering(name, cells)
    }
    return {"lists": lists, "options": task.guess_options(spare or table)}


def _is_numbering(name: str, cells: Any) -> bool:
    return all(cell.isdecimal() for cell in cells) and bool(named({name: cells}, "item|id|trial|number|no"))


def _latin_square(table: Table) -> dict[str, Any]:
    likely = named(table, "items?(id|no|num|number)?|set|lexicali[sz]ation")
    # Where the table has an item column, no other is one.
    for item in (likely or list(table))[:MOST_CANDIDATES]:
        if factors := _factors(table, item):
            return {"item": item, "factors": factors}
    return {}


def _factors(table: Table, item: str) -> list[str]:
    """The most columns whose crossing gives each of an item's rows a condition of its own."""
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
