"""Similarity matrices and their maps."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

import florp
from analysis.structure.similarity.scaling import Stress, scale
from tests.analysis.structure import simulated

TRIADS = pd.DataFrame(
    [("cat", "dog", "oak", "oak"), ("oak", "dog", "cat", "Oak"), ("dog", "cat", "oak", "cat")],
    columns=["Word 1", "Word 2", "Word 3", "response"],
)
PAIRS = pd.DataFrame(
    [("cat", "dog", 7), ("dog", "cat", 4), ("cat", "oak", 1), ("oak", "oak", 7)],
    columns=["item_a", "item_b", "response"],
)


def similarities(table, **settings):
    result = florp.analyze("similarity", table, **settings)
    pairs = result.tables["pairs"]
    return {f"{x.first} {x.second}": (round(x.similarity, 3), x.n) for x in pairs.itertuples()}, result


@pytest.mark.parametrize(
    "table",
    [
        TRIADS,
        TRIADS.assign(response=[3, 1, 2]),
        TRIADS.replace("Oak", "oak").set_axis(["left", "middle", "right", "response"], axis="columns"),
    ],
)
def test_triads_give_the_share_of_times_that_a_pair_was_left(table):
    found, result = similarities(table)
    assert found == {"cat dog": (0.667, 3), "dog oak": (0.333, 3), "cat oak": (0, 3)}
    assert result.summary["stress"] is None and "at least 4 items" in result.warnings[-1]


def test_ratings_pool_both_orders_and_leave_gaps_empty():
    found, result = similarities(PAIRS)
    assert found == {"cat dog": (5.5, 2), "cat oak": (1, 1)}
    assert "with itself" in result.warnings[0] and "Nobody judged 1 pair" in result.warnings[1]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (TRIADS.assign(response=["oak", "elm", "cat"]), {}, "Row 1 has 'elm'"),
        (PAIRS.set_axis(["x", "y", "response"], axis="columns"), {}, "--compared A,B"),
        (PAIRS, {"compared": ["item_a"]}, "two different columns"),
        (PAIRS, {"compared": ["item_a", "item_c"]}, "no column 'item_c'"),
        (PAIRS.assign(response=None), {}, "No judgment has"),
    ],
)
def test_unclear_judgments_are_refused(table, settings, message):
    with pytest.raises(florp.FlorpError, match=message):
        florp.analyze("similarity", table, **settings)


def test_a_map_is_recovered_from_the_order_of_some_of_its_distances():
    random = np.random.default_rng(0)
    points = random.normal(size=(16, 2))
    likeness = np.exp(-pdist(points))
    likeness[random.random(len(likeness)) < 0.2] = np.nan
    found, stress = scale(squareform(likeness, checks=False), 2, 1, lambda done: None)
    assert stress < 0.001 and procrustes(points, found)[2] < 0.02


def test_stress_has_the_gradient_that_it_claims():
    random = np.random.default_rng(0)
    stress, at = (
        Stress(squareform(random.choice([1, 2, 3, 4, np.nan], 28), checks=False)),
        random.normal(size=16),
    )
    assert stress(at)[1] == pytest.approx(approx_fprime(at, lambda x: stress(x)[0]), abs=1e-6)


def test_sets_that_were_never_compared_have_no_map():
    one = simulated.ratings(simulated.features(6), [1, 1, 1], raters=2)
    other = one.assign(word1=one["word1"] + "x", word2=one["word2"] + "x")
    result = florp.analyze("similarity", pd.concat([one, other]))
    assert "map" not in result.tables and "never compared" in result.warnings[-1]


@pytest.mark.slow
def test_a_seed_gives_one_map_and_both_figures_name_the_words():
    table = simulated.triads(simulated.features(8), [1, 1, 1], raters=3)
    one, again = (florp.analyze("similarity", table) for _ in range(2))
    assert one.to_json() == again.to_json()
    assert [name for name, figure in one.figures.items() if b"w07" in figure.render()] == ["heat_map", "map"]
