"""Proving that a split is impossible, with integer programs small enough to be quick.

The solver's arithmetic may differ between machines, so it is used only to refuse, never to make lists.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye_array, kron

from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints, renumbered

_MOST_VARIABLES = 400
_MOST_NODES = 200
_INFEASIBLE = 2


def conflict(problem: Problem, suspects: Ints) -> list[str]:
    """Name constraints that provably conflict, if any. `suspects` are rows that the search got stuck on."""
    if not _impossible(problem, suspects):
        return []
    for name in list(problem.groupings):
        fewer = replace(problem, groupings={n: g for n, g in problem.groupings.items() if n != name})
        if fewer.groupings and _impossible(fewer, suspects):
            problem = fewer
    return list(problem.groupings)


def _impossible(problem: Problem, suspects: Ints) -> bool:
    """Try to fill every list. If that is too large, try one list, then only the rows near the suspects."""
    words = [] if problem.words is None else list(problem.words.T)
    kinds = renumbered(problem.copies, *problem.groupings.values(), *words)  # Interchangeable rows.
    every_row, every_list = np.arange(problem.rows), np.arange(problem.lists)
    if (kinds.max() + 1) * problem.lists <= _MOST_VARIABLES:
        return _unsolvable(problem, kinds, every_row, every_list)
    if kinds.max() < _MOST_VARIABLES and any(
        _unsolvable(problem, kinds, every_row, one) for one in (every_list[:1], every_list[-1:])
    ):
        return True
    near = _rows_near(problem, suspects, _MOST_VARIABLES // problem.lists)
    return len(near) > 0 and _unsolvable(problem, kinds, near, every_list)


def _rows_near(problem: Problem, suspects: Ints, room: int) -> Ints:
    """Return the first suspect and up to `room` rows linked to it, through the smallest groups first."""
    rows = suspects[: min(room, 1)]
    sizes = [np.bincount(groups)[groups] for groups in problem.groupings.values()]
    while 0 < len(rows) < room:
        shared = [np.isin(groups, groups[rows]) for groups in problem.groupings.values()]
        distance = np.where(shared, sizes, problem.rows + 1).min(axis=0)
        distance[rows] = problem.rows + 1
        if distance.min() > problem.rows:
            break
        rows = np.concatenate([rows, np.flatnonzero(distance == distance.min())])[:room]
    return rows


def _unsolvable(problem: Problem, kinds: Ints, rows: Ints, lists: Ints) -> bool:
    """Whether these rows cannot go on these lists, even with the other rows placed most favourably."""
    _, examples, times = np.unique(kinds[rows], return_index=True, return_counts=True)
    examples, shape = rows[examples], (len(examples), len(lists))
    bounds = [(np.zeros((problem.rows, 1), dtype=np.int64), problem.sizes()[lists], problem.sizes()[lists])]
    for groups in problem.groupings.values():
        least, most = problem.bounds(groups)
        bounds.append((groups[:, None], least[:, None], most[:, None]))
    if problem.words is not None:
        least, most = problem.word_bounds(problem.words)
        bounds.append((problem.words, least[lists], most[lists]))
    constraints = []
    for labels, least, most in bounds:
        size = labels.max() + 1
        absent = np.bincount(labels.ravel()) - np.bincount(labels[rows].ravel(), minlength=size)
        used, group = np.unique(labels[examples].ravel(), return_inverse=True)
        kind = np.repeat(np.arange(len(examples)), labels.shape[1])
        members = kron(csr_array((np.ones(len(kind)), (group, kind))), eye_array(len(lists)))
        least, most = (np.broadcast_to(b, (size, len(lists)))[used] for b in (least - absent[:, None], most))
        constraints.append(LinearConstraint(members, least.ravel(), most.ravel()))
    needed = times * problem.copies[examples]
    per_kind = kron(eye_array(len(examples)), np.ones((1, len(lists))))
    constraints.append(LinearConstraint(per_kind, needed - times * (problem.lists - len(lists)), needed))
    zeros = np.zeros(shape).ravel()
    result = milp(
        zeros,
        integrality=1,
        bounds=Bounds(zeros, np.repeat(times, len(lists))),
        constraints=constraints,
        options={"node_limit": _MOST_NODES},
    )
    return bool(result.status == _INFEASIBLE)
