"""A memory question's time was a column of its answer, and is now in its row."""

import json
import subprocess
import sys

import pytest

from tests.deployment import Deployment

UPGRADE = """
import json, sys
from importlib import import_module
from annotation_site.startup import configure
configure()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

def models_at(name):
    (executor := MigrationExecutor(connection)).migrate([("experiments", name)])
    return executor.loader.project_state(("experiments", name)).apps.all_models["experiments"]

blocks, answers = json.loads(sys.argv[1])
old = {name: model._base_manager for name, model in models_at("0010_results_messages_and_job_calls").items()}
study = old["study"].create(slug="old", definition={})
version = old["version"].create(study=study, number=1, frozen={"blocks": blocks}, task_names=[])
person = old["participation"].create(study=study, version=version, number=1)
for place, (block, rows, time) in enumerate(answers, 1):
    stimulus = old["stimulus"].create(version=version, number=place, block=block, cells={})
    own = {"judgments": rows, "rt_ms": 900, "memory_rt_ms": time, "superseded": place == 2}
    old["answer"].create(participation=person, position=place, stimulus=stimulus, response="", **own)

name = "0011_rows_have_their_own_times"
import_module(f"experiments.migrations.{name}").BATCH = 2
new = models_at(name)["answer"]._base_manager.order_by("position")
print(json.dumps(list(new.values_list("judgments", "rt_ms", "times_shown"))))
"""
BLOCKS = [
    {"name": "consent", "consent": "consent.md"},
    {"name": "guess", "task": "hsp", "follow_up": None},
    {"name": "rate", "task": "likert", "follow_up": {"name": "memory", "task": "forced_choice"}},
    {"name": "later", "task": "likert", "follow_up": {"task": "reading"}},
]
WORD, RECALLED = ["", "knew", None, None, 1, None], ["memory", "rain", 1, 2, 1, None]
LATER = ["follow_up.memory", *RECALLED[1:]]
# The block, the rows and the time that were stored, and the rows afterwards.
ANSWERS = [
    ("guess", [WORD, RECALLED], 400.5, [WORD, [*RECALLED, {"rt_ms": 400.5}]]),
    ("guess", [WORD, [*RECALLED, {"note": "a"}]], 7, [WORD, [*RECALLED, {"note": "a", "rt_ms": 7}]]),
    ("guess", [WORD], None, [WORD]),
    ("guess", [WORD, RECALLED[:5]], None, [WORD, [*RECALLED, {"rt_ms": None}]]),
    ("rate", [RECALLED], None, [RECALLED]),
    ("later", [LATER], 300, [[*LATER, {"rt_ms": 300}]]),
]


@pytest.mark.slow
@pytest.mark.database
def test_each_memory_row_gets_its_time_and_no_other_row_changes(tmp_path):
    stored = json.dumps([BLOCKS, [each[:3] for each in ANSWERS]])
    with Deployment(tmp_path, cold=True) as florp:
        done = subprocess.run([sys.executable, "-c", UPGRADE, stored], env=florp.env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == [[rows, 900, None] for *_, rows in ANSWERS]
