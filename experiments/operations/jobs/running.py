"""Taking jobs and running them. The supervisor, not the job's own process, writes the heartbeat."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count
from pkgutil import resolve_name
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, close_old_connections, connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from experiments.models.job import Job, JobState, saying
from experiments.operations.jobs.kinds import KINDS, LONG, TryAgain
from experiments.operations.jobs.limits import refuse_if_too_costly
from experiments.operations.jobs.shared_map import help_with_a_call, shared_map
from experiments.operations.jobs.sweeping import worker_name

logger = logging.getLogger(__name__)
REPORT_SECONDS = 2
MOST_CONSIDERED = 500
IDLE, HELPING = 0, -1
Holder = tuple[int | None, int | None]
"""A job's study and upload."""


class _Stopped(BaseException):
    """The job was cancelled or given to another worker. An analysis's `except Exception` misses this."""


def work_through(
    queue: str,
    *,
    spare: bool = False,
    busy_with: Callable[[int], None] = lambda job: None,
    after_a_job: Callable[[], None] = lambda: None,
) -> bool:
    """Run the jobs that are due, and say whether there were any.

    `busy_with` is called with each job's id, or with IDLE or HELPING.
    A `spare` worker takes only the jobs of studies that no other worker on the queue is serving.
    """
    served: dict[Holder, int] = {}
    turns = count(1)
    try:
        while True:
            if not connection.in_atomic_block:
                close_old_connections()
            if job := _claim(unserved(queue) if spare else _due(queue), served):
                served[job.study_id, job.upload_id] = next(turns)
                busy_with(job.pk)
                _Run(job).run()
                after_a_job()
                continue
            if spare or queue != LONG:
                return bool(served)
            busy_with(HELPING)
            if not help_with_a_call():
                return bool(served)
    finally:
        busy_with(IDLE)


def _due(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, state=JobState.QUEUED, not_before__lte=timezone.now())


def _running_for_same_holder() -> QuerySet[Job]:
    same_holder = Q(study=OuterRef("study")) | Q(upload=OuterRef("upload"))
    return Job.objects.filter(same_holder, state=JobState.RUNNING)


def unserved(queue: str) -> QuerySet[Job]:
    """The due jobs of studies and uploads that have none running on this queue."""
    return _due(queue).filter(~Exists(_running_for_same_holder().filter(queue=queue)))


def _claim(due: QuerySet[Job], served: dict[Holder, int]) -> Job | None:
    """Take a job. Studies take turns, so that one with many queued jobs does not delay all others."""
    # An idle worker asks several times a second, and this query is the cheaper one.
    if not due.exists():
        return None
    duplicates = _running_for_same_holder().filter(kind=OuterRef("kind"), subject=OuterRef("subject"))
    free = due.filter(~Exists(duplicates)).order_by("not_before", "pk").values_list("pk", "study", "upload")
    for pk, *_ in sorted(free[:MOST_CONSIDERED], key=lambda row: served.get(row[1:], 0)):
        now = timezone.now()
        taken = {"state": JobState.RUNNING, "worker": worker_name(), "started_at": now, "heartbeat_at": now}
        # Only one worker's update finds the job still queued.
        if Job.objects.filter(pk=pk, state=JobState.QUEUED, not_before__lte=now).update(
            attempts=F("attempts") + 1, progress=0, **saying(""), **taken
        ):
            return Job.objects.select_related("study").get(pk=pk)
    return None


class _Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._ours = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, attempts=job.attempts)
        self._latest: tuple[float, str] = (0, "")
        self._ended, self._lost = threading.Event(), threading.Event()

    def run(self) -> None:
        reporter = threading.Thread(target=self._report, daemon=True)
        reporter.start()
        try:
            outcome = self._outcome()
        except _Stopped:
            return
        finally:
            self._ended.set()
            reporter.join()
        self._ours.update(**{"finished_at": timezone.now()} | outcome)

    def _outcome(self) -> dict[str, Any]:
        from analysis.parallel import process_map

        # With Redis, share the work with other workers. Without Redis, use this machine's cores.
        spread = partial(shared_map, self.job, self._check) if settings.REDIS_URL else process_map
        kind, context = (
            KINDS[self.job.kind],
            Context(None, self._progress, spread, expect=refuse_if_too_costly),
        )
        try:
            words = resolve_name(kind.function)(self.job, context)
        except TryAgain as later:
            due = timezone.now() + timedelta(seconds=later.seconds)
            again = {"state": JobState.QUEUED, "queue": kind.queue, "not_before": due, "finished_at": None}
            return again | saying(as_message(later, "note"))
        except FlorpError as error:
            return _failed(error.message)
        except MemoryError:
            return _failed(Message("The server ran out of memory. Ask for less.", code="job_out_of_memory"))
        except (OperationalError, InterfaceError):
            # The job is not at fault. Its worker goes idle, and so a sweep queues it again.
            raise
        except Exception as error:
            logger.exception("Job %s (%s) failed.", self.job.pk, self.job)
            said = f"{error!r:.500}"
            return _failed(Message("Florp met an unexpected error: {error}", code="unexpected", error=said))
        return {"state": JobState.DONE, "progress": 1, **saying(words or "")}

    def _progress(self, fraction: float, message: str) -> None:
        self._latest = fraction, message
        self._check()

    def _check(self) -> None:
        if self._lost.is_set():
            raise _Stopped

    def _report(self) -> None:
        while not self._ended.wait(REPORT_SECONDS):
            close_old_connections()
            fraction, message = self._latest
            with suppress(DatabaseError, InterfaceError):
                if not self._ours.update(progress=fraction, **saying(message)):
                    self._lost.set()
        connection.close()


def _failed(message: Message) -> dict[str, Any]:
    return {"state": JobState.FAILED, **saying(message.as_severity("fault"))}
