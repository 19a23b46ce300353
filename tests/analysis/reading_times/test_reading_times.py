import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas
from scipy import stats

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.reading_times.declaration import ReadingTimes, ReadingTimesSettings
from analysis.runner import run_analysis
from tests.analysis.formats import ibex_files as ibex
from tests.analysis.reading_times.simulated import export, plain, words_of

DATA = export(effects={"hard": 0.3})


def analyse(table, second=None, **settings):
    return run_analysis("reading_times", table, {"spillover": 0} | settings, open_table=lambda *_: second)


def fault(table, **settings):
    with pytest.raises(FlorpError) as caught:
        analyse(table, **settings)
    return caught.value.message.code


def at(result, region="verb", table="effects"):
    return result.tables[table].query("region == @region")


def left_out(result):
    return dict(result.tables["exclusions"][["rule", "left_out"]].to_numpy())


@pytest.fixture(scope="module")
def usual():
    return analyse(DATA, spillover=2)


def test_the_effect_is_found_where_it_is_and_in_milliseconds(usual):
    effects = usual.tables["effects"].set_index("region")
    assert list(effects.index[effects["p_adjusted"] < 0.05]) == ["verb"]
    assert list(effects.index) == ["verb", "verb+1", "verb+2"]
    hard, easy = at(usual, table="means")["geometric_mean_ms"]
    assert effects.loc["verb", "estimate"] == pytest.approx(np.log(hard / easy))
    assert effects.loc["verb", "estimate_ms"] == pytest.approx(hard - easy)
    assert effects.loc["verb", "p_adjusted"] == pytest.approx(3 * effects.loc["verb", "p"])
    assert f"hard − plain, was {hard - easy:.0f} ms" in usual.paragraph
    assert "all 3 tests at 3 regions were corrected" in usual.paragraph


def test_the_methods_that_were_used_are_cited(usual):
    cited = {each.partition(",")[0] for each in usual.references}
    assert cited >= {"Barr", "Bates", "Satterthwaite", "Holm", "Cousineau", "Morey"}


def test_the_figure_has_an_example_sentence(usual):
    picture = usual.figures["times"].render().decode()
    assert all(f">{word}<" in picture for word in [*words_of(0), "verb", "verb+1"])


def test_the_interval_within_participants_matches_the_paired_test(usual):
    means = plain(DATA).query("region == 'verb'").pivot_table("rt_ms", "participant", "condition")
    low, high = stats.ttest_rel(means["hard"], means["plain"]).confidence_interval()
    ours = at(usual, table="means")
    assert list(ours["ci_high"] - ours["ci_low"]) == pytest.approx([(high - low) / np.sqrt(2)] * 2)


def test_a_critical_region_is_not_corrected_and_order_sets_the_sign(usual):
    result = analyse(DATA, critical="verb", spillover=2, order=["plain", "hard"])
    [effect] = at(result).itertuples()
    assert effect.p_adjusted == effect.p == pytest.approx(at(usual)["p"].item(), rel=1e-3)
    assert (effect.contrast, effect.estimate) == (
        "plain − hard",
        pytest.approx(-at(usual)["estimate"].item()),
    )
    assert "the other 2 tests" in result.paragraph
    assert effect.slower == at(usual)["slower"].item() == "hard"
    assert all("with longer times in hard" in each.paragraph for each in (result, usual))


def test_two_factors_give_main_effects_and_a_difference_of_differences():
    table = export(levels=("a/x", "a/y", "b/x", "b/y"), effects={"a/x": 0.4}, noise=0.02)
    table[["one", "other"]] = table["condition"].str.split("/", expand=True)
    effects = at(analyse(table)).set_index("term")["estimate"]
    assert effects.to_dict() == pytest.approx({"one": 0.2, "other": 0.2, "one:other": 0.4}, abs=0.02)


