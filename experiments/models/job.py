"""Work for a worker. A job is a database row, which a worker looks for and claims."""

from typing import Any

from django.db import models
from django.utils import timezone

from analysis.messages import Message, as_message
from experiments.models.draft import Draft
from experiments.models.fields import OrderedJSONField
from experiments.models.study import Study
from experiments.models.upload import Upload


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(models.Model):
    # Only the jobs of an upload or a draft have no study. Every other kind of job can assume one.
    study: "models.ForeignKey[Study, Study]" = models.ForeignKey(  # type: ignore[assignment]
        Study, models.CASCADE, null=True, related_name="jobs"
    )
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="jobs")
    draft = models.ForeignKey(Draft, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=40)  # A key of `jobs.kinds.KINDS`.
    subject = models.TextField(blank=True, help_text="Queued jobs of one study, kind and subject are merged.")
    arguments = OrderedJSONField(default=dict)  # For the kind's function.
    queue = models.CharField(max_length=20)  # One of `jobs.kinds.QUEUES`.
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    progress = models.FloatField(default=0)  # From 0 to 1.
    message = models.TextField(blank=True, help_text="What it is doing, or why it failed.")
    message_data = models.JSONField(null=True, help_text="The same with its code and values: a Message.")
    run = models.PositiveIntegerField(default=0, db_default=0, help_text="For an analysis, as in its result.")
    attempts = models.PositiveIntegerField(default=0, help_text="How often a worker has taken it.")
    crashes = models.PositiveIntegerField(default=0, help_text="How often its worker has died.")
    worker = models.CharField(max_length=300, blank=True)  # The host and process id that last took it.
    created_at = models.DateTimeField(auto_now_add=True)
    not_before = models.DateTimeField(default=timezone.now)  # No worker takes it before this time.
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)  # When its worker was last seen alive.
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "not_before"], name="jobs_due")]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}".strip()

    @property
    def said(self) -> str:
        """The job's message as a Message, or "" if the job has none."""
        return Message.from_dict(self.message_data) if self.message_data else ""


def saying(message: str) -> dict[str, Any]:
    """Return the two fields that hold a job's message. Always write them together."""
    data = as_message(message, "note").to_dict() if message else None
    return {"message": str(message), "message_data": data}


class JobCall(models.Model):
    """One call of a running job's `map`, which any idle worker may take."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="calls")
    call = models.BinaryField()  # The pickled function and argument.
    outcome = models.BinaryField(null=True)  # The pickled result, if another worker made the call.
    worker = models.CharField(max_length=300, blank=True)  # Empty until a worker claims the call.

    def __str__(self) -> str:
        return f"call {self.pk}"
