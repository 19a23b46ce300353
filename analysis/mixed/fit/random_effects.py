"""The matrix algebra of the random effects.

The effects are b = L u, with u standard normal. L repeats one lower-triangular root for every level of a
group, and theta lists the roots' free elements. With weights W on the rows, each likelihood needs the
matrix A = I + L' Z' W Z L (Bates, Maechler, Bolker and Walker 2015). Each term's columns are made
orthogonal and of unit size first, so that no fit depends on a predictor's units or origin.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from analysis.errors import FlorpError
from analysis.mixed.fit.cholesky import Cholesky, Pattern
from analysis.mixed.formula.matrices import MAX_CELLS, independent_columns, whitening

# Effects of nested groups join their parent's blocks up to one of these widths, whichever costs least.
MAX_BLOCKS = (32, 160)
Roots = list[np.ndarray]


@dataclass(frozen=True)
class Effects:
    """A random term's data."""

    group: str
    levels: Sequence[str]
    codes: np.ndarray
    """For each row, the index of its level in `levels`."""
    names: list[str]
    values: np.ndarray
    """The term's model matrix, with a column for each of `names`."""


@dataclass(frozen=True)
class _Group:
    codes: np.ndarray
    levels: int
    values: np.ndarray
    span: slice
    """The position of this group's effects in the vector of all effects, level by level."""
    thetas: slice
    free: tuple[np.ndarray, np.ndarray]
    """The rows and columns of the group's root that theta fills."""

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def of(self, effects: np.ndarray) -> np.ndarray:
        return effects[self.span].reshape(self.levels, self.width, *effects.shape[1:])


@dataclass(frozen=True)
class _Place:
    """A term's position in its group's root, and the basis that maps back to the term's own columns."""

    group: int
    span: slice
    basis: np.ndarray


