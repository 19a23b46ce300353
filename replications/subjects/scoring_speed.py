"""Scoring ProSPer's items beside minicons, which is installed into a temporary folder."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from replications.subject import Figure

BENCHMARK = Path(__file__).resolve().parents[2] / "benchmarks" / "language_models.py"
PEER = ["minicons==0.3.39", "wonderwords"]


def replicate(shared: Path) -> Iterator[Figure]:
    items = shared / "studies" / "prosper-annotated" / "items.csv"
    with TemporaryDirectory() as peer:
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", peer, *PEER], check=True
        )
        done = subprocess.run(
            [sys.executable, BENCHMARK, items, "--all"],
            env=os.environ | {"PYTHONPATH": peer},
            capture_output=True,
            text=True,
            check=False,
        )
    # It also exits with 1 when a target is missed, which the figures show.
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise RuntimeError(f"The benchmark failed: {done.stderr.strip()[-500:]}")
    for run in pd.read_csv(StringIO(done.stdout)).itertuples():
        name = f"{run.kind}, {run.contender}"
        yield Figure(f"{name}: peak MB", None, run.megabytes)
        if run.contender != "florp":
            bounds = (3, math.inf) if run.contender == "minicons" else None
            yield Figure(f"{name}: time over Florp's", None, run.times_florp, digits=1, bounds=bounds)
            yield Figure(f"{name}: largest gap in scores", 0, run.largest_gap, 1e-3, 5)
            yield Figure(f"{name}: other choices", 0, run.other_choices)
