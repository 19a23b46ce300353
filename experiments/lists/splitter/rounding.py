"""Rounding many fractions at once, so that their sums by group are rounded too."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

Ints = NDArray[np.int64]
# NumPy promises never to change this generator's stream, so a seed keeps its lists.
Random = np.random.RandomState

_HUB, _SOURCE, _SINK = range(3)


def renumbered(*labels: Ints) -> Ints:
    """Labels from 0, without gaps, for the combinations of these labels."""
    combined = np.zeros(len(labels[0]), dtype=np.int64)
    for label in labels:
        combined = np.unique(combined * (label.max() + 1) + label, return_inverse=True)[1]
    return combined


def ranks(labels: Ints) -> Ints:
    """How many earlier entries have the same label."""
    order = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)
    rank = np.empty_like(labels)
    rank[order] = np.arange(len(labels)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return rank


def round_together(
    numerators: Ints, denominators: Ints, left: Sequence[Ints], right: Sequence[Ints], rng: Random
) -> Ints:
    """Round each fraction up or down, such that every group's sum is also rounded up or down.

    `left` and `right` each hold labellings from coarse to fine, each nested in the one before. The
    fractions of a group share a denominator. They form a flow down one side and up the other, and a
    network that carries a fractional flow also carries a whole one, so this cannot fail.
    """
    rounded, rests = np.divmod(numerators, denominators)
    loose = np.flatnonzero(rests)
    if len(loose):
        sides = [[labels[loose] for labels in side] for side in (left, right)]
        rounded[loose] += _Network(rests[loose], denominators[loose], sides).rounded_up(rng)
    return rounded


class _Network:
    """A node for each group, joined to the group around it. Each fraction is an edge across the middle."""

    def __init__(self, rests: Ints, denominators: Ints, sides: Sequence[Sequence[Ints]]) -> None:
        self.size = 3
        edges, leaves = [], []
        for side, downwards in zip(sides, (True, False), strict=True):
            parents = np.full(len(rests), _HUB)
            for labels in side:
                member = np.full(labels.max() + 1, -1)
                member[labels] = np.arange(len(labels))
                used = np.flatnonzero(member >= 0)
                sums = np.bincount(labels, rests)[used].astype(np.int64)
                least, rest = np.divmod(sums, denominators[member[used]])
                ends = (parents[member[used]], self.size + np.arange(len(used)))
                edges.append((*(ends if downwards else ends[::-1]), least, np.sign(rest)))
                parents = self.size + (np.cumsum(member >= 0) - 1)[labels]
                self.size += len(used)
            leaves.append(parents)
        self.left, self.right = leaves
        tails, heads, least, slack = map(np.concatenate, zip(*edges, strict=True))
        # An edge's least flow becomes a supply at its head and a demand at its tail.
        supply = (np.bincount(heads, least, self.size) - np.bincount(tails, least, self.size)).astype(
            np.int64
        )
        gives, takes = np.flatnonzero(supply > 0), np.flatnonzero(supply < 0)
        self.demand = int(supply[gives].sum())
        self.tails = np.concatenate([tails[slack > 0], np.full(len(gives), _SOURCE), takes])
        self.heads = np.concatenate([heads[slack > 0], gives, np.full(len(takes), _SINK)])
        self.capacities = np.concatenate([slack[slack > 0], supply[gives], -supply[takes]])
        self.rests, self.denominators = rests, denominators

    def rounded_up(self, rng: Random) -> Ints:
        """Return 1 for each fraction to round up. Try a sample of edges first, favouring large fractions."""
        ups = np.zeros_like(self.rests)
        draws = rng.randint(1 << 30, size=len(ups), dtype=np.int64) % self.denominators
        for odds in (12, 48, self.denominators):
            edges = self._carrying(rng.permutation(np.flatnonzero(draws < odds * self.rests)), rng)
            if edges is not None:
                ups[edges] = 1
                return ups
        raise RuntimeError("The groups to round are not nested.")

    def _carrying(self, edges: Ints, rng: Random) -> Ints | None:
        """Return the edges that carry flow, or None if these edges cannot carry all of it."""
        if self.demand == 0:
            return edges[:0]
        if len(edges) == 0:
            return None
        name = rng.permutation(self.size).astype(np.int32)  # The flow favours low numbers.
        left, right = name[self.left[edges]], name[self.right[edges]]
        ends = (np.concatenate([name[self.tails], left]), np.concatenate([name[self.heads], right]))
        capacities = np.concatenate([self.capacities, np.ones_like(edges)]).astype(np.int32)
        graph = csr_array((capacities, ends), shape=(self.size, self.size))
        result = maximum_flow(graph, int(name[_SOURCE]), int(name[_SINK]), method="dinic")
        if result.flow_value < self.demand:
            return None
        flows = np.asarray(result.flow[left, right]).ravel()
        edges, flows = edges[flows > 0], flows[flows > 0]
        if len(edges) == 0:
            return edges
        return edges[ranks(renumbered(self.left[edges], self.right[edges])) < flows]
