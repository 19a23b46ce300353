from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def mark_those_answering(apps: Any, schema_editor: Any) -> None:
    answers = apps.get_model("experiments", "Answer").objects.filter(participation=models.OuterRef("pk"))
    under_way = apps.get_model("experiments", "Participation").objects.filter(status="started", holding=True)
    under_way.filter(models.Exists(answers)).update(answering=True)


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0003_models"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="message_data",
            field=models.JSONField(help_text="The same with its code and values: a Message.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="run",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="For an analysis, as in its result."
            ),
        ),
        migrations.AddField(
            model_name="participation",
            name="answering",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Set by an answer. They then count against the maximum even after a takeover.",
            ),
        ),
        migrations.AddField(
            model_name="participation",
            name="judged",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Whether every rule has reached its verdict on them.",
            ),
        ),
        migrations.AddField(
            model_name="participation",
            name="over_budget",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="They finished when the maximum left no room for them.",
            ),
        ),
        migrations.AddField(
            model_name="recruit",
            name="finding",
            field=models.CharField(
                blank=True,
                db_default="",
                help_text="Of the latest comparison, until there is news.",
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="recruit",
            name="return_requested",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="storedresult",
            name="run",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="A later run read later judgments."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="analyses_run",
            field=models.PositiveIntegerField(db_default=0, default=0, help_text="Numbers its jobs' runs."),
        ),
        migrations.AddField(
            model_name="study",
            name="change_for_everyone",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                help_text="The latest of those changes that may alter earlier verdicts.",
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="analyses_run",
            field=models.PositiveIntegerField(db_default=0, default=0, help_text="Numbers its jobs' runs."),
        ),
        migrations.AlterField(
            model_name="participation",
            name="status",
            field=models.CharField(
                choices=[
                    ("started", "Started"),
                    ("completed", "Completed"),
                    ("declined", "Declined"),
                    ("screened_out", "Screened Out"),
                    ("returned", "Returned"),
                    ("rejected", "Rejected"),
                ],
                default="started",
                max_length=15,
            ),
        ),
        migrations.AlterField(
            model_name="participation",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="experiments.study",
            ),
        ),
        migrations.CreateModel(
            name="ProlificPlaces",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project_id", models.CharField(max_length=200)),
                ("status", models.CharField(max_length=40)),
                ("total", models.PositiveIntegerField()),
                ("taken", models.PositiveIntegerField()),
                (
                    "wanted",
                    models.PositiveIntegerField(
                        help_text="The total that would fill the lists, within the maximum."
                    ),
                ),
                (
                    "is_stalled",
                    models.BooleanField(help_text="Lists are short, and Prolific will send nobody."),
                ),
                (
                    "cents",
                    models.PositiveBigIntegerField(
                        help_text="What the further places cost, with fees.", null=True
                    ),
                ),
                ("currency", models.TextField(blank=True)),
                (
                    "may_restart",
                    models.BooleanField(default=False, help_text="Its pause is no researcher's doing."),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prolific_places",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Staging",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "written_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When its writer last showed life."
                    ),
                ),
                ("is_given_up", models.BooleanField(default=False)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stagings",
                        to="experiments.version",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="participation",
            name="staging",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="experiments.staging",
            ),
        ),
        migrations.CreateModel(
            name="WithdrawnSubmission",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="withdrawn_submissions",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.RunPython(mark_those_answering, migrations.RunPython.noop),
    ]
