"""What the jobs after one more finish cost, in a small study and in one ten times its size.

    python -m benchmarks.one_more_finish [--finishers 1000]

Everyone is on one list of 40 ratings, under `checks` and `peer_agreement`. The finishers are simulated. Each
queue's jobs run in a process of their own, as in a server.
With FLORP_TEST_DATABASE_URL it runs on PostgreSQL.
Exits 1 if the larger study costs over 15 times the CPU time, or a worker passes 500 MB.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.blocked_answers import BLOCK, ITEMS
from tests.deployment import Deployment
from tests.paths import ROOT
from tests.studies import write_study

MOST_RATIO, MOST_MEGABYTES = 15, 500
RULES = [{"rule": "checks", "min_accuracy": 1}, {"rule": "peer_agreement"}]
FINISH = """
from django.test import Client
from experiments.models.participation import Participation
from tests.studies import Person
Participation.objects.update(source="human")
assert Person(Client()).complete()["status"] == "completed"
"""
# The clock starts once the libraries that every job needs are loaded.
WORK = """
import json, os, resource, sys, time
import analysis.validation.live_verdicts
from django.utils import timezone
from experiments.models.job import Job
from experiments.operations.jobs.limits import exit_after_large_job
from experiments.operations.jobs.running import work_through

def after_a_job():
    global began
    assert not Job.objects.filter(state="failed").values_list("message")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    name = str(Job.objects.filter(state="done").latest("finished_at"))
    print(json.dumps([name, time.process_time() - began, peak]), flush=True)
    began = time.process_time()
    exit_after_large_job()

Job.objects.update(not_before=timezone.now())
began = time.process_time()
work_through({queue!r}, after_a_job=after_a_job)
"""


def cost(finishers: int) -> dict[str, list[float]]:
    """By job, CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as home, Deployment(home, env={"PYTHONPATH": str(ROOT)}) as florp:
        keys = {
            "blocks": [BLOCK | {"checks": "checks.csv"}],
            "participants_per_list": 100_000,
            "validation": RULES,
        }
        florp.run("load", write_study(Path(home, "small"), {"items.csv": ITEMS}, **keys), "--open")
        florp.run("simulate", "small", "--participants", finishers)
        florp.run("manage", "shell", "-v0", "-c", FINISH)
        costs = {}
        for queue in ("validation", "quick"):
            # A worker that has run a large job is replaced, as its supervisor would replace it.
            while lines := florp.run("manage", "shell", "-v0", "-c", WORK.format(queue=queue)).stdout:
                costs |= {name: figures for name, *figures in map(json.loads, lines.splitlines())}
        return costs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--finishers", type=int, default=1000, help="in the smaller study")
    small = parser.parse_args().finishers
    totals, peaks = [], []
    for finishers in (small, 10 * small):
        costs = cost(finishers)
        for job, (seconds, megabytes) in costs.items():
            print(
                f"{finishers:7,} finishers, {job:>20}: {seconds:6.2f} CPU s, {megabytes:4.0f} MB",
                flush=True,
            )
        totals.append(sum(seconds for seconds, _ in costs.values()))
        peaks += [megabytes for _, megabytes in costs.values()]
    print(f"Ratio {totals[1] / totals[0]:.1f}, and at most {max(peaks):.0f} MB")
    return int(totals[1] > MOST_RATIO * totals[0] or max(peaks) > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
