"""Approvals and bonuses sent to Prolific. The row is written before the call, so that none is sent twice."""

from django.db import models
from django.utils import timezone

from experiments.models.participation import Participation
from experiments.models.recruit import LONGEST_ID
from experiments.models.study import Study


class PaymentKind(models.TextChoices):
    APPROVAL = "approval"
    BONUS = "bonus"


class PaymentState(models.TextChoices):
    PREPARED = "prepared"
    DISCARDED = "discarded"
    UNKNOWN = "unknown"
    """Set just before the call, until Prolific replies. It stays if no reply comes."""
    ACCEPTED = "accepted"
    FAILED = "failed"


class Payment(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="payments")
    kind = models.CharField(max_length=10, choices=PaymentKind)
    state = models.CharField(max_length=10, choices=PaymentState, default=PaymentState.PREPARED)
    project_name = models.TextField(help_text="What the study is called on Prolific.")
    currency = models.TextField(blank=True)
    cents = models.PositiveBigIntegerField(help_text="What participants get in all.")
    cents_with_fees = models.PositiveBigIntegerField(null=True, help_text="Where Prolific says.")
    batch_id = models.TextField(blank=True, help_text="Prolific's id for bonuses that are set up.")
    left_over = models.PositiveIntegerField(default=0, help_text="How many need a further payment.")
    prepared_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    sent_by = models.CharField(max_length=150, blank=True)
    message = models.TextField(blank=True, help_text="Why it failed, or why its outcome is unknown.")

    class Meta:
        default_permissions = ()
        permissions = [("send_payment", "Can approve and pay with the server's Prolific token")]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class PaymentLine(models.Model):
    payment = models.ForeignKey(Payment, models.CASCADE, related_name="lines")
    participation = models.ForeignKey(Participation, models.PROTECT, related_name="payment_lines")
    submission_id = models.CharField(max_length=LONGEST_ID, blank=True, help_text="Empty once withdrawn.")
    cents = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"line {self.pk}"
