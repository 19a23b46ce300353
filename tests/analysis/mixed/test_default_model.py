from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.base import Context
from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import default_model
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import latin_square, rated, study_of

TABLE = latin_square()
FACTORS = ["length", "voice"]
MAXIMAL = "~ length * voice + (1 + length * voice | participant) + (1 + length * voice | item)"
CHOSEN = rated(TABLE, 2)["response"]
TASKS = {
    "slider": (TABLE, Scale("interval"), "response", "gaussian"),
    "rating": (rated(TABLE), Scale("ordinal", categories=tuple("1234567")), "response", "ordinal"),
    "labels": (
        TABLE.assign(option=CHOSEN, response=CHOSEN.map({"1": "Odd", "2": "Fine"})),
        Scale("nominal", "option", ("Odd", "Fine")),
        "response",
        "binomial",
    ),
    "choices": (TABLE.assign(option=CHOSEN), Scale("nominal", "option"), "option", "binomial"),
    "scored": (
        TABLE.assign(correct=CHOSEN.replace("2", "0")),
        Scale("nominal", scored=True),
        "correct",
        "binomial",
    ),
}


def on_study(table, scale=None, **settings):
    return run_analysis("mixed", table, settings, context=Context(study_of(table, scale)))


@pytest.mark.parametrize("task", TASKS)
def test_a_study_and_its_export_give_the_model_that_suits_the_task(task):
    table, scale, response, family = TASKS[task]
    result = on_study(table, scale, block="main", question="")
    assert (result.settings["formula"], result.summary["family"]) == (f"{response} {MAXIMAL}", family)
    assert result.summary["converged"] and result.settings["contrasts"] == "sum"
    exported = run_analysis("mixed", table, {"factors": FACTORS})
    pd.testing.assert_frame_equal(exported.tables["fixed"], result.tables["fixed"])


