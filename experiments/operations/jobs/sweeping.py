"""Finding the jobs that a dead worker or a lost message left behind."""

import os
import socket
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from experiments.models.job import Job, JobPart, JobState
from experiments.operations.attempts import forget_old_attempts

SILENT_FOR = timedelta(seconds=15)
KEPT_FOR = timedelta(days=7)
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
        _requeue(silent, crashed=True)
    if old.exists():
        old.delete()
    forget_old_attempts()
    return set(Job.objects.filter(state=JobState.QUEUED, not_before__lte=now).values_list("queue", flat=True))


def requeue_jobs_of(worker: str, *, crashed: bool) -> None:
    _requeue(Job.objects.filter(state=JobState.RUNNING, worker=worker), crashed=crashed)


def _requeue(jobs: QuerySet[Job], *, crashed: bool) -> None:
    JobPart.objects.filter(job__in=jobs).delete()
    if crashed:
        message = f"Its worker died {MOST_CRASHES} times while running it, perhaps for lack of memory."
        doomed = jobs.filter(crashes__gte=MOST_CRASHES - 1)
        doomed.update(state=JobState.FAILED, message=message, finished_at=timezone.now())
    jobs.update(state=JobState.QUEUED, crashes=F("crashes") + int(crashed), message="Its worker stopped.")
