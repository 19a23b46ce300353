"""Real workers, and jobs that take too much."""

import os

import pytest

from tests.deployment import Deployment, wait_for
from tests.paths import ROOT
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("job_limits"), pytest.mark.slow, pytest.mark.database]
# Every process of the server imports this, and so knows two more kinds of job.
SITE = """
import ctypes, time
from experiments.operations.jobs.kinds import KINDS, LONG, QUICK, Kind

def hold_the_interpreter(job, context):
    ctypes.PyDLL(None).sleep(job.arguments["seconds"])

def swell(job, context):
    ballast = b"x" * 700 * 2**20
    time.sleep(600)

KINDS["holding"] = Kind("sitecustomize:hold_the_interpreter", LONG)
KINDS["swelling"] = Kind("sitecustomize:swell", QUICK)
"""
QUEUE = """
from experiments.models.study import Study
from experiments.operations.jobs.queueing import enqueue
one, other = Study.objects.order_by("pk")
print(enqueue(one, "holding", arguments={"seconds": 3600}), enqueue(one, "swelling"))
print(enqueue(other, "holding", arguments={"seconds": 0}, delay=5))
"""


def test_a_job_that_never_yields_keeps_its_heartbeat_holds_up_no_other_study_and_is_stopped(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SITE)
    paths = os.pathsep.join([str(tmp_path), str(ROOT)])
    limits = {"PYTHONPATH": paths, "FLORP_JOB_HOURS": "0.0125", "FLORP_JOB_MEMORY_MB": "600"}
    with Deployment(tmp_path, env=limits) as florp:
        for slug in ("one", "other"):
            florp.run("load", write_study(tmp_path / slug, slug=slug))
        florp.serve()
        with florp.researcher() as api:
            endless, swelling, brief = florp.run("manage", "shell", "-v0", "-c", QUEUE).stdout.split()

            def ended(job):
                return wait_for(lambda: (now := api.get(f"jobs/{job}").json())["finished_at"] and now)

            assert "as a job may take 600 MB" in ended(swelling)["message"]
            assert "stopped after 0.0125 hours" in ended(endless)["message"]
            assert ended(endless)["attempts"] == ended(swelling)["attempts"] == 1
            assert (
                ended(brief)["state"] == "done"
                and ended(brief)["finished_at"] < ended(endless)["finished_at"]
            )
        florp.kill("server")
        if florp.postgres:
            assert (
                "is using this"
                in florp.run("restore", florp.run("backup").stdout.strip(), "--overwrite", check=False).stderr
            )