def test_slopes_are_only_for_what_varies_within_a_group():
    person, item = np.divmod(np.arange(8 * 12), 12)
    columns = {"age": person % 2, "verb": item % 3, "gap": (person // 2 + item // 3) % 2}
    table = pd.DataFrame({"participant": person, "item": item, **columns})
    slopes = default_model(table, "y", list(columns)).slopes
    assert slopes["participant"] == [("verb",), ("gap",), ("verb", "gap")]
    assert slopes["item"] == [("age",), ("gap",), ("age", "gap")]


def test_one_judgment_a_cell_leaves_no_room_for_the_highest_slope():
    maximal = default_model(latin_square(24, 4), "response", FACTORS)
    assert maximal.slopes["participant"] == [("length",), ("voice",)]
    assert "no slope of length:voice by participant" in maximal.notes[0]


def test_a_singular_model_is_simplified_by_the_rule_and_says_so():
    table = latin_square(slope_sd=0.1)
    result = on_study(table)
    steps = result.tables["steps"]
    assert list(steps["singular"]) == [True, True, False]
    assert steps["change"][1] == "removed the correlations"
    assert steps["loglik"][2] == approx(steps["loglik"][1], abs=1e-6)
    assert "Because the first fit was singular, we removed the correlations" in result.paragraph
    assert "maximal" not in result.paragraph and "contrast(" not in result.paragraph
    assert "The first model was singular" in result.warnings[0]
    assert on_study(table, simplify=False).summary["singular"]

    again = on_study(table, **result.settings)
    final = on_study(table, formula=result.summary["formula"], contrasts="sum")
    for other in (again, final):
        assert list(other.tables["fixed"]["p"]) == approx(list(result.tables["fixed"]["p"]), abs=1e-4)


def test_only_a_model_that_is_maximal_is_called_so():
    result = on_study(latin_square(40, 32, slope_sd=2))
    assert "steps" not in result.tables and "the maximal ones that the design justifies" in result.paragraph


def test_the_paragraph_reports_the_tables_numbers():
    result = on_study(TABLE)
    row, mean = result.tables["fixed"].iloc[-1], result.tables["means"].iloc[-1]
    assert "384 observations from 24 participants and 16 items" in result.paragraph
    assert (
        "length × voice interaction was significant: the difference short − long was higher for passive than "
        f"for active (difference of differences = {4 * row['estimate']:.2f}, SE = {4 * row['se']:.2f}"
    ) in result.paragraph
    assert f"t({row['df']:.1f}) = {row['statistic']:.2f}" in result.paragraph
    assert f"{mean['estimate']:.2f} for short/passive" in result.paragraph


def test_only_the_counted_targets_of_the_main_task_are_modelled():
    extra = TABLE.head(40).assign(response="99")
    others = [{"kind": "filler"}, {"excluded": "1"}, {"question": "confidence"}, {"status": "abandoned"}]
    table = pd.concat([TABLE, *(extra.assign(**cells) for cells in others)], ignore_index=True)
    loglik = on_study(TABLE).summary["loglik"]
    assert on_study(table).summary["loglik"] == approx(loglik)
    assert run_analysis("mixed", table, {"factors": FACTORS}).summary["loglik"] == approx(loglik)


def test_a_condition_at_ceiling_is_tested_by_likelihood_ratios():
    table, scale, *_ = TASKS["scored"]
    ceiling = (table["length"] == "short") & (table["voice"] == "passive")
    result = on_study(table.assign(correct=table["correct"].mask(ceiling, "1")), scale)
    assert (result.tables["anova"]["test"] == "likelihood ratio").all()
    assert (result.tables["anova"]["p"] < 0.05).all() and result.tables["lrt"].equals(result.tables["anova"])
    assert "a likelihood ratio took the Wald statistic's place" in result.paragraph
    long, short = table["correct"].mask(ceiling, "1").astype(int).groupby(table["length"]).mean()
    assert (
        "length was significant, with higher accuracy for short than for long (observed proportions were "
        f"{long:.2f} for long and {short:.2f} for short; F(1, "
    ) in result.paragraph
    assert "1.00 for short/passive." in result.paragraph


def test_factors_can_be_named_for_a_study_that_declares_none():
    context = Context(study_of(TABLE, factors=()))
    assert list(
        run_analysis("mixed", TABLE, {"factors": ["voice"]}, context=context).tables["anova"]["term"]
    ) == ["voice"]


def test_what_has_no_default_model_says_what_to_give():
    with pytest.raises(FlorpError, match=r"--formula.*--factors"):
        run_analysis("mixed", TABLE, {})
    with pytest.raises(FlorpError, match="unordered, with more than two values"):
        on_study(TABLE.assign(option=rated(TABLE, 3)["response"]), Scale("nominal", "option"))
    with pytest.raises(FlorpError, match="Did you mean 'main'"):
        on_study(TABLE, block="mian")
    with pytest.raises(FlorpError, match="no block with target trials"):
        run_analysis("mixed", TABLE, {}, context=Context(replace(study_of(TABLE), questions=())))


def test_an_export_needs_no_settings_for_its_first_block():
    voice = TABLE["voice"].replace("active", "active/middle")
    main = TABLE.assign(voice=voice, condition=voice + "/" + TABLE["length"], copy=TABLE["length"])
    later = rated(main).assign(block="later", condition=main["item"].str[-1:].isin(list("123")).astype(str))
    export = pd.concat([main, later], ignore_index=True)
    result = run_analysis("mixed", export, {})
    assert (result.settings["factors"], result.summary["n"]) == (["voice", "length"], len(TABLE))
    assert "For later, give --block" in result.warnings[0]
    assert run_analysis("mixed", export, {"block": "later"}).settings["factors"] == ["condition"]


OWN_NAMES = rated(TABLE).rename(columns={"participant": "subj", "item": "sentence", "response": "rating"})
NAMING = {"factors": ["voice"], "value": "rating", "groups": ["subj", "sentence"]}


def test_a_table_may_have_its_own_names_for_columns():
    result = run_analysis("mixed", OWN_NAMES.assign(correct="1"), NAMING)
    assert result.settings["formula"] == "rating ~ voice + (1 + voice | subj) + (1 + voice | sentence)"
    usual = run_analysis("mixed", rated(TABLE), {"factors": ["voice"]})
    pd.testing.assert_frame_equal(result.tables["fixed"], usual.tables["fixed"])
    assert run_analysis("mixed", OWN_NAMES, result.settings).summary["loglik"] == approx(
        usual.summary["loglik"]
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"value": None}, "no column 'response'.*with --value"),
        ({"groups": []}, "no column 'participant'.*with --groups"),
        ({"groups": ["subj"]}, "takes two columns"),
        ({"value": "voice"}, "'voice' can be only one"),
        ({"formula": "rating ~ voice"}, "names its own columns"),
    ],
)
def test_columns_that_are_named_wrongly_are_explained(change, words):
    with pytest.raises(FlorpError, match=words):
        run_analysis("mixed", OWN_NAMES, NAMING | change)


def test_a_study_knows_its_own_columns():
    with pytest.raises(FlorpError, match="are for a table"):
        on_study(TABLE, value="list")


def test_a_formula_says_when_it_takes_a_factor_of_the_design_for_a_number():
    table, formula = TABLE.assign(voice=TABLE["list"]), "response ~ voice + (1 | item)"
    assert "straight line" in on_study(table, formula=formula).warnings[0]
    assert on_study(table, formula=formula, factors=["voice"]).warnings == []


def test_na_among_two_words_is_a_missing_response():
    words = CHOSEN.map({"1": "no", "2": "yes"})
    marked, empty = (
        run_analysis("mixed", TABLE.assign(response=words.mask(TABLE.index < 9, gap)), {"factors": ["voice"]})
        for gap in ("NA", None)
    )
    assert marked.summary["n"] == len(TABLE) - 9
    pd.testing.assert_frame_equal(marked.tables["fixed"], empty.tables["fixed"])