def test_each_exclusion_is_counted_and_trim_none_keeps_the_times():
    table = DATA.copy()
    is_target, is_question = table["kind"] == "target", table["question"] == "check"
    table.loc[is_question & (table["participant"] == "p0") & (table["position"] > 4), "correct"] = 0

    def trial(person):
        return (table["participant"] == person) & (table["item"] == "1")

    table.loc[trial("p1") & is_question, "correct"] = 0
    table.loc[trial("p2") & is_question, ["correct", "timed_out"]] = [np.nan, 1]
    table.loc[trial("p3"), "times_shown"] = 2
    changes = [("rt_ms", 40), ("rt_ms", 7000), ("away_ms", 900), ("excluded", 1), ("timed_out", 1)]
    for person, (column, value) in enumerate(changes, 4):
        table.loc[trial(f"p{person}") & (table["element"] == 3), column] = value
    result = analyse(table)
    always = {"excluded": 1, "repeat": 1, "timed_out": 1}
    assert left_out(result) == always | {
        "comprehension": 1,
        "wrong_answer": 2,
        "away": 1,
        "min_ms": 1,
        "max_ms": 1,
    }
    assert at(result, table="models")["n"].item() == 15 * 8 - 8
    assert "70% of the comprehension questions correctly (1 of 16, 6.2%)" in result.paragraph
    assert result.tables["accuracy"].eval("n * (1 - accuracy)").sum() == pytest.approx(2)
    untrimmed = analyse(table, trim="none")
    assert left_out(untrimmed) == always
    assert at(untrimmed, table="models")["n"].item() == (is_target & is_question).sum() - 3


def test_a_maze_drops_wrong_choices_and_regions_that_it_left_unfinished():
    table = DATA[DATA["element"].notna()].assign(correct=1, response="word", rt_correct_ms=500)
    table.loc[table["element"] == 4, "region"] = "verb"
    failed = (table["participant"] == "p1") & table["item"].isin(["0", "1"])
    table.loc[failed & (table["element"] == 3), "correct"] = 0
    table.loc[(table["participant"] == "p2") & (table["element"] % 2 == 0), "correct"] = 0
    result = analyse(table[~(failed & (table["element"] > 3))])
    assert result.summary["task"] == "maze"
    assert left_out(result) == {"maze_accuracy": 1, "wrong_choice": 2, "min_ms": 0, "max_ms": 0}
    assert at(result, table="models")["n"].item() == 15 * 8 - 2
    assert at(result, table="accuracy").eval("n * (1 - accuracy)").sum() == pytest.approx(2)
    assert "mean of its chunks" in result.paragraph


def test_the_options_of_a_multiple_selection_are_no_chunks(usual):
    options = DATA[DATA["element"] <= 3].assign(question="also", region=None, rt_ms=3000, response="1")
    result = analyse(pd.concat([options, DATA], ignore_index=True))
    assert at(result)["estimate"].item() == pytest.approx(at(usual)["estimate"].item())


def test_other_programs_tables_give_the_same_effect(usual):
    table = plain(DATA).rename(columns={"participant": "Subject", "rt_ms": "RT", "element": "wordnum"})
    filler = table[table["item"] == "0"].assign(condition="filler", RT=4000)
    shuffled = pd.concat([table, filler], ignore_index=True).sample(frac=1, random_state=1).astype("str")
    for each in (shuffled, table.dropna(subset="region").drop(columns="wordnum")):
        assert at(analyse(each))["estimate"].item() == pytest.approx(at(usual)["estimate"].item())


def test_a_filler_gap_studys_conditions_are_targets():
    table = plain(DATA).replace({"condition": {"hard": "filler", "plain": "no filler"}})
    assert at(analyse(table))["contrast"].item() == "filler − no filler"


def test_without_names_positions_are_regions_until_regions_are_given(usual):
    table = plain(DATA).drop(columns="region")
    assert analyse(table[table["element"] < 4]).summary["regions"] == ["1", "2", "3"]
    table.loc[table["condition"] == "hard", "element"] += 2
    result = analyse(table, regions={"verb": "hard:5 plain:3"})
    assert at(result)["estimate"].item() == pytest.approx(at(usual)["estimate"].item())


