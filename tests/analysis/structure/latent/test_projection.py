"""The projection analysis, as a researcher runs it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.runner import run_analysis
from analysis.structure.features import read_features
from replications.known_features import simulated_ratings

SMALL = simulated_ratings(rows=6, columns=5, count=2, raters=4, seed=0).table


def project(table=SMALL, context=None, **settings):
    return run_analysis(
        "projection",
        table,
        {"features": 2, "chains": 2, "sweeps": 40, "disputed": "keep"} | settings,
        context=context,
    )


@pytest.mark.slow
def test_known_features_are_recovered_and_waic_stops_improving_at_their_number():
    data = simulated_ratings(rows=20, columns=16, count=3, raters=8, seed=1)
    right, correlation = data.recovered(project(data.table, features=3, sweeps=400).tables)
    assert right >= 0.95 and correlation > 0.9
    waic = project(data.table, features="2-4", sweeps=400).tables["waic"].set_index("features")["waic"]
    assert waic[2] - waic[3] > 100 and waic[3] - waic[4] < 20


def test_the_command_saves_tables_and_figures(florp, tmp_path, monkeypatch):
    monkeypatch.setattr("florp.analyzing.process_map", map)
    SMALL.set_axis(["Word", "Context", "Judge", "Rating"], axis=1).to_csv(
        tmp_path / "r.csv", sep=";", index=False
    )
    flags = "--row word --column context --rater judge --value rating --features 1-2 --sweeps 40 --json"
    status, out, _ = florp("analyze", "projection", tmp_path / "r.csv", *flags.split())
    result = json.loads(out)
    waic = pd.DataFrame(result["tables"]["waic"])
    assert status == 0 and list(waic["features"]) == [1, 2] and (waic["se"] > 0).all()
    assert list(waic["waic"]) == pytest.approx(list(-2 * (waic["lppd"] - waic["penalty"])))
    assert result["summary"]["lowest_waic_features"] == waic["features"][waic["waic"].idxmin()]
    assert {"row", "feature", "probability", "present"} <= set(result["tables"]["features"][0])
    assert {"feature", "column", "loading"} <= set(result["tables"]["loadings"][0])


def test_the_fewest_features_that_waic_cannot_tell_from_the_lowest_are_chosen():
    results = (project(features="1-4", sweeps=100, seed=seed) for seed in range(1, 9))
    result = next(
        each for each in results if each.tables["waic"].eval("0 < difference < difference_se").any()
    )
    near = result.tables["waic"].query("difference <= 2 * difference_se")
    assert result.summary["features"] == near["features"].min() < result.summary["lowest_waic_features"]
    assert result.tables["features"]["feature"].max() == result.summary["features"]
    lowest = project(features="1-4", sweeps=100, seed=result.seed, choose="lowest")
    assert lowest.summary["features"] == result.summary["lowest_waic_features"]


def test_features_on_which_the_chains_disagree_are_no_finding():
    table = simulated_ratings(rows=14, columns=10, count=6, raters=6, seed=0).table
    kept, result = (project(table, features=8, chains=3, disputed=each) for each in ("keep", "omit"))
    overview = kept.tables["overview"]
    disputed = set(overview["feature"][overview["agreement"] < 0.8])
    assert disputed and not result.summary["converged"]
    assert set(result.tables["overview"]["feature"]) == set(range(1, 9)) - disputed
    for name, column in (("features", "present"), ("loadings", "loading")):
        rows = result.tables[name]
        assert rows[column].isna().equals(rows["feature"].isin(disputed))
    assert f"disagreed on {len(disputed)} of the 8 features" in result.paragraph
    assert all(content for _, content in result.files())
    with pytest.raises(FlorpError, match="disagree on some of its features"):
        read_features(result.tables["features"], [])


def test_labels_in_figures_stay_text():
    figures = project(SMALL.replace("v000", "$a_$"), features="1,2").figures
    assert set(figures) == {"features", "loadings", "chains", "waic"}
    assert b"$a_$" in figures["features"].render() and all(each.render() for each in figures.values())


def test_a_result_depends_on_the_seed_and_not_on_how_the_work_is_shared(monkeypatch):
    def elsewhere(function, arguments):
        return [function(pickle.loads(pickle.dumps(each))) for each in arguments]

    def waic(result):
        return result.tables["waic"]["waic"].iloc[-1]

    alone = waic(project())
    assert waic(project(seed=2)) != alone
    monkeypatch.setattr("analysis.structure.latent.fitting.WORK_PER_CALL", 1)
    shuffled = SMALL.sample(frac=1, random_state=0)
    assert waic(project(shuffled, Context(map=elsewhere), features="1-2")) == alone


def test_one_chain_claims_no_convergence():
    result = project(chains=1)
    assert result.to_dict()["summary"]["agreement"] is None and result.summary["converged"] is None
    assert "One chain cannot show" in result.warnings[0]


def test_gaps_and_a_code_for_missing_are_pointed_out():
    table = SMALL.query("not (verb == 'v001' and frame == 'f002')").astype("str")
    table.loc[0, "response"], table.loc[1, "verb"] = "-99", ""
    with pytest.raises(FlorpError, match="Row 0 of 'response' holds -99"):
        project(table)
    result = project(table[1:])
    assert result.summary["ratings"] == len(table) - 2 and np.isfinite(result.summary["waic"])
    assert "1 rating for empty cells in 'verb'" in result.warnings[0]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (SMALL, {"features": "0"}, "from 1 to 40"),
        (SMALL, {"features": "5-2"}, "smaller end first"),
        (SMALL, {"features": "many"}, "a range such as 1-15"),
        (SMALL, {"row": "word"}, "with --row"),
        (SMALL, {"row": "frame"}, "four different columns"),
        (SMALL.assign(verb="think"), {}, "has 1 level"),
        (SMALL.assign(response=4), {}, "1 different value"),
        (SMALL.assign(response=range(len(SMALL))), {}, "Round a slider"),
        (SMALL.assign(participant=""), {}, "'participant' is empty"),
    ],
)
def test_what_cannot_be_modelled_is_refused(table, settings, message):
    with pytest.raises(FlorpError, match=message):
        project(table, **settings)


def test_yes_and_no_are_a_scale_and_a_block_without_rows_and_columns_is_passed_over():
    accepted = SMALL["response"] > SMALL["response"].median()
    words = SMALL.assign(response=accepted.map({True: "Yes", False: "No"}), block="ratings", kind="target")
    triads = pd.DataFrame({"participant": ["a"], "response": ["think"], "block": "triads", "kind": "target"})
    typed = project(pd.concat([triads, words], ignore_index=True))
    assert typed.summary["waic"] == project(SMALL.assign(response=accepted.astype(int))).summary["waic"]
