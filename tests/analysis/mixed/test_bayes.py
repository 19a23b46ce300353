"""Bayesian fits beside posteriors that quadrature gives. benchmarks/bayes.py has the comparison with brms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

from analysis.errors import FlorpError
from analysis.mixed.bayes import posterior, sampler
from analysis.mixed.bayes.bayes_factors import BayesFactors
from analysis.mixed.bayes.conditional import Coefficients
from analysis.mixed.bayes.joint import JointSampler, first_choice
from analysis.mixed.bayes.predictive import predictive_check
from analysis.mixed.bayes.priors import Scales
from analysis.mixed.bayes.variances import Surrogate, Variances
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.coding import Coding
from analysis.mixed.formula.terms import parse_formula
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import crossed, experiment

SCALES = Scales(effect=1, sd=1, correlation=2, intercept=1.5, intercept_mean=0, residual=1)
PERSON, TRIAL = np.divmod(np.arange(8 * 6), 6)
X = TRIAL % 2 - 0.5


def analyse(y, family, formula="y ~ x + (1 | person)", **settings):
    table = pd.DataFrame({"person": PERSON, "x": X, "y": y})
    settings = {"formula": formula, "family": family, "method": "bayes", "priors": vars(SCALES)} | settings
    return run_analysis("mixed", table, {"draws": 2400} | settings)


def assert_same_posterior(result, weights, grids):
    table, weights = result.tables["posterior"].set_index("term"), weights / weights.sum()
    for term, values in grids.items():
        mean = (weights * values).sum()
        sd = np.sqrt((weights * (values - mean) ** 2).sum())
        assert table.loc[term, "mean"] == approx(mean, abs=0.1 * sd), term
        assert table.loc[term, "sd"] == approx(sd, rel=0.1), term


def test_a_gaussian_posterior_and_its_bayes_factors_are_those_of_quadrature():
    random = np.random.RandomState(1)
    y = random.randn(8)[PERSON] * 0.7 + 0.5 * X + random.randn(48)
    sd, sigma = np.meshgrid(np.linspace(0.01, 3, 150), np.linspace(0.4, 2, 80))

    def heights(width):
        sizes, axes = np.linalg.eigh(
            1.5**2 + width**2 * np.outer(X, X) + 1e-3 * np.equal.outer(PERSON, PERSON)
        )
        is_between = np.abs(np.equal.outer(PERSON, PERSON) @ axes).max(axis=0) > 1e-6
        variances = sizes + is_between * 6 * (sd[..., None] ** 2 - 1e-3) + sigma[..., None] ** 2
        return stats.norm.pdf(y @ axes, 0, np.sqrt(variances)).prod(axis=2) * np.exp(-(sd**2 + sigma**2) / 2)

    result = analyse(y, "gaussian")
    assert_same_posterior(result, heights(1), {"sd((Intercept) | person)": sd, "sigma": sigma})
    ours = result.tables["bayes_factors"].loc[0, ["bf10_quarter", "bf10_half", "bf10", "bf10_double"]]
    assert list(ours) == approx([heights(w).sum() / heights(0).sum() for w in (0.25, 0.5, 1, 2)], rel=0.03)
    assert list(result.tables["posterior"])[:7] == ["term", "mean", "sd", "ci_low", "ci_high", "ess", "rhat"]
    assert "Normal(0, 1) on each difference" in result.paragraph and "half-Normal(0, 1)" in result.paragraph
    assert 'set_prior("normal(0, 1.5)", class = "Intercept")' in result.attachments["model.R"]
    assert set(result.figures) == {"means", "posterior", "predictive_check"}
    assert {each.partition(",")[0] for each in result.references} == {
        "Vehtari",
        "Wagenmakers",
        "Lee",
        "Gelman",
        "Searle",
    }
    assert all(figure.render("svg") for figure in result.figures.values())


def test_a_binomial_posterior_is_exact_even_with_a_condition_at_ceiling():
    y = np.where(X > 0, 1, np.random.RandomState(2).rand(48) < special.expit(2 * (PERSON - 3.5)))
    a, b, sd = np.meshgrid(np.linspace(-3, 6, 31), np.linspace(-2, 6, 33), np.arange(0.05, 4.5, 0.1))
    nodes, shares = np.polynomial.hermite_e.hermegauss(20)
    chances = [special.expit((a + x * b)[..., None] + sd[..., None] * nodes) for x in (-0.5, 0.5)]
    heights = np.exp(-((a / 1.5) ** 2 + b**2 + sd**2) / 2)
    for person in range(8):
        hits = y[(person == PERSON) & (X < 0)].sum()
        heights *= chances[0] ** hits * (1 - chances[0]) ** (3 - hits) * chances[1] ** 3 @ shares

    result = analyse(y, "binomial", planned={"x": {"0.5": 1, "-0.5": -1}}, chance=0.5)
    assert result.summary["exact"]
    assert_same_posterior(result, heights, {"(Intercept)": a, "x": b, "sd((Intercept) | person)": sd})
    at_zero = heights[b == 0].sum() / heights.sum() / 0.25
    assert list(result.tables["bayes_factors"]["bf01"]) == approx([at_zero / stats.norm.pdf(0)] * 2, rel=0.15)
    assert " evidence for the planned contrast “x” (x=0.5 − x=-0.5) (BF10 = " in result.paragraph
    assert result.tables["planned"]["prior_sd"][0] == approx(SCALES.effect)
    assert result.tables["planned"].set_index("name").loc["x=0.5", "probability_positive"] > 0.99


def test_an_ordinal_posterior_is_that_of_quadrature_even_with_a_rare_rating():
    y = np.where(np.random.RandomState(3).rand(48) < special.expit(X), 3, 1)
    y[:2] = 2
    low, gap, b = np.meshgrid(np.linspace(-2, 2, 41), np.arange(0.01, 1.5, 0.02), np.linspace(-3, 4, 36))
    heights = np.exp(-((low**2 + (low + gap) ** 2) / 1.5**2 + b**2) / 2)
    for x, rating in zip(X, y, strict=True):
        below = [0, special.expit(low - b * x), special.expit(low + gap - b * x), 1]
        heights *= below[rating] - below[rating - 1]
    assert_same_posterior(analyse(y, "ordinal", "y ~ x"), heights, {"x": b, "1|2": low, "2|3": low + gap})


@pytest.mark.parametrize(
    ("formula", "family", "is_close_enough"),
    [("yes ~ a + (1 | participant)", "binomial", True), ("rating ~ a + (a | participant)", "ordinal", False)],
)
def test_the_approximation_is_close_or_else_the_random_effects_are_sampled(
    monkeypatch, formula, family, is_close_enough
):
    table = experiment()[:120].assign(rating=experiment()["rating"].clip(3, 5))
    model, effect = build_model(table, parse_formula(formula), family), np.array([[0.0, 1.0]])

    def fitted():
        return posterior.sample(
            sampler.Sampler(model, SCALES, 1, lambda: None), 1000, 0.95, lambda done: None
        )

    monkeypatch.setattr(posterior, "MOST_EXTENSIONS", 0)
    usual = fitted()
    monkeypatch.setattr(sampler, "WANTED_NOISE", 1e-9)
    monkeypatch.setattr(sampler, "FEWEST_ROWS_TO_EXPAND", 0)
    monkeypatch.setattr(posterior, "LARGEST_SHIFT", 0.5 if is_close_enough else 0.02)
    other = fitted()
    assert usual.sampler.is_exact and not usual.shifts().any()
    assert isinstance(other.sampler, JointSampler) == other.sampler.is_exact != is_close_enough
    assert ((other.table["mean"] - usual.table["mean"]).abs() < 0.25 * usual.table["sd"]).all()
    assert list(other.table["sd"]) == approx(list(usual.table["sd"]), rel=0.2)
    assert BayesFactors(other.sampler).of(effect) == approx(BayesFactors(usual.sampler).of(effect), rel=0.3)
    assert predictive_check(other).table["p"].between(0.15, 0.85).all()


def test_the_surrogate_s_gradient_is_its_slope_and_its_prior_is_lkj():
    model = build_model(experiment(), parse_formula("y ~ (1 + x + z | participant) + (1 | item)"), "gaussian")
    variances, random = Variances(model, SCALES), np.random.default_rng(1)
    positions, noise = variances.scattered(80, random), variances.noise(np.ones(model.rows))
    surrogate, step = Surrogate(variances, noise, positions, random.normal(size=80)), 1e-6 * positions[::-1]
    change = surrogate.at(positions + step).posterior - surrogate.at(positions - step).posterior
    assert change == approx(
        2 * (surrogate.at(positions).gradient * step).sum(axis=(1, 2, 3)), rel=1e-4, abs=1e-9
    )

    flat = sampler.Mover(Surrogate(variances, noise, positions, np.zeros(80)), random)
    roots = variances.decompose(flat.settle(variances.scattered(2000, random), variances))[1][:, 0]
    # Under LKJ(2), each correlation of three effects has a variance of 1/6.
    assert (roots @ roots.mT)[:, [0, 0, 1], [1, 2, 2]].var(axis=0) == approx([1 / 6] * 3, rel=0.1)


@pytest.mark.parametrize("contrasts", ["treatment", "sum", "helmert"])
def test_the_prior_gives_every_difference_one_sd_in_any_coding(contrasts):
    table = crossed((3, 2), 6, 6, seed=1)
    model = build_model(table, parse_formula("response ~ a * b"), "gaussian", coding=Coding((), contrasts))
    coefficients = Coefficients(model, replace(SCALES, effect=0.7))
    cells = pd.DataFrame(coefficients.design).groupby([table["a"], table["b"]]).mean().to_numpy()
    for a, b in (
        ([1, -1, 0], [0.5] * 2),
        ([0, 1, -1], [0.5] * 2),
        ([1 / 3] * 3, [1, -1]),
        ([1, 0, -1], [1, -1]),
    ):
        weights = np.kron(a, b) @ cells
        assert weights @ coefficients.prior.covariance @ weights == approx(0.7**2)


def test_a_run_that_has_not_converged_gives_no_conclusion():
    result = analyse(np.random.RandomState(1).randn(8)[PERSON] + np.sin(np.arange(48)), "gaussian", draws=80)
    assert not result.summary["converged"] and list(result.tables) == ["posterior"] and not result.figures
    assert result.paragraph.endswith("The chains did not converge, so we draw no conclusion.")


def test_the_paragraph_says_where_the_predictive_check_fails():
    skewed = np.exp(2 * np.random.RandomState(1).randn(48))
    said = analyse(skewed, "gaussian", "y ~ x", draws=800, priors=None).paragraph
    assert "mean and SD lay within, and their minimum and maximum lay outside, the central 95%" in said


def test_priors_on_another_scale_than_the_response_give_no_conclusion():
    result = analyse(500 + 100 * np.random.RandomState(1).randn(48), "gaussian", "y ~ x", draws=800)
    assert "bayes_factors" not in result.tables and "prior_conflict" in [
        each.code for each in result.warnings
    ]


def test_overdispersed_counts_give_no_conclusion():
    result = analyse(np.random.RandomState(1).negative_binomial(1, 0.15, 48), "poisson", "y ~ x", draws=800)
    assert "bayes_factors" not in result.tables and "overdispersed" in [each.code for each in result.warnings]


@pytest.mark.parametrize("settings", [{"method": "bayes", "lrt": True}, {"priors": {"effect": 1}}])
def test_a_setting_of_the_other_method_is_refused(settings):
    with pytest.raises(FlorpError, match="has no use with"):
        run_analysis("mixed", experiment(), {"formula": "y ~ a"} | settings)


def test_the_random_effects_are_sampled_where_they_say_little_and_give_the_same_bayes_factors():
    def tuned(formula):
        return sampler.Sampler(
            build_model(experiment()[:120], parse_formula(formula), "binomial"), SCALES, 1, lambda: None
        )

    assert isinstance(
        first_choice(tuned("cbind(9 * hits, 9 * (tries - hits)) ~ a + (1 | participant)")), sampler.Sampler
    )
    marginal = tuned("yes ~ three + (1 | participant)")
    joint = first_choice(marginal)
    assert isinstance(joint, JointSampler)
    for each in (joint, marginal):
        each.extend(400)
    assert BayesFactors(joint).of(np.eye(3)[1:]) == approx(BayesFactors(marginal).of(np.eye(3)[1:]), rel=0.15)