@pytest.mark.parametrize("controller", ["DashedSentence", "Maze", "PennController"])
def test_an_ibex_file(tmp_path, controller):
    maze = ["Word number", "Word", "Alternative", "Correct", "Reading time to first answer"]
    lines, table = [], DATA[DATA["participation"] < 8].assign(rt_ms=DATA["rt_ms"].round())
    for person, own in table.groupby("participation"):
        lines += ibex.HEADER
        for _, trial in own.groupby("position"):
            item, kind = int(trial["item"].iloc[0]), trial["condition"].fillna("filler").iloc[0]
            start = (
                f"{ibex.RECEIVED + person},{person:032x},{{}},{2 * item + (kind == 'hard')},{{}},{kind},{{}}"
            )
            words = [(int(each.element), each.element_text, each.rt_ms) for each in trial[:-1].itertuples()]
            right = int((person, item) != (1, 1))
            if controller == "PennController":
                lead, logged = start.format(controller, 0, "NULL"), f"{ibex.CLOCK},{item},A,F"
                names = [*ibex.EVENT, "item", "group", "correct"]
                lines += ibex.columns([*names, "Comments"])
                lines += [f"{lead},PennController,0,_Trial_,Start,{logged},NULL"]
                lines += ibex.columns([*names, *ibex.WORD[2:], "Comments"])
                lines += [
                    f"{lead},Controller-DashedSentence,s,{n},{w},{logged},{t},false,s,NULL"
                    for n, w, t in words
                ]
                lines += ibex.columns([*names, "Comments"])
                lines += [f"{lead},Key,k,PressedKey,{'JF'[right]},{logged},NULL"]
                lines += [f"{lead},PennController,0,_Trial_,End,{logged},NULL"]
                continue
            lead, asking = start.format(controller, 0, item), start.format("Question", 1, item)
            if controller == "Maze":
                lines += ibex.columns(maze) + [f"{lead},{n - 1},{w},of,yes,{t}" for n, w, t in words]
            else:
                lines += ibex.columns(ibex.WORD) + [f"{lead},{n},{w},{t},False,s" for n, w, t in words]
            lines += [*ibex.columns(ibex.QUESTION), f"{asking},Who?,Kim,{right},900"]
    (path := tmp_path / "results").write_text(ibex.text(lines))
    result = analyse(path, regions={"verb": "3"})
    expected = analyse(plain(table).query("participant != 'p1' or item != '1'"))
    assert (result.summary["items"], left_out(result)["wrong_answer"]) == (8, 1)
    assert (result.summary["task"] == "maze") == (controller == "Maze")
    assert at(result)["estimate"].item() == pytest.approx(at(expected)["estimate"].item(), abs=1e-5)


def with_surprisal():
    """Only surprisal acts, at its word and the next, and it is 8 bits higher at the hard verb."""
    table, random = export(noise=0.05, people=8), np.random.default_rng(2)
    words = table[table["element"].notna()].drop_duplicates(["stimulus", "element"])
    bits = random.uniform(2, 12, len(words)) + 8 * ((words["condition"] == "hard") & (words["element"] == 3))
    model = words.assign(source="model", model="gpt2", participant="gpt2", participation=99, rt_ms=np.nan)
    model = model.assign(surprisal=bits, score=-bits * np.log(2))
    earlier = model.groupby("stimulus")["surprisal"].shift(fill_value=7)
    cost = model[["stimulus", "element"]].assign(cost=0.03 * (bits - 7) + 0.01 * (earlier - 7))
    table["rt_ms"] *= np.exp(table.merge(cost, "left")["cost"].fillna(0))
    return table, model


def test_surprisal_explains_an_effect_from_a_models_rows_a_second_table_or_a_column():
    table, model = with_surprisal()
    assert at(analyse(table))["estimate"].item() > 0.15
    settings = {"covariates": ["surprisal"], "spillover": 1}
    result = analyse(pd.concat([table, model], ignore_index=True), **settings)
    assert list(result.tables["covariates"]["estimate"]) == pytest.approx([0.03, 0.01], abs=0.003)
    assert list(result.tables["effects"]["estimate"]) == pytest.approx([0, 0], abs=0.04)
    second = model[["item", "condition", "element", "score"]]
    column = table.merge(model[["stimulus", "element", "surprisal"]], "left")
    for other in (analyse(table, second, surprisal_table="x", **settings), analyse(column, **settings)):
        pd.testing.assert_frame_equal(other.tables["effects"], result.tables["effects"], atol=1e-5)


def test_surprisal_that_is_missing_doubtful_or_of_other_words_is_refused():
    table, model = with_surprisal()
    for rows, code in [
        (model[:0], "no_surprisal"),
        (model[model["item"] != "1"], "missing_covariate"),
        (pd.concat([model, model.assign(model="other")]), "which_model"),
        (model.assign(element=model["element"] + 1), "other_chunks"),
    ]:
        assert fault(pd.concat([table, rows], ignore_index=True), covariates=["surprisal"]) == code


