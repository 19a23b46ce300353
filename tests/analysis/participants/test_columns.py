"""Questionnaire answers and z-scores as columns of an exported table."""

import pandas as pd
import pytest

import florp
from analysis.participants.columns import with_participant_columns
from tests.analysis.judgment_tables import judgments

TABLE = judgments()


def added(table, *names):
    return with_participant_columns(table, names, None, notes := []), [each.code for each in notes]


def test_a_formula_with_both_equals_one_on_columns_made_by_hand():
    rated = TABLE.query("block == 'main' and kind in ['target', 'filler'] and question.isna()")
    ratings = rated["response"].astype(float).groupby(rated["participant"])
    by_hand = rated.assign(
        score=ratings.transform(lambda own: (own - own.mean()) / own.std()),
        years=20 + rated["participant"].str[1:].astype(int),
    )
    ours = florp.analyze(
        "mixed",
        TABLE,
        formula="response_z ~ gap * age + (1 | item)",
        where={"block": "main", "kind": "target"},
    )
    theirs = florp.analyze("mixed", by_hand, formula="score ~ gap * years + (1 | item)")
    assert list(ours.tables["fixed"]["estimate"]) == pytest.approx(list(theirs.tables["fixed"]["estimate"]))
    assert "between_on_z_scores" in [each.code for each in ours.warnings]
    assert ours.method[0].code == "z_scores"


def test_a_filter_reads_an_answer_and_nothing_is_added_unasked():
    assert florp.analyze("describe", TABLE, where={"age": [20, 23]}).summary["participants"] == 2
    assert added(TABLE, "gap")[0] is TABLE


def test_excluded_trials_and_models_leave_a_person_s_scores_alone():
    first = TABLE.query("kind == 'filler'").index[0]
    without = added(TABLE.drop(first), "response_z")[0]["response_z"]
    marked = TABLE.assign(excluded=TABLE["excluded"].mask(TABLE.index == first, "1"))
    both = pd.concat(
        [marked, TABLE.assign(source="model").replace({"response": {"7": "1"}})], ignore_index=True
    )
    scores = added(both, "response_z")[0]["response_z"]
    pd.testing.assert_series_equal(scores[without.index], without)
    assert pd.isna(scores[first]) and scores[len(TABLE) :].notna().any()


def test_a_name_that_is_taken_needs_its_block():
    table, codes = added(TABLE.assign(age="old"), "age", "about_age")
    assert (table["age"][0], table["about_age"][0], codes) == ("old", "20", ["question_hidden"])
    again = TABLE.query("question == 'age'").assign(block="after", response="99")
    twice = pd.concat([TABLE, again], ignore_index=True)
    assert set(added(twice, "after_age")[0]["after_age"]) == {"99"}
    with pytest.raises(florp.FlorpError, match="about_age and after_age"):
        added(twice, "age")


def test_z_scores_that_would_erase_a_factor_or_score_labels_are_refused():
    rows = [
        (who, item, "ab"[who % 2], 1 + (item + who) % 3 + 3 * (who % 2))
        for who in range(6)
        for item in range(6)
    ]
    between = pd.DataFrame(rows, columns=["participant", "item", "condition", "response"])
    with pytest.raises(florp.FlorpError, match="people differ in condition"):
        added(between, "response_z")
    with pytest.raises(florp.FlorpError, match="holds labels"):
        added(between.assign(response="yes"), "response_z")
