"""The samplers against exact posteriors, and their likelihoods against the models' definitions."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import poisson

from analysis.structure.latent.bootstrapping.count_moves import CountState
from analysis.structure.latent.bootstrapping.poisson import PoissonResponse
from analysis.structure.latent.chain import Chain, Model
from analysis.structure.latent.projection.ordinal import OrdinalResponse
from analysis.structure.latent.projection.rating_moves import RatingState
from replications.known_features import TINY_COUNTS, TINY_RATINGS, exact_counts, exact_ratings


def distances(model, exact, sweeps):
    """From the exact posterior: the total variation over every S, and the largest gap in a strength."""
    chain = Chain(model, [1])
    chain.advance(model.sweeps)
    features, strengths = [], []
    with np.errstate(all="ignore"):
        for number in range(sweeps):
            chain.state.sweep(number, False, chain.rng)
            features.append(chain.state.features.copy())
            strengths.append(chain.state.strengths / (1 + chain.state.strengths))
    visits = (np.array(features)[:, None] == exact.states).all(axis=(2, 3)).mean(axis=0)
    assert visits.sum() == pytest.approx(1)
    return np.abs(visits - exact.probabilities).sum() / 2, np.abs(
        np.mean(strengths, 0) - exact.squashed
    ).max()


@pytest.mark.slow
def test_the_rating_sampler_visits_each_state_as_often_as_enumeration_says():
    row, column, rater = np.indices(TINY_RATINGS.shape).reshape(3, -1)
    response = OrdinalResponse((3, 2), 2 * row + column, rater, TINY_RATINGS.ravel(), 3)
    states, strengths = distances(
        Model(RatingState, response, 2, 200), exact_ratings(TINY_RATINGS, 2), 10_000
    )
    assert states < 0.05 and strengths < 0.02


@pytest.mark.slow
@pytest.mark.parametrize(("pinned", "block"), [(0, 4), (None, 1)])
def test_the_count_sampler_visits_each_state_as_often_as_enumeration_says(pinned, block, monkeypatch):
    monkeypatch.setattr("analysis.structure.latent.bootstrapping.count_moves.BLOCK", block)
    model = Model(CountState, PoissonResponse(TINY_COUNTS), 2, 200, pinned)
    states, strengths = distances(model, exact_counts(TINY_COUNTS, 2, pinned == 0), 12_000)
    assert states < 0.05 and strengths < 0.03


def test_the_rating_likelihood_is_the_ordinal_logit_in_cells_of_any_size():
    rng = np.random.default_rng(0)
    cell = rng.choice(6, 120, p=[0.6, 0.2, 0.1, 0.08, 0.02, 0])
    rater, rating = rng.integers(4, size=120), rng.integers(5, size=120)
    response = OrdinalResponse((2, 3), cell, rater, rating, 5)
    response.set_cutpoints(rng.exponential(1, (4, 4)).cumsum(axis=1))
    bounds = np.pad(response.cutpoints, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))

    def defined(strengths):
        own = strengths.ravel()[cell]
        return np.log(expit(bounds[rater, rating + 1] - own) - expit(bounds[rater, rating] - own))

    one, other = rng.exponential(2, (2, 2, 3))
    assert response.pointwise(one) == pytest.approx(defined(one))
    change = (response.cells(one) - response.cells(other)).ravel()
    assert change == pytest.approx(np.bincount(cell, defined(one) - defined(other), 6))


@pytest.mark.parametrize("strength", [0.3, 2, 5000])
def test_the_count_likelihood_is_a_poisson_averaged_over_a_beta(strength):
    counts = np.array([[0, 1, 7], [30, 0, 2]])
    response = PoissonResponse(counts)
    averaged = [
        quad(
            lambda u, x=x, g=response.prevalence[row, 0]: poisson.pmf(x, g * u ** (1 / strength)),
            0,
            1,
            epsabs=0,
        )[0]
        for (row, _), x in np.ndenumerate(counts)
    ]
    assert response.pointwise(np.full((2, 3), strength)) == pytest.approx(np.log(averaged), abs=1e-5)


def test_a_prevalence_follows_its_posterior_at_given_strengths():
    counts, strengths = np.array([[5, 0, 1]]), np.array([[0.6, 0.2, 0.3]])
    response, rng, drawn = PoissonResponse(counts), np.random.default_rng(0), []
    for _ in range(5000):
        response.update(strengths, rng)
        drawn.append(response.prevalence.item())
    grid, quantiles = np.geomspace(0.01, 2000, 200), (np.arange(500) + 0.5) / 500
    chances = poisson.pmf(counts.T, grid[:, None, None] * quantiles ** (1 / strengths.T)).mean(axis=2)
    weights = chances.prod(axis=1) * grid / (1 + grid) ** 2
    assert np.log(drawn).mean() == pytest.approx(np.average(np.log(grid), weights=weights), abs=0.05)
