from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Least
from django.dispatch import Signal
from django.utils import timezone

from experiments.models.draft import Draft
from experiments.models.job import Job, JobState, saying
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.jobs.kinds import KINDS

job_queued = Signal()
"""Sent after commit with `queue` and `workers`. Where nobody listens, the next sweep finds the job."""


def enqueue(
    holder: Study | Upload | Draft,
    kind: str,
    subject: str = "",
    arguments: Mapping[str, Any] | None = None,
    *,
    delay: float = 0,
) -> int:
    """Queue a job, or merge it with a queued one of the same kind and subject. Returns its id."""
    due, queue = timezone.now() + timedelta(seconds=delay), KINDS[kind].queue
    waiting = holder.jobs.filter(kind=kind, subject=subject, state=JobState.QUEUED)
    with transaction.atomic():
        # The update locks the row, so no worker takes the job before it can see the caller's changes.
        if waiting.update(arguments=arguments or {}, not_before=Least("not_before", Value(due))):
            job = waiting.earliest("pk")
        else:
            job = holder.jobs.create(
                kind=kind,
                subject=subject,
                arguments=arguments or {},
                queue=queue,
                not_before=due,
            )
        if not delay:
            transaction.on_commit(partial(job_queued.send, Job, queue=queue, workers=1))
    return job.pk


def cancel(job: Job) -> bool:
    """Return False if the job had ended. A running job stops at its next progress report, or is killed."""
    unfinished = Job.objects.filter(pk=job.pk, state__in=[JobState.QUEUED, JobState.RUNNING])
    return bool(unfinished.update(state=JobState.CANCELLED, finished_at=timezone.now(), **saying("")))
