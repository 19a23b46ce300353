"""Rank-normalised split R-hat and bulk effective sample size (Vehtari and others, 2021).

Draws come as chains by draws by quantities. A quantity that never varies gets NaN.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata


def rhat(draws: np.ndarray) -> np.ndarray:
    """Return the larger of the R-hats of the draws and of their distances from the median."""
    folded = np.abs(draws - np.median(draws, axis=(0, 1)))
    with np.errstate(all="ignore"):
        ratios = [np.divide(*_variances(_normal_halves(each))) for each in (draws, folded)]
    return np.sqrt(np.fmax(*ratios))


def effective_size(draws: np.ndarray) -> np.ndarray:
    halves = _normal_halves(draws)
    chains, length, _ = halves.shape
    pooled, within = _variances(halves)
    spectrum = np.fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * length, axis=1)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / length
    with np.errstate(all="ignore"):
        correlations = 1 - (within - covariances) / pooled
    correlations[0] = 1
    # Geyer's rule: sums of neighbouring correlations count while they are positive, and may not rise.
    pairs = correlations[: length - 1 : 2] + correlations[1::2]
    time = 2 * np.minimum.accumulate(pairs.clip(0), axis=0).sum(axis=0) - 1
    return chains * length / np.maximum(time, 1 / np.log10(chains * length))


def _normal_halves(draws: np.ndarray) -> np.ndarray:
    half = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :half], draws[:, -half:]])
    ranks = rankdata(halves.reshape(-1, halves.shape[2]), axis=0)
    return ndtri((ranks - 3 / 8) / (len(ranks) + 1 / 4)).reshape(halves.shape)


def _variances(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the variance of all chains together, and the mean variance within a chain."""
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    return within * (1 - 1 / halves.shape[1]) + halves.mean(axis=1).var(axis=0, ddof=1), within
