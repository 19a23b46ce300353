from typing import Any

from django.db import migrations, models

BATCH = 1000
DETAILS = 6


def move_memory_times(apps: Any, schema_editor: Any) -> None:
    """Put the time of each memory question into its row. Where it is unknown, the row says so."""
    answers = apps.get_model("experiments", "Answer")._base_manager
    for version in apps.get_model("experiments", "Version").objects.iterator():
        for block in version.frozen["blocks"]:
            follow_up = block.get("follow_up") or {}
            askings = {"memory": block, f"{follow_up.get('name', 'follow_up')}.memory": follow_up}
            names = [name for name, each in askings.items() if each.get("task") in ("hsp", "reading")]
            found = answers.filter(stimulus__version=version, stimulus__block=block["name"]).order_by("pk")
            last = 0
            while names and (batch := list(found.filter(pk__gt=last)[:BATCH])):
                last = batch[-1].pk
                answers.bulk_update([each for each in batch if _move(each, names)], ["judgments"])


def _move(answer: Any, names: list[str]) -> bool:
    rows = [row for row in answer.judgments if row[0] in names]
    for row in rows:
        row += [None] * (DETAILS + 1 - len(row))
        row[DETAILS] = (row[DETAILS] or {}) | {"rt_ms": answer.memory_rt_ms}
    return bool(rows)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0010_results_messages_and_job_calls")]

    operations = [
        migrations.AddField("answer", "times_shown", models.PositiveIntegerField(null=True)),
        migrations.RunPython(move_memory_times),
        migrations.RemoveField("answer", "memory_rt_ms"),
    ]
