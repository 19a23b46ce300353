"""People beside models, on tables whose figures can be worked out by hand, and on simulated ones."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import florp
from analysis.errors import FlorpError
from analysis.language_models.human_vs_model.accuracy import share_with_interval
from replications.subject import read
from replications.subjects.blimp import write_study
from tests.paths import SHARED, needs_shared

# How many of four people were right, and the model's probability of the right option, which is option 1.
ITEMS = {"a": (4, 0.9), "b": (4, 0.1), "c": (3, 0.8), "d": (2, 0.7), "e": (1, 0.4), "f": (0, 0.95)}


def judgments(items=ITEMS):
    rows = []
    for place, (item, (right, probability)) in enumerate(items.items()):
        own = {"item": item, "text": f"Text {item}", "verb": ["come", "go"][place % 2]}
        own |= {"status": "completed", "excluded": 0}
        for n in range(4):
            correct = int((n + place) % 4 < right)
            rows.append(
                own | {"source": "human", "participant": f"p{n}", "correct": correct, "option": 2 - correct}
            )
        correct = int(probability > 0.5)
        scores = {"score_1": np.log(probability) - 5, "score_2": np.log(1 - probability) - 5}
        rows.append(
            own | scores | {"source": "model", "model": "org/m", "correct": correct, "option": 2 - correct}
        )
    return pd.DataFrame(rows)


def compare(table, **settings):
    return florp.analyze("human_vs_model", table, **settings)


def test_a_small_table_gives_the_figures_worked_out_by_hand():
    result = compare(judgments(), by="verb", gaps=1)
    assert result.summary["human_accuracy"] == 14 / 24
    assert result.summary["majority_accuracy"] == 3 / 6, "two of four is no majority"
    assert result.summary["model_accuracy"] == {"org/m": 4 / 6}
    by_verb = result.tables["accuracy_by"].set_index(["verb", "respondent"])["accuracy"]
    assert (by_verb["come", "people"], by_verb["go", "people"]) == (8 / 12, 6 / 12)
    right, probability = zip(*ITEMS.values(), strict=True)
    correlation = result.tables["correlation"].iloc[0]
    assert correlation["spearman"] == pytest.approx(stats.spearmanr(right, probability).statistic)
    assert correlation["pearson"] == pytest.approx(stats.pearsonr(right, probability).statistic)
    assert result.tables["failures"].iloc[0].tolist() == ["org/m", 6, 2, 2, 1, 1, 1.0]
    gaps = result.tables["gaps"]
    assert gaps[["text", "easier_for"]].to_numpy().tolist() == [["Text b", "people"], ["Text f", "the model"]]
    assert gaps["gap"].tolist() == pytest.approx([-0.9, 0.95])
    assert result.tables["difference_by"]["p"].isna().all() and "fewer than 5 items" in str(result.warnings)


@pytest.mark.slow
def test_each_figure_names_what_it_shows():
    figures = compare(judgments(), by=["verb", "text"]).figures
    shown = {"people_by_item": "go, Text b", "accuracy": "majority", "accuracy_by": "come"}
    for name, words in (shown | {"item_against_item": "org/m"}).items():
        assert words in figures[name].render().decode()


def test_where_people_do_not_vary_the_difference_is_a_paired_t_test_over_items():
    table = judgments()
    table["participant"] = table.index.astype(str)
    row = compare(table).tables["difference"].iloc[0]
    test = stats.ttest_rel(*zip(*((p > 0.5, right / 4) for right, p in ITEMS.values()), strict=True))
    assert row[["statistic", "df", "p"]].tolist() == pytest.approx([test.statistic, 5, test.pvalue], rel=1e-4)


def test_where_people_are_unanimous_each_item_counts_once():
    row = compare(judgments({item: (4, p) for item, (_, p) in ITEMS.items()})).tables["difference"].iloc[0]
    test = stats.ttest_1samp([0, -1, 0, 0, -1, 0], 0)
    assert row[["statistic", "df", "p"]].tolist() == pytest.approx([test.statistic, 5, test.pvalue])


def test_a_difference_in_one_group_is_found_there_and_nowhere_else():
    chance = np.random.default_rng(1)
    items = {
        f"i{n}": (chance.binomial(4, 0.8), chance.uniform(*[(0.4, 0.9), (0.1, 0.6)][n % 2]))
        for n in range(120)
    }
    tables = compare(judgments(items), by=["verb"]).tables
    come, go = tables["difference_by"].itertuples()
    assert come.ci_low < 0 < come.ci_high and go.ci_low < -0.6 < go.ci_high and go.p_holm < 0.001
    assert tables["interaction"]["p"][0] < 0.001


def test_peoples_interval_allows_for_both_the_people_and_the_items():
    chance, covered = np.random.default_rng(2), 0
    rows = pd.MultiIndex.from_product([range(15), range(15)], names=["person", "item"]).to_frame(index=False)
    for _ in range(300):
        ease = chance.normal(size=(15, 1)) + chance.normal(size=(1, 15)) + chance.normal(size=(15, 15))
        _, low, high = share_with_interval(rows.assign(value=(ease.ravel() > -1).astype(float)))
        covered += low <= stats.norm.cdf(1 / np.sqrt(3)) <= high
    assert 0.93 <= covered / 300 <= 0.99


def test_the_right_option_of_three_is_found_where_nobody_chose_it():
    table = judgments({f"i{n}": (0, 0.8 if n else 0.2) for n in range(12)}).query("source == 'model'")
    table = table.assign(score_3=np.log(0.1) - 5)
    assert compare(table).tables["stimuli"]["probability"][0] == pytest.approx(0.2 / 1.1)
    assert compare(table[:3]).tables["stimuli"]["probability"][0] == 0, (
        "too few to say that it is always first"
    )


def test_stimuli_that_only_one_side_answered_are_named_and_can_be_left_out():
    table = judgments().query("not (item == 'b' and source == 'human')")
    every, shared = compare(table), compare(table, shared_only=True)
    assert every.summary["model_accuracy"]["org/m"] == 4 / 6 and "Only 5 of the 6" in every.warnings[0]
    assert shared.summary["model_accuracy"]["org/m"] == 4 / 5
    assert every.tables["difference"].equals(shared.tables["difference"])


def test_a_plain_table_as_r_writes_it_gives_the_same(tmp_path):
    table = judgments().drop(columns=["source", "status", "excluded"])
    table.assign(correct=table["correct"].map({1: "TRUE", 0: "FALSE"})).rename(columns=str.title).to_csv(
        tmp_path / "r.csv", na_rep="NA"
    )
    assert compare(tmp_path / "r.csv").paragraph == compare(judgments()).paragraph


def test_ratings_are_set_beside_scores():
    ratings = pd.DataFrame(
        {"participant": list("ppppqqqq"), "item": list("abcd") * 2, "response": [1, 3, 5, 7] * 2}
    )
    scores = pd.DataFrame(
        {"model": "m", "item": list("abcd"), "score": [-9, -7, -8, -1], "per_word": [-4, -3, -2, -1]}
    )
    table = pd.concat([ratings, scores])
    assert compare(table).summary["correlation"] == {"m": pytest.approx(0.8)}
    assert compare(table, score="per_word").summary["correlation"] == {"m": pytest.approx(1)}
    labelled = table.assign(response=["No", "No", "Yes", "Yes"] * 2 + [None] * 4)
    labelled["option"] = labelled["response"].map({"Yes": 1, "No": 2})
    assert compare(labelled).summary["correlation"] == {"m": pytest.approx(1 / np.sqrt(5))}


def test_without_right_answers_a_person_is_held_to_the_others():
    given = {"a": "xxxyx", "b": "xxyyx", "c": "xxxxy"}
    rows = [
        {"item": item, "response": response, **({"model": "m"} if n == 4 else {"participant": n})}
        for item, responses in given.items()
        for n, response in enumerate(responses)
    ]
    summary = compare(pd.DataFrame(rows)).summary
    assert (summary["measure"], summary["human_accuracy"]) == ("agreement", 7 / 12)
    assert summary["model_accuracy"] == {"m": 1 / 2}


@pytest.mark.parametrize("people", [2, 3, 4])
def test_a_model_that_answers_as_people_do_agrees_with_them_as_often(people):
    # Every way in which they and the model can answer, once each.
    rows = [
        {"item": "".join(given), "response": response, **({"participant": n} if n else {"model": "m"})}
        for given in product("xy", repeat=people + 1)
        for n, response in enumerate(given)
    ]
    summary = compare(pd.DataFrame(rows)).summary
    assert summary["stimuli"] == 2 ** (people + 1)
    assert (summary["human_accuracy"], summary["model_accuracy"]["m"]) == pytest.approx((0.5, 0.5))


def test_an_option_that_a_prompted_model_has_no_score_for_may_be_the_right_one():
    table = judgments({"a": (0, 0.3), "b": (4, 0.8)}).assign(score_3=np.nan)
    is_model = table["source"] == "model"
    table.loc[is_model & (table["item"] == "b"), "score_3"] = -50
    found = [
        compare(each).tables["stimuli"].query("stimulus == 'a'")["probability"].max()
        for each in (table, table.assign(model_reply=table["option"].astype("str").where(is_model)))
    ]
    assert found == pytest.approx([0.3, 0])


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"by": ["vreb"]}, "Did you mean 'verb'"),
        ({}, {"by": ["participant"]}, "'participant' differs among the rows of 'a'"),
        ({}, {"models": ["gpt"]}, "No model's name holds 'gpt'"),
        ({"correct": 2}, {}, "needs 1 or 0, but row 0 holds '2'"),
        ({"correct": None}, {}, "nothing to compare by"),
        ({"participant": None}, {}, "needs a column 'participant'"),
    ],
)
def test_bad_input_is_named(change, settings, message):
    with pytest.raises(FlorpError, match=message):
        compare(judgments().assign(**change), **settings)


def test_an_undefined_correlation_says_why():
    result = compare(judgments({item: (4, p) for item, (_, p) in ITEMS.items()}))
    assert result.to_dict()["summary"]["correlation"] == {"org/m": None}
    assert "all stimuli are alike for people" in str(result.warnings)


@needs_shared
def test_blimps_people_are_right_as_often_as_published(tmp_path):
    write_study(SHARED / "data" / "prosper", tmp_path)
    rows = read(tmp_path / "responses.csv").merge(read(tmp_path / "items.csv")).dropna()
    rows["correct"] = rows["response"] == rows["sentence_good"]
    summary = compare(rows, where={"approved": 1}).summary
    assert [round(summary[f"{who}_accuracy"], 3) for who in ("human", "majority")] == [0.886, 0.964]


def test_the_interaction_is_tested_against_how_people_differ_by_condition():
    """Half the people always fail one condition, and the rest the other, so the evidence is 8 people."""
    random = np.random.default_rng(1)
    rows = pd.DataFrame(product(range(8), range(60)), columns=["participant", "item"])
    rows["cond"] = np.where(rows["item"] % 2, "x", "y")
    is_weak = (rows["participant"] < 5) == (rows["cond"] == "x")
    rows["correct"] = (random.random(len(rows)) < np.where(is_weak, 0.1, 0.9)).astype(int)
    model = rows.drop_duplicates("item").assign(participant=None, model="m", correct=1)
    result = compare(pd.concat([rows, model]), by="cond")
    (test,) = result.tables["interaction"].itertuples()
    assert "the difference did not vary significantly by cond (F(1, " in result.paragraph
    assert test.p > 0.3 and test.den_df < 15


def test_ratings_in_words_take_an_order():
    table = judgments().drop(columns=["correct", "option"])
    table = table.assign(response=np.random.default_rng(1).integers(1, 4, len(table)))
    words = table.assign(response=table["response"].map({1: "bad", 2: "odd", 3: "fine"}))
    assert (
        compare(words, order=["bad", "odd", "fine"])
        .tables["correlation"]
        .equals(compare(table).tables["correlation"])
    )


def test_ratings_beside_marks_are_asked_about():
    table = judgments().drop(columns="option")
    table["response"] = table["item"].map(dict(zip(ITEMS, [7, 6, 4, 3, 2, 1], strict=True)))
    words = table.assign(response=table["response"].map(lambda rating: "ABCDEFG"[rating - 1]))
    for each in (table, words):
        with pytest.raises(FlorpError, match="--value response or --value correct"):
            compare(each)
    assert compare(table, value="correct").summary["human_accuracy"] == 14 / 24
    for result in (compare(table, value="response"), compare(words, order=list("ABCDEFG"))):
        assert result.tables["correlation"]["pearson"][0] == pytest.approx(1)
        assert "human_accuracy" not in result.summary


def test_marks_that_score_the_chosen_words_need_no_asking():
    table = judgments()
    table["response"] = table["item"] + table["option"].astype("str")
    assert compare(table).summary["human_accuracy"] == 14 / 24


def test_an_order_says_which_of_two_labels_is_higher():
    table = judgments().drop(columns=["correct", "score_2"]).rename(columns={"score_1": "score"})
    table["option"] = table["option"].where(table["source"] == "human")
    table["response"] = table["option"].map({1: "Bad", 2: "Good"})
    first, ordered = (
        compare(table, **each).tables["correlation"] for each in ({}, {"order": ["Bad", "Good"]})
    )
    assert ordered["pearson"][0] == pytest.approx(-first["pearson"][0]) != 0
