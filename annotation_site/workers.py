"""Keeping workers running, their jobs moving, and each job within its limits."""

import logging
import threading
import time
from collections.abc import Iterable

import psutil
from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections

from annotation_site.home_folder import note_worker_is_alive
from annotation_site.worker_process import WorkerProcess
from experiments.operations.jobs.limits import limit_passed
from experiments.operations.jobs.running import unserved
from experiments.operations.jobs.sweeping import fail_job_of, note_alive, requeue_jobs_of, sweep, worker_name
from experiments.operations.media_store import clear_unused_media

logger = logging.getLogger(__name__)
CLEAR_MEDIA_SECONDS = 60.0
SWEEP_SECONDS = 1
WAKE_AGAIN_SECONDS = 5
SECONDS_TO_CANCEL = 20
"""How long a cancelled job has to stop by itself."""
LONG_JOB_SECONDS = 10
MOST_SPARES = 16
MEMORY_FOR_A_SPARE = 500 * 2**20


class Supervisor:
    """Runs one worker process for each entry of `queues`: always with Redis, and otherwise when jobs wait.

    It also writes the heartbeats of their jobs, since a job may keep its own process too busy to do so.
    """

    def __init__(self, queues: list[str]) -> None:
        self.queues = queues
        self.stopping = threading.Event()
        self.workers: list[WorkerProcess] = []
        self._woken: dict[str, float] = {}
        self._media_due = time.monotonic() + CLEAR_MEDIA_SECONDS

    def run(self) -> None:
        try:
            while not self.stopping.is_set():
                self.check_once()
                self.stopping.wait(SWEEP_SECONDS)
        finally:
            self.stop_workers()

    def stop_workers(self) -> None:
        for worker in list(self.workers):
            self._remove_worker(worker)

    def check_once(self) -> None:
        close_old_connections()
        self._remove_dead_workers()
        if settings.REDIS_URL:
            self._start_workers(self.queues)
        try:
            for worker in list(self.workers):
                self._enforce_limits(worker)
            waiting = sweep()
            self._clear_media()
            for queue in waiting.intersection(self.queues):
                self._add_a_spare(queue)
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Jobs wait, because the database cannot be reached: %s", error)
            return
        if settings.REDIS_URL:
            self._wake_workers(waiting)
        else:
            self._start_workers(waiting)
        # If workers cannot start, the sign of life stops, and `florp doctor` says so.
        if waiting.intersection(self.queues) <= {each.queue for each in self.workers if each.is_ready}:
            note_worker_is_alive()

    def _wake_workers(self, waiting: set[str]) -> None:
        from annotation_site.celery import wake

        self._woken = {queue: when for queue, when in self._woken.items() if queue in waiting}
        for queue in waiting:
            if time.monotonic() >= self._woken.get(queue, -WAKE_AGAIN_SECONDS) + WAKE_AGAIN_SECONDS:
                self._woken[queue] = time.monotonic()
                wake(queue)

    def _clear_media(self) -> None:
        if time.monotonic() >= self._media_due:
            self._media_due = time.monotonic() + CLEAR_MEDIA_SECONDS
            try:
                clear_unused_media()
            except OSError as error:
                logger.warning("Unused pictures, audio and video cannot be deleted: %s", error)

    def _remove_dead_workers(self) -> None:
        for worker in [each for each in self.workers if not each.process.is_alive()]:
            if worker.process.exitcode:
                logger.warning("The worker for %s jobs died, and is started again.", worker.queue)
            self._remove_worker(worker, worker.process.exitcode or None)

    def _start_workers(self, queues: Iterable[str]) -> None:
        for queue in queues:
            running = sum(each.queue == queue and not each.spare for each in self.workers)
            for _ in range(self.queues.count(queue) - running):
                self._start_worker(queue)

    def _start_worker(self, queue: str, *, spare: bool = False) -> None:
        try:
            self.workers.append(WorkerProcess(queue, spare=spare))
        except OSError as error:
            logger.warning("Jobs wait, because no worker can be started: %s", error)

    def _enforce_limits(self, worker: WorkerProcess) -> None:
        worker.refresh()
        if not worker.job:
            return
        name, has_own_job = worker_name(worker.pid), worker.job > 0
        if reason := limit_passed(worker.busy_seconds if has_own_job else 0, worker.memory()):
            fail_job_of(name, worker.job, reason)
            self._remove_worker(worker)
        elif has_own_job and not worker.is_suspended():
            if note_alive(name, worker.job):
                worker.unwanted_since = None
            elif worker.unwanted_since is None:
                worker.unwanted_since = time.monotonic()
            elif time.monotonic() - worker.unwanted_since > SECONDS_TO_CANCEL:
                self._remove_worker(worker)

    def _add_a_spare(self, queue: str) -> None:
        """Start a spare worker if every worker on the queue is in a long job and another study waits."""
        on_queue = [each for each in self.workers if each.queue == queue]
        are_held_up = on_queue and all(each.busy_seconds > LONG_JOB_SECONDS for each in on_queue)
        if not are_held_up or sum(each.spare for each in self.workers) >= MOST_SPARES:
            return
        if psutil.virtual_memory().available > MEMORY_FOR_A_SPARE and unserved(queue).exists():
            self._start_worker(queue, spare=True)

    def _remove_worker(self, worker: WorkerProcess, exit_code: int | None = None) -> None:
        self.workers.remove(worker)
        worker.kill()
        try:
            requeue_jobs_of(worker_name(worker.pid), exit_code=exit_code)
        except (DatabaseError, InterfaceError) as error:
            logger.warning("A stopped worker's job waits for the next sweep: %s", error)