class Structure:
    """All of a model's random effects: the matrix `z`, with `size` effects and `count` elements of theta."""

    def __init__(self, terms: Sequence[Effects], rows: int) -> None:
        self.groups: list[_Group] = []
        places: dict[int, _Place] = {}
        members: dict[str, list[int]] = {}
        for index, term in enumerate(terms):
            members.setdefault(term.group, []).append(index)
        self.size = self.count = 0
        for indices in members.values():
            owners: list[int] = []
            for index in indices:
                span = slice(len(owners), len(owners) + len(terms[index].names))
                places[index] = _Place(len(self.groups), span, _basis(terms[index].values))
                owners += [index] * len(terms[index].names)
            values = np.hstack([terms[index].values @ places[index].basis for index in indices])
            first = terms[indices[0]]
            self._add(first.codes, len(first.levels), values, np.tril(np.equal.outer(owners, owners)))
        if not terms:
            # One effect with no variance lets a model without random terms use the same code.
            self._add(np.zeros(rows, dtype=int), 1, np.ones((rows, 1)), np.zeros((1, 1)))
        self.places = [places[index] for index in range(len(terms))]
        if rows * sum(group.width for group in self.groups) ** 2 > 2 * MAX_CELLS:
            raise FlorpError(
                "The model has too many random slopes for a table of this length. Use fewer.",
                code="too_many_slopes",
            )
        columns = [g.span.start + g.codes[:, None] * g.width + np.arange(g.width) for g in self.groups]
        self.z = _by_rows([group.values for group in self.groups], columns, self.size)
        self.zt = self.z.T
        self._find_pattern(rows)

    def _add(self, codes: np.ndarray, levels: int, values: np.ndarray, mask: np.ndarray) -> None:
        rows, columns = np.nonzero(mask)
        span = slice(self.size, self.size + levels * values.shape[1])
        thetas = slice(self.count, self.count + len(rows))
        self.groups.append(_Group(codes, levels, values, span, thetas, (rows, columns)))
        self.size, self.count = span.stop, thetas.stop

    def _find_pattern(self, count: int) -> None:
        """List the entries of Z' W Z: for two groups, a block for each pair of levels that share a row."""
        self._pairs: list[tuple[int, int, slice]] = []
        rows, columns, products, targets = [], [], [], []
        start = 0
        for (f, first), (g, second) in combinations_with_replacement(enumerate(self.groups), 2):
            cells, cell = np.unique(first.codes * second.levels + second.codes, return_inverse=True)
            i, level, j = np.ix_(np.arange(first.width), cells, np.arange(second.width))
            row, column = np.broadcast_arrays(
                first.span.start + level // second.levels * first.width + i,
                second.span.start + level % second.levels * second.width + j,
            )
            rows.append(row.ravel())
            columns.append(column.ravel())
            products.append((first.values[:, :, None] * second.values[:, None, :]).reshape(count, -1))
            targets.append(start + cell[:, None] * second.width + (i * len(cells) * second.width + j).ravel())
            self._pairs.append((f, g, slice(start, start + row.size)))
            start += row.size
        self._products = _by_rows(products, targets, start)
        self._sums = self._products.T
        blocks = min((self._blocks(group, most) for most in MAX_BLOCKS for group in self.groups), key=_cost)
        self.pattern = Pattern(np.concatenate(rows), np.concatenate(columns), blocks)

    def _blocks(self, parent: _Group, most: int) -> np.ndarray:
        """For each effect, return the level of `parent` with which it can be eliminated, or -1."""
        blocks = np.full(self.size, -1)
        blocks[parent.span] = np.repeat(np.arange(parent.levels), parent.width)
        for group in self.groups:
            owners = np.empty(group.levels, dtype=int)
            owners[group.codes] = parent.codes
            if (owners[group.codes] == parent.codes).all():
                wider = blocks.copy()
                wider[group.span] = np.repeat(owners, group.width)
                blocks = wider if np.bincount(wider + 1)[1:].max() <= most else blocks
        return blocks

    def start(self) -> np.ndarray:
        roots = [np.diag([0.7] + [0.35] * (group.width - 1)) for group in self.groups]
        return self.pack(roots)

    def restart(self, theta: np.ndarray) -> np.ndarray:
        """A start near theta but off the boundary, where every gradient is zero."""
        return self.pack([np.linalg.cholesky(r @ r.T + 0.003 * np.eye(len(r))) for r in self.roots(theta)])

    def scale(self, theta: np.ndarray) -> np.ndarray:
        """The size of a large step in each element of theta."""
        sizes = [
            np.sqrt((r * r).sum(1))[g.free[0]] for g, r in zip(self.groups, self.roots(theta), strict=True)
        ]
        return np.maximum(np.concatenate(sizes), 1)

    def roots(self, theta: np.ndarray) -> Roots:
        roots = [np.zeros((group.width, group.width)) for group in self.groups]
        for group, root in zip(self.groups, roots, strict=True):
            root[group.free] = theta[group.thetas]
        return roots

    def pack(self, matrices: Roots) -> np.ndarray:
        return np.concatenate(
            [matrix[group.free] for group, matrix in zip(self.groups, matrices, strict=True)]
        )

    def times(self, roots: Roots, effects: np.ndarray, *, transposed: bool = False) -> np.ndarray:
        """L, or its transpose, times a vector or matrix."""
        result = np.empty(effects.shape)
        for group, root in zip(self.groups, roots, strict=True):
            if group.width == 1:
                result[group.span] = root[0, 0] * effects[group.span]
            elif effects.ndim == 1:
                np.matmul(group.of(effects), root if transposed else root.T, out=group.of(result))
            else:
                np.matmul(root.T if transposed else root, group.of(effects), out=group.of(result))
        return result

    def project(self, roots: Roots, by_row: np.ndarray) -> np.ndarray:
        """L' Z' times a vector or matrix."""
        return self.times(roots, self.zt @ by_row, transposed=True)

    def outer(self, left: np.ndarray, right: np.ndarray) -> Roots:
        """For each group, the outer products of two sets of effects, summed over levels and columns."""
        if left.ndim == 1:
            return [group.of(left).T @ group.of(right) for group in self.groups]
        return [(group.of(left) @ group.of(right).transpose(0, 2, 1)).sum(0) for group in self.groups]

    def cross_products(self, weights: np.ndarray) -> np.ndarray:
        return self._sums @ weights

    def _sandwich(self, roots: Roots, entries: np.ndarray, doubled: bool = False) -> np.ndarray:
        result = np.empty_like(entries)
        for f, g, span in self._pairs:
            left, right = roots[f] * (2 if doubled and f != g else 1), roots[g]
            if left.size == right.size == 1:
                result[span] = entries[span] * (left[0, 0] * right[0, 0])
            else:
                half = left.T @ entries[span].reshape(len(left), -1)
                result[span] = (half.reshape(-1, len(right)) @ right).ravel()
        return result

    def factorise(self, roots: Roots, cross_products: np.ndarray) -> Cholesky:
        return Cholesky(self.pattern, self._sandwich(roots, cross_products))

    def row_variances(self, roots: Roots, inverse: np.ndarray) -> np.ndarray:
        """The diagonal of Z L A^-1 L' Z'."""
        return self._products @ self._sandwich([root.T for root in roots], inverse, doubled=True)

    def logdet_gradient(self, roots: Roots, cross_products: np.ndarray, inverse: np.ndarray) -> Roots:
        """The derivative of log det(A) / 2 by every element of each root, at fixed weights."""
        gradients = [np.zeros_like(root) for root in roots]
        for f, g, span in self._pairs:
            a, b = len(roots[f]), len(roots[g])
            products, inverses = cross_products[span], inverse[span]
            gradients[f] += (products.reshape(-1, b) @ roots[g]).reshape(a, -1) @ inverses.reshape(a, -1).T
            if f != g:
                gradients[g] += (roots[f].T @ products.reshape(a, -1)).reshape(-1, b).T @ inverses.reshape(
                    -1, b
                )
        return gradients

    def covariance_derivatives(self, roots: Roots, effects: np.ndarray) -> np.ndarray:
        """A column for each element of theta: the derivative of L L', times a vector."""
        result = np.zeros((self.size, self.count))
        for group, root in zip(self.groups, roots, strict=True):
            rows, columns = group.free
            own, block = group.of(effects), group.of(result)[:, :, group.thetas]
            block[:] = root[:, columns] * own[:, None, rows]
            block[:, rows, np.arange(len(rows))] += (own @ root)[:, columns]
        return result

    def form_derivatives(self, roots: Roots, effects: np.ndarray) -> np.ndarray:
        """A matrix for each element of theta: the derivative of E' L L' E, where E is `effects`."""
        halves = []
        for group, root in zip(self.groups, roots, strict=True):
            own, (rows, columns) = group.of(effects), group.free
            halves.append(own[:, rows].transpose(1, 2, 0) @ (root.T @ own)[:, columns].transpose(1, 0, 2))
        half = np.concatenate(halves)
        return half + half.transpose(0, 2, 1)

    def root_curvature(self, roots: Roots, gradients: Roots) -> np.ndarray:
        """The Hessian's term from squaring the roots. It is the only term left at a zero variance."""
        result = np.zeros((self.count, self.count))
        for group, root, gradient in zip(self.groups, roots, gradients, strict=True):
            rows, columns = group.free
            left, sizes, right = np.linalg.svd(root)
            inner = left.T @ gradient @ right.T * sizes
            # Solve S root = gradient for a symmetric S by least squares, in which the larger roots dominate.
            slope = left @ ((inner + inner.T) / (np.add.outer(sizes**2, sizes**2) + 1e-24)) @ left.T
            result[group.thetas, group.thetas] = slope[np.ix_(rows, rows)] * np.equal.outer(columns, columns)
        return result

    def term_root(self, theta: np.ndarray, term: int) -> np.ndarray:
        """A term's root, for its orthogonal columns."""
        place = self.places[term]
        return self.roots(theta)[place.group][place.span, place.span]

    def term_effects(self, effects: np.ndarray, term: int) -> np.ndarray:
        """A term's effects for its own columns, with a row for each level."""
        place = self.places[term]
        return self.groups[place.group].of(effects)[:, place.span] @ place.basis.T

    def term_variances(self, roots: Roots, inverse: np.ndarray, term: int) -> np.ndarray:
        """The conditional variances of a term's effects, in the shape of `term_effects`."""
        place = self.places[term]
        group, span = self.groups[place.group], next(s for f, g, s in self._pairs if f == g == place.group)
        root = place.basis @ roots[place.group][place.span]
        return np.einsum("ai,ilj,aj->la", root, inverse[span].reshape(group.width, -1, group.width), root)


def _cost(blocks: np.ndarray) -> int:
    """About how many multiplications a factorisation takes with these blocks eliminated first."""
    rest, *widths = np.bincount(blocks + 1).tolist()
    return len(widths) * max(widths) * (max(widths) + rest) ** 2 + rest**3


def _basis(values: np.ndarray) -> np.ndarray:
    if len(independent_columns(values)) == values.shape[1]:
        return whitening(values)
    sizes = np.sqrt((values**2).mean(0))
    return np.diag(1 / np.where(sizes > 0, sizes, 1))


def _by_rows(values: list[np.ndarray], columns: list[np.ndarray], width: int) -> sparse.csr_array:
    """A sparse matrix with the same number of entries in each row."""
    data, indices = np.hstack(values), np.hstack(columns, dtype=np.int32)
    starts = np.arange(0, data.size + 1, data.shape[1], dtype=np.int32)
    return sparse.csr_array((data.ravel(), indices.ravel(), starts), shape=(len(data), width))
