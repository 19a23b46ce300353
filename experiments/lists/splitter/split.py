"""Splitting rows into lists under constraints: construct, then search, then try to prove it impossible."""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.fault_locations import file_fault
from analysis.messages import Message, joined
from analysis.prose import counted
from analysis.pydantic_faults import key_named
from experiments.lists.settings import ListDesign
from experiments.lists.splitter.conflict_cliques import clashing_rows
from experiments.lists.splitter.diagonals import diagonals
from experiments.lists.splitter.halving import halve
from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.repair import Repair
from experiments.lists.splitter.rounding import Ints, Random, renumbered
from experiments.lists.splitter.word_sets import spread_words
from experiments.lists.wording import all_named, cell_named, rows_named

MAX_PLACES = 1_000_000
_FIRST_STEPS = 2_000
_FURTHER_STEPS = 10_000  # Twice this must fit the 16 bits of a weight.
_WORD_ORDERS = "the rule that a list has the same words in only one order"


def split(
    table: pd.DataFrame, design: ListDesign, seed: int, name: str, word_columns: Sequence[str]
) -> list[list[int]]:
    columns = {column: pd.factorize(table[column])[0] for column in _constrained(design)}
    problem = _problem(table, design, _copies(table, design, name, word_columns), columns, word_columns)
    _check_sizes(design, problem, name)
    for group in design.never_repeat:
        _check_repeats(table, design, group, problem, name)
    rng = Random(random.Random(seed).getrandbits(32))
    solution = _solve(problem, list(columns.values()), rng, table.index, name)
    rows = problem.row_of[np.argsort(solution, kind="stable")]
    return [part.tolist() for part in np.split(rows, np.cumsum(np.bincount(solution))[:-1])]


def _constrained(design: ListDesign) -> list[str]:
    return sorted({column for group in design.balance + design.never_repeat for column in group})


def _constraint_named(key: str, group: Sequence[str]) -> str:
    return key_named(key, group[0] if len(group) == 1 else f"[[{', '.join(group)}]]")


def _with_copies(design: ListDesign) -> Message:
    return Message(" with {key copies:{copies}}", code="copies", copies=design.copies)


def _copies(table: pd.DataFrame, design: ListDesign, name: str, word_columns: Sequence[str]) -> Ints:
    if isinstance(design.copies, int):
        return np.full(len(table), design.copies)
    if word_columns:
        raise file_fault(
            name,
            "every generated item has the same number of {key copies}. Write that number.",
            code="copies_of_generated",
        )
    typed = table[design.copies].str.strip()
    numbers = typed.where(typed.str.fullmatch(r"[0-9]+(\.0*)?"), "0").map(float)
    if len(wrong := typed[(numbers < 1) | (numbers > design.count)]):
        found = f"'{wrong.iloc[0]:.60}'" if wrong.iloc[0] else "empty"
        raise file_fault(
            name,
            "'{copies}' is {found} in {where}, but {key copies} reads it as the number of lists "
            "that a row is on. Write a whole number from 1 to {count}, the {key count}.",
            code="bad_copies",
            copies=design.copies,
            found=found,
            where=rows_named(wrong.index[wrong == wrong.iloc[0]]),
            count=design.count,
        )
    return numbers.to_numpy(dtype=np.int64)


def _problem(
    table: pd.DataFrame,
    design: ListDesign,
    copies: Ints,
    columns: dict[str, Ints],
    word_columns: Sequence[str],
) -> Problem:
    groupings = {
        _constraint_named(key, group): renumbered(*(columns[column] for column in group))
        for key, groups in (("balance", design.balance), ("never_repeat", design.never_repeat))
        for group in sorted(map(sorted, groups))
    }
    words = None
    if word_columns:
        words = pd.factorize(table[list(word_columns)].to_numpy().ravel())[0].reshape(len(table), -1)
        sets = renumbered(*np.sort(words, axis=1).T)
        if sets.max() < len(table) - 1:
            groupings[_WORD_ORDERS] = sets
    return Problem(design.count or 1, copies, groupings, words)


