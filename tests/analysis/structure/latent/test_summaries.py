"""WAIC, convergence and alignment, on draws whose answers are known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from analysis.convergence import effective_size, rhat
from analysis.structure.latent.alignment import aligned
from analysis.structure.latent.chain import Chain, Model
from analysis.structure.latent.posterior import summarise
from analysis.structure.latent.projection.ordinal import OrdinalResponse
from analysis.structure.latent.projection.rating_moves import RatingState
from analysis.structure.latent.settings import LatentSettings
from analysis.structure.latent.summaries import Labels, result_of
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


def one_chain_in_each_mode(misfits):
    """Two groups of rows, and one feature between them. The second group has so many low ratings a cell."""
    row, column, rater = np.indices((6, 6, 20)).reshape(3, -1)
    good = (row // 3 == column // 3) & ((rater + 6 * row + column) % 20 >= np.where(row < 3, 1, misfits))
    model = Model(RatingState, OrdinalResponse((6, 6), 6 * row + column, rater, good.astype(int), 2), 1, 300)
    chains = [Chain(model, [group]) for group in range(2)]
    for group, chain in enumerate(chains):
        own = (np.arange(6) // 3 == group).astype(float)
        chain.state = RatingState(chain.state.response, own[:, None].copy(), 0.1 + 4 * own[None])
        chain.done = chain.warm_up - 25
        chain.advance(model.sweeps)
    return result_of(
        [summarise(chains)], Labels(list("abcdef"), list("uvwxyz")), LatentSettings(disputed="keep")
    )


def test_chains_in_equal_modes_are_pooled_and_reported():
    result = one_chain_in_each_mode(misfits=1)
    assert list(result.tables["features"]["probability"]) == [0.5] * 6
    assert result.summary["converged"] is False and result.summary["agreement"] == 0
    assert "different modes" in result.warnings[0] and "did not converge" in result.paragraph
    assert result.summary["waic"] > result.tables["chains"]["waic"].max()


def test_a_chain_in_a_far_worse_mode_is_left_out_of_the_estimates_alone():
    result = one_chain_in_each_mode(misfits=6)
    assert list(result.tables["features"]["probability"]) == [1, 1, 1, 0, 0, 0]
    assert result.summary["converged"] is False and "far worse" in result.warnings[1]
    assert result.summary["waic"] == result.tables["chains"]["waic"].min()
