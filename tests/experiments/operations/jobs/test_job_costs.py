"""Jobs that could not end within their limits are refused early, and those that could are not."""

import time
import tracemalloc
import weakref
from itertools import product

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from analysis.base import Context
from analysis.costs import Cost
from analysis.errors import FlorpError
from analysis.registry import get_analysis
from analysis.runner import run_analysis
from experiments.models.job import Job
from experiments.operations.jobs.limits import give_back_memory, refuse_if_too_costly
from experiments.operations.jobs.running import work_through
from tests.skips import needs_models

pytestmark = pytest.mark.any_database
FORMULA = "response ~ a + (1 | participant) + (1 | item)"
POWER = {"factors": ["a"], "effects": {"a": 0.5}, "participants": [4, 8], "items": [6]}
ALPHA = {"measure": "alpha", "level": "interval"}


def crossed(people, items, each):
    random = np.random.default_rng(1)
    person = np.repeat(np.arange(people), each)
    item = np.concatenate([random.choice(items, each, replace=False) for _ in range(people)])
    response = random.normal(size=people)[person] + random.normal(size=items)[item]
    table = pd.DataFrame({"participant": person, "item": item, "a": (person + item) % 2}).map("x{}".format)
    return table.assign(response=response + random.normal(size=len(table)))


def verbs_by_frames(column, low, high):
    table = pd.DataFrame(product("pq", "uvw", "fgh"), columns=["participant", "verb", "frame"])
    return table.assign(**{column: np.random.default_rng(1).integers(low, high, len(table))})


RATINGS, COUNTS = verbs_by_frames("response", 1, 6), verbs_by_frames("count", 10, 60)


@pytest.fixture
def ask(researcher, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr("analysis.parallel.process_map", map)

    def ask(name, table, asked):
        file = SimpleUploadedFile("table.csv", table.to_csv(index=False).encode())
        upload = researcher.post("/api/v1/uploads", {"file": file}).json()["id"]
        body = {"analysis": name, **asked}
        return researcher.post(f"/api/v1/uploads/{upload}/analyses", body, content_type="application/json")

    return ask


def outcome(reply):
    work_through("quick")
    work_through("long")
    return Job.objects.get(pk=reply.json()["id"])


@pytest.mark.parametrize(
    ("name", "asked"),
    [("mixed", {"formula": FORMULA, "bootstrap": 100_000}), ("power", POWER | {"simulations": 100_000})],
)
def test_settings_that_no_table_could_afford_make_no_job(ask, settings, name, asked):
    settings.FLORP_JOB_HOURS = 0.001
    reply = ask(name, crossed(6, 6, 6), asked)
    assert reply.status_code == 400 and "a job may run for 0.001" in reply.json()["detail"]
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("name", "size", "asked", "hours"),
    [
        ("mixed", (40, 24, 24), {"formula": FORMULA, "bootstrap": 50_000}, 0.003),
        ("power", (6, 6, 6), POWER | {"simulations": 10_000}, 0.003),
        ("agreement", (200, 3000, 100), ALPHA | {"resamples": 100_000}, 0.0002),
    ],
)
def test_a_loop_whose_pace_cannot_end_in_time_is_refused_near_its_start(
    ask, settings, name, size, asked, hours
):
    """Each would take about ten times its limit, so a quick machine refuses it too."""
    settings.FLORP_JOB_HOURS = hours
    job = outcome(ask(name, crossed(*size), asked))
    assert (job.state, job.said.code) == ("failed", "job_too_long")


@pytest.mark.parametrize(
    ("name", "table", "asked", "megabytes"),
    [
        ("mixed", crossed(1100, 1000, 10), {"formula": FORMULA}, 20),
        ("projection", RATINGS, {"features": "1-40", "chains": 32, "sweeps": 1000}, 20),
    ],
)
def test_work_that_cannot_fit_in_memory_is_refused_unbegun(ask, settings, name, table, asked, megabytes):
    settings.FLORP_JOB_MEMORY_MB = megabytes
    job = outcome(ask(name, table, asked))
    assert job.said.code == "job_too_large" and f"or more, and a job may take {megabytes} MB" in job.message


@needs_models
def test_a_model_too_large_to_load_is_refused(load_study, researcher, settings, monkeypatch, tmp_path):
    import torch

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("FLORP_MODELS", str(tmp_path))
    (tmp_path / "large").mkdir()
    (tmp_path / "large" / "model.safetensors").write_bytes(bytes(3 * 2**20))
    load_study()
    settings.FLORP_JOB_MEMORY_MB = 1
    researcher.post("/api/v1/studies/small/models", {"models": ["large"]}, content_type="application/json")
    work_through("long")
    assert Job.objects.get(kind="asking").said.code == "job_too_large"


def test_work_that_several_machines_could_share_is_not_refused(load_study, settings, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    study, cost = load_study(), Cost(shared_seconds=3 * 12 * 3600)
    for worker in ("one:1", "other:1"):
        study.jobs.create(kind="analysis", state="done", worker=worker, started_at=timezone.now())
    settings.REDIS_URL = ""
    with pytest.raises(FlorpError, match="18 hours or more"):
        refuse_if_too_costly(cost)
    settings.REDIS_URL = "redis://unused"
    refuse_if_too_costly(cost)


@pytest.mark.parametrize(
    ("name", "table", "asked"),
    [
        ("mixed", crossed(4, 4, 3), {"formula": "response ~ 1 + (1 | participant)", "bootstrap": 400}),
        ("power", crossed(6, 6, 6), POWER | {"simulations": 100}),
        ("agreement", crossed(50, 200, 40), ALPHA | {"resamples": 10_000}),
        ("projection", RATINGS, {"features": "1", "chains": 1, "sweeps": 2000}),
        ("bootstrapping", COUNTS, {"features": "1", "chains": 1, "sweeps": 4000, "curve": 0}),
    ],
)
def test_no_expected_time_passes_the_time_taken(name, table, asked):
    costs, began = [get_analysis(name).settings(**asked).least_cost()], time.thread_time()
    run_analysis(name, table, asked, context=Context(expect=costs.append))
    assert max(max(each.seconds, each.shared_seconds) for each in costs) < time.thread_time() - began


def test_the_memory_expected_of_a_mixed_model_is_less_than_it_takes():
    costs = []

    def measure_from_here(cost):
        costs.append(cost)
        tracemalloc.start()

    try:
        run_analysis(
            "mixed", crossed(1100, 1000, 10), {"formula": FORMULA}, context=Context(expect=measure_from_here)
        )
        assert 20 * 2**20 < costs[0].memory < tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_process_frees_what_only_refers_to_itself(monkeypatch):
    monkeypatch.setattr("experiments.operations.jobs.limits.WORTH_FREEING", 0)
    circle = Job()
    circle.itself, left = circle, weakref.ref(circle)
    del circle
    give_back_memory()
    assert left() is None
