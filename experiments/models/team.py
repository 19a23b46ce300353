from django.conf import settings
from django.db import models

from experiments.models.study import Study


class Role(models.TextChoices):
    OWNER = "owner"
    EDITOR = "editor"
    ANALYST = "analyst"
    ANNOTATOR = "annotator"


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_in_a_study")]

    def __str__(self) -> str:
        return self.role


class Invitation(models.Model):
    """An unused link to join a study's team. Only its digest is stored."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    inviter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is meant for.")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.role} ({self.note})" if self.note else self.role
