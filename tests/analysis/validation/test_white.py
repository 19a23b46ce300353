"""The exclusions of White (2015), from his data."""

import json

import pandas as pd
import pytest

from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis
from florp.cli.main import main
from tests.analysis.validation.finishers import rule
from tests.paths import SHARED, needs_shared

pytestmark = needs_shared
DATA = SHARED / "data" / "white2015"


def test_the_command_keeps_the_submissions_that_the_authors_analysed(capsys):
    data, settings = DATA / "acceptability_judgments.csv", SHARED / "settings" / "white-validation.yaml"
    arguments = ["analyze", "validation", data, "--settings", settings, "--where", "degree_frame=0", "--json"]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))
    excluded = pd.DataFrame(json.loads(capsys.readouterr().out)["tables"]["excluded"])
    rows = pd.read_csv(data, dtype="str")
    kept = set(rows["submission"]) - set(excluded["participation"])
    assert kept == set(rows["submission"][rows["authors_analysed"] == "1"])
    assert (len(kept), len(excluded), (excluded["rule"] == "peer_agreement").sum()) == (86, 10, 2)


def test_norming_loses_four_people_to_memory_and_six_trials_to_speed():
    times = [rule("rt_median"), rule("rt_spread", side="low"), rule("rt_trial")]
    rules = [rule("checks", column="memory_correct", min_accuracy=0.8), *times]
    settings = {"participation": "submission", "rules": rules}
    summary = run_analysis("validation", DATA / "hsp_norming_responses.csv", settings).summary
    assert [summary[name] for name in ("excluded", "excluded_trials", "judgments_kept")] == [4, 6, 26_953]


def test_the_spatial_experiment_keeps_125412_ratings():
    formula = "correct ~ lexical*informativity*training_size + (1|participant) + (1|verb)"
    settings = {
        "participation": "submission",
        "rules": [rule("accuracy_model", formula=formula, allow_slips=False)],
    }
    dinner = Selection({"context": ["dinner"]})
    memory = run_analysis("validation", DATA / "spatial_memory.csv.gz", settings, selection=dinner)
    summary, people, ratings_a_submission = memory.summary, memory.tables["participations"], 62
    assert (summary["participants_excluded"], summary["excluded"] * ratings_a_submission) == (25, 9920)

    ratings = pd.read_csv(DATA / "spatial_judgments.csv.gz", usecols=["participant", "submission", "rt_ms"])
    ratings = ratings[
        ratings["submission"].astype(str).isin(people["participation"][people["verdict"] == "kept"])
    ]
    profiles = [rule("rt_median", weighted=True), rule("rt_spread", weighted=True)]
    rules = [rule("rt_floor", min_ms=1), *profiles, rule("rt_trial")]
    result = run_analysis("validation", ratings, {"rules": rules})
    assert list(result.tables["counts"]["excluded"]) == [0, 9, 11, 0]
    assert (result.tables["counts"]["excluded_trials"].iloc[-1], result.summary["judgments_kept"]) == (
        685,
        125_412,
    )
