"""The spatial test: correlations worked out on paper, and slopes that were simulated."""

import numpy as np
import pandas as pd
import pytest

import florp
from florp import FlorpError

OTHERS = ["eat", "see", "think"]


def rated(**people):
    rows = [(person, *pair) for person, own in people.items() for pair in zip(OTHERS, own, strict=True)]
    return pd.DataFrame(rows, columns=["participant", "verb2", "response"]).assign(verb="know")


def earlier(*responses, first="know"):
    return pd.DataFrame({"participant": "r", "verb1": first, "verb2": OTHERS, "response": responses})


def correlations(ratings, similarity, **settings):
    result = florp.analyze("spatial", ratings, similarity=similarity, **settings)
    return result.tables["sittings"]["correlation"].tolist()


def test_each_participation_is_correlated_with_the_true_verb():
    result = florp.analyze(
        "spatial", rated(a=[2, 4, 6], b=[1, 3, 2], c=[7, 4, 1], d=[4, 4, 4]), similarity=earlier(1, 2, 3)
    )
    assert result.tables["sittings"]["correlation"].tolist() == pytest.approx([1, 0.5, -1])
    assert result.summary["correlation"] == pytest.approx(1 / 6)
    assert "Left out 1 participant whose ratings never vary." in result.warnings


def test_the_other_order_fills_gaps_and_is_pooled_on_request():
    turned = earlier(3, 6, 3).rename(columns={"verb1": "verb2", "verb2": "verb1"})
    ratings, both = rated(a=[1, 2, 3]), pd.concat([earlier(1, 2, 3), turned])
    assert correlations(ratings, both) == pytest.approx([1])
    assert correlations(ratings, turned) == pytest.approx([0])
    assert correlations(ratings, both, pool_orders=True) == pytest.approx([0.5])


def test_two_pairs_give_no_correlation_and_no_slope():
    result = florp.analyze("spatial", rated(a=[1, 2, 3]), similarity=earlier(1, 2, 3).head(2))
    assert [result.to_dict()["summary"][key] for key in ("n", "correlation", "slope")] == [2, None, None]
    for words in (
        "no true similarity for 1 pair",
        "No correlation for 1 participation",
        "no model of the ratings",
    ):
        assert any(words in warning for warning in result.warnings)


def test_without_the_true_verbs_ratings_it_is_refused():
    with pytest.raises(FlorpError, match="Nothing says how similar the true verb is"):
        florp.analyze("spatial", rated(a=[1, 2, 3]))
    with pytest.raises(FlorpError, match="No pair has a true similarity, not even 'know' and 'eat'"):
        florp.analyze("spatial", rated(a=[1, 2, 3]), similarity=earlier(1, 2, 3, first="want"))


@pytest.mark.slow
def test_simulated_slopes_are_recovered_by_condition():
    random, true = np.random.default_rng(1), {"low": 0.3, "high": 0.7}
    similarity, participations = random.normal(size=(6, 40)), []
    similarity = (similarity - similarity.mean(1, keepdims=True)) / similarity.std(1, keepdims=True)
    for person in range(72):
        level, verb = list(true)[person % 2], person // 2 % 6
        slope = true[level] + random.normal(0, 0.08)
        # The ratings have a variance of 1, so z-scoring leaves the slope as it is.
        response = slope * similarity[verb] + random.normal(0, np.sqrt(1 - slope**2), 40)
        columns = {"participant": person, "verb": f"true{verb}", "informativity": level, "verb2": range(40)}
        participations.append(
            pd.DataFrame(columns | {"true_similarity": similarity[verb], "response": response})
        )
    result = florp.analyze("spatial", pd.concat(participations))
    assert result.tables["slopes"].set_index("informativity")["slope"].to_dict() == pytest.approx(
        true, abs=0.06
    )
    assert result.summary["slope"] == pytest.approx(0.5, abs=0.06)
    as_published = florp.analyze("spatial", pd.concat(participations), method="white")
    assert as_published.summary["slope"] == pytest.approx(true["low"], abs=0.06)
    assert "no allowance for that selection" in as_published.paragraph
    assert "the slope of true similarity was higher for high than for low" in result.paragraph
    assert result.tables["lrt"].set_index("term")["p"]["true_similarity:informativity"] < 0.001
    assert len(result.figures) == 4 and all(b"<svg" in each.render("svg") for each in result.figures.values())


def test_a_label_on_whole_training_sets_is_tested_against_their_variation():
    """The sets' slopes differ widely and their participations hardly at all, so the evidence is 12 sets."""
    random, participations = np.random.default_rng(3), []
    similarity, slopes = random.normal(size=20), np.array([2, 5, 3, 8, 4, 6, 3, 7, 5, 9, 4, 6]) / 10
    for person in range(120):
        slope = slopes[person % 12]
        response = slope * similarity + random.normal(0, np.sqrt(1 - slope**2), 20)
        columns = {
            "participant": person,
            "list": person % 12,
            "label": "pq"[person % 12 // 6],
            "verb": "know",
        }
        participations.append(
            pd.DataFrame(columns | {"verb2": range(20), "true_similarity": similarity, "response": response})
        )
    ours, whites = (
        florp.analyze("spatial", pd.concat(participations), factors=["label"], method=method)
        .tables["lrt"]
        .iloc[-1]
        for method in ("florp", "white")
    )
    assert ours["den_df"] == pytest.approx(10, abs=0.5) and ours["p"] > 0.3
    assert whites["p"] < 0.05


SCALE = ["far", "near", "same"]


def test_ratings_in_words_take_an_order_in_either_table():
    numbers, words = rated(a=[1, 3, 2]), rated(a=["far", "same", "near"])
    for ratings, similarity in [
        (words, earlier(1, 2, 3)),
        (numbers, earlier(*SCALE)),
        (words, earlier(*SCALE)),
    ]:
        with pytest.raises(FlorpError, match="--order"):
            correlations(ratings, similarity)
        assert correlations(ratings, similarity, order=SCALE) == pytest.approx([0.5])
    other = ["low", "NA", "high"]
    assert correlations(words, earlier(*other), order=SCALE, similarity_order=other) == pytest.approx([0.5])


def test_a_slip_in_a_name_or_a_rating_is_spotted():
    result = florp.analyze("spatial", rated(ann=[1, 3, 2], Ann=[1, 2, 3]), similarity=earlier(1, 2, 3))
    assert "lookalike_labels" in [each.code for each in result.warnings]
    with pytest.raises(FlorpError, match="holds -99"):
        correlations(rated(a=[1, 3, 2], b=[1, 2, -99]), earlier(1, 2, 3))


def test_an_order_that_reverses_numbers_is_not_assumed_for_the_second_table():
    ratings, backwards = rated(a=[3, 1, 2]), {"order": list("321")}
    with pytest.raises(FlorpError, match="--similarity-order"):
        correlations(ratings, earlier(1, 2, 3), **backwards)
    found = correlations(ratings, earlier(1, 2, 3), **backwards, similarity_order=list("123"))
    assert found == pytest.approx([0.5])