def test_length_frequency_and_order_are_found_from_the_words():
    from wordfreq import zipf_frequency

    table = export(noise=0.03, people=8)
    words = table["element_text"].fillna("")
    zipfs = words.map(lambda word: zipf_frequency(word, "en"))
    table["rt_ms"] *= np.exp(0.02 * words.str.len() - 0.05 * zipfs - 0.01 * table["position"])
    result = analyse(table, covariates=["length", "frequency", "position", "trial"])
    assert list(result.tables["covariates"]["estimate"]) == pytest.approx([0.02, -0.05, 0, -0.01], abs=0.004)


def test_power_is_simulated_for_an_effect_in_milliseconds():
    result = analyse(DATA, effects_ms={"condition": 200}, participants=[16], simulations=5)
    [row] = result.tables["power"].itertuples()
    assert (row.effect_ms, row.power) == (pytest.approx(200, rel=0.01), 1)
    assert "Differences are hard − plain" in result.paragraph
    assert "power" in result.figures and "reached 80% with 16 participants" in result.paragraph


def test_a_word_of_another_region_is_never_spillover():
    table = plain(DATA)
    table.loc[table["element"] == 4, "region"] = "noun"
    table["element"] = table["element"].mask(
        table["condition"] == "hard", table["element"].replace({3: 4, 4: 3})
    )
    result = analyse(table, spillover=1)
    assert sorted(result.summary["regions"]) == ["noun", "verb"]
    assert list(at(result, "verb+1", "means")["condition"]) == ["hard"]


def test_a_region_of_one_condition_is_shown_but_not_tested():
    table = plain(DATA)
    table.loc[(table["element"] == 5) & (table["condition"] == "hard"), "region"] = "extra"
    result = analyse(table)
    assert result.summary["regions"] == ["verb"] and len(at(result, "extra", "means")) == 1
    assert "absent_level" in [each.code for each in result.warnings]
    assert fault(table, critical="extra") == "critical_untested"


@pytest.mark.parametrize(
    ("change", "settings", "code"),
    [
        (lambda table: table.assign(rt_ms=table["rt_ms"] / 1000), {}, "unsuited_limit"),
        (lambda table: pd.concat([table, table[:1]]), {}, "repeated_chunk"),
        (lambda table: table.drop(columns="condition"), {}, "no_factors"),
        (lambda table: table.assign(correct="F"), {}, "not_right_or_wrong"),
        (
            lambda table: table.assign(element_text="Eichhörnchen"),
            {"covariates": ["frequency"]},
            "which_language",
        ),
        (lambda table: table.assign(x=1), {"covariates": ["x"]}, "collinear_covariate"),
        (lambda table: table, {"critical": "noun"}, "no_such_region"),
        (lambda table: table, {"regions": {"verb": "third"}}, "bad_region"),
        (lambda table: table, {"min_ms": 4000}, "all_excluded"),
    ],
)
def test_what_cannot_be_analysed_is_refused(change, settings, code):
    assert fault(change(plain(DATA)), **settings) == code


def test_a_preregistration_states_the_limits_and_the_critical_region():
    settings = ReadingTimesSettings(critical="verb", max_ms=3000)
    details = " ".join(ReadingTimes().intention(settings, pd.DataFrame, Context()).details)
    assert "times over 3,000 ms" in details and "critical region is “verb”" in details


def test_an_items_own_column_of_right_answers_is_not_taken_for_accuracy():
    table = DATA.assign(question_correct=np.where(DATA["item"] < "4", "yes", "no"))
    assert left_out(analyse(table))["wrong_answer"] == 0


def test_a_text_that_was_not_finished_in_time_is_counted():
    table = DATA.copy()
    trial = (table["participant"] == "p1") & (table["item"] == "1")
    table.loc[trial & (table["element"] == 1), ["element", "rt_ms", "timed_out"]] = [np.nan, np.nan, 1]
    result = analyse(table[~(trial & table["element"].notna())])
    assert "On 1 of 128 trials (0.8%: 1 for hard and 0 for plain) the deadline passed" in result.paragraph


def test_the_legend_of_many_long_conditions_stays_inside_the_figure():
    levels = [f"a condition with a long name, number {number}" for number in range(4)]
    figure = analyse(export(levels=levels, people=8)).figures["times"]
    figure.draw(canvas := Canvas(figure.size, layout="constrained"))
    canvas.draw_without_rendering()
    assert canvas.legends[0].get_window_extent().width < canvas.bbox.width
