"""The table of each list's balance that `florp check` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from analysis.lazy_imports import pd
from experiments.lists.between import groups_of_lists
from experiments.lists.levels import Cell, cells
from experiments.lists.settings import ListDesign
from experiments.lists.verify import Lists

_MOST_COLUMNS = 8


def balance_table(
    table: pd.DataFrame, design: ListDesign, lists: Lists, *, word_columns: Sequence[str] = ()
) -> pd.DataFrame:
    """Return a row for each list, with each level's count, or `least–most` if there are many levels."""
    columns: list[tuple[str, Sequence[object]]] = [
        ("list", range(1, len(lists) + 1)),
        ("rows", [len(rows) for rows in lists]),
    ]
    people = groups_of_lists(table, design, lists)
    columns += [(factor, [each[factor] for each in people]) for factor in design.between_participants]
    room = _MOST_COLUMNS
    groups = [design.within_lists, *design.balance]
    for group in (group for place, group in enumerate(groups) if group and group not in groups[:place]):
        keys = cells(table, group)
        levels = list(dict.fromkeys(keys))
        counts = [Counter(keys[row] for row in rows) for rows in lists]
        if len(levels) <= room:
            room -= len(levels)
            columns += [(_heading(group, level, design), [c[level] for c in counts]) for level in levels]
        else:
            label = "condition" if group == design.within_lists else "+".join(group)
            columns.append((f"per {label}", [_extent(count, len(levels)) for count in counts]))
    if word_columns:
        words = cells(table, word_columns)
        vocabulary = len({word for row in words for word in row})
        extents = [
            _extent(Counter(word for row in rows for word in words[row]), vocabulary) for rows in lists
        ]
        columns.append(("per word", extents))
    for group in design.never_repeat:
        keys = cells(table, group)
        repeats = [len(rows) - len({keys[row] for row in rows}) for rows in lists]
        columns.append((f"repeats of {'+'.join(group)}", repeats))
    return pd.concat([pd.Series(values, name=heading) for heading, values in columns], axis=1)


def _heading(group: Sequence[str], level: Cell, design: ListDesign) -> str:
    condition = "/".join(level)
    plain = group == design.within_lists and condition not in ("", "list", "rows")
    return condition if plain else f"{'/'.join(group)}={condition}"


def _extent(counts: Counter, levels: int) -> str:
    least, most = min(counts.values()) if len(counts) == levels else 0, max(counts.values())
    return str(most) if least == most else f"{least}–{most}"
