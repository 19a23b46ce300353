"""What a process puts off at its start, or skips at its exit, must change nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.deployment import Deployment
from tests.studies import write_study

SETTINGS_IN_TWO_THREADS = """
import gc, time
from concurrent.futures import ThreadPoolExecutor
import annotation_site.asgi
import ast

def parse(depth):
    return parse(depth - 1) if depth else [ast.parse("a = [(1, 2)]\\n" * 200) for _ in range(5)]

# A finalizer can let another thread run in the middle of a parse.
gc.callbacks.append(lambda *_: time.sleep(0.001))
with ThreadPoolExecutor(2) as threads:
    list(threads.map(parse, [0, 20]))
"""


@pytest.mark.slow
def test_two_first_requests_can_read_descriptions_of_settings_at_once(tmp_path):
    env = os.environ | {"FLORP_HOME": str(tmp_path), "DATABASE_URL": "", "REDIS_URL": ""}
    done = subprocess.run([sys.executable, "-c", SETTINGS_IN_TWO_THREADS], env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.slow
def test_after_a_command_the_databases_own_file_holds_everything(tmp_path):
    with Deployment(tmp_path, postgres=False, cold=True) as florp:
        florp.run("load", write_study(tmp_path / "small"))
    copy = shutil.copy(tmp_path / "home/florp.sqlite3", tmp_path)
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT slug FROM experiments_study").fetchall() == [("small",)]
