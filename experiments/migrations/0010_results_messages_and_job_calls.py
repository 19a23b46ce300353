import re
from typing import Any

from django.db import migrations, models

DECISION = re.compile(r"(Excluded|Included) participation (\d+): ")
ANNOTATORS = {"invited": "Invited the annotator {}.", "revoked": "Revoked the link of the annotator {}."}
EVENTS = ["setting_changed", "early_look", "deleted_look", "excluded", "included", *ANNOTATORS, "coded"]


def as_data(text: str, severity: str) -> dict[str, Any]:
    return {"code": "other", "severity": severity, "template": "{text}", "values": {"text": text}}


def complete_results(apps: Any, schema_editor: Any) -> None:
    results = apps.get_model("experiments", "StoredResult").objects
    for pk in list(results.values_list("pk", flat=True)):
        result = results.get(pk=pk)
        content, tables = result.content, result.content["tables"]
        if "method" not in content:
            # The default statistics have been corrected since. No digest equals this, so it is out of date.
            result.basis = "outdated"
        messages = [as_data(text, "warning") for text in content["warnings"]]
        for key, default in {"messages": messages, "method": [], "references": []}.items():
            content.setdefault(key, default)
        result.request = result.request or {"analysis": result.analysis, **content["settings"]}
        result.preview = {key: value for key, value in content.items() if key != "attachments"}
        result.preview["tables"] = {name: rows[:50] for name, rows in tables.items()}
        result.preview["lengths"] = {name: len(rows) for name, rows in tables.items()}
        result.save()


def complete_job_messages(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("experiments", "Job").objects
    plain = jobs.filter(message_data__isnull=True)
    for pk, text, state in list(plain.exclude(message="").values_list("pk", "message", "state")):
        jobs.filter(pk=pk).update(message_data=as_data(text, "fault" if state == "failed" else "note"))


def mark_events(apps: Any, schema_editor: Any) -> None:
    log = apps.get_model("experiments", "Change").objects.filter(event="")
    for pk, text in list(log.values_list("pk", "description")):
        if found := DECISION.match(text):
            log.filter(pk=pk).update(event=found[1].lower(), key=found[2])
    for annotator in apps.get_model("experiments", "Annotator").objects.all():
        for event, entry in ANNOTATORS.items():
            entries = log.filter(study=annotator.study_id, description=entry.format(annotator.name))
            entries.update(event=event, key=str(annotator.pk))


def name_editors(apps: Any, schema_editor: Any) -> None:
    drafts = apps.get_model("experiments", "Draft").objects
    for pk, by, editors in list(drafts.filter(is_edited=True).values_list("pk", "saved_by", "editors")):
        if by and not editors:
            drafts.filter(pk=pk).update(editors=[by])


class Migration(migrations.Migration):
    dependencies = [("experiments", "0009_events_in_the_log")]

    operations = [
        migrations.RemoveField("prolificplaces", "freed"),
        migrations.RenameModel("JobPart", "JobCall"),
        migrations.AlterField(
            "jobcall", "job", models.ForeignKey("experiments.job", models.CASCADE, related_name="calls")
        ),
        migrations.AlterField(
            "change",
            "event",
            models.CharField(
                blank=True,
                choices=[(event, event.replace("_", " ").title()) for event in EVENTS],
                db_default="",
                default="",
                max_length=30,
            ),
        ),
        migrations.AlterField(
            "change", "key", models.CharField(blank=True, db_default="", default="", max_length=100)
        ),
        migrations.RunPython(complete_results, migrations.RunPython.noop),
        migrations.RunPython(complete_job_messages, migrations.RunPython.noop),
        migrations.RunPython(name_editors, migrations.RunPython.noop),
        migrations.RunPython(mark_events, migrations.RunPython.noop),
    ]
