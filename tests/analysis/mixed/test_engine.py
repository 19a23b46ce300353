"""The linear algebra and the derivatives, against plain dense arithmetic and finite differences."""

import numpy as np
import pytest
from pytest import approx

from analysis.mixed.fit.fitting import estimate, fit_model
from analysis.mixed.fit.random_effects import Effects, Structure
from tests.analysis.mixed.designs import experiment

SLOPES = "~ a + x + (1 + x | participant) + (1 + a | item)"


def term(name, codes, width, random):
    codes = np.unique(codes, return_inverse=True)[1]
    values = np.column_stack([np.ones(len(codes)), random.normal(size=(len(codes), width - 1))])
    return Effects(name, range(codes.max() + 1), codes, ["x"] * width, values)


@pytest.mark.parametrize("layout", ["dense", "sparse", "bundled"])
@pytest.mark.parametrize(("width", "nested"), [(1, False), (2, False), (1, True)])
def test_the_factorisation_agrees_with_dense_arithmetic(layout, width, nested):
    random = np.random.default_rng(0)
    sizes = (30, 10) if layout == "dense" else (600 // (width + nested), 240 // width)
    first, second = random.integers(sizes, size=(1500, 2)).T
    if layout == "sparse":
        second = (first * 7 + second % 9) % sizes[1]
    elif layout == "bundled":
        second += first % 4 - second % 4
    terms = [term("i", second, width, random), term("p", first, width, random)]
    terms += [term("p:a", 2 * first + random.integers(2, size=1500), 1, random)] * nested
    structure = Structure(terms, 1500)
    first_bundle, *other_bundles = structure.pattern.bundles
    assert (first_bundle.sparse, len(other_bundles) > 1) == (layout == "sparse", layout == "bundled")
    assert first_bundle.width == width + 2 * nested

    roots, weights = structure.roots(random.normal(size=structure.count)), random.random(1500)
    factor = structure.factorise(roots, structure.cross_products(weights))
    z = structure.z @ structure.times(roots, np.eye(structure.size))
    matrix, right = np.eye(structure.size) + z.T * weights @ z, random.normal(size=structure.size)
    assert factor.logdet == approx(np.linalg.slogdet(matrix)[1])
    assert matrix @ factor.solve(right) == approx(right)
    variances = (z @ np.linalg.inv(matrix) * z).sum(axis=1)
    assert structure.row_variances(roots, factor.inverse_entries()) == approx(variances)


@pytest.mark.parametrize(
    ("response", "family", "options"),
    [
        ("y", "gaussian", {}),
        ("y", "gaussian", {"reml": False}),
        ("yes", "binomial", {}),
        ("cbind(hits, tries - hits)", "binomial", {"link": "probit"}),
        ("count", "poisson", {}),
        ("rating", "ordinal", {}),
        ("rating", "ordinal", {"link": "probit"}),
    ],
)
@np.errstate(over="ignore")
def test_gradients_are_exact(response, family, options):
    best = fit_model(experiment(), response + SLOPES, family, **options).optimum.point
    at, random = best.objective.at, np.random.default_rng(1)
    point = at(best.x + random.normal(0, 0.1, len(best.x)))
    for direction in random.normal(size=(3, len(best.x))):
        above, below = (at(point.x + step * direction, point).value for step in (1e-5, -1e-5))
        assert point.gradient @ direction == approx((above - below) / 2e-5, rel=1e-4)


@pytest.mark.parametrize(
    ("response", "family"), [("y", "gaussian"), ("yes", "binomial"), ("rating", "ordinal")]
)
def test_neither_units_nor_row_order_nor_the_start_change_a_fit(response, family):
    table = experiment()
    plain = fit_model(table, response + SLOPES, family, reml=False)
    moved = table.assign(x=table["x"] * 1e6 + 2e9).sample(frac=1, random_state=1)
    scaled = fit_model(moved, response + SLOPES, family, reml=False)
    slope = plain.names.index("x")
    assert scaled.converged and scaled.loglik == approx(plain.loglik, abs=1e-5)
    assert scaled.coefficients[slope] * 1e6 == approx(plain.coefficients[slope], rel=1e-3)
    assert scaled.covariance[slope, slope] * 1e12 == approx(plain.covariance[slope, slope], rel=1e-3)
    for theta in (0 * plain.theta, 5 + plain.theta):
        assert estimate(plain.model, reml=False, theta=theta).loglik == approx(plain.loglik, abs=1e-5)
