import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import experiments.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AccountEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.CharField(
                        blank=True, help_text="Empty where nobody was signed in.", max_length=150
                    ),
                ),
                ("description", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "counter",
                    models.CharField(
                        db_index=True, help_text="A keyed hash of what it counts for.", max_length=64
                    ),
                ),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="apitoken",
            name="last_used_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="name",
            field=models.CharField(default="Command line", max_length=100),
        ),
        migrations.AddField(
            model_name="participation",
            name="withdrawn_at",
            field=models.DateTimeField(
                help_text="When its answers were erased. It is `returned`.", null=True
            ),
        ),
        migrations.AddField(
            model_name="storedresult",
            name="basis",
            field=models.CharField(blank=True, help_text="A digest of what it rests on.", max_length=64),
        ),
        migrations.AddField(
            model_name="storedresult",
            name="preview",
            field=experiments.models.fields.OrderedJSONField(
                default=dict, help_text="The same with its long tables cut short."
            ),
        ),
        migrations.AddField(
            model_name="storedresult",
            name="request",
            field=experiments.models.fields.OrderedJSONField(
                default=dict, help_text="What was asked for: a PlannedAnalysis."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="revision",
            field=models.PositiveIntegerField(
                default=0, help_text="Counts the loads that changed its files."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="storedresult",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="experiments.study",
            ),
        ),
        migrations.CreateModel(
            name="Coding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answer", models.TextField(help_text="In its distinct form.")),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the answer, which can be too long for an index.", max_length=64
                    ),
                ),
                ("corrected", models.TextField()),
                ("lemma", models.TextField(blank=True)),
                ("nonword", models.BooleanField(default=False)),
                ("nonverb", models.BooleanField(default=False)),
                (
                    "how",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("accepted", "Accepted"),
                            ("imported", "Imported"),
                        ],
                        help_text="`accepted` is a suggestion taken unread.",
                        max_length=10,
                    ),
                ),
                ("by", models.CharField(blank=True, help_text="Empty for the command line.", max_length=150)),
                ("at", models.DateTimeField()),
                (
                    "revision",
                    models.PositiveIntegerField(
                        help_text="From 1, so that a coder can say which one they saw."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="codings",
                        to="experiments.study",
                    ),
                ),
            ],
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
        ),
        migrations.CreateModel(
            name="Invitation",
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
                ("note", models.CharField(blank=True, help_text="Whom it is meant for.", max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "inviter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="experiments.study",
                    ),
                ),
            ],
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
            name="Preregistration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("by", models.CharField(blank=True, help_text="Empty for the command line.", max_length=150)),
                (
                    "begun",
                    models.PositiveIntegerField(
                        help_text="How many participations there were, simulated ones aside."
                    ),
                ),
                (
                    "plan",
                    experiments.models.fields.OrderedJSONField(
                        help_text="What later changes are measured against: a Plan."
                    ),
                ),
                ("fingerprint", models.CharField(help_text="Of the plan.", max_length=64)),
                ("document", models.TextField(help_text="The HTML file.")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="preregistrations",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("content", models.BinaryField(help_text="The file as it was sent.")),
                ("encoding", models.CharField(blank=True, max_length=100)),
                ("sheet", models.CharField(blank=True, max_length=100)),
                ("rows", models.PositiveIntegerField()),
                ("columns", experiments.models.fields.OrderedJSONField()),
                (
                    "first_rows",
                    experiments.models.fields.OrderedJSONField(help_text="To show how the file was read."),
                ),
                ("warnings", experiments.models.fields.OrderedJSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="upload",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="experiments.upload",
            ),
        ),
        migrations.AddField(
            model_name="storedresult",
            name="upload",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="experiments.upload",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedresult",
            constraint=models.UniqueConstraint(fields=("upload", "name"), name="upload_result_name_once"),
        ),
        migrations.AddConstraint(
            model_name="coding",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="answer_coded_once"),
        ),
        migrations.AddConstraint(
            model_name="draftfile",
            constraint=models.UniqueConstraint(fields=("draft", "path"), name="draft_path_once"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_role_in_a_study"),
        ),
    ]
