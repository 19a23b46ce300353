"""Taking jobs and running them."""

import logging
import threading
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pkgutil import resolve_name
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, close_old_connections, connection
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from analysis.base import Context
from analysis.errors import FlorpError
from experiments.models.job import Job, JobState
from experiments.operations.jobs.kinds import KINDS, LONG, TryAgain
from experiments.operations.jobs.parts import help_with_a_part, shared_map
from experiments.operations.jobs.sweeping import worker_name

logger = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 2


class _Stopped(BaseException):
    """The job was cancelled, or given to another worker. An analysis's `except Exception` lets this by."""


def work_through(queue: str) -> None:
    while True:
        if not connection.in_atomic_block:
            close_old_connections()
        if job := _claim(queue):
            _Run(job).run()
        elif queue != LONG or not help_with_a_part():
            return


def _claim(queue: str) -> Job | None:
    now = timezone.now()
    twins = Job.objects.filter(
        state=JobState.RUNNING, study=OuterRef("study"), kind=OuterRef("kind"), subject=OuterRef("subject")
    )
    due = Job.objects.filter(queue=queue, state=JobState.QUEUED, not_before__lte=now)
    for pk in list(due.filter(~Exists(twins)).order_by("not_before", "pk").values_list("pk", flat=True)[:20]):
        taken = {"state": JobState.RUNNING, "worker": worker_name(), "started_at": now, "heartbeat_at": now}
        # Only one worker's update finds the job still queued.
        if due.filter(pk=pk).update(attempts=F("attempts") + 1, progress=0, message="", **taken):
            return Job.objects.select_related("study").get(pk=pk)
    return None


class _Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._ours = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, attempts=job.attempts)
        self._report: dict[str, Any] = {}
        self._ended, self._lost = threading.Event(), threading.Event()

    def run(self) -> None:
        heart = threading.Thread(target=self._beat, daemon=True)
        heart.start()
        try:
            outcome = self._outcome()
        except _Stopped:
            return
        finally:
            self._ended.set()
            heart.join()
        self._ours.update(**{"finished_at": timezone.now()} | outcome)

    def _outcome(self) -> dict[str, Any]:
        from analysis.parallel import process_map

        # With Redis there may be workers on other machines; without it, there are only this one's cores.
        spread = partial(shared_map, self.job, self._check) if settings.REDIS_URL else process_map
        try:
            words = resolve_name(KINDS[self.job.kind].function)(
                self.job, Context(None, self._progress, spread)
            )
        except TryAgain as later:
            due = timezone.now() + timedelta(seconds=later.seconds)
            return {"state": JobState.QUEUED, "message": str(later), "not_before": due, "finished_at": None}
        except FlorpError as error:
            return {"state": JobState.FAILED, "message": str(error)}
        except (OperationalError, InterfaceError):
            # The job is not at fault. Its heartbeat stops, and so a sweep queues it again.
            raise
        except Exception as error:
            logger.exception("Job %s (%s) failed.", self.job.pk, self.job)
            return {"state": JobState.FAILED, "message": f"Florp met an unexpected error: {error!r:.500}"}
        return {"state": JobState.DONE, "progress": 1, "message": words or ""}

    def _progress(self, fraction: float, message: str) -> None:
        self._report = {"progress": fraction, "message": message}
        self._check()

    def _check(self) -> None:
        if self._lost.is_set():
            raise _Stopped

    def _beat(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS):
            close_old_connections()
            with suppress(DatabaseError, InterfaceError):
                if not self._ours.update(heartbeat_at=timezone.now(), **self._report):
                    self._lost.set()
        connection.close()
