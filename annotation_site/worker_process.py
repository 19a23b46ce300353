"""One process that takes jobs from a queue, and what its supervisor can tell about it from outside."""

import logging
import os
import signal
import time
from contextlib import suppress
from ctypes import c_bool, c_longlong
from functools import partial
from pathlib import Path

import psutil
from django.conf import settings
from django.db import DatabaseError, InterfaceError

from annotation_site.processes import exit_with_parent, spawning
from annotation_site.startup import configure

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.2
IDLE_SECONDS = 30
"""Without Redis, a worker that has had no job for this long exits, which frees its memory."""


def _work(queue: str, spare: bool, job: c_longlong, is_ready: c_bool) -> None:
    exit_with_parent()
    # A separate process group keeps Ctrl-C for the supervisor, which can then kill a job's pool too.
    os.setpgid(0, 0)
    os.nice(5)
    # If memory runs out, Linux should end a job, which is run again, and spare the participants' server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    for library in ("OMP", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    configure()
    from annotation_site.restore_lock import mark_in_use
    from experiments.operations.jobs.limits import exit_after_large_job
    from experiments.operations.jobs.running import work_through

    mark_in_use()
    work = partial(
        work_through, spare=spare, busy_with=partial(setattr, job, "value"), after_a_job=exit_after_large_job
    )
    if settings.REDIS_URL:
        from annotation_site.celery import wake_workers_from_here, work_when_woken

        wake_workers_from_here()
    is_ready.value = True
    if settings.REDIS_URL and not spare:
        return work_when_woken(queue, work)
    last_job = time.monotonic()
    while True:
        try:
            if work(queue):
                last_job = time.monotonic()
        except (DatabaseError, InterfaceError) as error:
            # An exit would count as a crash of the job, which a sweep queues again.
            logger.warning("Jobs wait, because the database cannot be used: %s", error)
            time.sleep(1)
        if spare or time.monotonic() - last_job > IDLE_SECONDS:
            # An orderly exit would wait for the job's process pool, which the supervisor ends.
            os._exit(0)
        time.sleep(LOOK_SECONDS)


def _leave_a_deleted_folder() -> None:
    """No process can be spawned from a working folder that no longer exists."""
    try:
        Path.cwd()
    except FileNotFoundError:
        # The variable may have been relative to that folder.
        os.environ["FLORP_HOME"] = str(settings.FLORP_HOME)
        os.chdir(settings.FLORP_HOME)


class WorkerProcess:
    """A worker. A `spare` one is started for studies that would otherwise wait, and exits afterwards."""

    def __init__(self, queue: str, *, spare: bool = False) -> None:
        self.queue, self.spare = queue, spare
        # Shared memory with no lock, so the supervisor can read it while a job holds the GIL.
        self._job, self._is_ready = spawning.RawValue(c_longlong), spawning.RawValue(c_bool)
        self.process = spawning.Process(target=_work, args=[queue, spare, self._job, self._is_ready])
        _leave_a_deleted_folder()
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
    def is_ready(self) -> bool:
        """Whether it has started up, and can take jobs."""
        return bool(self._is_ready.value)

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
