"""Splitting rows into lists under constraints: construct, then search, then try to prove it impossible."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from experiments.lists.diagonals import diagonals
from experiments.lists.halving import halve
from experiments.lists.levels import cells
from experiments.lists.problem import Problem
from experiments.lists.repair import Repair
from experiments.lists.rounding import Ints, Random, renumbered
from experiments.lists.settings import ListDesign
from experiments.lists.word_sets import is_complete, spread_words
from experiments.lists.wording import cell_named, counted, rows_named, some

MAX_PLACES = 1_000_000
_FIRST_STEPS = 2_000
_FURTHER_STEPS = 40_000
_WORD_ORDERS = "keeping the orders of the same words on different lists"


def split(
    table: pd.DataFrame, design: ListDesign, seed: int, name: str, word_columns: Sequence[str]
) -> list[list[int]]:
    columns = {column: pd.factorize(table[column])[0] for column in _constrained(design)}
    problem = _problem(table, design, columns, word_columns)
    _check_sizes(problem, name)
    for group in design.never_repeat:
        _check_repeats(table, design, group, problem, name)
    rng = Random(random.Random(seed).getrandbits(32))
    solution = _solve(problem, list(columns.values()), rng, name).ravel()
    rows = np.argsort(solution, kind="stable") // problem.copies
    return [part.tolist() for part in np.split(rows, np.cumsum(np.bincount(solution))[:-1])]


def _constrained(design: ListDesign) -> list[str]:
    return sorted({*design.balance, *(column for group in design.never_repeat for column in group)})


def _problem(
    table: pd.DataFrame, design: ListDesign, columns: dict[str, Ints], word_columns: Sequence[str]
) -> Problem:
    groupings = {f"'balance: {column}'": columns[column] for column in sorted(design.balance)}
    for group in sorted(map(sorted, design.never_repeat)):
        groupings[f"'never_repeat: [{', '.join(group)}]'"] = renumbered(*(columns[c] for c in group))
    words = None
    if word_columns:
        words = pd.factorize(table[list(word_columns)].to_numpy().ravel())[0].reshape(len(table), -1)
        sets = renumbered(*np.sort(words, axis=1).T)
        if sets.max() < len(table) - 1:
            groupings[_WORD_ORDERS] = sets
    return Problem(len(table), design.count or 1, design.copies, groupings, words)


def _check_sizes(problem: Problem, name: str) -> None:
    places = problem.rows * problem.copies
    rows = counted(problem.rows, "row") + (f" with 'copies: {problem.copies}'" if problem.copies > 1 else "")
    if places > MAX_PLACES:
        raise FlorpError(
            f"{name}: {rows} take {places:,} places on the lists, and the limit is {MAX_PLACES:,}. "
            f"Lower 'copies' to {MAX_PLACES // problem.rows}."
        )
    if places < problem.lists:
        raise FlorpError(
            f"{name}: 'count: {problem.lists}' cannot hold: {rows} would leave a list empty. "
            f"Lower 'count' to {places}, or add rows or 'copies'."
        )
    if problem.words is not None and _WORD_ORDERS in problem.groupings:
        orders = int(np.bincount(problem.groupings[_WORD_ORDERS]).max())
        if orders * problem.copies > problem.lists:
            raise FlorpError(
                f"{name}: 'count: {problem.lists}' cannot hold: the {orders} orders of the same words go on "
                f"different lists, so {rows} need at least {orders * problem.copies} lists. "
                "Raise 'count', or leave out 'ordered'."
            )


def _check_repeats(
    table: pd.DataFrame, design: ListDesign, group: Sequence[str], problem: Problem, name: str
) -> None:
    keys = cells(table, group)
    key, times = Counter(keys).most_common(1)[0]
    needed = times * problem.copies
    if needed <= problem.lists:
        return
    rows = rows_named(table.index[[offset for offset, other in enumerate(keys) if other == key]])
    copies = f", each on {problem.copies} lists" if problem.copies > 1 else ""
    singles = [other[0] for other in design.never_repeat if len(other) == 1]
    hint = ""
    if len(group) == 1 and len(singles) > 1:
        hint = f" If only the combination must not repeat, write [[{', '.join(singles)}]]."
    raise FlorpError(
        f"{name}: 'never_repeat: [{', '.join(group)}]' cannot hold: {cell_named(group, key)} is in "
        f"{times:,} rows ({rows}){copies}, which takes {needed:,} lists, but 'count' is {problem.lists}. "
        f"Raise 'count' to {needed}, or remove some of those rows.{hint}"
    )


def _solve(problem: Problem, columns: Sequence[Ints], rng: Random, name: str) -> Ints:
    if problem.words is not None and is_complete(problem.words):
        start, words_even = spread_words(problem, problem.words, rng), True
    else:
        start, words_even = halve(problem, rng), problem.words is None
    if words_even and problem.spreads(start):
        return start
    repair = Repair(problem, start, rng)
    distance = repair.distance()
    if repair.run(_FIRST_STEPS):
        return repair.solution()
    if problem.words is None:
        for candidate in diagonals(problem, columns, rng):
            if problem.spreads(candidate):
                return candidate

    from experiments.lists.proof import conflict  # SciPy's optimizers are slow to load.

    lists = counted(problem.lists, "list")
    if names := conflict(problem, repair.suspects()):
        if problem.words is not None:
            names.append("an even use of the words")
        raise FlorpError(
            f"{name}: {some(names, 20)} cannot hold together on {lists} of equal length: no split of these "
            "rows keeps them all. Remove one of them, or change 'count'."
        )
    # A large table needs many steps, but earns them only while it keeps improving.
    while not repair.run(_FURTHER_STEPS):
        if 4 * repair.distance() > 3 * distance or repair.distance() < _FURTHER_STEPS // 100:
            raise FlorpError(
                f"{name}: Florp found no way to keep every constraint on {lists}, and gave up without "
                f"proving that there is none. Its last try still broke {some(repair.unmet(), 20)}. "
                "Remove a constraint, or change 'count'."
            )
        distance = repair.distance()
    return repair.solution()
