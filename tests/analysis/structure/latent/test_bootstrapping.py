"""The bootstrapping analysis, on tables of counts and on a parsed corpus."""

import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.runner import run_analysis
from replications.known_features import simulated_counts
from tests.paths import SHARED, needs_shared

SMALL = pd.DataFrame(
    [
        ("think", "S", "yes", 30),
        ("think", "NP", "no", 4),
        ("want", "to VP", "yes", 25),
        ("want", "NP", "no", 12),
        ("doubt", "S", "yes", 2),
    ],
    columns=["verb", "frame", "main", "count"],
)
# Each word is form/lemma/part of speech/head/relation.
SENTENCES = [
    "I/I/PRON/2/nsubj think/think/VERB/0/root she/she/PRON/4/nsubj left/leave/VERB/2/ccomp",
    "We/we/PRON/2/nsubj want/want/VERB/0/root to/to/PART/4/mark leave/leave/VERB/2/xcomp",
    "Do/do/AUX/3/aux you/you/PRON/3/nsubj want/want/VERB/0/root tea/tea/NOUN/3/obj ?/?/PUNCT/3/punct",
    "Tell/tell/VERB/0/root me/I/PRON/1/iobj who/who/PRON/4/nsubj left/leave/VERB/1/ccomp",
    "Bo/Bo/PROPN/3/nsubj:pass was/be/AUX/3/aux:pass told/tell/VERB/0/root",
    "It/it/PRON/3/nsubj is/be/AUX/3/cop late/late/ADJ/0/root",
]


def bootstrap(table=SMALL, **settings):
    return run_analysis(
        "bootstrapping", table, {"features": 2, "chains": 2, "sweeps": 40, "curve": 0} | settings
    )


def counts(result):
    return {(verb, frame): count for verb, frame, count in result.tables["counts"].to_numpy()}


@pytest.mark.slow
def test_known_features_are_recovered_and_waic_stops_improving_at_their_number():
    data = simulated_counts(verbs=40, frames=36, count=3, seed=1)
    right, correlation = data.recovered(bootstrap(data.table, features=3, sweeps=300, min_count=1).tables)
    assert right >= 0.95 and correlation > 0.9
    waic = bootstrap(data.table, features="2-4", sweeps=300).tables["waic"].set_index("features")["waic"]
    assert waic[2] - waic[3] > 100 and waic[3] - waic[4] < 20


@pytest.mark.parametrize("feature", [0, 1])
def test_assert_labels_the_feature_whose_frame_it_takes(feature):
    data = simulated_counts(verbs=24, frames=20, count=2, seed=2)
    frame = f"f{data.loadings[feature].argmax():03}"
    table = pd.concat([data.table, pd.DataFrame([{"verb": "ASSERT", "frame": frame, "count": 5000}])])
    result = bootstrap(table, main_clauses=True, sweeps=150)
    present = result.tables["features"].pivot_table("present", "row", "feature")
    assert list(present.loc["ASSERT"]) == [1, 0]
    assert list(present[1].drop("ASSERT")) == list(data.features[:, feature])


def test_the_learning_curve_rises_from_chance():
    result = bootstrap(simulated_counts(verbs=24, frames=20, count=2, seed=2).table, sweeps=80, curve=7)
    curve = result.tables["learning"]
    assert len(curve) == 8 and curve["occurrences"].is_monotonic_increasing
    assert curve["occurrences"].iloc[-1] == result.summary["occurrences"]
    above_chance = curve["overlap"] - curve["chance"]
    assert above_chance.iloc[0] < 0.1 and above_chance.iloc[-2] > 0.3
    assert len(result.tables["learning_features"]) == 8 * 24 * 2 and result.figures["learning"].render()


def test_frames_and_declarative_main_clauses_are_counted_in_a_corpus(tmp_path):
    def lines(sentence):
        for place, word in enumerate(sentence.split(), 1):
            form, lemma, tag, head, relation = word.split("/")
            yield f"{place}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"

    (path := tmp_path / "corpus.conllu").write_text(
        "".join("".join(lines(each)) + "\n" for each in SENTENCES)
    )
    assert counts(bootstrap(path, min_count=1, main_clauses=True)) == {
        ("ASSERT", "complement=bare clause, embedded_subject=nominative"): 2,
        ("ASSERT", "complement=bare clause, embedded_subject=caseless"): 2,
        ("think", "complement=bare clause, embedded_subject=nominative"): 1,
        ("want", "complement=infinitive"): 1,
        ("want", "objects=1"): 1,
        ("tell", "objects=1, complement=wh question, embedded_subject=caseless"): 1,
        ("tell", "passive"): 1,
        ("leave", "plain"): 3,
    }
    assert ("think", "bare clause") in counts(bootstrap(path, min_count=1, frame="complement"))
    assert "ASSERT" not in set(bootstrap(path, min_count=1).tables["features"]["row"])


def test_main_clauses_of_verbs_that_are_left_out_still_count():
    result = bootstrap(main_where={"main": "yes"}, main_frame={"frame": "S"})
    assert counts(result)["ASSERT", "S"] == 57 and ("doubt", "S") not in counts(result)
    assert "Left out 2 of 73 occurrences" in result.warnings[0]


def test_lines_of_assert_are_not_dropped_in_silence():
    result = bootstrap(SMALL.replace("doubt", "ASSERT"))
    assert result.summary["verbs"] == 2 and "--main-clauses true" in result.warnings[0]


def test_a_line_for_each_occurrence_gives_the_same_result_as_counts():
    lines = SMALL.loc[SMALL.index.repeat(SMALL["count"]), ["verb", "frame"]]
    assert bootstrap(lines).summary["waic"] == bootstrap().summary["waic"]


@needs_shared
def test_the_gleason_counts_need_no_settings():
    path = SHARED / "data" / "white2015" / "gleason_verb_frame_counts.csv"
    found = counts(bootstrap(path, verbs=["think", "know", "want"], main_clauses=True))
    table = pd.read_csv(path)
    assert found["ASSERT", "embtense=TENSED, embsubj"] == table.query("matrix and subj")["count"].sum()
    wanting = table.query(
        "verb == 'want' and embtense == 'TO' and prep1 == comp == 'NONE' and not (obj or embsubj)"
    )
    assert found["want", "embtense=TO"] == wanting["count"].sum()


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (SMALL.assign(count=0.5), {}, "not proportions"),
        (SMALL.assign(count=-1), {}, "whole numbers"),
        (SMALL.assign(count="2.000"), {}, "thousands bare"),
        (SMALL.assign(count=""), {}, "is empty"),
        (SMALL, {"verb": "lemma"}, "with --verb"),
        (SMALL, {"frame": "verb"}, "different columns"),
        (SMALL, {"min_count": 100}, "Lower --min-count"),
        (SMALL, {"main_clauses": True}, "ASSERT needs main clauses"),
        (SMALL, {"main_where": {"main": "ja"}, "main_frame": {"frame": "S"}}, "No declarative main clause"),
        (SMALL, {"main_where": {"main": "yes"}, "main_frame": {"fram": "S"}}, "no part of the frame"),
        (pd.DataFrame({"sent_id": ["1"], "id": ["1"], "form": ["Hi"]}), {}, "no parsed verb"),
    ],
)
def test_what_cannot_be_modelled_is_refused(table, settings, message):
    with pytest.raises(FlorpError, match=message):
        bootstrap(table, **settings)


def test_a_column_of_counts_under_another_name_is_not_ignored_in_silence():
    result = bootstrap(SMALL.rename(columns={"count": "n"}), frame=["frame"], min_count=1)
    assert any("each line counts once" in warning for warning in result.warnings)
