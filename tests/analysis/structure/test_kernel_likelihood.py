"""The kernels' likelihoods, against versions written out the slow way."""

from itertools import permutations

import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import approx_fprime

from analysis.structure.judgments import read_judgments
from analysis.structure.kernels.declaration import KernelsSettings
from analysis.structure.kernels.likelihood import Likelihood, Parameters
from analysis.structure.kernels.problem import build_problem
from tests.analysis.structure import simulated

FEATURES = simulated.features(7, 3, seed=1)
WEIGHTS, ROOT = np.array([0.9, 0.3, 0.6]), np.array([[0.7, 0], [-0.1, 0.3]])
SHUFFLED = simulated.triads(FEATURES, WEIGHTS, raters=3, each=15)
TABLES = {
    "shuffled": SHUFFLED,
    "in order": SHUFFLED.drop(columns="response_position"),
    "ratings": simulated.ratings(FEATURES, WEIGHTS, raters=3),
}
LINE = np.linspace(-6, 6, 61)
STANDARD = np.stack(np.meshgrid(LINE, LINE), axis=-1).reshape(-1, 2)


def posed(task, decay):
    judgments = read_judgments(TABLES[task], KernelsSettings(), "raw", None, [])
    problem = build_problem(judgments, FEATURES.set_index("word"), [])
    shared = np.array([0.2, -0.1, 0.3, 0]) if task == "ratings" else np.array([0.3, -0.2])
    at = Parameters(np.bincount(problem.column, WEIGHTS), np.array([decay]), shared, ROOT[np.tril_indices(2)])
    return Likelihood(problem.responses, problem.differences), at


def triad_chance(row, alike, shared, effects):
    words = [int(word[1:]) for word in (row.word1, row.word2, row.word3)]
    chosen, across, middle = int(row.response[1:]), *(effects + shared).T
    biases = np.outer(across, [1, 0, -1]) / 2**0.5 + np.outer(middle, [1, -2, 1]) / 6**0.5
    orders = [words]
    if hasattr(row, "response_position"):
        orders = [order for order in permutations(words) if order[row.response_position - 1] == chosen]
    chances = [
        special.softmax(biases + np.array([alike[b, c], alike[a, c], alike[a, b]]), axis=1)[
            :, [a, b, c].index(chosen)
        ]
        for a, b, c in orders
    ]
    return np.mean(chances, axis=0)


def rating_chance(row, alike, shared, effects):
    cuts = np.r_[0, np.cumsum(np.exp(shared[1:]))]
    own = shared[0] + effects[:, :1] + np.exp(effects[:, 1:]) * (cuts - cuts.mean())
    similarity = alike[int(row.word1[1:]), int(row.word2[1:])] - alike[np.triu_indices(7, 1)].mean()
    return np.diff(special.expit(own - similarity), prepend=0, append=1)[:, row.response - 1]


@pytest.mark.parametrize("decay", [0, 0.8])
@pytest.mark.parametrize("task", TABLES)
def test_the_likelihood_is_the_integral_over_each_raters_effects(task, decay):
    likelihood, at = posed(task, decay)
    alike, chance = (
        simulated.kernel(FEATURES, WEIGHTS, decay),
        rating_chance if task == "ratings" else triad_chance,
    )
    density = stats.norm.pdf(STANDARD).prod(axis=1) * (LINE[1] - LINE[0]) ** 2
    expected = sum(
        np.log(
            density @ np.prod([chance(x, alike, at.shared, STANDARD @ ROOT.T) for x in own.itertuples()], 0)
        )
        for _, own in TABLES[task].groupby("participant")
    )
    assert -likelihood.loss(at, likelihood.grid(at))[0] == pytest.approx(expected, abs=0.002)
    assert -likelihood.loss(at, likelihood.grid(at, nodes=21))[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("decay", [0, 0.8])
@pytest.mark.parametrize("task", TABLES)
def test_the_gradient_is_the_likelihoods_slope(task, decay):
    likelihood, at = posed(task, decay)
    grid = likelihood.grid(at)
    slopes = approx_fprime(at.flat(), lambda flat: likelihood.loss(at.like(flat), grid)[0], 1e-7)
    assert likelihood.loss(at, grid)[1].flat() == pytest.approx(slopes, abs=1e-4)
