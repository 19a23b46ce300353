"""Keeping Celery workers running, and their jobs moving."""

import logging
import os
import signal
import threading
import time
import warnings
from multiprocessing.process import BaseProcess

from celery.exceptions import SecurityWarning
from django.db import DatabaseError, close_old_connections

from annotation_site.home import note_worker_is_alive
from annotation_site.processes import exit_with_parent, spawning
from annotation_site.startup import configure

logger = logging.getLogger(__name__)
SWEEP_SECONDS = 1
WAKE_AGAIN_SECONDS = 5


def _work(queue: str) -> None:
    exit_with_parent()
    # Its own group keeps Ctrl-C for the supervisor, and lets that end a job's process pool too.
    os.setpgid(0, 0)
    os.nice(5)
    for library in ("OMP", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    configure()
    from annotation_site.celery import app, broker_queue, wake_workers_from_here

    wake_workers_from_here()
    logging.getLogger("celery.worker.request").setLevel("ERROR")
    # Celery's warning about root names an option that Florp does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    app.Worker(queues=[broker_queue(queue)], pool_cls="solo", loglevel="WARNING", **options).start()


class Supervisor:
    """One worker process for each entry of `queues`, started again whenever it dies."""

    def __init__(self, queues: list[str]) -> None:
        self.queues = queues
        self.stopping = threading.Event()
        self._children: dict[int, BaseProcess] = {}
        self._woken: dict[str, float] = {}

    def run(self) -> None:
        try:
            while not self.stopping.is_set():
                self._tend()
                self.stopping.wait(SWEEP_SECONDS)
        finally:
            for child in self._children.values():
                self._bury(child, crashed=False)

    def _tend(self) -> None:
        from annotation_site.celery import wake
        from experiments.operations.jobs.sweeping import sweep

        for slot, queue in enumerate(self.queues):
            if (child := self._children.get(slot)) and not child.is_alive():
                logger.warning("The worker for %s jobs died, and is started again.", queue)
                self._bury(self._children.pop(slot), crashed=True)
            if slot not in self._children:
                self._children[slot] = child = spawning.Process(target=_work, args=[queue])
                child.start()
        try:
            close_old_connections()
            waiting = sweep()
        except DatabaseError as error:
            logger.warning("Jobs wait, because the database cannot be reached: %s", error)
            return
        note_worker_is_alive()
        self._woken = {queue: when for queue, when in self._woken.items() if queue in waiting}
        for queue in waiting:
            if time.monotonic() >= self._woken.get(queue, -WAKE_AGAIN_SECONDS) + WAKE_AGAIN_SECONDS:
                self._woken[queue] = time.monotonic()
                wake(queue)

    def _bury(self, child: BaseProcess, *, crashed: bool) -> None:
        from experiments.operations.jobs.sweeping import requeue_jobs_of, worker_name

        assert child.pid is not None
        try:
            os.killpg(child.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            child.kill()
        child.join()
        try:
            requeue_jobs_of(worker_name(child.pid), crashed=crashed)
        except DatabaseError as error:
            logger.warning("A stopped worker's job waits for the next sweep: %s", error)
