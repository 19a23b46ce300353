import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from analysis.base import Context
from analysis.describe.intervals import clustered_mean
from analysis.errors import FlorpError
from analysis.plotting import canvas
from analysis.runner import run_analysis
from tests.analysis.judgment_tables import STUDY, judgments

TABLE = judgments()
MAIN = TABLE[(TABLE["block"] == "main") & TABLE["question"].isna()].astype({"response": float})


def describe(table, study=None, **settings):
    return run_analysis("describe", table, settings, context=Context(study=study))


@pytest.fixture(scope="module")
def result():
    return describe(TABLE, STUDY)


def test_the_summary_is_of_the_first_blocks_targets(result):
    means = MAIN.groupby("kind")["response"].mean()
    assert (result.summary["block"], result.summary["judgments"]) == ("main", 144)
    assert result.summary["mean"] == pytest.approx(means["target"])
    assert result.summary["fillers"]["mean"] == pytest.approx(means["filler"])
    assert result.settings["by"] == ["structure", "gap"]


def test_without_items_balanced_intervals_are_t_intervals_of_participants_means():
    result = describe(MAIN.drop(columns=["item", "stimulus"]))
    conditions = result.tables["conditions"].dropna(subset="condition").set_index("condition")
    assert "clustered by participant, and hold for these items only" in result.paragraph
    assert len(conditions) == 4
    for condition, rows in MAIN.groupby("condition"):
        interval = stats.ttest_1samp(rows.groupby("participant")["response"].mean(), 0).confidence_interval()
        assert list(conditions.loc[condition, ["ci_low", "ci_high"]]) == pytest.approx(list(interval))


