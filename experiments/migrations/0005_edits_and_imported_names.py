import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0004_budget_staging_and_refill"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="modelrun",
            options={"permissions": [("use_endpoints", "Can ask models behind the server's endpoints")]},
        ),
        migrations.AddField(
            model_name="answer",
            name="memory_rt_ms",
            field=models.FloatField(help_text="The time to answer the trial's memory question.", null=True),
        ),
        migrations.AddField(
            model_name="participation",
            name="imported_name",
            field=models.TextField(
                blank=True,
                db_default="",
                help_text="What the file called them. As private as a recruiter id.",
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="came_with",
            field=models.TextField(blank=True, help_text="The part whose override added this one, if any."),
        ),
        migrations.AlterField(
            model_name="participation",
            name="participant",
            field=models.TextField(help_text="A pseudonym, or a name that a researcher chose to keep."),
        ),
        migrations.CreateModel(
            name="LatestEdit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("edit", models.CharField(help_text="The name that the browser gave it.", max_length=64)),
                (
                    "serial",
                    models.PositiveIntegerField(
                        help_text="Its place among all of the participation's edits."
                    ),
                ),
                (
                    "draft",
                    models.TextField(blank=True, help_text="Half-finished work, as JSON. It is no answer."),
                ),
                (
                    "participation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="experiments.participation",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["participation", "serial"], name="edits_in_order")],
                "constraints": [
                    models.UniqueConstraint(fields=("participation", "position"), name="latest_edit_once")
                ],
            },
        ),
    ]
