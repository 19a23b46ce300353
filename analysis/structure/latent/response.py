"""The interface of a response model, which links strengths (features S times loadings P) to the data."""

from abc import ABC, abstractmethod

import numpy as np


class Response(ABC):
    """The data, with one chain's current values of the parameters that are neither S nor P.

    Chains share the data through shallow copies, so parameters are replaced and never changed in place.
    """

    shape: tuple[int, int]
    observations: int

    @abstractmethod
    def pointwise(self, strengths: np.ndarray) -> np.ndarray:
        """Each observation's log likelihood."""

    @abstractmethod
    def cost(self, features: int) -> float:
        """Estimate the time of one sweep. The unit is the time that a sweep spends on one rating."""


def accepted(log_ratio: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
    """Metropolis's rule, for each of several independent proposals. NaN is refused."""
    return np.asarray(rng.standard_exponential(np.shape(log_ratio)) > -log_ratio)
