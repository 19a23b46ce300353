"""Each loop that is timed is refused near its start, once its pace shows that it cannot end in time."""

from itertools import combinations, count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.runner import run_analysis
from analysis.snacs.inventory import built_in
from analysis.snacs.tagging.tagger import train_tagger
from experiments.operations.data.simulation_job import simulation_job
from experiments.operations.jobs.limits import refuse_if_too_costly
from experiments.operations.model_respondents.grid import Grid
from experiments.operations.model_respondents.request import RequestedRuns
from tests.analysis.snacs.tagging import corpora

RANDOM = np.random.default_rng(1)
PAIRS = pd.DataFrame(combinations([f"w{each}" for each in range(30)], 2), columns=["first", "second"])
PAIRS["similarity"] = RANDOM.random(len(PAIRS))
GUESSES = pd.DataFrame({"item": range(24)}).merge(pd.DataFrame({"participant": range(4)}), "cross")
GUESSES = GUESSES.assign(correct=RANDOM.integers(2, size=96), response="word", verb=GUESSES["item"] % 3)
LABELS = pd.DataFrame({"sent_id": "s1", "token_id": [1, 1, 2, 2], "annotator": [*"abab"]})
LABELS = LABELS.assign(role=["Goal", "Goal", "Time", "Locus"], function="Locus")


def analysis(name, table, **settings):
    return lambda study, context: run_analysis(
        name, table, settings, context=context, open_table=lambda *_: table
    )


def simulation(study, context):
    simulation_job(SimpleNamespace(study=study, arguments={"total": 20}), context)


def tagger(method):
    def train(study, context):
        pytest.importorskip("torch")
        sentences, model = corpora.with_trees(corpora.training()), "sentence-transformers/all-MiniLM-L6-v2"
        train_tagger(
            method, sentences, built_in(), model=model, progress=context.progress, expect=context.expect
        )

    return train


def lstm(study, context):
    pytest.importorskip("torch")
    grid = Grid(study, RequestedRuns(models=["lstm"]), training="We come home and they go out.\n" * 200)
    list(grid.run(context.progress, context.expect))


@pytest.mark.parametrize(
    "work",
    [
        pytest.param(analysis("norming_models", GUESSES, trees=10), id="forests"),
        pytest.param(analysis("compare_spaces", PAIRS, other="other", permutations=100_000), id="Mantel"),
        pytest.param(analysis("snacs_agreement", LABELS), id="snacs_agreement"),
        simulation,
        pytest.param(lstm, marks=pytest.mark.slow),
        pytest.param(tagger("bilstm"), id="bilstm", marks=pytest.mark.slow),
        pytest.param(tagger("transformer"), id="transformer", marks=pytest.mark.slow),
    ],
)
def test_a_loop_is_refused_before_the_limit_would_stop_it(load_study, monkeypatch, settings, work):
    hours, settings.FLORP_JOB_HOURS = count(step=3600), 5
    # Each stretch of the loop takes an hour.
    monkeypatch.setattr("analysis.costs.time", SimpleNamespace(thread_time=lambda: next(hours)))
    study = load_study()
    with pytest.raises(FlorpError, match="hours or more, and a job may run for 5"):
        work(study, Context(expect=refuse_if_too_costly))
    assert next(hours) < 10 * 3600 and not study.participations.exists()
