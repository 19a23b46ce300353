import re
from typing import Any

from django.db import migrations


def give_pseudonyms(apps: Any, schema_editor: Any) -> None:
    """Each imported person's name becomes the key to theirs. Stored results go out of date."""
    participations = apps.get_model("experiments", "Participation").objects
    named = participations.filter(source="imported", imported_name="", withdrawn_at=None).exclude(study=None)
    for study in set(named.values_list("study", flat=True)):
        others = participations.filter(study=study).exclude(source="imported")
        taken, pseudonyms = set(others.values_list("participant", flat=True)), dict[str, str]()
        people = list(named.filter(study=study).order_by("number").only("number", "participant"))
        for person in people:
            pseudonym = f"I{person.number:04}"
            while pseudonym in taken:
                pseudonym += "b"
            person.imported_name = person.participant
            person.participant = pseudonyms.setdefault(person.imported_name, pseudonym)
        participations.bulk_update(people, ["participant", "imported_name"], 200)
        apps.get_model("experiments", "StoredResult").objects.filter(study=study).update(basis="")
        rename_in_reasons(apps, study, pseudonyms)


def rename_in_reasons(apps: Any, study: int, pseudonyms: dict[str, str]) -> None:
    """Reasons for exclusions are exported. A name as short as 12 cannot be told from any other number."""
    telling = {name.lower(): pseudonym for name, pseudonym in pseudonyms.items() if len(name) >= 5}
    names = "|".join(map(re.escape, sorted(telling, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<!\w)({names})(?!\w)", re.IGNORECASE)
    for model, owner, field in (
        ("Participation", "study", "exclusion_reason"),
        ("Decision", "participation__study", "reason"),
        ("Change", "study", "description"),
    ):
        rows = apps.get_model("experiments", model).objects.filter(**{owner: study})
        for pk, old in list(rows.exclude(**{field: ""}).values_list("pk", field)):
            if (new := pattern.sub(lambda found: telling.get(found[0].lower(), "someone"), old)) != old:
                rows.filter(pk=pk).update(**{field: new})


class Migration(migrations.Migration):
    dependencies = [("experiments", "0006_archive_and_draft_editors")]

    operations = [migrations.RunPython(give_pseudonyms, migrations.RunPython.noop)]
