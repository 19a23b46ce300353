"""Finding the jobs that a dead worker or a lost message left behind."""

import os
import signal
import socket
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from analysis.messages import Message
from experiments.models.job import Job, JobCall, JobState, saying
from experiments.operations.judgments.staging import clear_dead_stagings
from experiments.operations.rate_limits import forget_old_attempts

SILENT_FOR = timedelta(seconds=15)
KEPT_FOR = timedelta(days=7)
CLOCK_SLACK = timedelta(minutes=1)
MOST_CRASHES = 3


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def sweep() -> set[str]:
    """Queue dead workers' jobs again, and say which queues have a job that is due."""
    now = timezone.now()
    silent = Job.objects.filter(state=JobState.RUNNING, heartbeat_at__lt=now - SILENT_FOR)
    old = Job.objects.filter(state=JobState.DONE, not_before__lt=now - KEPT_FOR)
    # Looking before writing spares SQLite a write lock every second.
    if silent.exists():
        _requeue(silent, Message("was stopped, or lost its connection to the database", code="worker_silent"))
    if old.exists():
        old.delete()
    # If the clock was set back, these jobs would wait for it to catch up.
    if (ahead := Job.objects.filter(state=JobState.QUEUED, created_at__gt=now + CLOCK_SLACK)).exists():
        ahead.update(created_at=now, not_before=now)
    forget_old_attempts()
    clear_dead_stagings()
    return set(Job.objects.filter(state=JobState.QUEUED, not_before__lte=now).values_list("queue", flat=True))


def _held_by(worker: str) -> QuerySet[Job]:
    return Job.objects.filter(state=JobState.RUNNING, worker=worker)


def note_alive(worker: str, job: int) -> bool:
    """Write a heartbeat. Returns False if the job was cancelled, deleted or given to another worker."""
    return bool(_held_by(worker).filter(pk=job).update(heartbeat_at=timezone.now()))


def fail_job_of(worker: str, job: int, reason: Message) -> None:
    _held_by(worker).filter(pk=job).update(
        state=JobState.FAILED, finished_at=timezone.now(), **saying(reason)
    )
    JobCall.objects.filter(job=job).delete()


def requeue_jobs_of(worker: str, *, exit_code: int | None) -> None:
    """`exit_code` is None where the worker was stopped on purpose."""
    died = None
    if exit_code == -signal.SIGKILL:
        died = Message("was killed, most likely by the system for lack of memory", code="worker_killed")
    elif exit_code is not None:
        died = Message("crashed with the exit code {number}", code="worker_crashed", number=exit_code)
    _requeue(_held_by(worker), died)


def _requeue(jobs: QuerySet[Job], died: Message | None) -> None:
    JobCall.objects.filter(job__in=jobs).delete()
    if died:
        reason = died.within(
            "It was tried {times} times. The last time, its worker {message}.", times=MOST_CRASHES
        )
        out_of_tries = jobs.filter(crashes__gte=MOST_CRASHES - 1)
        out_of_tries.update(
            state=JobState.FAILED, finished_at=timezone.now(), **saying(reason.as_severity("fault"))
        )
    stopped = Message("Its worker stopped.", code="worker_stopped", severity="note")
    jobs.update(state=JobState.QUEUED, crashes=F("crashes") + (1 if died else 0), **saying(stopped))
