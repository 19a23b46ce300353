"""Factors between participants and between items: checking them, and dividing a table by them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from analysis.errors import suggestion
from analysis.fault_locations import file_fault
from analysis.lazy_imports import pd
from analysis.prose import counted
from experiments.lists.levels import cells, refuse_empty
from experiments.lists.settings import MAX_LISTS, ListDesign
from experiments.lists.verify import Lists
from experiments.lists.wording import cell_named

Group = dict[str, str]
"""A group of participants: their level of each factor between participants."""


def check_between_factors(table: pd.DataFrame, design: ListDesign, name: str) -> None:
    for column in (*design.between_participants, *design.between_items):
        if column not in table.columns:
            raise file_fault(
                name,
                "there is no column '{column}', which must hold each row's level of that factor. {hint}",
                code="no_such_column",
                column=column,
                hint=suggestion(column, table.columns),
            )
        refuse_empty(table, [column], name)
    item = design.item or "item"
    for factor in design.between_items if item in table.columns else ():
        versions = table.loc[~table.duplicated([item, factor])]
        if len(doubled := versions[item][versions[item].duplicated()]):
            own = versions[factor][versions[item] == doubled.iloc[0]]
            raise file_fault(
                name,
                "item '{item}' has {factor} '{one}' in row {one_row} and '{other}' in row {other_row}, but "
                "{key between_items} gives each item one level. Correct the row, or number the items of each "
                "level apart. If the factor varies within items, name it in {key factors} alone.",
                code="item_with_two_levels",
                item=doubled.iloc[0],
                factor=factor,
                one=own.iloc[0],
                one_row=own.index[0],
                other=own.iloc[1],
                other_row=own.index[1],
            )


def rows_by_group(table: pd.DataFrame, design: ListDesign, name: str) -> list[list[int]]:
    """The offsets of each group's rows. Without a factor between participants, everyone is one group."""
    groups = defaultdict(list)
    for offset, cell in enumerate(cells(table, design.between_participants)):
        groups[cell].append(offset)
    if len(groups) > MAX_LISTS:
        raise too_many_lists(len(groups), name)
    return list(groups.values()) or [list(range(len(table)))]


def too_many_lists(count: int, name: str) -> Exception:
    return file_fault(
        name,
        "the groups need {count:,} lists, and the limit is {limit:,}. Check that "
        "{key between_participants} names the columns of groups.",
        code="too_many_lists",
        count=count,
        limit=MAX_LISTS,
    )


def design_of_one_group(design: ListDesign, groups: int, name: str) -> ListDesign:
    """A split shares its lists among the groups, and spreads the levels between items over them."""
    if design.count is None:
        return design
    if design.count % groups:
        raise file_fault(
            name,
            "{key count:{count}} cannot be shared evenly among the {groups} groups of participants. "
            "Make it a multiple of {groups}, such as {multiple}.",
            code="count_not_shared",
            count=design.count,
            groups=groups,
            multiple=design.count + -design.count % groups,
        )
    if isinstance(design.copies, int) and design.copies > design.count // groups:
        raise file_fault(
            name,
            "{key copies:{copies}} cannot hold, because each group of participants has {lists}. "
            "Lower {key copies} or raise {key count}.",
            code="copies_above_count",
            copies=design.copies,
            lists=counted(design.count // groups, "list"),
        )
    is_balanced = not design.between_items or design.between_items in design.balance
    balance = design.balance if is_balanced else [*design.balance, design.between_items]
    return design.model_copy(update={"count": design.count // groups, "balance": balance})


def refuse_mixed_lists(table: pd.DataFrame, design: ListDesign, lists: Lists, name: str) -> None:
    """Refuse a given list that holds rows of two groups."""
    for factor in design.between_participants:
        for rows in lists:
            if len(levels := table[factor].iloc[list(rows)].drop_duplicates()) > 1:
                raise file_fault(
                    name,
                    "list '{label}' has {factor} '{one}' in row {one_row} and '{other}' in row {other_row}, "
                    "but {key between_participants} gives each person one level. Move one of the rows.",
                    code="list_with_two_levels",
                    label=table[design.column or factor].iloc[rows[0]],
                    factor=factor,
                    one=levels.iloc[0],
                    one_row=levels.index[0],
                    other=levels.iloc[1],
                    other_row=levels.index[1],
                )


def groups_of_lists(table: pd.DataFrame, design: ListDesign, lists: Lists) -> list[Group]:
    factors = design.between_participants
    if not factors:
        return [{} for _ in lists]
    firsts = cells(table.iloc[[rows[0] for rows in lists]], factors)
    return [dict(zip(factors, cell, strict=True)) for cell in firsts]


def is_for(group: Group, row: Mapping[str, str]) -> bool:
    """Whether a group gets this filler, check or practice trial. One with no level is for everyone."""
    return all(row.get(factor, "") in ("", level) for factor, level in group.items())


def refuse_rows_for_nobody(table: pd.DataFrame, groups: list[Group], name: str) -> None:
    """Refuse a filler, check or practice trial whose level no group has."""
    factors = [factor for factor in groups[0] if factor in table.columns]
    for row, cell in zip(table.index, cells(table, factors), strict=False):
        if not any(is_for(group, dict(zip(factors, cell, strict=True))) for group in groups):
            raise file_fault(
                name,
                "no item has {cell}, so nobody would see it. Correct it, or leave it "
                "empty to show the row to everyone.",
                code="row_for_nobody",
                row=row,
                cell=cell_named(factors, cell),
            )
