"""A study's jobs as a researcher watches them."""

from datetime import datetime, timedelta

from django.db.models import Case, Exists, Max, OuterRef, Q, When
from django.utils import timezone
from pydantic import BaseModel

from experiments.models.draft import Draft
from experiments.models.job import Job, JobState
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.display.result_labels import title_of
from experiments.operations.display.setting_labels import in_form_words
from experiments.operations.jobs.queueing import cancel
from experiments.operations.jobs.scheduling import ANALYSIS_KINDS
from experiments.operations.jobs.sweeping import SILENT_FOR
from experiments.operations.refusals import Refusal
from experiments.operations.study_lock_and_log import log_change

MOST_JOBS = 12
PATIENCE = timedelta(seconds=20)
UNFINISHED = (JobState.RUNNING, JobState.QUEUED)
LABELS = {
    "validation": "Checking who is usable",
    "simulation": "Simulating participants",
    "asking": "Asking",
    "prolific_poll": "Asking Prolific about returns and places",
    "clear_log": "Clearing erased data from the database's log",
    "sona_credit": "Granting Sona credit",
}
# Cancelling any other kind would silently cost a participant credit, or leave a place wrongly filled.
CANCELLABLE = (*ANALYSIS_KINDS, "simulation", "asking")


class WatchedJob(BaseModel):
    id: int
    label: str
    is_analysis: bool
    state: str
    progress: float
    message: str
    """What the job is doing, or why it failed."""
    can_be_cancelled: bool
    finished_at: datetime | None


def watched_jobs(study: Study, kind: str = "") -> list[WatchedJob]:
    """List running, failed and queued jobs, then ended ones. A later run hides an earlier one that ended."""
    latest = study.jobs.values("kind", "subject").annotate(last=Max("pk")).values("last")
    urgency = (JobState.RUNNING, JobState.FAILED, JobState.QUEUED)
    rank = Case(*(When(state=state, then=place) for place, state in enumerate(urgency)), default=len(urgency))
    jobs = study.jobs.filter(Q(pk__in=latest) | Q(state__in=UNFINISHED), Q(kind=kind) if kind else Q())
    return [
        WatchedJob(
            id=job.pk,
            label=_label(job),
            is_analysis=job.kind in ANALYSIS_KINDS,
            state=job.state,
            progress=job.progress,
            message=in_form_words(job.said, _analysis(job)),
            can_be_cancelled=job.state in UNFINISHED and job.kind in CANCELLABLE,
            finished_at=job.finished_at,
        )
        for job in jobs.order_by(rank, "-pk")[:MOST_JOBS]
    ]


def needs_a_worker(holder: Study | Upload | Draft) -> bool:
    """Whether a job is overdue and its queue has no recent heartbeat. Workers may be on other machines."""
    now = timezone.now()
    alive = Job.objects.filter(queue=OuterRef("queue"), heartbeat_at__gt=now - SILENT_FOR)
    waiting = Q(state=JobState.QUEUED, not_before__lt=now - PATIENCE)
    orphaned = Q(state=JobState.RUNNING, heartbeat_at__lt=now - SILENT_FOR - PATIENCE)
    return holder.jobs.filter(waiting | orphaned, ~Exists(alive)).exists()


def call_off(job: Job, by: str) -> bool:
    """Cancel a job for a researcher. Returns False if it had already ended."""
    if job.kind not in CANCELLABLE:
        raise Refusal(
            "needed", "Participants' credit or places depend on this job, so it cannot be cancelled."
        )
    if (was_under_way := cancel(job)) and job.upload_id is None:
        log_change(job.study, f"Cancelled the job “{_label(job)}”.", by)
    return was_under_way


def _analysis(job: Job) -> str:
    return job.arguments.get("analysis", "")


def _label(job: Job) -> str:
    return f"{LABELS.get(job.kind, 'Analysis:')} {title_of(job.subject, _analysis(job))}".strip()
