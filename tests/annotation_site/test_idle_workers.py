"""Without Redis, a worker runs only while there are jobs."""

import os

import psutil
import pytest

from tests.deployment import Deployment, wait_for
from tests.studies import Person, write_study


@pytest.mark.slow
def test_workers_start_only_when_jobs_wait(tmp_path):
    with Deployment(tmp_path, postgres=False, cold=True) as florp:
        florp.run("load", write_study(tmp_path / "small"), "--open")
        florp.serve()
        wait_for((tmp_path / "home/workers").exists, what="the first sweep")

        def workers():
            server = psutil.Process(florp.processes["server"].pid)
            # Only a worker leads a process group.
            return [each for each in server.children() if os.getpgid(each.pid) == each.pid]

        assert not workers()
        with florp.researcher() as api:
            Person(api).complete()
            wait_for(workers, what="a worker")
            wait_for(lambda: api.get("studies/small/analyses").json()["analyses"], what="a result")
