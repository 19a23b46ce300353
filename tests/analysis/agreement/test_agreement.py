import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.agreement import pairwise
from analysis.agreement.pairwise import pair_table
from analysis.base import Context
from analysis.errors import FlorpError
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis
from florp.cli.main import main
from tests.analysis.judgment_tables import STUDY, judgments
from tests.paths import SHARED, needs_shared

REFERENCE = json.loads((Path(__file__).parent / "reference" / "agreement.json").read_text())["cases"]


def ratings(*raters):
    """A string of values for each rater, with a dot where there is none."""
    rows = [
        (rater, unit, None if value == "." else value)
        for rater, line in enumerate(raters, 1)
        for unit, value in enumerate(line.split())
    ]
    return pd.DataFrame(rows, columns=["rater", "unit", "response"])


def agreement(table, study=None, where=None, **settings):
    return run_analysis(
        "agreement", table, settings, context=Context(study=study), selection=Selection(where or {})
    )


def warned(result, words):
    return any(words in warning for warning in result.warnings)


@pytest.mark.parametrize(("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_krippendorffs_four_observers(level, alpha):
    """The worked example of "Computing Krippendorff's alpha-reliability" (2011)."""
    table = ratings(
        "1 2 3 3 2 1 4 1 2 . . .",
        "1 2 3 3 2 2 4 1 2 5 . 3",
        ". 3 3 3 2 3 4 2 2 5 1 .",
        "1 2 3 3 2 4 4 1 2 5 1 .",
    )
    summary = agreement(table, level=level, resamples=0).summary
    assert summary["estimate"] == pytest.approx(alpha, abs=5e-4)
    assert (summary["units"], summary["judgments"]) == (11, 40)


def test_fourteen_raters_of_ten_subjects():
    """The worked example of Wikipedia's "Fleiss' kappa": agreement .378 against .213 by chance."""
    counts = (
        "0 0 0 0 14,0 2 6 4 2,0 0 3 5 6,0 3 9 2 0,2 2 8 1 1,7 7 0 0 0,3 2 6 3 0,2 5 3 2 2,6 5 2 1 0,0 2 2 3 7"
    )
    units = [np.repeat(list("abcde"), [int(n) for n in unit.split()]) for unit in counts.split(",")]
    summary = agreement(ratings(*map(" ".join, zip(*units, strict=True))), measure="fleiss").summary
    found = [1 - summary["observed_disagreement"], 1 - summary["expected_disagreement"], summary["estimate"]]
    assert found == pytest.approx([0.378, 0.213, 0.210], abs=5e-4)


@pytest.mark.parametrize("name", REFERENCE)
def test_every_measure_matches_other_packages(name):
    case = REFERENCE[name]
    table = ratings(*case["ratings"]).sample(frac=1, random_state=1)
    for level, alpha in case["alpha"].items():
        assert agreement(table, level=level, resamples=0).summary["estimate"] == pytest.approx(alpha)
    if case["fleiss"] is not None:
        assert agreement(table, measure="fleiss").summary["estimate"] == pytest.approx(case["fleiss"])
    for measure, estimates in case["pairs"].items():
        result = agreement(table, measure=measure)
        assert list(result.tables["pairs"]["estimate"]) == pytest.approx(estimates)
        figures = [result.summary[key] for key in ("q1", "median", "q3", "mean", "pooled")]
        expected = [*np.quantile(estimates, [0.25, 0.5, 0.75]), np.mean(estimates), case["pooled"][measure]]
        assert figures == pytest.approx(expected)


ACCEPTABILITY = "acceptability_judgments.csv --where authors_preprocessed=1 --where degree_frame=0"
TRIADS = "triad_judgments.csv --where authors_analysed=1 --within list --measure cohen"


@needs_shared
@pytest.mark.parametrize(
    ("arguments", "figures"),
    [
        (f"{ACCEPTABILITY} --within list --measure spearman", {"median": 0.637, "pairs": 86}),
        (f"{TRIADS} --value response", {"median": 0.454}),
        (f"{TRIADS} --value response_position", {"median": 0.205}),
        ("similarity_judgments.csv --measure alpha --level ordinal", {"estimate": 0.303}),
    ],
)
def test_whites_figures(arguments, figures, capsys, monkeypatch):
    monkeypatch.chdir(SHARED / "data" / "white2015")
    with pytest.raises(SystemExit, match=r"^0$"):
        main(f"analyze agreement {arguments} --rater submission --unit item --json".split())
    result = json.loads(capsys.readouterr().out)
    assert {key: result["summary"][key] for key in figures} == pytest.approx(figures, abs=5e-4)
    codes = [each["code"] for each in result["messages"]]
    assert ("categories_differ_by_unit" in codes) == arguments.endswith("--value response")


def test_a_long_table_of_pairs_is_sampled_but_the_figures_are_not():
    whole, cut = (agreement(judgments(), STUDY, listed_pairs=count) for count in (100, 5))
    assert cut.summary == whole.summary
    assert cut.tables["raters"].equals(whole.tables["raters"])
    assert len(cut.tables["pairs"].merge(whole.tables["pairs"])) == len(cut.tables["pairs"]) == 15
    assert warned(cut, "a random 5 of 66")


def test_too_many_raters_for_pairs_get_alpha_or_a_refusal(monkeypatch):
    monkeypatch.setattr(pairwise, "MAX_PAIRS", 2)
    table = ratings("a b c", "a c c", "b b c")
    assert agreement(table).summary == agreement(table, measure="alpha").summary
    with pytest.raises(FlorpError, match="3 raters make too many pairs"):
        agreement(table, measure="cohen")


def test_labels_that_differ_by_a_slip_are_warned_of():
    assert warned(agreement(ratings("yes no no", "Yes no no")), "'Yes' and 'yes' count as different")
    table = ratings("a b", "a b").assign(unit=["1", "2", "1.0", "2"])
    assert warned(agreement(table), "In column 'unit', '1' and '1.0'")


def test_the_interval_is_seeded_and_as_wide_as_the_estimate_varies():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=400) + generator.normal(size=(2, 400))
    table = ratings(*(" ".join(map(str, row)) for row in scores))
    first, again, other = (agreement(table, level="interval", seed=seed).summary for seed in (1, 1, 2))
    assert first == again != other
    # With two raters, interval alpha is a correlation, whose standard error is (1 - r²) / √n.
    assert first["ci_high"] - first["ci_low"] == pytest.approx(2 * 1.96 * 0.75 / 20, rel=0.2)


@pytest.mark.parametrize("measure", ["spearman", "cohen", "fleiss", "alpha"])
@pytest.mark.parametrize(
    ("raters", "reason"),
    [
        (["4 4 4 4", "4 4 4 4"], "0/0"),
        (["1 2 . .", ". . 3 4"], "no unit was judged by two"),
        (["1 2 3"], "no unit was judged by two"),
        ([". .", ". ."], "no unit was judged by two"),
    ],
)
def test_an_undefined_figure_is_null_with_its_reason(measure, raters, reason):
    result = agreement(ratings(*raters), measure=measure)
    figures = {
        key: each
        for key, each in result.to_dict()["summary"].items()
        if key in ("median", "pooled", "estimate")
    }
    assert set(figures.values()) == {None}
    assert warned(result, reason)
    assert "undefined" in result.paragraph


def test_a_constant_rater_and_a_brief_pair_do_not_count():
    result = agreement(ratings("1 2 3 4", "1 2 4 3", "5 5 5 5", "1 2 . ."), measure="spearman")
    assert (result.summary["pairs"], result.summary["median"]) == (1, pytest.approx(0.8))
    assert warned(result, "3 pairs with fewer than 3 shared units")
    assert warned(result, "2 pairs in which one rater gave the same value")


def test_the_first_of_repeated_judgments_counts():
    result = agreement(pd.concat([ratings("a b c", "a b c"), ratings("c c a")]), measure="percent")
    assert result.tables["pairs"].to_numpy().tolist() == [["1", "2", 3, 1.0]]
    assert warned(result, "3 repeated judgments")


def test_na_is_missing_among_words_too_unless_the_order_lists_it():
    table = ratings("a b NA c", "a a NA c")
    result = agreement(table, measure="percent")
    assert result.summary["median"] == pytest.approx(2 / 3)
    assert warned(result, "'NA' counts as missing (2 of 8 rows")
    assert agreement(table, measure="percent", order=["a", "b", "c", "NA"]).summary["median"] == 3 / 4
    assert warned(agreement(table.replace("NA", "none"), measure="percent"), "'none' stands among words")


def test_an_empty_rater_column_is_named():
    with pytest.raises(FlorpError, match="'rater' is empty"):
        agreement(ratings("1 2").assign(rater=""))


def test_a_slip_among_ratings_is_refused_rather_than_made_a_category():
    with pytest.raises(FlorpError, match="row 7 holds 'tree'"):
        agreement(ratings("1 2 3 4 5", "1 2 tree 4 5"))


def test_pairs_stay_within_their_groups_and_ids_sort_by_value():
    table = ratings(*["1 2 3"] * 4).replace({"rater": {1: 10}})
    table["list"] = np.where(table["rater"].isin([10, 2]), "a", "b")
    pairs = pair_table(table, rater="rater", unit="unit", within=["list"], measure="cohen")
    assert list(pairs) == ["list", "rater_1", "rater_2", "n", "estimate"]
    assert pairs.to_numpy().tolist() == [["a", "2", "10", 3, 1.0], ["b", "3", "4", 3, 1.0]]
    groups = agreement(table, within="list", measure="fleiss", resamples=0).tables["groups"]
    assert groups.to_numpy().tolist() == [["a", 3, 1.0], ["b", 3, 1.0]]


@pytest.mark.parametrize("study", [STUDY, None], ids=["study", "export"])
def test_a_study_needs_no_settings_and_keeps_its_parts_apart(study):
    table = judgments()
    result = agreement(table, study)
    assert result.tables["overview"][["block", "kind", "value", "measure"]].to_numpy().tolist() == [
        ["main", "target", "response", "spearman"],
        ["pick", "target", "option", "cohen"],
        ["main", "filler", "response", "spearman"],
    ]
    assert (result.settings["rater"], result.settings["unit"]) == ("participant", ["stimulus"])
    main = table[(table["block"] == "main") & table["question"].isna()]
    for kind, found in (("target", result.summary), ("filler", result.summary["fillers"])):
        alone = agreement(
            main.loc[main["kind"] == kind, ["participant", "stimulus", "response"]], measure="spearman"
        ).summary
        assert (found["median"], found["pairs"]) == (alone["median"], alone["pairs"])
    assert agreement(table, study, where={"block": ["pick"]}).settings["value"] == "option"
    assert b"main, fillers" in result.figures["agreement"].render("svg")


def latin_square(people, fillers=0):
    """A 2 × 2 design in four lists, with a time, each person's own order and a second answer beside it."""
    generator = np.random.default_rng(4)
    person, item = np.divmod(np.arange(people * (16 + fillers)), 16 + fillers)
    cell = np.where(item < 16, (person + item) % 4, 4)
    table = pd.DataFrame(
        {
            "participant": person,
            "item": item,
            "structure": np.array(["island", "island", "plain", "plain", "filler"])[cell],
            "gap": np.array(["long", "short", "long", "short", "filler"])[cell],
            "response": np.clip(np.round(2 + cell + generator.normal(size=len(cell))), 1, 7),
            "time": generator.integers(500, 5000, len(cell)),
            "sure": generator.choice(["yes", "no"], len(cell)),
        }
    )
    return table.assign(was_high=table["response"] > 4)


@pytest.mark.parametrize(("people", "fillers"), [(24, 0), (24, 40), (7, 0), (6, 8)])
@pytest.mark.parametrize("unit", [[], ["item"]])
def test_versions_of_an_item_are_never_compared(people, fillers, unit):
    table = latin_square(people, fillers)
    found = agreement(table, measure="spearman", unit=unit)
    assert sorted(found.settings["factors"]) == ["gap", "structure"]
    by_hand = agreement(table, measure="spearman", unit=["item", "gap", "structure"], factors=[])
    assert found.summary["pooled"] == pytest.approx(by_hand.summary["pooled"])
    assert found.summary["units"] != agreement(table, measure="spearman", factors=[]).summary["units"]


@pytest.mark.parametrize("slider", [False, True])
def test_a_factor_is_found_even_where_the_answers_give_it_away(slider):
    table, generator = latin_square(12).drop(columns=["gap", "was_high"]), np.random.default_rng(0)
    noise = generator.random(len(table)) if slider else generator.integers(2, size=len(table))
    table["response"] = np.where(table["structure"] == "island", 1, 6) + noise
    assert agreement(table, measure="spearman").settings["factors"] == ["structure"]


def test_whether_an_answer_was_right_is_no_version():
    table = ratings(*["a b c a b c a b"] * 4, "b c a b c a b c", "c a b b a a c c")
    table["hit"] = table["response"] == np.tile(list("abcabcab"), 6)
    assert agreement(table.assign(code=table["response"].map(ord))).settings["factors"] == []


def test_a_study_s_versions_stay_apart_even_where_the_item_is_named_as_the_unit():
    assert agreement(judgments(), STUDY, unit="item").summary == agreement(judgments(), STUDY).summary


@pytest.mark.parametrize("assigned", ["to people", "at random"])
def test_a_column_that_may_be_a_factor_is_asked_about_only_if_it_matters(assigned):
    generator = np.random.default_rng(2)
    rater, unit = np.divmod(np.arange(12 * 20), 20)
    primed = rater % 2 if assigned == "to people" else generator.integers(2, size=len(unit))
    table = pd.DataFrame({"rater": rater, "unit": unit, "prime": np.array(["no", "yes"])[primed]})
    table["response"] = unit % 5 + generator.normal(size=len(unit))
    assert warned(agreement(table), "differ in prime")
    table["response"] += 2 * primed
    with pytest.raises(FlorpError, match="give --factors prime"):
        agreement(table)
    assert agreement(table, factors="prime").summary["units"] == 40


def test_a_second_answer_is_no_version():
    generator = np.random.default_rng(1)
    for raters in (2, 3, 8):
        labels = (" ".join(generator.choice(list("abc"), 40)) for _ in range(raters))
        table = ratings(*labels).assign(sure=generator.choice(["yes", "no"], 40 * raters))
        assert agreement(table).settings["factors"] == []


def test_whole_numbers_could_be_labels_or_ratings():
    table = ratings("1 2 3 4", "1 2 4 4")
    with pytest.raises(FlorpError, match="could be labels or ratings"):
        agreement(table)
    assert "α (ordinal)" in agreement(table, measure="alpha", level="ordinal").paragraph


def test_two_values_and_fractions_need_no_level():
    assert agreement(ratings("0 1 1 0", "0 1 0 0")).summary["measure"] == "cohen"
    assert agreement(ratings("0.5 1 2 3", "0 1 3 2")).summary["measure"] == "spearman"


def test_raters_who_overlap_thinly_get_alpha():
    generator = np.random.default_rng(0)
    rows = [
        (rater, unit, "ab"[(unit % 2) ^ (generator.random() < 0.1)])
        for unit in range(600)
        for rater in generator.choice(60, 3, replace=False)
    ]
    summary = agreement(pd.DataFrame(rows, columns=["rater", "unit", "response"])).summary
    # Two raters who each err one time in ten have a kappa of (1 - 2 × 0.1)².
    assert (summary["measure"], summary["estimate"]) == ("alpha", pytest.approx(0.64, abs=0.06))


@pytest.mark.parametrize("shuffled", [False, True], ids=["item's order", "screen's order"])
def test_guesses_among_each_trial_s_own_words_agree_by_chance_alone(shuffled):
    generator, rows = np.random.default_rng(0), []
    for unit in range(80):
        words = generator.choice(list("abcdefghijklmnopqrst"), 3, replace=False)
        for rater in range(6):
            shown = generator.permutation(words) if shuffled else words
            rows.append((rater, unit, *shown, generator.choice(words)))
    table = pd.DataFrame(rows, columns=["rater", "unit", "left", "middle", "right", "response"])
    result = agreement(table)
    assert abs(result.summary["mean"]) < 0.05 < 0.25 < agreement(table, value="response").summary["mean"]
    assert agreement(table, **result.settings).summary == result.summary
    with pytest.raises(FlorpError, match="differ from unit to unit"):
        agreement(table[["rater", "unit", "response"]])


@pytest.mark.parametrize("measure", ["cohen", "spearman", "percent"])
def test_two_raters_get_an_interval_that_holds_the_truth(measure):
    generator, held = np.random.default_rng(0), []
    for _ in range(40):
        answers = (np.arange(100) % 2) ^ (generator.random((2, 100)) < 0.1)
        table = ratings(*(" ".join(map(str, row)) for row in answers))
        summary = agreement(table, measure=measure, resamples=200).summary
        held.append(summary["ci_low"] < (0.82 if measure == "percent" else 0.64) < summary["ci_high"])
        assert summary["ci_high"] - summary["ci_low"] < 0.4
    assert np.mean(held) >= 0.85


def test_perfect_agreement_gets_no_interval_of_no_width():
    result = agreement(ratings("a b a b", "a b a b"))
    assert np.isnan(result.summary["ci_low"]) and "CI" not in result.paragraph


@pytest.mark.parametrize("hints", [["option"], ["good", "bad"], []])
def test_categories_that_differ_by_unit_are_warned_of(hints):
    table = judgments().query("block == 'pick'")[["participant", "stimulus", "response", *hints]]
    assert warned(agreement(table, value="response"), "inflates kappa")


def test_a_shared_set_of_labels_is_not_warned_of():
    table = ratings("a b c d e a", "a b c e e b").assign(gold=list("abcdea") * 2)
    assert not warned(agreement(table), "inflates")


def test_a_measure_that_does_not_fit_a_later_block_leaves_it_out():
    result = agreement(judgments(), STUDY, measure="spearman")
    assert set(result.tables["overview"]["block"]) == {"main"}
    assert warned(result, "[pick, targets] No agreement was computed")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rater": "ratter"}, "Did you mean 'rater'"),
        ({"measure": "spearman"}, "needs ordered numbers"),
        ({"level": "ordinal"}, "row 0 holds 'a'"),
        ({"unit": "rater"}, "cannot be the rater and also"),
    ],
)
def test_settings_that_do_not_fit_are_explained(settings, message):
    with pytest.raises(FlorpError, match=message):
        agreement(ratings("a b", "a b"), **settings)


