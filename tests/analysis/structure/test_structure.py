"""Mean ratings, their clusters and their components."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import florp
from analysis.base import Context
from analysis.design import QuestionDesign, Scale, StudyDesign
from analysis.runner import run_analysis
from replications.subjects.structure import replicate
from tests.analysis.structure import simulated
from tests.paths import SHARED, needs_shared


def test_clusters_are_the_kinds_that_were_planted():
    result = florp.analyze("structure", simulated.acceptability())
    rows, columns = result.tables["rows"], result.tables["columns"]
    assert sorted(rows["row"].str[:-1].groupby(rows["cluster"]).agg(" ".join)) == [
        "love love love",
        "say say say",
        "want want want",
    ]
    assert sorted(columns["column"].str[-1].groupby(columns["cluster"]).agg(sorted)) == [
        ["0", "1"],
        ["2", "3"],
        ["4", "5"],
    ]
    assert list(result.tables["matrix"]["row"]) == list(rows["row"])
    assert "{say0, say1, say2}" in result.paragraph and not result.warnings


def test_components_agree_with_scikit_learn():
    table = simulated.acceptability()
    means = table.pivot_table(index="verb", columns="frame", values="response")
    reference = PCA().fit(standard := (means - means.mean()) / means.std())
    result = florp.analyze("structure", table)
    assert list(result.tables["components"]["eigenvalue"]) == pytest.approx(reference.explained_variance_)
    scores = result.tables["rows"].set_index("row").loc[means.index].filter(like="pc")
    assert np.abs(scores.to_numpy()) == pytest.approx(np.abs(reference.transform(standard)))
    assert result.summary["components_95"] == PCA(0.95).fit(standard).n_components_


@pytest.mark.parametrize("score", ["z", "ridit"])
def test_scores_undo_how_a_rater_uses_the_scale(score):
    table = simulated.acceptability()
    stretched = table.assign(
        response=table["response"].mask(table["participant"] == "p0", table["response"] * 9)
    )
    one, other = (
        florp.analyze("structure", each, score=score).tables["cells"] for each in (table, stretched)
    )
    assert list(one["mean"]) == pytest.approx(list(other["mean"]))
    assert one["mean"].mean() == pytest.approx({"z": 0, "ridit": 0.5}[score])


@pytest.mark.parametrize(("high", "low", "option"), [("Yes", "no", 2), ("Odd", "fine", 1)])
def test_two_answers_give_the_share_of_yes_or_else_of_the_first_option(high, low, option):
    table = simulated.acceptability().sample(frac=1, random_state=0)
    good = table["response"] > 5
    answers = {"response": np.where(good, high, low), "option": np.where(good, option, 3 - option)}
    result = florp.analyze("structure", table.assign(**answers))
    assert list(result.tables["cells"]["mean"]) == list(good.groupby([table["verb"], table["frame"]]).mean())
    assert result.warnings == [f"The answer '{high.lower()}' counts as 1, and '{low}' as 0."]


def test_gaps_and_constant_columns_are_reported():
    table = simulated.acceptability().query("verb != 'say0' or frame != 'frame 0'")
    table.loc[table["frame"] == "frame 5", "response"] = 7
    result = florp.analyze("structure", table.drop(columns="participant"))
    assert result.tables["matrix"].isna().sum().sum() == 1 and result.summary["raters"] is None
    assert result.tables["columns"].set_index("column")["pc1"].isna().sum() == 1
    assert "no rating in 1 cell" in result.warnings[0] and "'frame 5'" in result.warnings[1]


def test_fillers_count_towards_scores_but_not_as_cells():
    targets = simulated.acceptability().assign(block="main", kind="target")
    fillers = targets.assign(kind="filler", response=1)
    practice = targets.assign(kind="practice", response=100)
    cells = florp.analyze("structure", pd.concat([practice, targets, fillers]), score="z").tables["cells"]
    own = pd.concat([targets, fillers]).groupby("participant")["response"]
    expected = ((targets.groupby("participant")["response"].mean() - own.mean()) / own.std()).mean()
    assert set(cells["n"]) == {4} and cells["mean"].mean() == pytest.approx(expected)


def test_a_studys_two_factors_are_the_rows_and_columns():
    table = simulated.acceptability().rename(columns={"verb": "length", "frame": "gap"})
    question = QuestionDesign("main", "", Scale("ordinal"), ("length", "gap"))
    context = Context(StudyDesign("gaps", "Gaps", (question,), pd.DataFrame(), 4, 1))
    result = run_analysis("structure", table.assign(block="main", kind="target"), {}, context=context)
    assert (result.settings["row"], result.settings["column"]) == ("length", "gap")
    assert (result.summary["rows"], result.summary["columns"]) == (9, 6)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda table: table.rename(columns={"frame": "context"}), {}, "--column"),
        (lambda table: table, {"row": "frame", "column": "frame"}, "both --row and --column"),
        (lambda table: table.assign(frame=table["verb"]), {}, "crossed"),
        (lambda table: table.assign(response=4), {}, "nothing to cluster"),
        (lambda table: table.assign(response="good"), {}, "needs numbers"),
        (lambda table: table.assign(response=["yes", "no", "maybe"] * 72), {}, "needs numbers"),
        (lambda table: table.drop(columns="participant"), {"score": "z"}, "--rater"),
        (lambda table: pd.concat([table] * 10).assign(verb=range(2160)), {}, "2,000 is the limit"),
    ],
)
def test_what_cannot_be_a_matrix_is_refused(change, settings, message):
    with pytest.raises(florp.FlorpError, match=message):
        florp.analyze("structure", change(simulated.acceptability()), **settings)


@pytest.mark.slow
def test_every_figure_is_drawn_with_labels_as_text():
    table = simulated.acceptability().replace({"say0": "$x^$"})
    pictures = {name: each.render() for name, each in florp.analyze("structure", table).figures.items()}
    assert [name for name, svg in pictures.items() if b"$x^$" in svg] == [
        "heat_map",
        "row_tree",
        "row_components",
    ]


@needs_shared
@pytest.mark.slow
def test_whites_figures_are_replicated():
    figures = list(replicate(SHARED))
    assert len(figures) > 10 and not [figure for figure in figures if not figure.holds]
