"""Model matrices, with the columns and names that R gives them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from analysis.errors import FlorpError
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.syntax import Node
from analysis.mixed.formula.terms import Term, Terms
from analysis.mixed.formula.variables import Value

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 1000
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    names: list[str]
    terms: list[Term]
    """The term that each column belongs to. The intercept's term is empty."""

    def select(self, keep: np.ndarray) -> Matrix:
        return Matrix(self.values[:, keep], [self.names[i] for i in keep], [self.terms[i] for i in keep])


def model_matrix(
    terms: Terms, values: Mapping[Node, Value], rows: int, *, every_level: bool = False
) -> Matrix:
    """With `every_level`, a factor has a column for each of its levels in every term."""
    blocks = [np.ones((rows, int(terms.intercept)))]
    names = [INTERCEPT] if terms.intercept else []
    owners: list[Term] = [()] if terms.intercept else []
    needs_constant = not terms.intercept
    for place, term in enumerate(terms.terms):
        pieces = []
        for variable in term:
            # Contrasts suffice where the rest of the term is already in the model.
            margin = set(term) - {variable}
            full = bool(margin) and not any(margin <= set(earlier) for earlier in terms.terms[:place])
            if needs_constant and isinstance(values[variable], Factor):
                full, needs_constant = True, False
            pieces.append((variable, *_columns(values[variable], full or every_level)))
        width = len(names) + math.prod(len(suffixes) for *_, suffixes in pieces)
        if width > MAX_COLUMNS * (4 if every_level else 1) or width * rows > MAX_CELLS:
            raise FlorpError(
                "'{terms}' needs over {max_columns:,} columns, the most for a table of this length. Use "
                "fewer interactions, or make a factor with many levels a group.",
                code="too_many_columns",
                terms=terms,
                max_columns=min(MAX_COLUMNS, MAX_CELLS // rows),
            )
        block, labels = np.ones((rows, 1)), [""]
        for variable, columns, suffixes in pieces:
            value = values[variable]
            columns = columns[value.codes] if isinstance(value, Factor) else columns
            block = (columns[:, :, None] * block[:, None, :]).reshape(rows, -1)
            labels = [f"{label}:{variable}{suffix}" for suffix in suffixes for label in labels]
        blocks.append(block)
        names += [label[1:] for label in labels]
        owners += [term] * len(labels)
    return Matrix(np.hstack(blocks), names, owners)


def _columns(value: Value, full: bool) -> tuple[np.ndarray, list[str]]:
    if isinstance(value, Factor):
        return (np.eye(len(value.levels)), list(value.levels)) if full else value.contrasts()
    if value.ndim == 2:
        return value, [str(n + 1) for n in range(value.shape[1])]
    return value[:, None], [""]


def kronecker(pieces: Iterable[np.ndarray]) -> np.ndarray:
    """Return the Kronecker product of one matrix per factor. The last factor varies fastest."""
    product = np.ones(1)
    for piece in pieces:
        product = np.kron(product, piece)
    return product


def independent_columns(values: np.ndarray) -> np.ndarray:
    """Return the indices of the columns that are not linear combinations of earlier ones."""
    compact = np.asarray(np.linalg.qr(values, mode="r"))
    basis, kept = np.empty((len(compact), 0)), []
    for place, column in enumerate(compact.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if (length := np.linalg.norm(rest)) > 1e-7 * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / length])
            kept.append(place)
    return np.array(kept, dtype=int)


def whitening(values: np.ndarray) -> np.ndarray:
    """The triangular matrix that makes independent columns orthogonal, each with a mean square of one."""
    root = np.linalg.qr(values, mode="r")
    return np.linalg.inv(root * np.sign(np.diag(root))[:, None]) * np.sqrt(len(values))


def regress(columns: np.ndarray, on: np.ndarray) -> np.ndarray:
    """Regress `columns` on the independent columns `on`. Set weights that are only rounding error to 0."""
    basis = whitening(on)
    weights = basis @ ((on @ basis).T @ columns) / len(on)
    shares = np.abs(weights) * np.linalg.norm(on, axis=0)[:, None]
    return np.where(shares > 1e-7 * np.linalg.norm(columns, axis=0), weights, 0)


def spans(larger: np.ndarray, smaller: np.ndarray) -> bool:
    """Whether every column of `smaller` is a combination of the columns of `larger`."""
    return bool((independent_columns(np.hstack([larger, smaller])) < larger.shape[1]).all())
