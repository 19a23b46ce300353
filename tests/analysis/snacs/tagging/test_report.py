"""`florp analyze snacs_tagger`: training, tagging with a saved tagger, and scoring predictions."""

import json

import pandas as pd
import pytest

import florp
from analysis.errors import FlorpError
from replications.subjects import taggers
from tests.analysis.snacs.tagging import corpora
from tests.paths import SHARED, needs_shared
from tests.skips import needs_models

GOLD = pd.DataFrame(
    {
        "sent_id": ["a", "b"],
        "tokens": ["We ran out of town at noon with her dog", "Like , by and to me"],
        "targets": ["3 4=Source; 6=Time; 8=Ancillary; 9=Possessor", "1=`d; 3=??; 5=Recipient>Goal"],
    }
)
SCORES = ["role", "function", "full"]


def predictions(*rows):
    return pd.DataFrame(
        [row.split(",") for row in rows], columns=["sent_id", "token_ids", "role", "function"]
    )


def scored(given, **settings):
    return florp.analyze("snacs_tagger", GOLD, predictions=given, **settings)


def scores(result):
    return [result.summary[name] for name in SCORES]


def test_a_near_miss_is_right_higher_up():
    result = scored(
        predictions("a,3-4,p.Goal,", "a,6,time,Time", "a,8,Ancillary,", "a,9,Whole,Possessor", "b,5,Goal,")
    )
    assert scores(result) == [2 / 5, 4 / 5, 2 / 5]
    correct = result.tables["scores"].pivot(index="depth", columns="label", values="correct")
    assert correct.loc[2, SCORES].tolist() == [4, 5, 4]
    assert ["function", "p.Source", "p.Goal", 1] in result.tables["confusions"].to_numpy().tolist()
    assert "accuracy was 40.0% for the scene role, 80.0%" in result.paragraph and not result.warnings
    assert all(figure.render("svg") for figure in result.figures.values())


def test_part_of_a_unit_and_a_special_target_are_wrong_and_an_unclear_one_does_not_count():
    result = scored(predictions("a,3,Source,", "a,6,Time,", "a,9,Whole,", "b,1,Manner,", "b,3,Means,"))
    found = [result.summary[f"target_{name}"] for name in ("precision", "recall", "f")]
    assert found == [2 / 4, 2 / 5, 4 / 9]
    assert scores(result) == [2 / 9] * 3
    assert scores(scored(result.tables["predictions"])) == scores(result)


def test_predictions_may_be_a_corpus_in_any_order():
    assert scores(scored(GOLD[::-1].replace("6=Time", "6=Locus", regex=True))) == [4 / 5] * 3


def test_a_misspelt_prediction_is_wrong_and_named():
    result = scored(predictions("a,9,Posessor,"))
    assert scores(result) == [0] * 3 and "Did you mean 'p.Possessor'?" in result.warnings[0]


def test_depths_follow_a_hierarchy_of_ones_own():
    hierarchy = pd.DataFrame({"label": ["Time", "Whole"], "parent": ["", "Time"]})
    table = scored(predictions("a,6,Whole,"), hierarchy=hierarchy).tables["scores"]
    assert table[table["label"] == "role"][["depth", "correct"]].to_numpy().tolist() == [[2, 0], [1, 1]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (predictions("c,1,Time,"), "row 0: the corpus has no sentence 'c'"),
        (predictions("b,7,Time,"), "names word 7, but the words are numbered 1 to 6"),
        (predictions("b,to,Time,"), "'to' is no list of word numbers"),
        (predictions("b,5,Time,", "b,5,Goal,"), "row 1: .* choose one with --predictions-where"),
        (predictions("b,5,Time,").drop(columns="function"), "no column 'function'"),
        (GOLD.replace("to me", "to me now", regex=True), "'b' has 7 words, but 6"),
        (GOLD.iloc[[0, 0]], "'a' is there twice"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(given, message):
    with pytest.raises(FlorpError, match=f"In the table for 'predictions'.*{message}"):
        scored(given)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predictions": GOLD, "method": "features"}, "'method' has no use beside 'predictions'"),
        ({"model": "roberta"}, "'model' is for the methods bilstm and transformer"),
        ({"method": "most_frequent", "parser": "mine"}, "only with 'syntax' set to auto"),
        ({"test": GOLD[["tokens"]], "targets": "gold"}, "marks no targets"),
        ({"test": pd.DataFrame({"rating": [1]})}, "In the table for 'test': This is neither"),
        ({"tagger": GOLD}, "none that this version of Florp saved"),
        pytest.param({"syntax": "auto"}, "python -m spacy download", marks=needs_models),
    ],
)
def test_settings_that_cannot_work_say_why(settings, message):
    with pytest.raises(FlorpError, match=message):
        florp.analyze("snacs_tagger", GOLD, **settings)


def test_a_saved_tagger_scores_the_same_and_tags_plain_text(florp, tmp_path):
    def run(*arguments):
        status, out, err = florp("analyze", "snacs_tagger", *arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    corpora.training().to_csv(train := tmp_path / "train.csv", index=False)
    corpora.held_out().to_csv(test := tmp_path / "test.csv", index=False)
    (text := tmp_path / "text.csv").write_text("text\nWe swam in April.\nNothing here.\n")
    untested = run(train, "--out", tmp_path / "out")
    assert untested["summary"] == dict.fromkeys(SCORES) | {"trained_on": 48}
    assert "was not scored" in untested["warnings"][-1]

    saved = ["--tagger", tmp_path / "out" / "tagger.parquet"]
    again, at_once = run(test, *saved), run(train, "--test", test)
    assert again["tables"] == at_once["tables"] and again["summary"]["full"] == 1
    tagged = run(text, *saved)
    assert [(row["words"], row["role"]) for row in tagged["tables"]["predictions"]] == [("in", "p.Time")]
    assert tagged["summary"]["role"] is None and "no labels of its own" in tagged["warnings"][-1]


def test_whatever_makes_a_score_misleading_is_a_warning(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    training = GOLD.replace("Recipient>Goal", "Recipient", regex=True)
    warnings = " ".join(florp.analyze("snacs_tagger", training, test=GOLD[:1]).warnings)
    for words in (
        "no named-entity features",
        "no WordNet features",
        "left out 1 target",
        "shares 1 sentence",
    ):
        assert words in warnings


def test_plain_text_for_a_tagger_that_knows_trees_is_a_warning():
    words = pd.DataFrame(
        {
            "sent_id": "a",
            "id": [1, 2],
            "form": ["in", "bed"],
            "head": [2, 0],
            "misc": ["Supersense=p.Locus", ""],
        }
    )
    for test, expected in ((GOLD, True), (words.assign(sent_id="b"), False)):
        warnings = florp.analyze("snacs_tagger", words, test=test, method="most_frequent").warnings
        assert any("--syntax auto" in each for each in warnings) == expected


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("part", [taggers.scorer, taggers.baseline])
def test_the_papers_figures_are_replicated(part):
    figures = list(part(SHARED))
    assert figures and [figure for figure in figures if not figure.holds] == []
