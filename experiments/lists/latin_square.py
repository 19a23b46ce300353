"""Latin squares: each list has every item once, and the conditions take turns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from analysis.errors import FlorpError, fault_message
from analysis.fault_locations import file_fault, in_file
from analysis.lazy_imports import pd
from analysis.prose import counted, some
from experiments.lists.levels import Cell, cells, level_key, refuse_empty
from experiments.lists.settings import MAX_LISTS
from experiments.lists.wording import cell_named, rows_named

Items = dict[str, dict[Cell, list[int]]]


def latin_square(
    table: pd.DataFrame, item: str, factors: Sequence[str], name: str, between_items: Sequence[str] = ()
) -> list[list[int]]:
    refuse_empty(table, [item, *factors], name)
    items: Items = defaultdict(lambda: defaultdict(list))
    versions_of = cells(table, factors) or [()] * len(table)
    for offset, (key, cell) in enumerate(zip(table[item].tolist(), versions_of, strict=True)):
        items[key][cell].append(offset)
    usage = Counter(cell for versions in items.values() for cell in versions)
    faulty = [key for key, versions in items.items() if [*map(len, versions.values())] != [1] * len(usage)]
    if faulty:
        raise FlorpError(in_file(name, _fault(table, item, factors, items, usage)))
    conditions = list(usage)
    if len(conditions) > MAX_LISTS:
        raise file_fault(
            name,
            "{count:,} conditions need as many lists, and the limit is {limit:,}. Check that {key "
            "factors} names the columns of conditions.",
            code="too_many_lists",
            count=len(conditions),
            limit=MAX_LISTS,
        )
    # With each level's items side by side, the conditions take turns evenly both within it and overall.
    level_of = dict(zip(table[item].tolist(), cells(table, between_items), strict=False))
    in_turn = [items[key] for key in sorted(items, key=lambda key: level_of.get(key, ()))]
    return [
        sorted(
            versions[conditions[(place + shift) % len(conditions)]][0]
            for place, versions in enumerate(in_turn)
        )
        for shift in range(len(conditions))
    ]


def _fault(table: pd.DataFrame, item: str, factors: Sequence[str], items: Items, usage: Counter[Cell]) -> str:
    """Name the likeliest cause. One mistyped level makes every other item lack a cell, so look for that."""
    for column in [item, *factors]:
        if message := _respelling(table, column, item):
            return message
    if len(items) == len(table):
        return fault_message(
            "every row has its own value in '{item}', such as item '{first}', so no item has all "
            "the conditions. Give the versions of an item the same value, or name another {key "
            "item} column.",
            code="no_shared_items",
            item=item,
            first=next(iter(items)),
        )
    for factor in factors:
        if message := _misspelling(table, factor, item) or _between_items(table, factor, item):
            return message
    if forgotten := _forgotten_factor(table, [item, *factors], len(items)):
        return fault_message(
            "item '{first}', like every other, has several rows in each condition, which differ in "
            "'{forgotten}'. If that column is a factor, add it to {key factors}.",
            code="forgotten_factor",
            first=next(iter(items)),
            forgotten=forgotten,
        )
    usual = [cell for cell, times in usage.items() if 2 * times >= len(items)] or list(usage)
    expected = set(usual)
    faulty = [
        key
        for key, versions in items.items()
        if versions.keys() != expected or any(len(offsets) > 1 for offsets in versions.values())
    ]
    versions, faults = items[faulty[0]], []
    for cell, offsets in versions.items():
        rows = rows_named(table.index[offsets[:1000]])
        if cell not in expected:
            faults.append(f"has {cell_named(factors, cell)} ({rows}), which most items lack")
        elif len(offsets) > 1:
            faults.append(f"has {cell_named(factors, cell) or 'a row'} more than once ({rows})")
        if len(faults) == 2:
            break
    if missing := [cell_named(factors, cell) for cell in usual if cell not in versions]:
        faults.append(f"has no row for {some(missing, 3)}")
    start = table.index[min(offsets[0] for offsets in versions.values())]
    others = f" Also at fault: {counted(len(faulty) - 1, 'item')} ({some(faulty[1:])})." if faulty[1:] else ""
    return fault_message(
        "item '{item}' (from row {row}) {faults}. "
        "A Latin square needs exactly one row for each item in each condition.{others}",
        code="incomplete_item",
        item=faulty[0],
        row=start,
        faults=", and ".join(faults),
        others=others,
    )


def _respelling(table: pd.DataFrame, column: str, item: str) -> str | None:
    usual: dict[str, str] = {}
    for level, _ in Counter(table[column].tolist()).most_common():
        if (meant := usual.setdefault(level_key(level), level)) != level:
            return fault_message(
                "{found}, which differs from '{meant}' only in case or spacing. Spell it the same way "
                "in every row.",
                code="respelled_level",
                found=_first_with(table, column, level, item),
                meant=meant,
            )
    return None


def _misspelling(table: pd.DataFrame, factor: str, item: str) -> str | None:
    levels = Counter(table[factor].tolist()).most_common()
    (rarest, fewest), most = levels[-1], levels[0][1]
    common = [level for level, times in levels[:100] if 2 * times > most and times > 2 * fewest]
    if nearest := get_close_matches(rarest, common, n=1):
        return fault_message(
            "{found}, which is in only {rows_with}. Did you mean '{nearest}'?",
            code="misspelled_level",
            found=_first_with(table, factor, rarest, item),
            rows_with=counted(fewest, "row"),
            nearest=nearest[0],
        )
    return None


def _between_items(table: pd.DataFrame, factor: str, item: str) -> str | None:
    if table[factor].nunique() == 1 or len(table[[item, factor]].drop_duplicates()) > table[item].nunique():
        return None
    return fault_message(
        "{found} and no other level, and every item has just one. A Latin square rotates only "
        "factors that vary within an item: take '{factor}' out of {key factors}, and name it in "
        "{key between_items}.",
        code="factor_between_items",
        found=_first_with(table, factor, table[factor].iloc[0], item),
        factor=factor,
    )


def _forgotten_factor(table: pd.DataFrame, named: list[str], items: int) -> str | None:
    """A column that would complete the square."""
    if not table.duplicated(named, keep=False).all():
        return None
    for column in table.columns.drop(named):
        conditions = len(table[[*named[1:], column]].drop_duplicates())
        if conditions * items == len(table) and not table.duplicated([*named, column]).any():
            return str(column)
    return None


def _first_with(table: pd.DataFrame, column: str, level: str, item: str) -> str:
    row = table[table[column] == level].iloc[0]
    template = "row {row} has {cell}" if column == item else "item '{item}' (row {row}) has {cell}"
    return fault_message(
        template, code="level", row=row.name, item=row[item], cell=cell_named([column], [level])
    )
