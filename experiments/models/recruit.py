"""Recruiters' ids, which are kept apart from the judgments."""

from django.db import models
from django.utils import timezone

from experiments.models.participation import Participation

LONGEST_ID = 200


class Recruit(models.Model):
    participation = models.OneToOneField(Participation, models.CASCADE, related_name="recruit")
    platform = models.CharField(max_length=20)
    person_id = models.CharField("recruiter id", max_length=LONGEST_ID, db_index=True)
    submission_id = models.CharField(
        max_length=LONGEST_ID, blank=True, db_index=True, help_text="The recruiter's id for this one sitting."
    )
    project_id = models.CharField(
        max_length=LONGEST_ID, blank=True, help_text="The recruiter's id for the study."
    )
    recruiter_status = models.CharField(
        max_length=40, blank=True, help_text="The furthest status that the recruiter has reported."
    )
    credited_at = models.DateTimeField(null=True, help_text="When Sona confirmed the credit.")

    def __str__(self) -> str:
        return f"{self.platform} {self.person_id}"


class VerifiedLink(models.Model):
    """A signed link that was checked while it was fresh, and so outlasts its signature."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
