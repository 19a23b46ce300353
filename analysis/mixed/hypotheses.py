"""Type III hypotheses, which do not depend on how factors are coded.

They are defined on a matrix with a column for every level. A term's hypothesis is the estimable functions
of it and of the terms that contain it, less those of the containing terms alone.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import null_space

from analysis.mixed.formula import Term, Terms, label
from analysis.mixed.matrices import model_matrix, regress
from analysis.mixed.model import Model
from analysis.mixed.variables import Factor


def type_three(model: Model) -> dict[str, np.ndarray]:
    """For each term, rows of weights on the model's columns. A term that cannot be tested has no rows."""
    present = tuple(term for term in model.formula.fixed.terms if term in model.fixed.terms)
    terms = Terms(model.formula.fixed.intercept, present)
    full = model_matrix(terms, model.values, model.rows, every_level=True)
    functions = regress(full.values, model.fixed.values)
    hypotheses = {label(term): np.empty((0, len(functions))) for term in model.formula.fixed.terms}
    for term in present:
        own = np.array([owner == term for owner in full.terms])
        above = np.array([_contains(model, owner, term) for owner in full.terms])
        weights = _vanishing(functions[:, ~own & ~above])
        within = _vanishing(weights @ functions[:, own]) @ weights
        weights = _vanishing(weights @ functions @ (within @ functions).T) @ weights
        # Satterthwaite's df depend a little on the rows chosen: take differences from the first level.
        pivots = weights @ functions[:, own][:, _later_levels(model, term)]
        if len(weights) and pivots.shape == (len(weights),) * 2 and np.linalg.cond(pivots) < 1e8:
            weights = np.linalg.solve(pivots, weights)
        hypotheses[label(term)] = _sequential(model, term) if len(present) == 1 else weights
    return hypotheses


def _vanishing(columns: np.ndarray) -> np.ndarray:
    """Rows that span the combinations of these rows that are zero."""
    columns = np.where(np.abs(columns) > 1e-9, columns, 0)
    return null_space(columns.T, rcond=1e-9).T if columns.size else np.eye(len(columns))


def _contains(model: Model, outer: Term, inner: Term) -> bool:
    extra = set(outer) - set(inner)
    return set(inner) < set(outer) and all(isinstance(model.values[node], Factor) for node in extra)


def _later_levels(model: Model, term: Term) -> np.ndarray:
    later = np.ones(1, dtype=bool)
    for value in (model.values[node] for node in term):
        own = np.arange(len(value.levels)) > 0 if isinstance(value, Factor) else np.ones(value[0].size, bool)
        later = np.outer(own, later).ravel()
    return later


def _sequential(model: Model, term: Term) -> np.ndarray:
    """With one term every type of test is the same, and lmerTest reports the df of type I."""
    root = np.linalg.qr(model.fixed.values, mode="r")
    return (root / np.diag(root)[:, None])[[owner == term for owner in model.fixed.terms]]
