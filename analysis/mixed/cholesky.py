"""A blocked Cholesky factorisation whose pattern is analysed once.

The matrix is [[D, B], [B', C]]. D belongs to the largest group and is block diagonal, so it is eliminated
level by level; the Schur complement C - B' D^-1 B is dense. Where the levels fall into unconnected sets,
as in a nested design, each bundle of sets is a matrix of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from analysis.errors import FlorpError

MAX_DENSE = 12_000
BUNDLE = 64
# Sparse products win once B is this large and this empty.
SPARSE_ABOVE_CELLS = 100_000
SPARSE_BELOW_DENSITY = 0.04
CHUNK_CELLS = 250_000


class Pattern:
    """Where the entries lie: `rows` and `columns` cover the diagonal blocks and the blocks above them."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray, size: int, levels: int, width: int) -> None:
        self.entries = len(rows)
        bundle = np.zeros(size, dtype=int)
        if size - levels * width > 2 * BUNDLE:
            graph = sparse.coo_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(size, size))
            component = connected_components(graph, directed=False)[1]
            dense_sizes = np.bincount(component[levels * width :])
            starts = (np.cumsum(dense_sizes) - dense_sizes) // BUNDLE
            bundle = np.unique(starts, return_inverse=True)[1][component]
        place = np.empty(size, dtype=int)
        self.parts = []
        for members, entries in zip(_split(bundle), _split(bundle[rows]), strict=True):
            place[members] = np.arange(len(members))
            lead = int(np.searchsorted(members, levels * width))
            self.parts.append(
                _Part(members, lead, width, entries, place[rows[entries]], place[columns[entries]])
            )


def _split(labels: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


class _Part:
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
                f"The groups other than the largest have {rest:,} crossed random effects, and the limit is "
                f"{MAX_DENSE:,}. Use fewer random slopes or fewer levels."
            )
        in_d, in_c = columns < lead, rows >= lead
        in_b = ~in_d & ~in_c
        self.d_entries = entries[in_d][np.argsort(rows[in_d] * width + columns[in_d] % width)]
        self.c_entries, self.c_places = entries[in_c], (rows[in_c] - lead) * rest + columns[in_c] - lead
        places = rows[in_b] * rest + columns[in_b] - lead
        order = np.argsort(places)
        self.b_entries, self.b_places = entries[in_b][order], places[order]
        cells = lead * rest
        self.sparse = cells > SPARSE_ABOVE_CELLS and len(places) < SPARSE_BELOW_DENSITY * cells
        if self.sparse:
            self.b_starts = np.searchsorted(self.b_places, np.arange(lead + 1) * rest)
            self.b_columns = self.b_places % rest
            self.batches = list(self._batches())

    def _batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Levels with equally many entries in B, and those entries by level, row and column."""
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
        self.parts = [_Elimination(part, entries) for part in pattern.parts]
        self.logdet = sum(part.logdet for part in self.parts)

    def solve(self, right: np.ndarray) -> np.ndarray:
        columns = right.reshape(len(right), -1)
        if len(self.parts) == 1:
            return self.parts[0].solve(columns).reshape(right.shape)
        solution = np.empty_like(columns)
        for each in self.parts:
            solution[each.part.members] = each.solve(columns[each.part.members])
        return solution.reshape(right.shape)

    def inverse_entries(self) -> np.ndarray:
        """The inverse, only where the matrix has entries: all that a log-determinant's gradient needs."""
        entries = np.empty(self.pattern.entries)
        for part in self.parts:
            part.invert_into(entries)
        return entries


class _Elimination:
    def __init__(self, part: _Part, entries: np.ndarray) -> None:
        self.part = part
        width, lead, rest = part.width, part.lead, part.rest
        d = entries[part.d_entries].reshape(-1, width, width) + np.eye(width)
        if width == 1:
            self.d_inverse, self.logdet = 1 / d, np.log(d).sum()
        else:
            self.d_inverse, self.logdet = np.linalg.inv(d), np.linalg.slogdet(d)[1].sum()
        if not rest:
            return
        # E is D^-1 B, in the same form as B.
        self.e: Any
        if part.sparse:
            b = sparse.csr_array((entries[part.b_entries], part.b_columns, part.b_starts), shape=(lead, rest))
            self.e = b.copy()
            for levels, places in part.batches:
                self.e.data[places] = self.d_inverse[levels] @ b.data[places]
            schur = (b.T.tocsr() @ self.e).toarray()
        else:
            b = np.zeros((lead, rest))
            b.ravel()[part.b_places] = entries[part.b_entries]
            self.e = self._divide(b)
            schur = b.T @ self.e
        np.negative(schur, out=schur)
        schur.ravel()[part.c_places] += entries[part.c_entries]
        schur.ravel()[:: rest + 1] += 1
        self.root, failed = lapack.dpotrf(schur.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("not positive definite")
        self.logdet += 2 * np.log(self.root.diagonal()).sum()

    def _divide(self, columns: np.ndarray) -> np.ndarray:
        if self.part.width == 1:
            return self.d_inverse[:, 0] * columns
        return (self.d_inverse @ columns.reshape(len(self.d_inverse), self.part.width, -1)).reshape(
            columns.shape
        )

    def solve(self, right: np.ndarray) -> np.ndarray:
        top, bottom = right[: self.part.lead], right[self.part.lead :]
        if not self.part.rest:
            return self._divide(top)
        bottom = lapack.dpotrs(self.root, bottom - self.e.T @ top, lower=True)[0]
        return np.concatenate([self._divide(top) - self.e @ bottom, bottom])

    def invert_into(self, entries: np.ndarray) -> None:
        part = self.part
        width, rest = part.width, part.rest
        blocks = self.d_inverse.copy()
        if rest:
            lower = lapack.dpotri(self.root, lower=True)[0]
            inverse = np.add(lower, lower.T, order="C")
            inverse.ravel()[:: rest + 1] /= 2
            entries[part.c_entries] = inverse.ravel()[part.c_places]
            if part.sparse:
                for levels, places in part.batches:
                    e, columns = self.e.data[places], part.b_columns[places[:, 0]]
                    product = e @ inverse.take(columns[:, :, None] * rest + columns[:, None, :])
                    entries[part.b_entries[places]] = -product
                    blocks[levels] += product @ e.transpose(0, 2, 1)
            else:
                product = self.e @ inverse
                entries[part.b_entries] = -product.ravel()[part.b_places]
                e = self.e.reshape(-1, width, rest)
                blocks += product.reshape(e.shape) @ e.transpose(0, 2, 1)
        entries[part.d_entries] = blocks.ravel()
