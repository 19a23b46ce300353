from django.conf import settings
from django.db import models

from experiments.models.study import Study

LONGEST_NAME = 60


class Annotator(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="annotators", db_index=False)
    name = models.CharField(max_length=LONGEST_NAME, help_text="Their `participant` in every table.")
    secret = models.CharField(max_length=64, blank=True, help_text="Of their link. Empty once it is revoked.")
    list_number = models.PositiveIntegerField(null=True, help_text="Where the researcher chose their list.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    invited_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="annotator_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def link(self) -> str:
        return f"{self.study.link}?invitation={self.secret}" if self.secret else ""
