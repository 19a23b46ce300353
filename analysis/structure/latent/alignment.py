"""Features have no order, so each draw's are matched to a reference before anything is averaged."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def aligned(
    features: np.ndarray, loadings: np.ndarray, reference: int, fixed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Align arrays indexed by chain and draw. After the first `fixed`, the commonest feature is first."""
    target = features[reference, -1].astype(float), loadings[reference, -1]
    for _ in range(3):
        # The inner products of what two features add to the strengths.
        alike = (target[0].T @ features) * (target[1] @ loadings.swapaxes(2, 3))
        order = np.broadcast_to(np.arange(alike.shape[-1]), alike.shape[:3]).copy()
        for draw in np.ndindex(alike.shape[:2]):
            order[draw][fixed:] = fixed + linear_sum_assignment(alike[draw][fixed:, fixed:], maximize=True)[1]
        features = np.take_along_axis(features, order[:, :, None, :], axis=3)
        loadings = np.take_along_axis(loadings, order[:, :, :, None], axis=2)
        target = features.mean(axis=(0, 1)), loadings.mean(axis=(0, 1))
    widths = target[0].sum(axis=0)
    widths[:fixed] = np.inf
    by_width = np.argsort(-widths, kind="stable")
    return features[..., by_width], loadings[:, :, by_width]


def overlap(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Jaccard's index of two sets of rows, each given by probabilities down the first axis."""
    either = np.maximum(one, other).sum(axis=0)
    return np.divide(np.minimum(one, other).sum(axis=0), either, out=np.ones(either.shape), where=either > 0)
