"""Type III hypotheses, which depend neither on how factors are coded nor on where a number has its zero.

They are defined on a matrix with a column for every level, in which numbers are centred. A term's
hypothesis is the estimable functions of it and of the terms that contain it, less those of the containing
terms alone.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
from scipy.linalg import null_space

from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.matrices import model_matrix
from analysis.mixed.formula.syntax import Call, Node, Number
from analysis.mixed.formula.terms import Term, Terms, label


def type_three(model: Model, rows: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
    """Return each term's hypothesis as rows of weights on the model's columns, with no rows if untestable.

    If `rows` is given, the hypotheses cover only the conditions that occur in those rows.
    """
    present = [term for term in model.formula.fixed.terms if term in model.fixed.terms]
    # With 0 +, a factor's columns include the intercept, which must not count as that factor's effect.
    terms = [(), *present] if is_covered(model, ()) else present
    blocks = [every_level(model, term)[rows] for term in terms]
    owners = [term for term, block in zip(terms, blocks, strict=True) for _ in range(block.shape[1])]
    hypotheses = {label(term): np.empty((0, len(model.kept))) for term in model.formula.fixed.terms}
    if not present or not len(blocks[0]):
        return hypotheses
    # Use orthonormal columns, so that a predictor in tiny units is not mistaken for rounding error.
    sizes = np.linalg.norm(model.fixed.values, axis=0)
    axes, lengths, turn = np.linalg.svd(model.fixed.values[rows] / sizes, full_matrices=False)
    rank = int((lengths > 1e-9 * lengths[0]).sum())
    functions = axes[:, :rank].T @ np.hstack(blocks) / np.sqrt(len(axes))
    to_columns = lengths[:rank, None] * turn[:rank] * sizes / np.sqrt(len(axes))
    for term in present:
        own = np.array([owner == term for owner in owners])
        above = np.array([_contains(model, owner, term) for owner in owners])
        weights = _left_null_space(functions[:, ~own & ~above])
        within = _left_null_space(weights @ functions[:, own]) @ weights
        weights = _left_null_space(weights @ functions @ (within @ functions).T) @ weights @ to_columns
        shares = np.abs(weights) / sizes
        hypotheses[label(term)] = np.where(shares > 1e-9 * shares.max(initial=0), weights, 0)
    return hypotheses


def centre(values: np.ndarray) -> np.ndarray:
    """Return where tests of other terms hold a number: at its mean, or midway between its two values."""
    distinct = np.unique(values)
    return (distinct if len(distinct) == 2 and values.ndim == 1 else values).mean(axis=0, keepdims=True)


def nesting_factors(model: Model, term: Term) -> list[Node]:
    """Return the factors in which the rest of a term is nested. For the term a:b of a/b, that is a."""
    factors = [node for node in term if isinstance(model.values[node], Factor)]
    lower = [other for other in model.formula.fixed.terms if not set(term) <= set(other)]
    return [node for node in factors if len(term) > 1 and not is_covered(model, set(term) - {node}, lower)]


def power_of(model: Model, node: Node) -> tuple[Node, int]:
    """Return (x, 2) for I(x^2) if the model also has every lower power of x. Otherwise return (node, 1)."""
    match node:
        case Call("I", (Call("^", (base, Number(degree))),)) if degree in range(2, 11):
            if all(_power(base, lower) in model.values for lower in range(1, int(degree))):
                return base, int(degree)
    return node, 1


def _power(base: Node, degree: int) -> Node:
    return base if degree == 1 else Call("I", (Call("^", (base, Number(float(degree)))),))


def every_level(model: Model, term: Term) -> np.ndarray:
    values, centred = {node: model.values[node] for node in term}, _centred(model, term)
    for node, value in values.items():
        base, degree = power_of(model, node)
        if isinstance(value, Factor) or isinstance(base_value := model.values[base], Factor):
            continue
        value = (base_value - centre(base_value)) ** degree if node in centred else value
        values[node] = value / (np.sqrt((value**2).mean()) or 1)
    only = Terms(False, (term,)) if term else Terms(True, ())
    return model_matrix(only, values, model.rows, every_level=True).values


def _centred(model: Model, term: Term) -> list[Node]:
    """Return the term's numbers that can be centred, because the model has the lower-order terms needed."""
    chosen: list[Node] = []
    for node in term:
        base, degree = power_of(model, node)
        lower = [set(), *({_power(base, each)} for each in range(1, degree))]
        if not isinstance(model.values[node], Factor) and all(
            is_covered(model, set(term) - {node, *others} | left)
            for others in _powerset(chosen)
            for left in lower
        ):
            chosen.append(node)
    return chosen


def _powerset(nodes: list[Node]) -> Iterator[tuple[Node, ...]]:
    return (each for size in range(len(nodes) + 1) for each in combinations(nodes, size))


def is_covered(model: Model, inner: Collection[Node], among: Collection[Term] | None = None) -> bool:
    """Whether the model's columns span this term's columns. The empty term is the intercept."""
    if not inner and model.formula.fixed.intercept:
        return True
    terms = model.formula.fixed.terms if among is None else among
    return any(set(term) == set(inner) or _contains(model, term, inner) for term in terms)


def _left_null_space(columns: np.ndarray) -> np.ndarray:
    """Return a basis, as rows, of the vectors v for which v @ columns is zero."""
    columns = np.where(np.abs(columns) > 1e-9, columns, 0)
    return null_space(columns.T, rcond=1e-8).T if columns.size else np.eye(len(columns))


def _contains(model: Model, outer: Term, inner: Collection[Node]) -> bool:
    extra = set(outer) - set(inner)
    return set(inner) < set(outer) and all(isinstance(model.values[node], Factor) for node in extra)
