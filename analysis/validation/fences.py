"""Tukey's fences, and the sample that fixes them."""

from typing import Any

import numpy as np

from analysis.validation.rules import Side


def tukey_fences(q1: Any, q3: Any, iqrs: float, side: Side) -> tuple[Any, Any]:
    """The low and the high fence, for numbers or for arrays. One that is not in use is infinite."""
    # A value on a fence is inside it, however its last digit was rounded.
    reach = iqrs * (q3 - q1) + 1e-9
    return q1 - (np.inf if side == "high" else reach), q3 + (np.inf if side == "low" else reach)


def nth_time(times: np.ndarray, n: int) -> float:
    """When the n-th of these events happened, or infinity if there are fewer."""
    return float(np.sort(times)[n - 1]) if len(times) >= n else np.inf


def decision_times(judged: np.ndarray, fixed_at: float | np.ndarray) -> np.ndarray:
    """When each verdict is reached: on finishing, but for the `judged` not before the cut-off is fixed."""
    finished = np.arange(len(judged), dtype=float)
    return np.where(judged, np.maximum(finished, fixed_at), finished)
