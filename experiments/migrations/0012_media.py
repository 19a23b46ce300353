import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0011_rows_have_their_own_times"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredMedium",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=10)),
                ("size", models.PositiveBigIntegerField()),
                ("content_type", models.CharField(max_length=40)),
                ("width", models.PositiveBigIntegerField()),
                ("height", models.PositiveBigIntegerField()),
                ("seconds", models.FloatField()),
                (
                    "unused_since",
                    models.DateTimeField(help_text="When nothing was first found to use it.", null=True),
                ),
            ],
            options={
                "verbose_name_plural": "stored media",
            },
        ),
        migrations.CreateModel(
            name="DraftMedium",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("fault", models.JSONField(help_text="Why the file was not stored: a Message.", null=True)),
                (
                    "draft",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="media",
                        to="experiments.draft",
                    ),
                ),
                (
                    "medium",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="in_drafts",
                        to="experiments.storedmedium",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("draft", "path"), name="draft_medium_path_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="VersionMedium",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                (
                    "medium",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="in_versions",
                        to="experiments.storedmedium",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="media",
                        to="experiments.version",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("version", "path"), name="medium_path_once")],
            },
        ),
    ]