@pytest.mark.parametrize("share", [False, True])
def test_intervals_cover_the_truth_when_people_differ_and_answer_unequally(share):
    generator = np.random.default_rng(2)
    studies, people = 1000, 20
    person = np.repeat(np.arange(studies * people), generator.integers(2, 16, studies * people))
    latent = generator.normal(size=studies * people)[person] + generator.normal(size=len(person))
    values, truth = (latent > -1, stats.norm.cdf(1 / np.sqrt(2))) if share else (latent, 0)
    found = clustered_mean(
        pd.Series(values, dtype=float), pd.Series(person // people), pd.Series(person), share
    )
    assert 0.93 < ((found["ci_low"] < truth) & (truth < found["ci_high"])).mean() < 0.975


def test_a_crossed_mean_has_the_variance_of_the_analysis_of_variance():
    generator = np.random.default_rng(1)
    y = generator.normal(size=(20, 1)) + generator.normal(size=8) + generator.normal(size=(20, 8))
    people, items = 8 * y.mean(axis=1).var(ddof=1), 20 * y.mean(axis=0).var(ddof=1)
    residual = ((y - y.mean(axis=0) - y.mean(axis=1, keepdims=True) + y.mean()) ** 2).sum() / (19 * 7)
    total = people + items - residual
    reach = stats.t.ppf(0.975, total**2 / (people**2 / 19 + items**2 / 7)) * np.sqrt(total / y.size)
    table = (
        pd.DataFrame(y).rename_axis("participant").reset_index().melt("participant", None, "item", "response")
    )
    summary = describe(table).summary
    assert summary["ci_high"] - summary["mean"] == pytest.approx(reach)


@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize(("people", "items", "seen"), [(30, 6, 1), (15, 40, 0.25), (200, 12, 1 / 12)])
def test_intervals_cover_the_truth_when_items_differ_too(share, people, items, seen):
    generator, studies = np.random.default_rng(3), 600
    shape = (studies, people, items)
    latent = sum(generator.normal(size=size) for size in (shape, (studies, people, 1), (studies, 1, items)))
    kept = generator.random(shape) < seen
    study, person, item = map(pd.Series, np.nonzero(kept))
    values, truth = (latent > 0, 0.5) if share else (latent, 0)
    found = clustered_mean(pd.Series(values[kept], dtype=float), study, person, share, item)
    assert 0.92 < ((found["ci_low"] < truth) & (truth < found["ci_high"])).mean() < 0.98


def between_people(fillers):
    """Two groups rate targets two points apart, and fillers alike. Each person has a bias."""
    generator = np.random.default_rng(0)
    person, item = np.divmod(np.arange(20 * (8 + fillers)), 8 + fillers)
    condition = np.where(item < 8, np.array(["high", "low"])[person % 2], "filler")
    mean = np.where(item < 8, 5 - 2 * (person % 2), 2 + 4 * (item % 2))
    response = mean + generator.normal(size=20)[person] + generator.normal(0, 0.3, len(item))
    return pd.DataFrame({"participant": person, "item": item, "condition": condition, "response": response})


def test_a_factor_between_people_gets_no_z_scores():
    result = describe(between_people(0))
    assert not {"mean_z", "mean_ridit"} & set(result.tables["conditions"]) and "scores" not in result.tables
    assert [each.code for each in result.warnings] == ["no_scores_between_people"]


@pytest.mark.parametrize("marking", ["level", "empty", "kind"])
def test_shared_fillers_anchor_z_scores_between_people(marking):
    table = between_people(10)
    is_filler = table["condition"] == "filler"
    if marking != "level":
        table["condition"] = table["condition"].mask(is_filler)
    if marking == "kind":
        table["kind"] = np.where(is_filler, "filler", "target")
    z = describe(table).tables["conditions"].set_index("condition")["mean_z"]
    # The fillers' standard deviation is about 2.1.
    assert [z["high"], z["low"]] == pytest.approx([1 / 2.1, -1 / 2.1], abs=0.06)


def test_ratings_in_words_keep_their_words():
    table = pd.DataFrame({"participant": list("aabb"), "response": ["good", "bad", "good", "good"]})
    result = describe(table, order=["bad", "fair", "good"])
    assert result.tables["responses"].set_index("response")["n"].to_dict() == {"bad": 1, "fair": 0, "good": 3}
    assert "from 1 (“bad”) to 3 (“good”), was 2.50" in result.paragraph


def test_unanimous_answers_still_leave_doubt():
    table = pd.DataFrame({"participant": list("aabbcc"), "response": "yes", "correct": "TRUE"})
    summary = describe(table).summary
    assert summary["accuracy"] == summary["accuracy_ci_high"] == 1
    assert 0 < summary["accuracy_ci_low"] < 0.5


def test_z_scores_span_targets_and_fillers_but_not_practice(result):
    rows = MAIN[MAIN["kind"] != "practice"]
    z = rows.groupby("participant")["response"].transform(stats.zscore, ddof=1)
    conditions = result.tables["conditions"].dropna(subset="condition")
    assert list(conditions["mean_z"]) == pytest.approx(list(z.groupby(rows["condition"]).mean()))


@pytest.mark.parametrize(
    ("ridit", "expected"), [("midpoint", [0.25, 0.625, 0.875, 0.5]), ("cumulative", [0.5, 0.75, 1, 1])]
)
def test_ridits_and_a_participant_who_never_varies(ridit, expected):
    table = pd.DataFrame({"participant": list("aaaabb"), "response": [1, 1, 2, 7, 4, 4]})
    result = describe(table, ridit=ridit)
    assert list(result.tables["scores"]["ridit"]) == expected
    assert list(result.tables["scores"]["z"].isna()) == [False, False, False, True]
    assert result.warnings == ["No z-scores for 1 participant whose values never vary."]


def test_a_choice_block_gets_shares_and_accuracy(result):
    right = (TABLE["correct"].dropna() == "1").mean()
    assert list(result.tables["conditions"].query("block == 'pick'")["accuracy"]) == pytest.approx([right])
    shares = result.tables["responses"].query("block == 'pick'").set_index("option")["share"]
    assert shares.to_dict() == pytest.approx({"1": right, "2": 1 - right})
    assert result.tables["positions"]["n"].sum() == 120


def test_triads_give_odd_ones_out_and_similarities():
    trials = ["cat dog car car", "dog car cat car", "car cat bus cat", "bus dog cat dog"]
    table = pd.DataFrame([trial.split() for trial in trials], columns=["a", "b", "c", "response"])
    result = describe(table.assign(participant=list("xyxy")))
    choices = result.tables["choices"].set_index("choice")
    assert list(choices.loc["car", ["offered", "chosen"]]) == [3, 2]
    similarity = result.tables["similarity"].set_index(["choice_1", "choice_2"])["share"]
    assert (similarity["cat", "dog"], similarity["bus", "car"]) == (pytest.approx(2 / 3), 1)

    figure = Figure()
    result.figures["similarity"].draw(figure)
    axes = figure.axes[0]
    across, down = (
        [each.get_text() for each in side] for side in (axes.get_xticklabels(), axes.get_yticklabels())
    )
    assert across == down
    assert axes.images[0].get_array()[down.index("dog"), across.index("cat")] == pytest.approx(2 / 3)


@pytest.mark.parametrize("study", [STUDY, None], ids=["study", "export"])
def test_questionnaires_stand_apart_and_typed_text_is_only_counted(study, result):
    result = result if study else describe(TABLE)
    questions = result.tables["questions"].set_index("question")
    assert questions["n"].to_dict() == {"why": 144, "age": 12, "hand": 12, "comment": 12}
    assert questions.loc["age", "mean"] == 25.5
    assert list(result.tables["answers"].query("response == 'right'")["n"]) == [12]
    assert "secret" not in result.to_json()


def test_an_export_that_went_through_r_gives_the_same_result(result, tmp_path):
    TABLE.to_csv(tmp_path / "r.csv", na_rep="NA")
    again = describe(tmp_path / "r.csv")
    assert again.summary == result.summary
    pd.testing.assert_frame_equal(again.tables["conditions"], result.tables["conditions"])


def test_one_participant_gives_means_without_intervals():
    result = describe(judgments(1).query("block == 'main' and kind == 'target'"), STUDY)
    assert result.to_dict()["summary"]["ci_low"] is None
    assert "[main, targets] No interval for 4 conditions with only one participant." in result.warnings
    assert "nan" not in result.paragraph
    assert b"island" in result.figures["means"].render("svg")


def test_a_factor_may_share_a_name_with_a_result_and_hold_any_text():
    table = pd.DataFrame(
        {"subject": list("abab"), "n": ["$x_", "$x_", "_<b>", None], "response": [1, 3, 5, 7]}
    )
    result = describe(table, by="n")
    conditions = result.tables["conditions"].set_index("item_n")
    assert conditions["mean"].to_dict() == {"$x_": 2, "_<b>": 5}
    assert b"_&lt;b&gt;" in result.figures["means"].render("svg")


def test_figures_name_their_conditions(result):
    assert list(result.figures) == [
        *("means", "z_scores", "responses"),
        *("accuracy_2", "accuracy_by_stimulus_2", "responses_2"),
    ]
    assert b"plain / short" in result.figures["responses"].render("svg")


@pytest.mark.parametrize("levels", [(2, 2, 3), (8, 2), (7, 8), (2, 2, 2, 2)], ids=str)
def test_long_labels_stay_distinct_and_inside_the_figure(levels):
    cells = itertools.product(*map(range, levels))
    table = pd.DataFrame(cells).map("an embedded clause of kind {}".format).rename(columns="f{}".format)
    by = list(table)
    table = pd.concat([table.assign(subject=who, response=table.index + who) for who in (0, 1)])
    drawn = describe(table, by=by).figures["means"]
    with canvas(drawn.size) as figure:
        drawn.draw(figure)
        figure.draw_without_rendering()
        left, bottom, right, top = figure.get_tightbbox().extents
    assert min(left, bottom, drawn.size[0] - right, drawn.size[1] - top) >= 0
    axes = figure.axes[0]
    assert axes.get_position().width > 0.2
    for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
        assert len({tick.get_text() for tick in ticks}) == len(ticks)


def test_an_interaction_puts_each_mean_at_its_levels_and_skips_an_empty_cell():
    table = pd.DataFrame({"a": list("xyy"), "b": ["10", "2", "10"], "response": [1, 4, 7]})
    figure = Figure()
    describe(table, by=["a", "b"]).figures["means"].draw(figure)
    (axes,) = figure.axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["2", "10"]
    means = [list(bars.lines[0].get_ydata()) for bars in axes.containers]
    np.testing.assert_array_equal(means, [[np.nan, 1], [4, 7]])


def test_levels_that_differ_by_a_slip_are_warned_of():
    table = pd.DataFrame({"subject": list("abab"), "condition": ["gap", "gap", "Gap.", "no"], "response": 1})
    assert any("'gap' and 'Gap.' count as different" in each for each in describe(table).warnings)


def test_the_paragraph_gives_each_conditions_figures(result):
    row = result.tables["conditions"].iloc[0]
    assert (
        f"{row['mean']:.2f} (95% CI {row.ci_low:.2f} to {row.ci_high:.2f}) for island/long"
        in result.paragraph
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"by": "gapp"}, "Did you mean 'gap'"), ({"value": "stimulus", "level": "interval"}, "needs numbers")],
)
def test_settings_that_do_not_fit_are_explained(settings, message):
    with pytest.raises(FlorpError, match=re.escape(message)):
        describe(TABLE, STUDY, **settings)