def _check_sizes(design: ListDesign, problem: Problem, name: str) -> None:
    places = int(problem.copies.sum())
    rows = joined([counted(problem.rows, "row"), "" if design.copies == 1 else _with_copies(design)], "")
    if places > MAX_PLACES:
        raise file_fault(
            name,
            "{rows} take {places:,} places on the lists, and the limit is {limit:,}. Lower {key "
            "copies} to {most} a row.",
            code="too_many_places",
            rows=rows,
            places=places,
            limit=MAX_PLACES,
            most=MAX_PLACES // problem.rows,
        )
    if places < problem.lists:
        raise file_fault(
            name,
            "{key count:{lists}} cannot hold: {rows} would leave a list empty. Lower {key count} "
            "to {places}, or add rows or {key copies}.",
            code="empty_list",
            lists=problem.lists,
            rows=rows,
            places=places,
        )
    if problem.words is not None and _WORD_ORDERS in problem.groupings:
        orders = int(np.bincount(problem.groupings[_WORD_ORDERS]).max())
        if (needed := orders * int(problem.copies[0])) > problem.lists:
            raise file_fault(
                name,
                "{key count:{lists}} cannot hold: the {orders} orders of the same words go on "
                "different lists, so {rows} need at least {needed} lists. Raise {key count}, or leave "
                "out {key ordered}.",
                code="too_few_lists",
                lists=problem.lists,
                orders=orders,
                rows=rows,
                needed=needed,
            )


def _check_repeats(
    table: pd.DataFrame, design: ListDesign, group: Sequence[str], problem: Problem, name: str
) -> None:
    groups = renumbered(*(pd.factorize(table[column])[0] for column in group))
    totals = problem.totals(groups)
    if (needed := int(totals.max())) <= problem.lists:
        return
    members = table[groups == totals.argmax()]
    key, times, rows = members[list(group)].iloc[0], len(members), rows_named(members.index)
    copies = "" if needed == times else _with_copies(design)
    singles = [other[0] for other in design.never_repeat if len(other) == 1]
    hint = ""
    if len(group) == 1 and len(singles) > 1:
        hint = f" If only the combination must not repeat, write [[{', '.join(singles)}]]."
    raise file_fault(
        name,
        "{constraint} cannot hold: {cell} is in {times:,} rows ({rows}){copies}, which takes "
        "{needed:,} lists, but {key count} is {lists}. Raise {key count} to {needed}, or "
        "remove some of those rows.{hint}",
        code="repeat_needs_lists",
        constraint=_constraint_named("never_repeat", group),
        cell=cell_named(group, key),
        times=times,
        rows=rows,
        copies=copies,
        needed=needed,
        lists=problem.lists,
        hint=hint,
    )


def _solve(problem: Problem, columns: Sequence[Ints], rng: Random, numbers: pd.Index, name: str) -> Ints:
    start = halve(problem, rng) if problem.words is None else spread_words(problem, problem.words, rng)
    if problem.spreads(start):
        return start
    repair = Repair(problem, start, rng)
    distance = repair.distance()
    if repair.run(_FIRST_STEPS, weighing=True):
        return repair.list_of
    if problem.words is None:
        for candidate in diagonals(problem, columns, rng):
            if problem.spreads(candidate):
                return candidate
    _refuse_clashing_rows(problem, repair.suspects(), numbers, name)
    _refuse_conflict(problem, repair.suspects(), name)
    # A large table needs many steps. Keep going only while the search improves.
    while not any(repair.run(_FURTHER_STEPS, weighing=weighing) for weighing in (True, False)):
        if 4 * repair.distance() > 3 * distance or repair.distance() < _FURTHER_STEPS // 50:
            _refuse_clashing_rows(problem, repair.suspects(), numbers, name)
            raise file_fault(
                name,
                "Florp found no way to keep every constraint on {lists}, and gave up without proving "
                "that there is none. Its last try still broke {unmet}. Remove a constraint, or try "
                "another {key count} or {key seed}.",
                code="split_not_found",
                lists=counted(problem.lists, "list"),
                unmet=all_named(repair.unmet()),
            )
        distance = repair.distance()
    return repair.list_of


def _refuse_clashing_rows(problem: Problem, suspects: Ints, numbers: pd.Index, name: str) -> None:
    if found := clashing_rows(problem, suspects):
        rows, names = found
        raise file_fault(
            name,
            "{constraints} cannot hold together on {lists}: no two of {where} may share a list, "
            "which takes {needed:,} lists. Change one of those rows, remove a constraint, or raise "
            "{key count}.",
            code="rival_rows",
            constraints=all_named(names),
            lists=counted(problem.lists, "list"),
            where=rows_named(numbers[rows]),
            needed=problem.copies[rows].sum(),
        )


def _refuse_conflict(problem: Problem, suspects: Ints, name: str) -> None:
    from experiments.lists.splitter.proof import conflict  # SciPy's optimizers are slow to load.

    if names := conflict(problem, suspects):
        if problem.words is not None:
            names.append("an even use of the words")
        raise file_fault(
            name,
            "{constraints} cannot hold together on {lists} of equal length: no split of these rows "
            "keeps them all. Remove one of them, or change {key count}.",
            code="constraints_conflict",
            constraints=all_named(names),
            lists=counted(problem.lists, "list"),
        )
