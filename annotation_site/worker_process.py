"""One process that takes jobs from a queue, and what its supervisor can tell about it from outside."""

import logging
import os
import signal
import time
import warnings
from contextlib import suppress
from ctypes import c_longlong
from functools import partial

import psutil
from celery.exceptions import SecurityWarning

from annotation_site.processes import exit_with_parent, spawning
from annotation_site.startup import configure


def _work(queue: str, spare: bool, job: c_longlong) -> None:
    exit_with_parent()
    # A separate process group keeps Ctrl-C for the supervisor, which can then kill a job's pool too.
    os.setpgid(0, 0)
    os.nice(5)
    for library in ("OMP", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Django's checks would import every view, which no worker needs.
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    configure()
    from annotation_site.celery import WAKE_TASK, app, broker_queue, wake_workers_from_here
    from annotation_site.restore_lock import mark_in_use
    from experiments.operations.jobs.limits import exit_after_large_job
    from experiments.operations.jobs.running import work_through

    mark_in_use()
    wake_workers_from_here()
    work = partial(
        work_through, spare=spare, busy_with=partial(setattr, job, "value"), after_a_job=exit_after_large_job
    )
    if spare:
        work(queue)
        # An orderly exit would wait for the job's process pool, which the supervisor ends.
        os._exit(0)

    @app.task(name=WAKE_TASK)
    def wake(queue: str) -> None:
        work(queue)

    logging.getLogger("celery.worker.request").setLevel("ERROR")
    # Celery's warning about root names an option that Florp does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    app.Worker(queues=[broker_queue(queue)], pool_cls="solo", loglevel="WARNING", **options).start()


class WorkerProcess:
    """A worker. A `spare` one is started for studies that would otherwise wait, and exits afterwards."""

    def __init__(self, queue: str, *, spare: bool = False) -> None:
        self.queue, self.spare = queue, spare
        # Shared memory with no lock, so the supervisor can read it while a job holds the GIL.
        self._job = spawning.RawValue(c_longlong)
        self.process = spawning.Process(target=_work, args=[queue, spare, self._job])
        self.process.start()
        assert self.process.pid is not None
        self.pid = self.process.pid
        self.job, self._since = 0, time.monotonic()
        self.unwanted_since: float | None = None
        """When the supervisor found that the worker's job was cancelled."""

    def refresh(self) -> None:
        """Bring `job` up to date: a job's id, 0 when idle, or below 0 while it helps another worker."""
        if (job := self._job.value) != self.job:
            self.job, self._since, self.unwanted_since = job, time.monotonic(), None

    @property
    def busy_seconds(self) -> float:
        return time.monotonic() - self._since if self.job else 0

    def is_suspended(self) -> bool:
        with suppress(psutil.Error):
            return bool(psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)
        return False

    def memory(self) -> int:
        """Return the bytes that the worker and its process pool use."""
        total = 0
        with suppress(psutil.Error):
            for each in [own := psutil.Process(self.pid), *own.children(recursive=True)]:
                with suppress(psutil.Error):
                    total += each.memory_info().rss
        return total

    def kill(self) -> None:
        try:
            os.killpg(self.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            self.process.kill()
        self.process.join()
