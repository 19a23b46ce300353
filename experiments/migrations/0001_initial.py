import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import experiments.models.fields
import experiments.models.participation


class Migration(migrations.Migration):
    initial = True

    dependencies = [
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
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                (
                    "subject",
                    models.TextField(
                        blank=True, help_text="Queued jobs of one study, kind and subject are merged."
                    ),
                ),
                ("arguments", experiments.models.fields.OrderedJSONField(default=dict)),
                ("queue", models.CharField(max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("message", models.TextField(blank=True, help_text="What it is doing, or why it failed.")),
                (
                    "attempts",
                    models.PositiveIntegerField(default=0, help_text="How often a worker has taken it."),
                ),
                (
                    "crashes",
                    models.PositiveIntegerField(default=0, help_text="How often its worker has died."),
                ),
                ("worker", models.CharField(blank=True, max_length=300)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Participation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("participant", models.TextField(help_text="A pseudonym, or an imported id.")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("human", "human"),
                            ("simulated", "simulated"),
                            ("imported", "imported"),
                            ("model", "model"),
                        ],
                        default="human",
                        max_length=10,
                    ),
                ),
                ("model", models.TextField(blank=True)),
                (
                    "token",
                    models.CharField(
                        default=experiments.models.participation.new_token, max_length=64, unique=True
                    ),
                ),
                (
                    "key_digest",
                    models.CharField(blank=True, help_text="Of the key that resumes it.", max_length=64),
                ),
                ("turn", models.PositiveIntegerField(default=0, help_text="Its place on the list, from 0.")),
                ("plan", models.JSONField(default=list, help_text="Its steps in order: PlannedSteps.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("started", "Started"),
                            ("completed", "Completed"),
                            ("declined", "Declined"),
                            ("screened_out", "Screened Out"),
                            ("returned", "Returned"),
                        ],
                        default="started",
                        max_length=15,
                    ),
                ),
                (
                    "holding",
                    models.BooleanField(
                        default=True, help_text="False from a takeover until the person returns."
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_seen", models.DateTimeField(default=django.utils.timezone.now)),
                ("consented_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "withdrawn_at",
                    models.DateTimeField(
                        help_text="When its answers were erased. It is `returned`.", null=True
                    ),
                ),
                ("excluded", models.BooleanField(default=False)),
                ("exclusion_reason", models.TextField(blank=True)),
                ("excluded_trials", models.JSONField(default=dict, help_text="The reason, by position.")),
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
            ],
            options={
                "permissions": [("send_payment", "Can approve and pay with the server's Prolific token")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StimulusList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "contents",
                    models.JSONField(help_text="Its blocks in order, each with the numbers of its stimuli."),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Lists that have the same one share a quota.", max_length=64),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("analysis", models.CharField(max_length=40)),
                (
                    "content",
                    experiments.models.fields.OrderedJSONField(
                        help_text="The result, as `florp analyze --json` prints it."
                    ),
                ),
                (
                    "preview",
                    experiments.models.fields.OrderedJSONField(
                        default=dict, help_text="The same with its long tables cut short."
                    ),
                ),
                (
                    "request",
                    experiments.models.fields.OrderedJSONField(
                        default=dict, help_text="What was asked for: a PlannedAnalysis."
                    ),
                ),
                (
                    "basis",
                    models.CharField(blank=True, help_text="A digest of what it rests on.", max_length=64),
                ),
                ("as_of", models.DateTimeField(help_text="When its judgments were read.")),
                ("seconds", models.FloatField()),
            ],
            options={
                "verbose_name": "result",
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("title", models.CharField(max_length=200)),
                ("language", models.CharField(max_length=40)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "definition",
                    experiments.models.fields.OrderedJSONField(
                        help_text="The study file's keys, as last loaded."
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts the loads that changed its files."
                    ),
                ),
                (
                    "participations_made",
                    models.PositiveIntegerField(default=0, help_text="So that no number is used twice."),
                ),
                (
                    "changes_to_validate",
                    models.PositiveIntegerField(default=0, help_text="Counts what may alter a verdict."),
                ),
                ("changes_validated", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.CreateModel(
            name="VerifiedLink",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(default="Command line", max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
            },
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
            name="JobPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("call", models.BinaryField()),
                ("outcome", models.BinaryField(null=True)),
                ("worker", models.CharField(blank=True, max_length=300)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="experiments.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("excluded", models.BooleanField()),
                ("reason", models.TextField()),
                ("by", models.CharField(blank=True, max_length=150)),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "participation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decision",
                        to="experiments.participation",
                    ),
                ),
            ],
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
            name="Recruit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("platform", models.CharField(max_length=20)),
                ("person_id", models.CharField(db_index=True, max_length=200, verbose_name="recruiter id")),
                (
                    "submission_id",
                    models.CharField(
                        blank=True,
                        db_index=True,
                        help_text="The recruiter's id for this one sitting.",
                        max_length=200,
                    ),
                ),
                (
                    "project_id",
                    models.CharField(
                        blank=True, help_text="The recruiter's id for the study.", max_length=200
                    ),
                ),
                (
                    "recruiter_status",
                    models.CharField(
                        blank=True,
                        help_text="The furthest status that the recruiter has reported.",
                        max_length=40,
                    ),
                ),
                ("credited_at", models.DateTimeField(help_text="When Sona confirmed the credit.", null=True)),
                (
                    "participation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recruit",
                        to="experiments.participation",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="participation",
            name="stimulus_list",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="experiments.stimuluslist",
                verbose_name="list",
            ),
        ),
        migrations.CreateModel(
            name="ResultFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="experiments.storedresult",
                    ),
                ),
            ],
        ),
        migrations.AddField(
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
        migrations.AddField(
            model_name="payment",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="payments", to="experiments.study"
            ),
        ),
        migrations.AddField(
            model_name="participation",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="experiments.study",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="experiments.study",
            ),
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
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("by", models.CharField(blank=True, help_text="Empty for the command line.", max_length=150)),
                ("description", models.TextField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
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
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "frozen",
                    experiments.models.fields.OrderedJSONField(
                        help_text="Its blocks, pages and seed: a Script."
                    ),
                ),
                ("task_names", models.JSONField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StudyFile",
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
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="experiments.version",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="stimuluslist",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="lists",
                to="experiments.version",
            ),
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="By which its version's lists and plans refer to it."
                    ),
                ),
                ("key", models.TextField(help_text="The same in every version that has this row.")),
                (
                    "name",
                    models.TextField(
                        help_text="The key, marked with a version if what is shown has changed."
                    ),
                ),
                ("fingerprint", models.CharField(help_text="Of what is shown and asked.", max_length=64)),
                ("block", models.TextField()),
                ("kind", models.CharField(max_length=20)),
                ("item", models.TextField()),
                ("condition", models.TextField(blank=True)),
                ("cells", models.JSONField()),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stimuli",
                        to="experiments.version",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stimuli",
            },
        ),
        migrations.AddField(
            model_name="participation",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="experiments.version",
            ),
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
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("response", models.JSONField(help_text="As the browser sent it.")),
                ("judgments", models.JSONField(help_text="Its rows of the judgments table: Judgments.")),
                ("rt_ms", models.FloatField(null=True)),
                ("away_ms", models.FloatField(null=True)),
                ("answered_at", models.DateTimeField(help_text="When the server received it.", null=True)),
                (
                    "participation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="experiments.participation",
                    ),
                ),
                (
                    "stimulus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="experiments.stimulus",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("participation", "position"), name="first_answer_stands")
                ],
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
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "user"), name="one_role_in_a_study")
                ],
            },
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
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "digest"), name="answer_coded_once")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="storedresult",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="result_name_once"),
        ),
        migrations.AddConstraint(
            model_name="storedresult",
            constraint=models.UniqueConstraint(fields=("upload", "name"), name="upload_result_name_once"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "queue", "not_before"], name="jobs_due"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="version_number_once"),
        ),
        migrations.AddConstraint(
            model_name="studyfile",
            constraint=models.UniqueConstraint(fields=("version", "path"), name="file_path_once"),
        ),
        migrations.AddConstraint(
            model_name="stimuluslist",
            constraint=models.UniqueConstraint(fields=("version", "number"), name="list_number_once"),
        ),
        migrations.AddConstraint(
            model_name="stimulus",
            constraint=models.UniqueConstraint(fields=("version", "number"), name="stimulus_number_once"),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="participation_number_once"),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key_digest", ""), _negated=True),
                fields=("study", "key_digest"),
                name="key_once",
            ),
        ),
    ]
