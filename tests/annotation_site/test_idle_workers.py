"""Without Redis, a worker runs only while there are jobs."""

import errno
import os
import sys
from pathlib import Path

import psutil
import pytest

from annotation_site import workers
from experiments.operations.jobs.kinds import QUEUES
from experiments.operations.jobs.queueing import enqueue
from tests.deployment import Deployment, wait_for
from tests.studies import Person, write_study


@pytest.mark.slow
def test_workers_start_only_when_jobs_wait(tmp_path):
    with Deployment(tmp_path, postgres=False, cold=True) as florp:
        florp.run("load", write_study(tmp_path / "small"), "--open")
        florp.serve()
        wait_for((tmp_path / "home/workers").exists, what="the first sweep")

        def running():
            server = psutil.Process(florp.processes["server"].pid)
            # Only a worker leads a process group.
            return [each for each in server.children() if os.getpgid(each.pid) == each.pid]

        assert not running()
        with florp.researcher() as api:
            Person(api).complete()
            wait_for(running, what="a worker")
            wait_for(lambda: api.get("studies/small/analyses").json()["analyses"], what="a result")
        if sys.platform == "linux":
            assert "1000\n" in {Path(f"/proc/{each.pid}/oom_score_adj").read_text() for each in running()}


@pytest.mark.slow
def test_jobs_run_after_the_folder_that_the_server_started_in_is_deleted(tmp_path):
    with Deployment(tmp_path, postgres=False, cold=True) as florp:
        florp.run("load", write_study(tmp_path / "small"), "--open")
        with florp.researcher() as api:
            florp.folder, florp.env["FLORP_HOME"] = tmp_path / "download", "../home"
            florp.folder.mkdir()
            florp.serve()
            florp.folder.rmdir()
            Person(api).complete()
            wait_for(
                lambda: (
                    "Error" in florp.log.read_text() or api.get("studies/small/analyses").json()["analyses"]
                ),
                what="a result",
            )
        assert "Error" not in florp.log.read_text()


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_cannot_start_is_tried_again_and_is_no_sign_of_life(
    load_study, monkeypatch, caplog, tmp_path
):
    def without_memory(queue, spare=False):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    monkeypatch.setattr(workers, "WorkerProcess", without_memory)
    monkeypatch.setenv("FLORP_HOME", str(tmp_path))
    supervisor = workers.Supervisor(list(QUEUES))
    supervisor.check_once()
    (sign,) = (tmp_path / "workers").iterdir()
    sign.unlink()
    enqueue(load_study(), "validation")
    supervisor.check_once()
    supervisor.check_once()
    assert caplog.text.count("Cannot allocate memory") == 2 and not sign.exists()


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_dies_as_it_starts_is_no_sign_of_life(load_study, monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("FLORP_HOME", str(tmp_path))
    # A new process reads the settings again, and refuses this.
    monkeypatch.setenv("FLORP_JOB_HOURS", "many")
    enqueue(load_study(), "validation")
    supervisor = workers.Supervisor(list(QUEUES))
    try:
        wait_for(lambda: supervisor.check_once() or "died" in caplog.text, what="the worker's death")
    finally:
        supervisor.stop_workers()
    assert not (tmp_path / "workers").exists()