@pytest.mark.parametrize("mark", [".", " ", "null", "None", "?"])
def test_a_mark_for_no_answer_among_numbers_is_left_out(mark):
    result = agreement(ratings("1 2 x 3", "1 1 x 3").replace("x", mark), measure="cohen")
    assert result.summary["units"] == 3
    assert warned(result, "Left out 2 rows")


def test_labels_that_are_one_number_are_pointed_out():
    assert warned(
        agreement(ratings("9.1 9.2", "9.10 9.2"), measure="cohen"), "'9.1' and '9.10' count as the same"
    )
    assert not warned(agreement(ratings("9 2", "9.0 2"), measure="cohen"), "count as the same")


@pytest.mark.parametrize("flag", ["1", "1.0", "TRUE", True])
@pytest.mark.parametrize("others", [{}, {"source": "human", "status": "completed"}])
def test_excluded_rows_stay_out_of_an_export_that_was_saved_again(flag, others):
    table = ratings("a b c", "a b c", "c a b").assign(excluded=[0] * 6 + [flag] * 3, **others)
    result = agreement(table, measure="percent")
    assert (result.summary["raters"], result.summary["mean"]) == (2, 1)
    assert warned(result, "Left out 3 judgments as excluded")


def test_a_model_s_rows_are_named_when_they_are_all_there_is():
    table = ratings("a b", "a b").assign(source="model", status="completed", excluded=0)
    with pytest.raises(FlorpError, match="source is model: choose with --source"):
        agreement(table)
    assert agreement(table, where={"source": ["model"]}).summary["median"] == 1


