from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.study import Study
from experiments.spec.build import stimuli


class Version(models.Model):
    """A study's pages, stimuli and lists as they were loaded. It never changes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()  # From 1 in each study.
    frozen = OrderedJSONField(help_text="Its blocks, pages and seed: a Script.")
    task_names = models.JSONField()  # The task types that its blocks use.
    fingerprint = models.CharField(max_length=64)  # A digest of its script, stimuli and lists.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="version_number_once")]

    def __str__(self) -> str:
        return f"version {self.number}"

    def folder(self) -> dict[str, bytes]:
        return {path: bytes(content) for path, content in self.files.values_list("path", "content")}


class StudyFile(models.Model):
    """A file of the study's folder, as last loaded under this version."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="files")
    path = models.TextField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "path"], name="file_path_once")]

    def __str__(self) -> str:
        return self.path


class Stimulus(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="stimuli", db_index=False)
    number = models.PositiveIntegerField(help_text="By which its version's lists and plans refer to it.")
    key = models.TextField(help_text="The same in every version that has this row.")
    name = models.TextField(help_text="The key, marked with a version if what is shown has changed.")
    fingerprint = models.CharField(max_length=64, help_text="Of what is shown and asked.")
    block = models.TextField()
    kind = models.CharField(max_length=20)  # target, filler, check, practice or questionnaire.
    item = models.TextField()  # Shared by the stimuli that are versions of each other.
    condition = models.TextField(blank=True)
    cells = models.JSONField()  # Its row of the item table, by column.

    class Meta:
        verbose_name_plural = "stimuli"
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="stimulus_number_once")]

    def __str__(self) -> str:
        return self.name

    def as_designed(self) -> stimuli.Stimulus:
        return stimuli.Stimulus(self.name, self.block, self.kind, self.item, self.condition, self.cells)


class StimulusList(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="lists", db_index=False)
    number = models.PositiveIntegerField()
    contents = models.JSONField(help_text="Its blocks in order, each with the numbers of its stimuli.")
    fingerprint = models.CharField(max_length=64, help_text="Lists that have the same one share a quota.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="list_number_once")]

    def __str__(self) -> str:
        return f"list {self.number}"
