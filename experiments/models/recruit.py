"""Recruiters' ids, which are kept apart from the judgments."""

from django.db import models
from django.utils import timezone

from experiments.models.participation import Participation
from experiments.models.study import Study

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
    return_requested = models.BooleanField(default=False, db_default=False)  # Asked to return it.
    finding = models.CharField(
        max_length=40, blank=True, db_default="", help_text="Of the latest comparison, until there is news."
    )
    credited_at = models.DateTimeField(null=True, help_text="When Sona confirmed the credit.")

    def __str__(self) -> str:
        return f"{self.platform} {self.person_id}"


class WithdrawnSubmission(models.Model):
    """Recognises a withdrawn person's submission, without saying which participation was theirs."""

    digest = models.CharField(max_length=64, primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawn_submissions")

    def __str__(self) -> str:
        return self.digest


class ProlificPlaces(models.Model):
    """What Prolific last said of a study's places, and what it would take to fill the lists."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="prolific_places")
    project_id = models.CharField(max_length=LONGEST_ID)  # Prolific's id for the study.
    status = models.CharField(max_length=40)  # Prolific's word, such as ACTIVE or PAUSED.
    total = models.PositiveIntegerField()  # The places that the study has on Prolific.
    taken = models.PositiveIntegerField()  # Submissions that hold a place.
    wanted = models.PositiveIntegerField(help_text="The total that would fill the lists, within the maximum.")
    is_stalled = models.BooleanField(help_text="Lists are short, and Prolific will send nobody.")
    cents = models.PositiveBigIntegerField(null=True, help_text="What the further places cost, with fees.")
    currency = models.TextField(blank=True)
    may_restart = models.BooleanField(default=False, help_text="Its pause is no researcher's doing.")

    def __str__(self) -> str:
        return f"{self.total} places"

    @property
    def further(self) -> int:
        return max(0, self.wanted - self.total)

    @property
    def is_florps_to_start(self) -> bool:
        """Whether Florp may restart the study. If it is stopped with places free, a researcher stopped it."""
        return self.may_restart and (self.status == "PAUSED" or self.taken >= self.total)

    @property
    def can_be_refilled(self) -> bool:
        """Whether more places, or a restart, would bring anyone."""
        return self.is_stalled and self.wanted > self.taken and (self.further > 0 or self.status == "PAUSED")


class VerifiedLink(models.Model):
    """A signed link that was checked in time. It stays valid after its signature expires."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