def test_a_frame_s_named_index_holds_columns():
    assert agreement(ratings("a b", "a b").set_index(["rater", "unit"])).summary["median"] == 1


def test_a_figure_of_simulated_data_says_so():
    for source in ("simulated", "human"):
        figure = agreement(ratings("a b", "a b").assign(source=source)).figures["agreement"]
        assert (b"Simulated data" in figure.render("svg")) == (source == "simulated")


@pytest.mark.parametrize("name", ["order", "position", "version", "block"])
def test_a_factor_with_an_everyday_name_is_found(name):
    person, item = np.divmod(np.arange(12 * 12), 12)
    level, random = (person + item) % 2, np.random.default_rng(1)
    rating = random.integers(1, 4, 24)[2 * item + level] + 3 * level + random.integers(0, 2, len(item))
    table = pd.DataFrame(
        {"participant": person, "item": item, name: np.where(level, "SO", "OS"), "response": rating}
    )
    assert run_analysis("agreement", table, {"measure": "spearman"}).settings["factors"] == [name]


def test_alpha_asks_whether_whole_numbers_are_labels():
    table = ratings("1 2 3 3 1", "1 3 3 2 1")
    with pytest.raises(FlorpError, match=r"--level nominal.*--level ordinal") as stop:
        agreement(table, measure="alpha")
    assert stop.value.message.code == "which_level" and "--measure" not in str(stop.value)
    assert agreement(table, measure="alpha", level="nominal").summary["estimate"] == pytest.approx(
        1 - 9 * 4 / 64
    )
