import re
from typing import Any

from django.db import migrations, models

LOOKS = {"early_look": "Asked for an interim test: ", "deleted_look": "Deleted an unplanned result: "}
# A setting's value is JSON or "its default", which tells it from a member's role.
SETTING = re.compile(r'Changed (\w+) from (its default|true|false|[-\d"\[{])')


def mark_events(apps: Any, schema_editor: Any) -> None:
    """Earlier entries have only their words."""
    log = apps.get_model("experiments", "Change").objects
    for event, start in LOOKS.items():
        log.filter(description__startswith=start).update(event=event)
    for pk, words in list(log.filter(description__startswith="Changed ").values_list("pk", "description")):
        if found := SETTING.match(words):
            log.filter(pk=pk).update(event="setting_changed", key=found[1][:100])


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0008_freed_places_on_prolific"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="event",
            field=models.CharField(
                blank=True,
                choices=[
                    ("setting_changed", "Setting Changed"),
                    ("early_look", "Early Look"),
                    ("deleted_look", "Deleted Look"),
                ],
                db_default="",
                default="",
                max_length=30,
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="key",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The study file's key that changed.",
                max_length=100,
            ),
        ),
        migrations.RunPython(mark_events, migrations.RunPython.noop),
    ]
