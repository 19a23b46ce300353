"""What the sampler needs of a response model, which links the strengths SP to the data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Quadratic:
    """Roughly a cell's log likelihood: pull * strength - weight * strength**2 / 2. It only ever proposes."""

    pull: np.ndarray
    weight: np.ndarray

    def at(self, strengths: np.ndarray) -> np.ndarray:
        return strengths * (self.pull - 0.5 * self.weight * strengths)


class Response(ABC):
    """The data, with one chain's current values of the parameters that are neither S nor P.

    Chains share the data through shallow copies, so parameters are replaced and never changed in place.
    """

    shape: tuple[int, int]
    observations: int

    @abstractmethod
    def cells(self, strengths: np.ndarray) -> np.ndarray:
        """Each cell's log likelihood, up to a term that the strengths do not change."""

    @abstractmethod
    def pointwise(self, strengths: np.ndarray) -> np.ndarray:
        """Each observation's log likelihood."""

    @abstractmethod
    def update(self, strengths: np.ndarray, heat: float, rng: np.random.Generator) -> None:
        """Move its own parameters, with the likelihood raised to the power `heat`."""

    @abstractmethod
    def cost(self, features: int) -> float:
        """Roughly the time of one sweep, in the time that a sweep spends on one rating."""

    def rescale(
        self, strengths: np.ndarray, loadings: np.ndarray, heat: float, rng: np.random.Generator
    ) -> float:
        """Stretch its parameters together with the loadings. Returns the loadings' factor."""
        return 1.0

    def quadratic(self, near: np.ndarray) -> Quadratic | None:
        """None where the likelihood is too far from a Gaussian's for one to be of use."""
        return None


def accepted(log_ratio: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
    """Metropolis's rule, for each of several independent proposals. NaN is refused."""
    return np.asarray(rng.standard_exponential(np.shape(log_ratio)) > -log_ratio)
