"""Every analysis reads a table from elsewhere in the same way."""

import numpy as np
import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis

WORDS = ["bad", "poor", "fair", "good"]
MODEL = {"formula": "response ~ gap + (1 | participant)"}


def square(people=8, items=8):
    generator = np.random.default_rng(3)
    rows = [(f"p{p}", f"i{i}", ("long", "short")[(p + i) % 2]) for p in range(people) for i in range(items)]
    table = pd.DataFrame(rows, columns=["participant", "item", "gap"])
    return table.assign(
        response=(generator.integers(1, 4, len(table)) + (table["gap"] == "short")).astype(str)
    )


TABLE = square()


def run(name, table, where=None, **settings):
    return run_analysis(name, table, settings, selection=Selection(where or {}))


def codes(result):
    return [getattr(each, "code", "") for each in result.warnings]


def fault(name, table, **settings):
    with pytest.raises(FlorpError) as caught:
        run(name, table, **settings)
    return caught.value.message


def test_fillers_that_r_marked_na_are_no_level():
    fillers = TABLE.assign(item="f" + TABLE["item"], gap="NA", response="1")
    marked, clean = (run("mixed", each, factors="gap") for each in (pd.concat([TABLE, fillers]), TABLE))
    pd.testing.assert_frame_equal(marked.tables["fixed"], clean.tables["fixed"])
    assert "missing_mark" in codes(marked)


@pytest.mark.parametrize("levels", [("null", "overt"), ("none", "null"), ("none", "2")])
def test_null_and_none_are_levels_of_a_factor(levels):
    table = TABLE.replace({"gap": dict(zip(("long", "short"), levels, strict=True))})
    assert run("mixed", table, factors="gap").summary["n"] == len(table)
    assert set(run("describe", table, by="gap").tables["conditions"]["gap"]) == set(levels)


def test_a_formula_asks_whether_none_among_few_numbers_is_a_level():
    table = TABLE.assign(gap=np.resize(["none", "1", "2"], len(TABLE)))
    assert fault("mixed", table, **MODEL).code == "level_or_missing"
    assert run("mixed", table, formula="response ~ factor(gap)").summary["n"] == len(table)
    lengths = TABLE.assign(gap=np.resize(["null", *"3456789"], len(TABLE)))
    assert run("mixed", lengths, **MODEL).summary["n"] == len(table) * 7 / 8


def test_an_exports_own_level_na_stays():
    flags = {"source": "human", "status": "completed", "excluded": "0", "kind": "target", "model": ""}
    export = TABLE.replace("long", "NA").assign(**flags)
    assert run("mixed", export, factors="gap").summary["n"] == len(TABLE)
    assert run("describe", export, by="gap").summary["conditions"] == 2


def test_mixed_asks_where_ratings_and_accuracy_could_both_be_the_response():
    table = TABLE.assign(correct=np.resize([1, 1, 0], len(TABLE)))
    assert fault("mixed", table, factors="gap").code == "which_response"
    assert run("mixed", table, factors="gap", value="response").settings["family"] == "ordinal"
    typed = table.assign(response=np.resize(["go", "run", "eat"], len(TABLE)))
    assert run("mixed", typed, factors="gap").settings["family"] == "binomial"


@pytest.mark.parametrize(
    ("name", "settings"), [("describe", {}), ("agreement", {"level": "ordinal"}), ("mixed", MODEL)]
)
def test_types_of_row_are_never_pooled_unasked(name, settings):
    table = pd.concat([TABLE.assign(type="exp"), TABLE.assign(type="Practice", response="7", item="p")])
    assert "--where type=exp" in fault(name, table, **settings)
    chosen = run(name, table, {"type": ["exp"]}, **settings)
    assert chosen.paragraph == run(name, TABLE, **settings).paragraph


def test_a_type_that_is_a_factor_or_no_filler_needs_no_choice():
    assert run("describe", TABLE.assign(type=TABLE["gap"])).summary["judgments"] == len(TABLE)
    table = TABLE.assign(type=TABLE["gap"].replace("long", "filler"))
    assert run("describe", table, by="type").summary["conditions"] == 2


def test_a_plain_table_with_kinds_is_modelled_on_its_targets():
    table = pd.concat([TABLE.assign(kind="target"), TABLE.assign(kind="practice")])
    assert run("mixed", table, **MODEL).summary["n"] == len(TABLE)


ANALYSES = [
    ("describe", {"by": "gap"}, "mean"),
    ("agreement", {"level": "ordinal"}, "estimate"),
    ("mixed", {"factors": "gap"}, "loglik"),
    ("mixed", MODEL | {"family": "ordinal"}, "loglik"),
    ("structure", {"row": "item", "column": "gap"}, "raters"),
]


@pytest.mark.parametrize(("name", "settings", "figure"), ANALYSES)
def test_ratings_in_words_take_an_order(name, settings, figure):
    words = TABLE.assign(response=[WORDS[int(each) - 1] for each in TABLE["response"]])
    found, expected = run(name, words, order=WORDS, **settings), run(name, TABLE, **settings)
    assert found.summary[figure] == pytest.approx(expected.summary[figure])
    assert fault(name, words, order=WORDS[1:], **settings).code == "not_on_scale"


@pytest.mark.parametrize(("name", "settings", "figure"), ANALYSES[:3])
def test_people_are_found_and_a_slip_is_spotted_in_the_same_way(name, settings, figure):
    renamed = TABLE.rename(columns={"participant": "Subject"})
    assert run(name, renamed, **settings).summary[figure] == run(name, TABLE, **settings).summary[figure]
    slip = TABLE.assign(participant=TABLE["participant"].mask(TABLE.index == 0, "P0"))
    assert "lookalike_labels" in codes(run(name, slip, **settings))


@pytest.mark.parametrize(("name", "settings"), [ANALYSES[place][:2] for place in (0, 1, 2, 4)])
def test_a_code_for_no_answer_does_not_pass_for_a_rating(name, settings):
    table = TABLE.assign(response=TABLE["response"].mask(TABLE.index == 5, "99"))
    assert fault(name, table, **settings).code == "stray_rating"


def test_a_far_value_counts_once_the_numbers_are_called_measurements():
    table = TABLE.assign(response=TABLE["response"].mask(TABLE.index == 5, "99"))
    assert run("describe", table, level="interval").summary["judgments"] == len(TABLE)
    assert run("mixed", table, factors="gap", family="gaussian").summary["n"] == len(TABLE)


def test_an_empty_column_of_responses_is_named():
    assert fault("describe", TABLE.assign(response=""), by="gap").code == "empty_column"


def test_z_scores_are_refused_where_each_rater_met_one_row():
    table = TABLE.assign(verb=np.where(TABLE["participant"] < "p4", "go", "see"), frame=TABLE["item"])
    assert fault("structure", table, score="z").code == "scores_between_people"


def test_a_response_named_as_a_factor_is_ordinal():
    named = run("mixed", TABLE, formula="as.factor(response) ~ gap + (1 | participant)")
    assert named.summary["loglik"] == run("mixed", TABLE, family="ordinal", **MODEL).summary["loglik"]
    assert (
        fault("mixed", TABLE, formula="factor(response) ~ gap", family="gaussian").code == "factor_response"
    )


def test_a_second_participation_of_one_list_counts_only_where_participations_are_asked_for():
    first = TABLE.assign(submission=TABLE["participant"], list="1")
    table = pd.concat([first, first[:8].assign(submission="again", response="7")])
    result = run("describe", table)
    assert result.summary == run("describe", first).summary and "second_participations" in codes(result)
    assert run("describe", table, participant="submission").summary["judgments"] == len(table)
