"""A blocked Cholesky factorisation whose pattern is analysed once.

The matrix is [[D, B], [B', C]]. D belongs to one large group, with any small ones nested in it, and is block
diagonal, so it is eliminated level by level; the Schur complement C - B' D^-1 B is dense. Where the levels
fall into unconnected sets, as in a nested design, each bundle of sets is a matrix of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from analysis.costs import Cost
from analysis.errors import FlorpError

MAX_DENSE = 12_000
BUNDLE = 64
# Sparse products are faster once B has this many cells and at most this density.
SPARSE_ABOVE_CELLS = 100_000
SPARSE_BELOW_DENSITY = 0.04
CHUNK_CELLS = 250_000
MOST_OPERATIONS_A_SECOND = 4e11
"""An upper bound on the speed of one core."""


class Pattern:
    """The matrix's sparsity pattern. `rows` and `columns` cover the diagonal blocks and those above.

    `blocks` gives each effect's block of D, or -1. Blocks are padded to one width with effects of no weight.
    """

    def __init__(self, rows: np.ndarray, columns: np.ndarray, blocks: np.ndarray) -> None:
        self.entries = len(rows)
        leading, others = np.flatnonzero(blocks >= 0), np.flatnonzero(blocks < 0)
        leading = leading[np.argsort(blocks[leading], kind="stable")]
        widths = np.bincount(blocks[leading])
        width = int(widths.max())
        lead = len(widths) * width
        self.size = lead + len(others)
        self.places = np.empty(len(blocks), dtype=int)
        self.places[leading] = np.flatnonzero(np.arange(width) < widths[:, None])
        self.places[others] = np.arange(lead, self.size)
        rows, columns = self.places[rows], self.places[columns]
        below = (rows >= lead) & (columns < lead)
        rows[below], columns[below] = columns[below], rows[below]

        bundle_of = np.zeros(self.size, dtype=int)
        if len(others) > 2 * BUNDLE:
            node = np.concatenate([np.arange(lead) // width, len(widths) + np.arange(len(others))])
            links = (np.ones(len(rows), dtype=bool), (node[rows], node[columns]))
            component = connected_components(sparse.coo_array(links, (node[-1] + 1,) * 2), directed=False)[1]
            dense_sizes = np.bincount(component[len(widths) :])
            starts = (np.cumsum(dense_sizes) - dense_sizes) // BUNDLE
            bundle_of = np.unique(starts, return_inverse=True)[1][component][node]
        own = np.empty(self.size, dtype=int)
        self.bundles = []
        for members, entries in zip(_split(bundle_of), _split(bundle_of[rows]), strict=True):
            own[members] = np.arange(len(members))
            in_d = int(np.searchsorted(members, lead))
            self.bundles.append(
                _Bundle(members, in_d, width, entries, own[rows[entries]], own[columns[entries]])
            )

    def least_cost(self) -> Cost:
        """A lower bound for one step of a fit. All factors are kept, and inverting one takes two copies."""
        sizes = [bundle.rest for bundle in self.bundles]
        cells = sum(size**2 for size in sizes) + 2 * max(sizes) ** 2
        return Cost(seconds=sum(size**3 for size in sizes) / MOST_OPERATIONS_A_SECOND, memory=8 * cells)


def _split(labels: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


class _Bundle:
    def __init__(
        self,
        members: np.ndarray,
        lead: int,
        width: int,
        entries: np.ndarray,
        rows: np.ndarray,
        columns: np.ndarray,
    ) -> None:
        self.members, self.lead, self.width = members, lead, width
        self.rest = rest = len(members) - lead
        if rest > MAX_DENSE:
            raise FlorpError(
                "The groups other than the largest have {rest:,} crossed random effects, and the limit is "
                "{max_dense:,}. Use fewer random slopes or fewer levels.",
                code="too_many_crossed_effects",
                rest=rest,
                max_dense=MAX_DENSE,
            )
        in_d, in_c = columns < lead, rows >= lead
        in_b = ~in_d & ~in_c
        self.d_entries, self.d_places = entries[in_d], rows[in_d] * width + columns[in_d] % width
        self.d_mirrors = columns[in_d] * width + rows[in_d] % width
        self.c_entries, self.c_places = entries[in_c], (rows[in_c] - lead) * rest + columns[in_c] - lead
        rows, columns = rows[in_b], columns[in_b] - lead
        self.b_entries, self.b_places = entries[in_b], rows * rest + columns
        self.sparse = False
        if lead * rest > SPARSE_ABOVE_CELLS and len(rows) < SPARSE_BELOW_DENSITY * lead * rest:
            # D^-1 B fills a column in every row of a block, so those rows are stored alike.
            level, column = np.divmod(np.unique(rows // width * rest + columns), rest)
            stored = np.sort(((level * width + np.arange(width)[:, None]) * rest + column).ravel())
            self.sparse = len(stored) < SPARSE_BELOW_DENSITY * lead * rest
        if self.sparse:
            self.b_places, self.b_columns = np.searchsorted(stored, self.b_places), stored % rest
            self.b_starts = np.searchsorted(stored, np.arange(lead + 1) * rest)
            self.batches = list(self._batches())

    def _batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield levels that have equally many entries in B, with those entries by level, row and column."""
        starts = self.b_starts[:-1].reshape(-1, self.width)
        lengths = np.diff(self.b_starts)[:: self.width]
        for length in np.unique(lengths[lengths > 0]):
            alike = np.flatnonzero(lengths == length)
            for levels in np.array_split(alike, min(len(alike), 1 + len(alike) * length**2 // CHUNK_CELLS)):
                yield levels, starts[levels, :, None] + np.arange(length)


class Cholesky:
    """The factorisation of the identity plus a matrix with the given entries."""

    def __init__(self, pattern: Pattern, entries: np.ndarray) -> None:
        self.pattern = pattern
        self.eliminations = [_Elimination(bundle, entries) for bundle in pattern.bundles]
        self.logdet = sum(each.logdet for each in self.eliminations)

    def solve(self, right: np.ndarray) -> np.ndarray:
        columns = np.zeros((self.pattern.size, right[0].size))
        columns[self.pattern.places] = right.reshape(len(right), -1)
        for each in self.eliminations:
            members = each.bundle.members if len(self.eliminations) > 1 else slice(None)
            columns[members] = each.solve(columns[members])
        return columns[self.pattern.places].reshape(right.shape)

    def inverse_entries(self) -> np.ndarray:
        """Return the inverse at the pattern's entries only. A log-determinant's gradient needs no more."""
        entries = np.empty(self.pattern.entries)
        for each in self.eliminations:
            each.invert_into(entries)
        return entries


class _Elimination:
    def __init__(self, bundle: _Bundle, entries: np.ndarray) -> None:
        self.bundle = bundle
        self.d_inverse: np.ndarray
        width, lead, rest = bundle.width, bundle.lead, bundle.rest
        d = np.zeros((lead // width, width, width))
        d.ravel()[bundle.d_places] = d.ravel()[bundle.d_mirrors] = entries[bundle.d_entries]
        d += np.eye(width)
        if width == 1:
            self.d_inverse, self.logdet = 1 / d, np.log(d).sum()
        else:
            self.d_inverse, self.logdet = np.linalg.inv(d), np.linalg.slogdet(d)[1].sum()
        if not rest:
            return
        # E is D^-1 B, in the same form as B.
        self.e: Any
        if bundle.sparse:
            b = sparse.csr_array(
                (np.zeros(len(bundle.b_columns)), bundle.b_columns, bundle.b_starts), (lead, rest)
            )
            b.data[bundle.b_places] = entries[bundle.b_entries]
            self.e = b.copy()
            for levels, places in bundle.batches:
                self.e.data[places] = self.d_inverse[levels] @ b.data[places]
            schur = (b.T.tocsr() @ self.e).toarray()
        else:
            b = np.zeros((lead, rest))
            b.ravel()[bundle.b_places] = entries[bundle.b_entries]
            self.e = self._divide(b)
            schur = b.T @ self.e
        np.negative(schur, out=schur)
        schur.ravel()[bundle.c_places] += entries[bundle.c_entries]
        schur.ravel()[:: rest + 1] += 1
        self.root, failed = lapack.dpotrf(schur.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("not positive definite")
        self.logdet += 2 * np.log(self.root.diagonal()).sum()

    def _divide(self, columns: np.ndarray) -> np.ndarray:
        if self.bundle.width == 1:
            return self.d_inverse[:, 0] * columns
        by_level = columns.reshape(len(self.d_inverse), self.bundle.width, -1)
        return (self.d_inverse @ by_level).reshape(columns.shape)

    def solve(self, right: np.ndarray) -> np.ndarray:
        top, bottom = right[: self.bundle.lead], right[self.bundle.lead :]
        if not self.bundle.rest:
            return self._divide(top)
        bottom = lapack.dpotrs(self.root, bottom - self.e.T @ top, lower=True)[0]
        return np.concatenate([self._divide(top) - self.e @ bottom, bottom])

    def invert_into(self, entries: np.ndarray) -> None:
        bundle = self.bundle
        width, rest = bundle.width, bundle.rest
        blocks = self.d_inverse.copy()
        if rest:
            lower = lapack.dpotri(self.root, lower=True)[0]
            inverse = np.add(lower, lower.T, order="C")
            inverse.ravel()[:: rest + 1] /= 2
            entries[bundle.c_entries] = inverse.ravel()[bundle.c_places]
            if bundle.sparse:
                product = np.empty(len(bundle.b_columns))
                for levels, places in bundle.batches:
                    e, columns = self.e.data[places], bundle.b_columns[places[:, 0]]
                    product[places] = e @ inverse.take(columns[:, :, None] * rest + columns[:, None, :])
                    blocks[levels] += product[places] @ e.transpose(0, 2, 1)
            else:
                product = self.e @ inverse
                e = self.e.reshape(-1, width, rest)
                blocks += product.reshape(e.shape) @ e.transpose(0, 2, 1)
            entries[bundle.b_entries] = -product.ravel()[bundle.b_places]
        entries[bundle.d_entries] = blocks.ravel()[bundle.d_places]
