"""How far someone who answers at random agrees with others by luck."""

import numpy as np
from scipy.special import ndtri

LUCK = 0.05
"""How often a guesser may reach the cut-off with any of their peers."""
ONE_PAIRING = 1.96
"""In standard deviations, what a guesser's agreement with any one peer stays below."""
CLEARANCE = 3.1
"""In standard deviations, how far real agreement must lie above luck for about 95% of real raters to pass."""
REAL_RANGE = 2.3
"""In standard deviations, how far below the typical rater's mean agreement a real rater's may lie."""


def _guessers_agreement(measure: str, shared: np.ndarray, choices: int) -> tuple[float, np.ndarray]:
    """The mean and standard deviation of a guesser's agreement with one peer, over `shared` stimuli."""
    match = 1 / max(choices, 2)
    if measure == "spearman":
        return 0, np.sqrt(1 / (shared - 1))
    if measure == "cohen":
        return 0, np.sqrt(match / (1 - match) / shared)
    return match, np.sqrt(match * (1 - match) / shared)


def guessers_reach(measure: str, shared: np.ndarray, peers: np.ndarray, choices: int) -> np.ndarray:
    """The agreement that a guesser's best pairing, among this many peers, seldom reaches."""
    mean, spread = _guessers_agreement(measure, shared, choices)
    return mean + ndtri((1 - LUCK) ** (1 / peers)) * spread


def cutoffs_above_chance(
    measure: str, shared: np.ndarray, peers: np.ndarray, choices: int, usual: float
) -> np.ndarray:
    """Cut-offs at what guessers reach, lowered where real raters (who agree at `usual`) would miss them.

    NaN where real raters would fall below any cut-off that is above chance.
    """
    mean, spread = _guessers_agreement(measure, shared, choices)
    highest = guessers_reach(measure, shared, peers, choices)
    # With more peers, a real rater's best pairing rises as a guesser's does.
    room = (CLEARANCE * spread - (highest - mean)) * np.sqrt(1 - usual**2)
    cutoffs = np.minimum(highest, usual - room)
    return np.where(cutoffs >= np.minimum(highest, mean + ONE_PAIRING * spread), cutoffs, np.nan)


def lowest_real_mean(
    measure: str, shared: np.ndarray, peers: np.ndarray, choices: int, typical: float
) -> np.ndarray:
    """The mean agreement with their peers that a real rater seldom falls below, where `typical` is usual."""
    mean, spread = _guessers_agreement(measure, shared, choices)
    alike = np.clip((typical - mean) / (1 - mean), 0, 1)
    # One person's pairings rise and fall together, as far as the peers agree among themselves.
    return typical - REAL_RANGE * spread * np.sqrt((alike + (1 - alike) / peers) * (1 - alike**2))
