"""Comparing two spaces, in whatever shape each comes."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import squareform

import florp
from analysis.errors import FlorpError
from analysis.structure.compare_spaces.mantel import mantel
from analysis.structure.compare_spaces.regression import robust_line
from tests.analysis.structure import simulated

WORDS = ["-ness", "ash", "bay", "elm", "fir", "oak", "yew"]
RANDOM = np.random.default_rng(0)
ONE = pd.DataFrame(combinations(WORDS, 2), columns=["first", "second"]).assign(similarity=RANDOM.random(21))
OTHER = ONE.assign(similarity=ONE["similarity"] + RANDOM.normal(1, 0.15, 21))
SQUARE = pd.DataFrame(squareform(3 - OTHER["similarity"]), WORDS, WORDS)


def compare(one, other, **settings):
    return florp.analyze("compare_spaces", one, other=other, **{"permutations": 199} | settings)


@pytest.mark.parametrize(
    "other",
    [
        OTHER,
        OTHER.iloc[::-1].set_axis(["word2", "word1", "similarity"], axis="columns"),
        OTHER.assign(first=OTHER["first"].str.upper(), second=OTHER["second"].str.upper()),
        OTHER[["first", "second"]].assign(distance=3 - OTHER["similarity"]),
        SQUARE,
        SQUARE.iloc[::-1].rename_axis("word"),
        SQUARE.where(np.tri(7, dtype=bool)).rename_axis("distance"),
        (9 - SQUARE).reset_index(drop=True),
    ],
)
def test_every_shape_of_one_space_gives_one_result(other):
    found, plain = compare(ONE, other).summary, compare(ONE, OTHER).summary
    assert found["pearson"] == pytest.approx(ONE["similarity"].corr(OTHER["similarity"]))
    for name in ("pairs", "spearman", "spearman_p", "lowest_residual"):
        assert found[name] == pytest.approx(plain[name], abs=1e-6)


@pytest.mark.parametrize("saved", ["pairs", "matrix"])
def test_a_saved_table_is_the_space_of_its_judgments(saved, tmp_path):
    judgments = OTHER.rename(columns={"similarity": "response"})
    files = florp.analyze("similarity", judgments).files()
    (path := tmp_path / "saved.csv").write_bytes(next(data for name, data in files if name == f"{saved}.csv"))
    result = compare(judgments, path)
    assert result.summary["pairs"] == 21 and result.summary["pearson"] == pytest.approx(1)
    assert np.isnan(result.summary["lowest_residual"]) and "on one line" in result.warnings[0]
    assert b"ash" not in result.figures["pairs"].render()


def test_ratings_by_frame_and_features_are_spaces_of_distances():
    ratings = simulated.acceptability()
    assert compare(ratings, florp.analyze("structure", ratings).tables["pairs"]).summary["pearson"] > 0.999999
    kinds = pd.get_dummies(pd.Series(ratings["verb"].unique(), ratings["verb"].unique()).str[:-1])
    features = kinds.stack().rename_axis(["row", "feature"]).reset_index(name="present")
    result = compare(ratings, features)
    assert result.summary["pearson"] > 0.95 and set(result.tables["pairs"]["other"]) == {0, 2}
    assert compare(ratings, kinds.rename_axis("verb").assign(gloss="a verb")).summary == result.summary


def test_a_pair_that_was_moved_is_the_outlier():
    result = compare(ONE, OTHER.assign(similarity=OTHER["similarity"] - 2 * (OTHER.index == 7)))
    assert list(result.tables["outliers"].iloc[0, :2]) == list(ONE.iloc[7, :2])
    assert "ash–elm less alike" in result.paragraph and "ash–elm".encode() in result.figures["pairs"].render()


@pytest.mark.parametrize("gaps", [0, 2])
def test_mantels_p_is_that_of_trying_every_order(gaps):
    x, y = np.random.default_rng(3).normal(size=(2, 10))
    y = x + 1.5 * y
    x[:gaps] = np.nan
    found = mantel(squareform(y), squareform(x, checks=False), 20_000, 1, lambda done: None)
    for name, turn in (("pearson", np.array), ("spearman", lambda values: stats.rankdata(values))):
        shuffled = (squareform(squareform(turn(y))[np.ix_(order, order)]) for order in permutations(range(5)))
        sizes = np.abs([np.corrcoef(turn(x[gaps:]), each[gaps:])[0, 1] for each in shuffled])
        assert found[name] == pytest.approx(np.mean(sizes >= sizes[0] - 1e-12), abs=0.012)


def test_the_line_minimises_hubers_loss_and_the_spread_is_gammas():
    random = np.random.default_rng(1)
    x = random.random(300)
    y = 1 + 2 * x + random.standard_t(3, 300) / (3 - 2 * x)
    line = robust_line(x, y)
    sizes = np.abs(y - line.intercept - line.slope * x)
    limit = 1.345 * np.median(sizes) / 0.6745
    huber = optimize.least_squares(
        lambda b: y - b[0] - b[1] * x, [0, 0], loss="huber", f_scale=limit, ftol=1e-14
    )
    assert [line.intercept, line.slope] == pytest.approx(huber.x, abs=1e-4)
    gamma = optimize.minimize(
        lambda b: -stats.expon.logpdf(sizes, scale=1 / (b[0] + b[1] * x)).sum(), [2, -1], method="Nelder-Mead"
    )
    assert line.spread == pytest.approx(1 / (gamma.x[0] + gamma.x[1] * x), rel=1e-3)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (None, "--other"),
        (OTHER.replace(WORDS[:4], list("abcd")), "share 3 labels"),
        (OTHER.assign(similarity=1), "same value in the other table"),
        (OTHER.rename(columns={"similarity": "score"}), "table for 'other': This table does not say"),
        (OTHER.drop(columns="similarity").assign(kept=1, seen=0), "This table does not say"),
        (SQUARE.rename(columns={"oak": "oka"}).rename_axis("word"), "'oak' and 'oka' on one side only"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, message):
    with pytest.raises(florp.FlorpError, match=message):
        compare(ONE, other)


def test_ratings_in_words_take_an_order_and_named_columns():
    points, order = np.arange(21) % 3, ["far", "near", "same"]
    numbers = ONE[["first", "second"]].assign(response=points)
    words = ONE[["first", "second"]].assign(Rating=np.array(order)[points], judge=np.resize(["jo", "Jo"], 21))
    named = {"value": "rating", "rater": "judge"}
    with pytest.raises(FlorpError, match="--order"):
        compare(words, OTHER, **named)
    result = compare(words, OTHER, order=order, **named)
    assert result.summary["pearson"] == pytest.approx(numbers["response"].corr(OTHER["similarity"]))
    assert "lookalike_labels" in [each.code for each in result.warnings]
    for pair in [(words, numbers), (words, words)]:
        assert compare(*pair, order=order, **named).summary["pearson"] == pytest.approx(1)
    assert compare(words, words, order=order, other_order=order[::-1], **named).summary[
        "pearson"
    ] == pytest.approx(-1)
    second = words.rename(columns={"Rating": "response"})
    assert compare(numbers, second, order=order).summary["pearson"] == pytest.approx(1)


def test_reversed_ratings_keep_the_sign_of_the_correlation():
    pairs, points = ONE[["first", "second"]], np.arange(21) % 3 + 1
    alike, apart = pairs.assign(response=points), pairs.assign(response=4 - points)
    with pytest.raises(FlorpError, match="--other-order"):
        compare(apart, alike, order=list("321"))
    for result in (
        compare(apart, alike, order=list("321"), other_order=list("123")),
        compare(alike, pairs.assign(similarity=4 - points), other_order=list("321")),
        compare(alike, pairs.assign(similarity=np.array(list("ABC"))[points - 1]), order=list("ABC")),
        compare(apart, pairs.assign(similarity=points / 7), order=list("321")),
        compare(pairs.assign(distance=4 - points), alike, value="distance"),
    ):
        assert result.summary["pearson"] == pytest.approx(1)
