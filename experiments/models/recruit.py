"""Recruiters' ids, which are kept apart from the judgments."""

from django.db import models

from experiments.models.participation import Participation


class Recruit(models.Model):
    participation = models.OneToOneField(Participation, models.CASCADE, related_name="recruit")
    platform = models.CharField(max_length=20)
    person_id = models.CharField(max_length=200, db_index=True)

    def __str__(self) -> str:
        return f"{self.platform} {self.person_id}"
