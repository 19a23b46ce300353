import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="participation",
            name="withdrawn_at",
            field=models.DateTimeField(
                help_text="When its answers were erased. It is `returned`.", null=True
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="revision",
            field=models.PositiveIntegerField(
                default=0, help_text="Counts the loads that changed its files."
            ),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                ("revision", models.PositiveIntegerField(default=0, help_text="Counts its saves.")),
                (
                    "based_on",
                    models.PositiveIntegerField(
                        default=0, help_text="The study's revision that it began from."
                    ),
                ),
                (
                    "is_edited",
                    models.BooleanField(default=False, help_text="Whether it has changed since then."),
                ),
                ("saved_by", models.CharField(blank=True, max_length=150)),
                ("saved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "creator",
                    models.ForeignKey(
                        help_text="Whose it is, until it has a study.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draft",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(choices=[("approval", "Approval"), ("bonus", "Bonus")], max_length=10),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("prepared", "Prepared"),
                            ("discarded", "Discarded"),
                            ("unknown", "Unknown"),
                            ("accepted", "Accepted"),
                            ("failed", "Failed"),
                        ],
                        default="prepared",
                        max_length=10,
                    ),
                ),
                ("project_name", models.TextField(help_text="What the study is called on Prolific.")),
                ("currency", models.TextField(blank=True)),
                ("cents", models.PositiveBigIntegerField(help_text="What participants get in all.")),
                (
                    "cents_with_fees",
                    models.PositiveBigIntegerField(help_text="Where Prolific says.", null=True),
                ),
                (
                    "batch_id",
                    models.TextField(blank=True, help_text="Prolific's id for bonuses that are set up."),
                ),
                (
                    "left_over",
                    models.PositiveIntegerField(default=0, help_text="How many need a further payment."),
                ),
                ("prepared_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(null=True)),
                ("sent_by", models.CharField(blank=True, max_length=150)),
                (
                    "message",
                    models.TextField(blank=True, help_text="Why it failed, or why its outcome is unknown."),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="experiments.study",
                    ),
                ),
            ],
            options={
                "permissions": [("send_payment", "Can approve and pay with the server's Prolific token")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PaymentLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "submission_id",
                    models.CharField(blank=True, help_text="Empty once withdrawn.", max_length=200),
                ),
                ("cents", models.PositiveBigIntegerField()),
                (
                    "participation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payment_lines",
                        to="experiments.participation",
                    ),
                ),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="experiments.payment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DraftFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "draft",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="experiments.draft",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("draft", "path"), name="draft_path_once")],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("owner", "Owner"),
                            ("editor", "Editor"),
                            ("analyst", "Analyst"),
                            ("annotator", "Annotator"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="experiments.study",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "user"), name="one_role_in_a_study")
                ],
            },
        ),
    ]
