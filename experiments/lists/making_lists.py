"""Dividing a block's rows into lists."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import prod

from analysis.fault_locations import file_fault
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.prose import counted, some
from experiments.lists.between import (
    check_between_factors,
    design_of_one_group,
    groups_of_lists,
    refuse_mixed_lists,
    rows_by_group,
    too_many_lists,
)
from experiments.lists.latin_square import latin_square
from experiments.lists.levels import cells, level_key, natural_key, refuse_empty
from experiments.lists.passages import deal_passages
from experiments.lists.settings import MAX_LISTS, ListDesign
from experiments.lists.verify import Lists, broken_constraints
from experiments.lists.wording import cell_named, rows_named


def make_lists(
    table: pd.DataFrame,
    design: ListDesign,
    *,
    seed: int,
    name: str,
    word_columns: Sequence[str] = (),
    in_passages: bool = False,
) -> list[list[int]]:
    """Return each list's rows as ascending offsets. The table's index holds the row numbers in `name`.

    With `in_passages`, a split that has no constraint keeps neighbouring rows together.
    """
    if len(table) == 0:
        raise file_fault(name, "the table has no rows. Add one for each stimulus.", code="no_rows")
    if design.design != "split" and (orders := _most_orders(table, word_columns)) > 1:
        raise file_fault(
            name,
            "the {orders} orders of the same words go on different lists. Use {key design:split} "
            "with {key count:{orders}}, or leave out {key ordered}.",
            code="orders_need_split",
            orders=orders,
        )
    check_between_factors(table, design, name)
    if design.design == "given":
        lists = _one_groups_lists(table, design, seed, name, word_columns, in_passages)
        refuse_mixed_lists(table, design, lists, name)
        return lists
    groups = rows_by_group(table, design, name)
    own = design_of_one_group(design, len(groups), name)
    by_group = [
        [
            [offsets[row] for row in rows]
            for rows in _one_groups_lists(table.iloc[offsets], own, seed, name, word_columns, in_passages)
        ]
        for offsets in groups
    ]
    # The groups take turns, so that they fill at the same pace.
    lists = [rows for turn in zip_longest(*by_group) for rows in turn if rows]
    if len(lists) > MAX_LISTS:
        raise too_many_lists(len(lists), name)
    return lists


def _one_groups_lists(
    table: pd.DataFrame,
    design: ListDesign,
    seed: int,
    name: str,
    word_columns: Sequence[str],
    in_passages: bool,
) -> list[list[int]]:
    if in_passages and not word_columns and (dealt := deal_passages(len(table), design)):
        lists = dealt
    elif design.design == "split":
        from experiments.lists.splitter.split import split  # Only this design needs SciPy.

        lists = split(table, design, seed, name, word_columns)
    elif design.design == "latin_square":
        factors = [factor for factor in design.all_factors if factor not in design.between_items]
        lists = latin_square(table, design.item or "item", factors, name, design.between_items)
    elif design.column is not None:
        lists = _given(table, design.column, name)
    else:
        lists = [list(range(len(table)))]
    if broken := list(broken_constraints(table, design, lists, word_columns)):
        raise RuntimeError(f"The lists made from {name} failed their check: {'; '.join(broken)}.")
    return lists


def _most_orders(table: pd.DataFrame, word_columns: Sequence[str]) -> int:
    return max(Counter(map(frozenset, cells(table, word_columns))).values(), default=1)


def _given(table: pd.DataFrame, column: str, name: str) -> list[list[int]]:
    refuse_empty(table, [column], name)
    lists = defaultdict(list)
    for offset, label in enumerate(table[column].tolist()):
        lists[label.strip()].append(offset)
    if len(lists) > MAX_LISTS:
        raise file_fault(
            name,
            "'{column}' names {count:,} lists, and the limit is {limit:,}. Check that it is the "
            "column of lists.",
            code="too_many_lists",
            column=column,
            count=len(lists),
            limit=MAX_LISTS,
        )
    return [lists[label] for label in sorted(lists, key=natural_key)]


def list_warnings(table: pd.DataFrame, design: ListDesign, lists: Lists) -> list[str]:
    """Warn of anything in these lists that is allowed but may not be intended."""
    warnings = list(_lookalike_levels(table, design))
    if design.design == "latin_square":
        squares = defaultdict(list)
        for group, rows in zip(groups_of_lists(table, design, lists), lists, strict=True):
            squares[tuple(group.values())].append(rows)
        found = (each for square in squares.values() for each in _square_warnings(table, design, square))
        warnings += dict.fromkeys(found)
    elif (item := design.item or "item") in table.columns:
        warnings += _repeated_items(table, item, lists)
    if design.column is not None:
        warnings += _given_warnings(table, design.column, design.all_factors, lists)
    elif design.between_participants:
        warnings += _uneven_groups(table, design, lists)
    return warnings


def _lookalike_levels(table: pd.DataFrame, design: ListDesign) -> Iterator[str]:
    for column in design.columns():
        levels = table[column].str.strip() if column == design.column else table[column]
        first: dict[str, str] = {}
        for level in levels.unique().tolist():
            if (other := first.setdefault(level_key(level), level)) != level:
                yield Message(
                    "In '{column}', '{other}' and '{level}' (row {row}) differ only in case or spacing, "
                    "and count as different. If they are one, spell them alike.",
                    code="lookalike_levels",
                    column=column,
                    other=other,
                    level=level,
                    row=levels.index[levels == level][0],
                )
                break


def _square_warnings(table: pd.DataFrame, design: ListDesign, lists: Lists) -> Iterator[str]:
    items, conditions = len(lists[0]), len(lists)
    sizes = Counter(cells(table.iloc[list(lists[0])], design.between_items))
    for level, size in [(level, size) for level, size in sizes.items() if size % conditions][:1]:
        yield Message(
            "The number of items with {level} ({items:,}) is not a multiple of the {conditions:,} conditions "
            "that take turns, so each participant gets more of some. Add {add} to even them.",
            code="uneven_conditions",
            level=cell_named(design.between_items, level),
            items=size,
            conditions=conditions,
            add=counted(-size % conditions, "item"),
        )
    if items % conditions and not sizes:
        yield Message(
            "The number of items ({items:,}) is not a multiple of the {conditions:,} conditions, "
            "so each participant gets {fewer:,} of some conditions and {more:,} of others. Add "
            "{add} to even them.",
            code="uneven_conditions",
            items=items,
            conditions=conditions,
            fewer=items // conditions,
            more=items // conditions + 1,
            add=counted(-items % conditions, "item"),
        )
    rotated = [factor for factor in design.within_lists if factor not in design.between_items]
    if conditions == 1 and rotated:
        yield Message(
            "The factors have only one condition, so the Latin square is a single list.", code="one_condition"
        )
    if conditions < (crossed := prod(table[factor].nunique() for factor in rotated)):
        yield Message(
            "The factors are not fully crossed: the items have {conditions:,} of the {crossed:,} "
            "combinations of levels, and there is a list for each of those.",
            code="not_fully_crossed",
            conditions=conditions,
            crossed=crossed,
        )


def _uneven_groups(table: pd.DataFrame, design: ListDesign, lists: Lists) -> Iterator[str]:
    shortest, longest = min(lists, key=len), max(lists, key=len)
    # The lists of a split differ by one row anyway.
    if len(longest) - len(shortest) > (design.design == "split"):
        one, other = groups_of_lists(table, design, [shortest, longest])
        yield Message(
            "The groups are uneven: a list has {fewest} for {one}, and {most:,} for {other}.",
            code="uneven_groups",
            fewest=counted(len(shortest), "row"),
            one=cell_named(list(one), one.values()),
            most=len(longest),
            other=cell_named(list(other), other.values()),
        )


def _repeated_items(table: pd.DataFrame, item: str, lists: Lists) -> Iterator[str]:
    items = cells(table, [item])
    for number, rows in enumerate(lists, 1):
        key, times = Counter(items[row] for row in rows).most_common(1)[0]
        if times > 1:
            where = rows_named(table.index[[row for row in rows if items[row] == key]])
            yield Message(
                "Item '{first}' is on list {number} more than once ({where}), so a participant sees "
                "several versions of it. A Latin square, or a split with {key never_repeat:{item}}, "
                "shows one.",
                code="item_twice_on_list",
                first=key[0],
                number=number,
                where=where,
                item=item,
            )
            return


def _length_is_manipulated(table: pd.DataFrame, factors: list[str], lists: Lists) -> bool:
    """Whether a factor varies only between lists, and each level has one length across several lists."""
    for factor in factors:
        cells = table[factor].to_numpy()
        kinds = Counter((frozenset(cells[rows]), len(rows)) for rows in lists)
        levels = [each for each, _ in kinds]
        if all(len(each) == 1 for each in levels) and len(set(levels)) == len(levels) < len(lists):
            return True
    return False


def _given_warnings(table: pd.DataFrame, column: str, factors: list[str], lists: Lists) -> Iterator[str]:
    labels = [label.strip() for label in table[column].iloc[[rows[0] for rows in lists]]]
    sizes = [len(rows) for rows in lists]
    if max(sizes) - min(sizes) > 1 and not _length_is_manipulated(table, factors, lists):
        yield Message(
            "The lists in '{column}' are uneven: '{shortest}' has {fewest} and '{longest}' has {most:,}.",
            code="uneven_lists",
            column=column,
            shortest=labels[sizes.index(min(sizes))],
            fewest=counted(min(sizes), "row"),
            longest=labels[sizes.index(max(sizes))],
            most=max(sizes),
        )
    moved = [f"'{label}' is list {n}" for n, label in enumerate(labels, 1) if label.lstrip("0") != str(n)]
    if moved and any(label.isdecimal() for label in labels):
        yield Message(
            "Lists are numbered from 1 without gaps, so in '{column}' {moved}.",
            code="lists_renumbered",
            column=column,
            moved=some(moved, 3),
        )
