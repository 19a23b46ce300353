"""The latest result of each analysis of a study, or of an uploaded table."""

from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.study import Study
from experiments.models.upload import Upload


class StoredResult(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="results", db_index=False)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="results", db_index=False)
    name = models.TextField()  # The analysis's own name, or one that tells its settings apart.
    analysis = models.CharField(max_length=40)  # A key of the registry of analyses.
    content = OrderedJSONField(help_text="The result, as `florp analyze --json` prints it.")
    preview = OrderedJSONField(default=dict, help_text="The same with its long tables cut short.")
    request = OrderedJSONField(default=dict, help_text="What was asked for: a PlannedAnalysis.")
    basis = models.CharField(max_length=64, blank=True, help_text="A digest of what it rests on.")
    as_of = models.DateTimeField(help_text="When its judgments were read.")
    run = models.PositiveIntegerField(default=0, db_default=0, help_text="A later run read later judgments.")
    seconds = models.FloatField()  # How long the run took.

    class Meta:
        verbose_name = "result"
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="result_name_once"),
            models.UniqueConstraint(fields=["upload", "name"], name="upload_result_name_once"),
        ]

    def __str__(self) -> str:
        return self.name


class ResultFile(models.Model):
    result = models.ForeignKey(StoredResult, models.CASCADE, related_name="files")
    name = models.TextField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name
