"""WAIC, convergence and alignment, on draws whose answers are known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from analysis.structure.latent.alignment import aligned
from analysis.structure.latent.convergence import effective_size, rhat
from analysis.structure.latent.waic import PointwiseSums, waic


def test_waic_from_running_sums_is_waic_from_all_the_draws():
    draws = -np.random.default_rng(0).exponential([[[1]], [[2]]], (2, 50, 9))
    chains = [PointwiseSums(9), PointwiseSums(9)]
    for sums, chain in zip(chains, draws, strict=True):
        for draw in chain:
            sums.add(draw)
    pooled, found = draws.reshape(100, 9), waic(chains)
    lppd, penalty = np.log(np.exp(pooled).mean(axis=0)).sum(), pooled.var(axis=0, ddof=1).sum()
    assert (found.lppd, found.penalty, found.total) == pytest.approx((lppd, penalty, -2 * (lppd - penalty)))


def test_diagnostics_agree_with_arviz():
    """ArviZ 0.23.4's values, for chains that agree, that differ in place and that differ in spread."""
    draws = lfilter([1], [1, -0.7], np.random.default_rng(0).standard_normal((4, 400, 3)), axis=1)
    draws[0, :, 1] += 2
    draws[1, :, 2] *= 4
    assert rhat(draws) == pytest.approx([1.02773, 1.23180, 1.25244], abs=1e-4)
    assert effective_size(draws) == pytest.approx([239.04, 13.011, 293.63], rel=0.03)


@pytest.mark.parametrize("fixed", [0, 1])
def test_alignment_undoes_any_order_of_the_features(fixed):
    rng = np.random.default_rng(1)
    features, loadings = np.arange(12)[:, None] < [2, 9, 6, 4], rng.exponential(1, (4, 7))
    orders = np.array(
        [[np.r_[:fixed, fixed + rng.permutation(4 - fixed)] for _ in range(5)] for _ in range(3)]
    )
    found = aligned(features.T[orders].swapaxes(2, 3), loadings[orders], 1, fixed)
    widest_first = [0, 1, 2, 3] if fixed else [1, 2, 3, 0]
    assert (found[0] == features[:, widest_first]).all() and (found[1] == loadings[widest_first]).all()
