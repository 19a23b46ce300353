"""Labels from a crowd, against known truths and the models' own equations."""

import json

import numpy as np
import pandas as pd
import pytest

import florp as public
from tests.analysis.crowds import crowd
from tests.paths import SHARED, needs_shared


def aggregate(table, **settings):
    return public.analyze("aggregate", table.drop(columns="truth", errors="ignore"), **settings)


def scored(table, **settings):
    labels = aggregate(table, **settings).tables["labels"].set_index("unit")
    return labels.assign(right=labels["label"] == table.groupby("unit")["truth"].first()[labels.index])


@pytest.mark.parametrize("shape", [(600, 20, 5, 2, 8), (600, 20, 5, 4, 8), (600, 20, 5, 2, 8, 0.9)])
def test_both_models_beat_the_majority_among_spammers(shape):
    right = {
        method: scored(crowd(*shape), method=method)["right"].mean()
        for method in ("majority", "dawid_skene", "mace")
    }
    assert min(right["dawid_skene"], right["mace"]) > right["majority"] + 0.02


@pytest.mark.parametrize("shape", [(1500, 20, 5, 3, 8), (1500, 700, 5, 3, 200), (1500, 2, 2, 3, 0)])
def test_the_default_s_probabilities_are_near_its_accuracy(shape):
    labels = scored(crowd(*shape))
    assert labels["probability"].mean() == pytest.approx(labels["right"].mean(), abs=0.04)
    assert labels["right"].mean() > scored(crowd(*shape), method="majority")["right"].mean() - 0.02


@pytest.mark.parametrize("method", ["majority", "dawid_skene", "mace"])
def test_spammers_have_the_lowest_competence(method):
    raters = aggregate(crowd(900, 15, 5, 4, 4), method=method).tables["raters"]
    assert set(raters.nsmallest(4, "competence")["rater"]) == set("0123")


def test_dawid_skene_is_the_published_algorithm():
    table = crowd(80, 6, 4, 3, 1).astype(int)
    said = np.zeros((80, 6, 3))
    said[table["unit"], table["rater"], table["response"]] = 1
    truth = said.sum(axis=1) / 4
    for _ in range(500):
        confusion = np.einsum("ut,url->rtl", truth, said) + 1e-10
        confusion /= confusion.sum(axis=2, keepdims=True)
        truth = truth.mean(axis=0) * np.exp(np.einsum("url,rtl->ut", said, np.log(confusion)))
        truth /= truth.sum(axis=1, keepdims=True)
    labels = aggregate(table, method="dawid_skene").tables["labels"]
    assert list(labels["label"].astype(int)) == list(truth.argmax(axis=1))
    assert labels["probability"].to_numpy() == pytest.approx(truth.max(axis=1), abs=0.005)


def test_smoothing_mends_dawid_skene_on_a_thin_crowd():
    table = crowd(800, 400, 5, 3, 100)
    assert "few_judgments" in [each.code for each in aggregate(table, method="dawid_skene").warnings]
    plain, smooth = (scored(table, method="dawid_skene", smoothing=each)["right"].mean() for each in (0, 2))
    assert smooth > plain


def test_the_command_counts_first_votes_and_marks_a_tie(florp, tmp_path):
    rows = ["a,007,NP", "b,007,NP", "c,007,VP", "c,007,NP", "a,8,NP", "b,8,VP", "c,8,"]
    (path := tmp_path / "votes.csv").write_text("\n".join(["Annotator,token,label", *rows]))
    flags = ["--unit", "token", "--value", "label", "--method", "majority", "--json"]
    result = json.loads(florp("analyze", "aggregate", path, *flags)[1])
    first, second = result["tables"]["labels"]
    assert (first["token"], first["label"], first["probability"], first["tied"]) == ("007", "NP", 2 / 3, 0)
    assert (second["probability"], second["tied"]) == (0.5, 1)
    assert {"tied_labels", "repeated_judgments", "incomplete_rows"} <= {m["code"] for m in result["messages"]}


def test_conditions_stay_apart_and_a_choice_keeps_its_words():
    rows = [
        {"rater": who, "item": item, "condition": side, "one": f"{side}{item}", "two": f"x{item}"}
        | {"response": f"{side}{item}" if (side == "a") == (who != "r") else f"x{item}"}
        for who in "pqr"
        for item in range(4)
        for side in "ab"
    ]
    labels = aggregate(pd.DataFrame(rows), method="majority").tables["labels"]
    assert list(labels["label"]) == [word for item in range(4) for word in (f"a{item}", f"x{item}")]


@pytest.mark.parametrize(
    ("table", "settings", "code"),
    [
        (crowd(9, 3, 1, 2, 0), {}, "no_overlap"),
        (crowd(9, 3, 2, 2, 0), {"smoothing": 1}, "smoothing_unused"),
        (crowd(9000, 3, 2, 10**4, 3), {"method": "dawid_skene"}, "too_many_labels"),
    ],
)
def test_what_cannot_be_aggregated_is_refused(table, settings, code):
    with pytest.raises(public.FlorpError) as refusal:
        aggregate(table, **settings)
    assert refusal.value.message.code == code


@needs_shared
def test_blimp_s_human_answers():
    from benchmarks.aggregate import blimp

    labels = scored(blimp(SHARED / "data/prosper"))
    assert len(labels) == 335 and labels["right"].mean() >= 0.964


def test_an_order_names_the_labels_and_changes_none():
    words = ["low", "NA", "high"]
    rows = [(f"r{rater}", f"u{unit}", words[unit % 3]) for rater in range(4) for unit in range(6)]
    table = pd.DataFrame(rows, columns=["rater", "unit", "response"])
    assert aggregate(table, order=words).tables["labels"]["label"].tolist() == words * 2