def test_an_export_in_capitals_counts_the_same_rows():
    table = judgments()
    table.loc[table["participant"] == table["participant"][0], "excluded"] = "1"
    loud = table.assign(**{name: table[name].str.title() for name in ("source", "status", "kind")})
    loud = loud.rename(columns={name: name.upper() for name in ("source", "excluded", "kind", "question")})
    assert run_analysis("describe", loud, {}).summary == run_analysis("describe", table, {}).summary


def test_no_z_scores_by_a_condition_that_joins_a_factor_between_people():
    person, item = np.divmod(np.arange(12 * 8), 8)
    condition = np.char.add(np.where(person % 2, "L1_", "L2_"), np.where((person // 2 + item) % 2, "x", "y"))
    rating = 1 + 3 * (person % 2) + np.random.default_rng(1).integers(0, 3, len(item))
    table = pd.DataFrame({"participant": person, "item": item, "condition": condition, "response": rating})
    conditions = run_analysis("describe", table, {}).tables["conditions"]
    assert len(conditions) == 4 and ("mean_z" not in conditions or conditions["mean_z"].isna().all())


def test_the_paragraph_gives_the_share_of_yes_by_condition():
    rows = [(p, c, "Yes" if p < count else "No") for c, count in (("a", 8), ("b", 3)) for p in range(10)]
    paragraph = describe(pd.DataFrame(rows, columns=["participant", "condition", "response"])).paragraph
    assert "The share of “Yes” responses was 55.0% (95% CI" in paragraph
    assert re.search(r"80\.0% \(95% CI [^)]*\) for a and 30\.0% \(95% CI [^)]*\) for b", paragraph)
    assert "clustered by participant" in paragraph


def test_an_interval_stays_on_the_scale():
    given = {"top": [7, 7, 7, 7, 4], "all": [7] * 5, "bottom": [1, 1, 1, 1, 2], "middle": [3, 4, 4, 4, 5]}
    rows = [(person, name, each) for name, own in given.items() for person, each in enumerate(own)]
    table = pd.DataFrame(rows, columns=["participant", "condition", "response"])
    found = describe(table).tables["conditions"].set_index("condition")
    assert found["ci_low"].min() >= 1 and found["ci_high"].max() <= 7
    assert found.loc["top", "ci_low"] < 5 and found.loc["all", "ci_low"] < 7
    assert found.loc["middle", "ci_high"] == pytest.approx(4 + stats.t.ppf(0.975, 4) * 0.1**0.5)


@pytest.mark.parametrize("top", [1, 100])
def test_an_interval_stays_on_a_slider_that_nothing_declares(top):
    given = {"high": [0.99, 0.98, 0.97, 0.96, 0.2], "low": [0.01, 0.02, 0.03, 0.04, 0.8]}
    given["middle"] = [0.4, 0.5, 0.5, 0.5, 0.6]
    rows = [(person, name, top * each) for name, own in given.items() for person, each in enumerate(own)]
    table = pd.DataFrame(rows, columns=["participant", "condition", "response"])
    found = describe(table).tables["conditions"].set_index("condition")[["ci_low", "ci_high"]] / top
    assert 0.95 < found.loc["high", "ci_high"] <= 1 and 0 <= found.loc["low", "ci_low"] < 0.05
    assert found.loc["middle", "ci_high"] == pytest.approx(0.5 + stats.t.ppf(0.975, 4) * 0.001**0.5)


@pytest.mark.parametrize("column", ["rt_ms", "RT", "away_ms", "difference", "difference_ms", "residual_rt"])
def test_only_an_interval_of_times_stops_at_zero(column):
    times = np.array([300, 320, 350, 400, 9000])
    table = pd.DataFrame({"participant": range(5), "condition": "a", column: times})
    (found,) = describe(table, value=column).tables["conditions"].to_dict("records")
    low, high = stats.t.interval(0.95, 4, times.mean(), stats.sem(times))
    assert low < 0 and found["ci_high"] == pytest.approx(high)
    assert found["ci_low"] == pytest.approx(0 if column in ("rt_ms", "RT", "away_ms") else low)
