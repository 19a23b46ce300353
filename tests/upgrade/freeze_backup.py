"""Freezes a backup of an annotation study: python -m tests.upgrade.freeze_backup tests/upgrade/N

Its annotators are scripted. A released folder is never written again.
"""

import sys
import tempfile
from pathlib import Path

from tests.deployment import Deployment
from tests.studies import Person, write_study

TABLES = ("revisions", "decisions")
SENTENCES = "sent_id,tokens,targets\ns1,We sat on the grass by the river .,3; 6\n"
BLOCK = {"name": "main", "task": "snacs", "items": "sentences.csv"}


def freeze(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as home, Deployment(home, postgres=False) as florp:
        study = write_study(Path(home, "study"), {"sentences.csv": SENTENCES}, slug="frozen", blocks=[BLOCK])
        florp.run("load", study, "--open")
        florp.serve()
        with florp.client() as api:
            for name, roles in (("A1", ["Goal", "Locus"]), ("A2", ["Locus"])):
                secret = florp.run("invite", "frozen", name).stdout.strip().partition("=")[2]
                person = Person(api, "frozen", params={"invitation": secret})
                for revision, role in enumerate(roles):
                    response = {"targets": [{"tokens": [3], "role": role, "note": "=1+1"}]}
                    answer = {"position": 1, "response": response, "revision": revision}
                    person.post(f"participations/{person.token}/answers", {"answers": [answer]})
        florp.kill("server")
        florp.run("adjudicate", "frozen", "--accept")
        florp.run(
            "manage", "shell", "-c", "from experiments.models.job import Job; Job.objects.all().delete()"
        )
        florp.run("backup", folder / "backup.zip")
        for table in TABLES:
            florp.run("export", "frozen", "--table", table, "--out", folder / f"{table}.csv")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
