"""The analyses of sliders, labelled points, options, text and deadlines, from a study and from its export."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from analysis.errors import FlorpError
from tests.analysis.screen_tables import LABELS, TICKED, analyse, codes, miss, simulate

both = pytest.mark.parametrize("is_study", [True, False], ids=["study", "export"])
PLAIN = "response ~ order + (1 | participant)"


def refusal(*arguments, **settings):
    with pytest.raises(FlorpError) as raised:
        analyse(*arguments, **settings)
    return raised.value.message.code


@both
def test_a_slider_is_interval_however_few_values_it_has(is_study):
    table = simulate("sure", unnamed=True)
    described = analyse("describe", table, is_study=is_study)
    assert described.settings["level"] == "interval"
    assert "on a slider from 0 to 100" in described.paragraph
    assert "responses" in described.figures and "responses" not in described.tables
    assert analyse("agreement", table, is_study=is_study).settings["level"] == "interval"
    assert analyse("mixed", table, is_study=is_study).summary["family"] == "gaussian"


def test_labelled_points_keep_their_numbers_and_show_their_labels():
    result = analyse("describe", simulate("rate"), is_study=True)
    shares = result.tables["responses"].query("order == 'a'")
    assert list(zip(shares["response"], shares["point_label"], strict=True)) == [
        *zip("12345", LABELS, strict=True)
    ]
    assert "from 1 (“very bad”) to 5 (“very good”)" in result.paragraph
    assert all(b"very good" in result.figures[name].render() for name in ("means", "responses"))


@both
def test_each_option_has_its_own_share(is_study):
    table = simulate("who", people=60)
    result = analyse("describe", table, is_study=is_study)
    shares = result.tables["options"].set_index(["element_text", "order"])
    by_hand = table["response"].astype(int).groupby([table["element_text"], table["order"]]).mean()
    assert shares["share"].to_dict() == pytest.approx(by_hand.to_dict())
    truth = [TICKED[option][level == "b"] for option, level in shares.index]
    assert list(shares["share"]) == pytest.approx(truth, abs=0.08)
    assert result.summary["judgments"] == 60 * 8
    assert analyse("describe", table, is_study=is_study, value="rt_ms").summary["judgments"] == 60 * 8


@both
def test_agreement_on_options_compares_each_option_of_each_stimulus(is_study):
    table = simulate("who")
    table["response"] = ((table["item"].astype(int) + table["element"].astype(int)) % 2).astype("str")
    result = analyse("agreement", table, is_study=is_study)
    assert (result.summary["units"], result.summary["median"], result.summary["measure"]) == (48, 1, "cohen")
    assert not result.warnings


@both
def test_a_model_never_pools_options(is_study):
    table = simulate("who")
    assert refusal("mixed", table, is_study=is_study) == "which_option"
    assert refusal("mixed", table, is_study=is_study, formula=PLAIN) == "which_option"
    one = analyse("mixed", table, is_study=is_study, where={"element_text": ["speaker"]}, simplify=False)
    assert (one.summary["family"], one.summary["n"], one.settings["order"]) == ("binomial", 96, ["0", "1"])
    times = analyse("mixed", table, is_study=is_study, formula="log(rt_ms) ~ order + (1 | item)")
    assert times.summary["n"] == 96


@both
def test_running_text_is_measured_and_never_quoted_compared_or_modelled(is_study):
    table = simulate("why", unnamed=True)
    result = analyse("describe", table, is_study=is_study)
    assert "secret" not in result.to_json()
    assert result.summary["median_words"] == table["response"].str.split().str.len().median()
    assert refusal("agreement", table, is_study=is_study) == "running_text"
    assert refusal("mixed", table, is_study=is_study) == "no_default_model"


@both
def test_short_answers_are_compared_as_words(is_study):
    table = simulate("next")
    table["response"] = np.where(table["participation"] > "3", " Dog", "dog") + table["item"] + "."
    assert analyse("agreement", table, is_study=is_study, measure="percent").summary["median"] == 1
    assert analyse("describe", table, is_study=is_study).tables["responses"]["response"].nunique() == 8


@both
def test_a_model_asks_which_named_question_unless_only_one_has_a_model(is_study):
    table = simulate("prime", "why", "sure", "rate")
    assert refusal("mixed", table, is_study=is_study) == "which_question"
    rated = analyse("mixed", table, is_study=is_study, block="main", question="rate", formula=PLAIN)
    assert (rated.summary["family"], rated.summary["n"]) == ("ordinal", 96)
    only = analyse("mixed", simulate("prime", "read", "why", "sure"), is_study=is_study)
    assert (only.summary["family"], only.summary["n"]) == ("gaussian", 96)
    assert analyse("describe", table, is_study=is_study).summary["question"] == "sure"
    assert list(analyse("agreement", table, is_study=is_study).tables["overview"]["question"]) == [
        "sure",
        "rate",
    ]


@both
@pytest.mark.parametrize("other", ["long", "sure", "word"])
def test_blocks_on_different_scales_are_not_pooled(is_study, other):
    tables = simulate("rate", unnamed=True), simulate(other, block="second", unnamed=True)
    assert refusal("mixed", *tables, is_study=is_study, formula=PLAIN) == "different_scales"


@both
def test_a_scale_that_was_edited_is_not_pooled_and_each_version_keeps_its_own(is_study):
    table = simulate("long", unnamed=True)
    table.loc[table["participation"] > "3", "version"] = "2"
    table.loc[table["version"] == "1", "scale_points"] = "5"
    assert refusal("mixed", table, is_study=is_study, formula=PLAIN) == "edited_scale"
    earlier = analyse("describe", table, is_study=is_study, where={"version": ["1"]})
    assert earlier.tables["responses"]["response"].nunique() == 5


def lexical_decision():
    table = simulate("prime", "word")
    asked = table.index[table["question"] == "word"]
    miss(table, asked[table["order"][asked] == "b"][:5])
    table.loc[asked[-3:], ["times_shown", "rt_ms", "correct"]] = ["2", "90000", "1"]
    return table


@both
def test_misses_are_counted_by_condition_and_are_no_answers(is_study):
    table = lexical_decision()
    result = analyse("describe", table, is_study=is_study)
    assert list(result.tables["misses"][["order", "n", "timed_out"]].itertuples(index=False)) == [
        ("a", 48, 0),
        ("b", 48, 5),
    ]
    said = "On 5 of 96 trials (5.2%: 0 for a and 5 for b) the deadline passed, and we left those out."
    right = (table["correct"] == "1").sum()
    assert result.summary["accuracy"] == pytest.approx(right / 91) and said in result.paragraph
    formula = "correct ~ order + (1 | item)"
    model = analyse("mixed", table, is_study=is_study, formula=formula)
    assert model.summary["n"] == 91 and said in model.paragraph
    assert 'column("timed_out") %in% c("0")' in model.attachments["model.R"]
    strict = analyse("mixed", table, is_study=is_study, formula=formula, where={"timed_out": ["0", "1"]})
    assert strict.summary["n"] == 96 and "counted those as wrong" in strict.paragraph


@both
def test_times_of_repeated_trials_are_left_out_and_counted(is_study):
    table, said = lexical_decision(), "We left out 3 times from trials that were shown more than once."
    described = analyse("describe", table, is_study=is_study, value="rt_ms")
    assert described.summary["judgments"] == 88 and described.summary["mean"] < 700
    assert said in described.paragraph
    formula = "log(rt_ms) ~ order + (1 | participant) + (1 | item)"
    model = analyse("mixed", table, is_study=is_study, formula=formula, where={"correct": ["1"]})
    assert model.summary["n"] == (table["correct"] == "1").sum() - 3 and said in model.paragraph
    assert model.tables["fixed"]["estimate"][1] == pytest.approx(0.1, abs=0.05)
    assert said in analyse("agreement", table, is_study=is_study, value="rt_ms").warnings


def test_an_items_own_column_is_not_taken_for_one_of_florps():
    table = simulate("word").drop(columns="times_shown")
    table.insert(table.columns.get_loc("order"), "times_shown", "3")
    assert analyse("describe", table, value="rt_ms").summary["judgments"] == 96


@both
def test_reading_times_are_described_by_region(is_study):
    result = analyse("describe", simulate("read"), is_study=is_study, value="rt_ms")
    assert list(result.tables["conditions"].query("region == 'verb'")["n"]) == [48, 48]


def test_cloze_probabilities_by_hand():
    typed = ["Dog.", " dog", "“dog”", "dgo", "cat", "cat", "e.g", "emu", None, "don’t", "don't"]
    table = pd.DataFrame({"item": [1] * 9 + [2] * 2, "response": typed, "correct": [1, 1, 1, *[0] * 8]})
    result = analyse("cloze", table)
    assert [each.partition(",")[0] for each in result.references] == ["Taylor", "Shannon"]
    first, second = result.tables["stimuli"].to_dict("records")
    assert (first["n"], first["modal_word"], first["true_probability"]) == (8, "dog", 3 / 8)
    assert first["entropy"] == pytest.approx(entropy([3, 2, 1, 1, 1], base=2))
    assert (second["modal_probability"], second["true_probability"], second["entropy"]) == (1, 0, 0)
    assert codes(result) == ["incomplete_rows"]

    table.loc[3, ["response_corrected", "nonword", "nonverb"]] = ["dog", "0", "1"]
    coded = analyse("cloze", table.assign(response_lemma=None))
    assert coded.tables["stimuli"]["true_probability"][0] == 4 / 8
    assert "the spelling of 1 answer" in coded.paragraph


@both
def test_cloze_finds_the_short_answers_and_recovers_their_distribution(is_study):
    table = simulate("why", "sure", "next", people=60)
    result = analyse("cloze", table, is_study=is_study)
    assert list(result.tables["overview"]["question"]) == ["next"]
    assert result.summary["stimuli"] == 16
    assert result.summary["true_probability"] == pytest.approx(0.6, abs=0.05)
    typed = table[table["question"] == "next"]
    counts = pd.crosstab(typed["stimulus"], typed["response"].str[:3].str.lower())
    assert result.summary["entropy"] == pytest.approx(entropy(counts, base=2, axis=1).mean())
    assert refusal("cloze", simulate("why", "sure"), is_study=is_study) == "no_typed_answers"


def test_cloze_never_pools_the_versions_of_an_item():
    table = pd.DataFrame({"item": 1, "sentence": ["A", "B"], "response": ["x", "y"]})
    assert refusal("cloze", table) == "which_unit"
    assert analyse("cloze", table.assign(condition=["a", "b"])).summary["stimuli"] == 2
