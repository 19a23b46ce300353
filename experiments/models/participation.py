"""One respondent working through one list, their answers, and what a researcher decided about them."""

import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone

from analysis.sources import SOURCES
from experiments.models.annotator import Annotator
from experiments.models.study import Study
from experiments.models.version import Stimulus, StimulusList, Version
from experiments.task_types.base import Judgment


class Status(models.TextChoices):
    STARTED = "started"
    COMPLETED = "completed"
    DECLINED = "declined"
    SCREENED_OUT = "screened_out"
    RETURNED = "returned"
    REJECTED = "rejected"


UNPAID = (Status.RETURNED, Status.REJECTED)
"""The recruiter has freed these people's places. They fill no quota, but their answers are still stored."""
ABANDONED = "abandoned"
"""Never stored: a started participation is abandoned for as long as it holds no place."""


def new_token() -> str:
    return secrets.token_urlsafe(24)


def lapse_time(study: Study) -> datetime:
    """Return the cut-off: whoever was last seen before this time has lost their place."""
    return seconds_ago(study.spec.abandon_after)


def seconds_ago(seconds: float) -> datetime:
    century = 100 * 365 * 86400
    return timezone.now() - timedelta(seconds=min(seconds, century))


class Staging(models.Model):
    """An import or simulation that is being written. Its participations join the study all at once."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="stagings")
    written_at = models.DateTimeField(default=timezone.now, help_text="When its writer last showed life.")
    is_given_up = models.BooleanField(default=False)  # Its writer failed, so its rows are being deleted.

    def __str__(self) -> str:
        return f"staging {self.pk}"


class Participation(models.Model):
    # Only a staged participation has no study. That hides it from every query on the study.
    study: "models.ForeignKey[Study, Study]" = models.ForeignKey(  # type: ignore[assignment]
        Study, models.PROTECT, null=True, related_name="participations", db_index=False
    )
    staging = models.ForeignKey(Staging, models.PROTECT, null=True, related_name="participations")
    version = models.ForeignKey(Version, models.PROTECT, related_name="participations")
    stimulus_list = models.ForeignKey(
        StimulusList, models.PROTECT, null=True, related_name="participations", verbose_name="list"
    )
    number = models.PositiveIntegerField()  # Unique in the study, and never used again.
    participant = models.TextField(help_text="A pseudonym, or a name that a researcher chose to keep.")
    imported_name = models.TextField(
        blank=True, db_default="", help_text="What the file called them. As private as a recruiter id."
    )
    source = models.CharField(max_length=10, choices={name: name for name in SOURCES}, default="human")
    model = models.TextField(blank=True)  # A language model's label. Empty for people.
    annotator = models.ForeignKey(Annotator, models.PROTECT, null=True, related_name="participations")
    token = models.CharField(max_length=64, unique=True, default=new_token)  # The page's credential.
    key_digest = models.CharField(max_length=64, blank=True, help_text="Of the key that resumes it.")
    turn = models.PositiveIntegerField(default=0, help_text="Its place on the list, from 0.")
    plan = models.JSONField(default=list, help_text="Its steps in order: a StoredPlan.")

    status = models.CharField(max_length=15, choices=Status, default=Status.STARTED)
    holding = models.BooleanField(default=True, help_text="False from a takeover until the person returns.")
    answering = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Set by an answer. They then count against the maximum even after a takeover.",
    )
    over_budget = models.BooleanField(
        default=False, db_default=False, help_text="They finished when the maximum left no room for them."
    )
    started_at = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)  # The last request. It keeps the hold alive.
    consented_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(
        null=True, help_text="When its answers were erased. It is `returned`."
    )

    judged = models.BooleanField(
        default=False, db_default=False, help_text="Whether every rule has reached its verdict on them."
    )
    excluded = models.BooleanField(default=False)  # The rules' verdict, unless a Decision overrides it.
    exclusion_reason = models.TextField(blank=True)
    excluded_trials = models.JSONField(default=dict, help_text="The reason, by position.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="participation_number_once"),
            models.UniqueConstraint(
                fields=["study", "key_digest"], condition=~models.Q(key_digest=""), name="key_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.participant} (participation {self.number})"

    def status_at(self, lapse: datetime) -> str:
        lost = not self.holding or (self.last_seen <= lapse and not self.annotator_id)
        return ABANDONED if self.status == Status.STARTED and lost else self.status

    def why_dropped(self, position: int, question: str, details: Mapping[str, Any]) -> str | None:
        """Why a rule dropped a row: with its whole trial, or as one chunk of it."""
        reasons = self.excluded_trials
        return reasons.get(str(position)) or reasons.get(f"{position}/{question}/{details.get('element')}")


class CurrentAnswers(models.Manager["Answer"]):
    def get_queryset(self) -> models.QuerySet["Answer"]:
        return super().get_queryset().filter(superseded=False)


class Answer(models.Model):
    """A response to one step. `objects` has the current revisions, and `every` also the superseded ones."""

    participation = models.ForeignKey(Participation, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()  # The step's place in the participation's plan, from 1.
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="answers")
    response = models.JSONField(help_text="As the browser sent it.")
    judgments = models.JSONField(help_text="Its rows of the judgments table: Judgments.")
    rt_ms = models.FloatField(null=True)  # The response time of the rows that have none of their own.
    times_shown = models.PositiveIntegerField(null=True)  # Over 1 after a reload. Unknown for older answers.
    away_ms = models.FloatField(null=True)  # How long the page was hidden.
    answered_at = models.DateTimeField(null=True, help_text="When the server received it.")
    revision = models.PositiveIntegerField(default=0, db_default=0, help_text="Always 0 in an experiment.")
    superseded = models.BooleanField(default=False, db_default=False)  # A higher revision exists.

    objects = CurrentAnswers()
    every = models.Manager["Answer"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participation", "position", "revision"], name="revision_once")
        ]

    def __str__(self) -> str:
        return f"answer {self.position}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("An answer is never changed.")
        super().save(*args, **kwargs)

    def rows(self) -> list[Judgment]:
        return [Judgment(*fields) for fields in self.judgments]


class Decision(models.Model):
    """A researcher's verdict, which overrides every rule."""

    participation = models.OneToOneField(Participation, models.CASCADE, related_name="decision")
    excluded = models.BooleanField()
    reason = models.TextField()
    by = models.CharField(max_length=150, blank=True)
    at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.reason
