"""Mending a split by swapping rows between lists, for constraints that no construction meets together."""

import numpy as np

from analysis.pydantic_faults import key_named
from experiments.lists.splitter.problem import Problem
from experiments.lists.splitter.rounding import Ints, Random, ranks

_CANDIDATES = 400
_CAUTION = 5  # Each unit of harm makes a swap so many times less likely.
_LARGE_TABLE = 2_000_000
_SUSPECTS = 8


class Repair:
    """A local search over cells, each a group on a list, for a swap that brings a cell within its bounds.

    It counts steps and not seconds, so it takes the same path on every machine.
    """

    def __init__(self, problem: Problem, solution: Ints, rng: Random) -> None:
        self.problem, self.rng, self.lists = problem, rng, problem.lists
        self.list_of = solution.copy()
        groups, self.least, self.most, self.names = _cells(problem)
        self.groups = np.repeat(groups, problem.copies, axis=1)
        self.first_cells = self.groups * self.lists
        self.by_group = np.argsort(self.groups.ravel(), kind="stable") % len(self.list_of)
        self.group_sizes = np.bincount(self.groups.ravel())
        self.group_starts = np.cumsum(self.group_sizes) - self.group_sizes
        self.visits = np.zeros_like(self.group_sizes)
        self.seat = ranks(self.list_of)
        self.seats = np.zeros((self.lists, self.seat.max() + 1), dtype=np.int64)
        self.seats[self.list_of, self.seat] = np.arange(len(self.list_of))
        self.sizes = np.bincount(self.list_of)
        cells = (self.first_cells + self.list_of).ravel()
        self.counts = np.bincount(cells, minlength=len(self.least)).astype(np.int32)
        self.weights, self.cost_in, self.cost_out = np.empty((3, len(self.counts)), dtype=np.int16)
        self.wrong = np.flatnonzero((self.counts < self.least) | (self.counts > self.most)).tolist()
        self.listed = set(self.wrong)
        self.noise = rng.randint(1 << 30, size=1 << 16, dtype=np.int64)

    def distance(self) -> int:
        """By how many rows the cells miss their bounds, in all."""
        cells = np.array(self.wrong, dtype=np.int64)
        misses = np.maximum(self.least[cells] - self.counts[cells], self.counts[cells] - self.most[cells])
        return int(misses.clip(0).sum())

    def unmet(self) -> list[str]:
        return list(dict.fromkeys(self.names[c // self.lists] for c in sorted(self.wrong) if self._miss(c)))

    def suspects(self) -> Ints:
        """A row from each of the few groups that the search has come back to most often, the worst first."""
        worst = np.argsort(-self.visits, kind="stable")[:_SUSPECTS]
        return self.problem.row_of[self.by_group[self.group_starts[worst]]]

    def run(self, steps: int, *, weighing: bool) -> bool:
        """Search for at most `steps` steps, and say whether every constraint now holds.

        Where every swap does harm, `weighing` raises the cell's weight. Otherwise a harmful swap is sometimes
        accepted. Each method solves designs that the other cannot.
        """
        self.weights[:] = 1
        self._update_costs(slice(None))
        while self.wrong and steps:
            place = self.rng.randint(len(self.wrong), dtype=np.int64)
            cell = self.wrong[place]
            if self._miss(cell):
                self._step(cell, weighing)
                self.visits[cell // self.lists] += 1
                steps -= 1
            else:
                self.listed.remove(cell)
                self.wrong[place] = self.wrong[-1]
                self.wrong.pop()
        return self.distance() == 0

    def _miss(self, cell: int) -> int:
        count = self.counts[cell]
        return 1 if count > self.most[cell] else -1 if count < self.least[cell] else 0

    def _step(self, cell: int, weighing: bool) -> None:
        here = cell % self.lists
        leaving, coming = self._candidates(cell)
        there = self.list_of[coming]
        ours, theirs = self.first_cells.take(leaving, axis=1), self.first_cells.take(coming, axis=1)
        if self.problem.words is None:
            ours_only = theirs_only = ours != theirs
        else:
            differ = ours[:, None] != theirs
            ours_only, theirs_only = differ.all(axis=1), differ.all(axis=0)
        change = (
            (self.cost_out.take(ours + here) + self.cost_in.take(ours + there)) * ours_only
            + (self.cost_out.take(theirs + there) + self.cost_in.take(theirs + here)) * theirs_only
        ).sum(axis=0)
        group = cell - here
        useful = (there != here) & ((ours == group).any(axis=0) != (theirs == group).any(axis=0))
        best = np.where(useful, change, 1 << 30).argmin()
        harm = int(change[best])
        if weighing and (harm > 0 or not useful[best]):
            self.weights[cell] += 1
            self._update_costs(slice(cell, cell + 1))
        elif useful[best] and (harm <= 0 or self.rng.random_sample() * _CAUTION**harm < 1):
            self._swap(leaving[best], coming[best])

    def _candidates(self, cell: int) -> tuple[Ints, Ints]:
        """Random swaps that would help the cell. Half are with lists that have the opposite need."""
        group, here = divmod(cell, self.lists)
        starts = self.rng.randint(len(self.noise) - _CANDIDATES, size=3, dtype=np.int64)
        a, b, c = (self.noise[start : start + _CANDIDATES] for start in starts)
        half, cells = _CANDIDATES // 2, slice(cell - here, cell - here + self.lists)
        seated = self.seats[here, : self.sizes[here]]
        if self._miss(cell) < 0:
            members = self.by_group[self.group_starts[group] :][: self.group_sizes[group]]
            costs = self.cost_out[cells][self.list_of[members]]
            spare = members[costs == costs.min()]
            return _drawn(seated, a), np.concatenate([_drawn(members, b[:half]), _drawn(spare, b[half:])])
        leaving = _drawn(seated[(self.groups.take(seated, axis=1) == group).any(axis=0)], a)
        # A swap between rows that share a group leaves that group alone.
        shared = self.groups[c[:half] % len(self.groups), leaving[:half]]
        alike = self.by_group[self.group_starts[shared] + b[:half] % self.group_sizes[shared]]
        costs = self.cost_in[cells]
        roomy = _drawn(np.flatnonzero(costs == costs.min()), c[half:])
        return leaving, np.concatenate([alike, self.seats[roomy, b[half:] % self.sizes[roomy]]])

    def _swap(self, one: int, other: int) -> None:
        here, there = self.list_of[one], self.list_of[other]
        ours, theirs = self.first_cells[:, one], self.first_cells[:, other]
        left, entered = (
            np.concatenate([ours + here, theirs + there]),
            np.concatenate([ours + there, theirs + here]),
        )
        self.counts[left] -= 1
        self.counts[entered] += 1
        self.list_of[one], self.list_of[other] = there, here
        self.seats[here, self.seat[one]], self.seats[there, self.seat[other]] = other, one
        self.seat[one], self.seat[other] = self.seat[other], self.seat[one]
        cells = np.concatenate([left, entered])
        self._update_costs(cells)
        counts = self.counts[cells]
        for cell in cells[(counts < self.least[cells]) | (counts > self.most[cells])].tolist():
            if cell not in self.listed:
                self.listed.add(cell)
                self.wrong.append(cell)

    def _update_costs(self, cells: Ints | slice) -> None:
        """Update the cost of adding a row to each of these cells, and of removing one."""
        counts, least, most = self.counts[cells], self.least[cells], self.most[cells]
        self.cost_in[cells] = ((counts >= most).astype(np.int8) - (counts < least)) * self.weights[cells]
        self.cost_out[cells] = ((counts <= least).astype(np.int8) - (counts > most)) * self.weights[cells]


def _drawn(values: Ints, noise: Ints) -> Ints:
    return values[noise % len(values)]


def _cells(problem: Problem) -> tuple[Ints, np.ndarray, np.ndarray, list[str]]:
    """Each row's groups (a line for each grouping), every cell's bounds, and each group's constraint."""
    groupings = dict(problem.groupings)
    if problem.copies.max() > 1:
        groupings[key_named("copies")] = np.arange(problem.rows)
    names: list[str] = []
    lines, least, most = [], [], []
    for name, groups in groupings.items():
        groups = _packed(groups, problem)
        low, high = problem.bounds(groups)
        lines.append(groups + len(names))
        least.append(np.repeat(low.astype(np.int32), problem.lists))
        most.append(np.repeat(high.astype(np.int32), problem.lists))
        names += [name] * len(low)
    if problem.words is not None:
        vocabulary = problem.words.max() + 1
        low, high = problem.word_bounds(problem.words)
        lines += list(problem.words.T + len(names))
        least.append(np.tile(low.astype(np.int32), vocabulary))
        most.append(np.tile(high.astype(np.int32), vocabulary))
        names += ["an even use of the words"] * vocabulary
    return np.array(lines), np.concatenate(least), np.concatenate(most), names


def _packed(groups: Ints, problem: Problem) -> Ints:
    """Merge groups that reach few of the lists, to save memory. Keeping them all apart is barely harder."""
    sizes = problem.totals(groups)
    if len(sizes) * problem.lists <= _LARGE_TABLE:
        return groups
    room = problem.lists // 16 + 1
    small = sizes < room
    bins = np.where(small, len(sizes) + np.cumsum(sizes * small) // room, np.arange(len(sizes)))
    return np.unique(bins, return_inverse=True)[1][groups]
