"""A released server, with a paid study under way, imported people, annotation and drafts, opens whole."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.deployment import Deployment, read_csv
from tests.studies import Person
from tests.upgrade.freeze_server import EXPORTS, recruit, respond

pytestmark = pytest.mark.slow
FROZEN = Path(__file__).with_name("3")
KEPT = json.loads((FROZEN / "credentials.json").read_text(encoding="utf-8"))
READ_DRAFTS = """
from experiments.models.draft import Draft
from experiments.operations.studies.drafts import files_in
from experiments.spec.build.design import read_design
print([read_design(files_in(draft)).spec.title for draft in Draft.objects.order_by("pk")])
"""


def frozen_rows(name):
    """As they are exported now: a memory question was not timed, and only repeated its sentence's time."""
    rows = read_csv((FROZEN / f"{name}.csv").read_text(encoding="utf-8"))
    return [row | {"rt_ms": ""} if row.get("question") == "memory" else row for row in rows]


def assert_same(now, then):
    """Later releases may add columns."""
    assert then and [{column: row[column] for column in then[0]} for row in now] == then


def assert_exports_are_whole(florp):
    """Imported people now go by pseudonyms, and the key gives back their names."""
    key = {
        row["participant"]: row["recruiter_id"] for row in read_csv(florp.run("recruits", "outside").stdout)
    }
    assert list(key) == ["I0001", "I0002"]
    for name, arguments in EXPORTS.items():
        now = florp.export(*arguments)
        for row in (each for each in now if each.get("source") == "imported"):
            row["participant"] = key[row["participant"]]
        assert_same(now, frozen_rows(name))
    assert_same(read_csv(florp.run("recruits", "paid").stdout), frozen_rows("recruits"))


def test_its_database_opens_and_everyone_goes_on(tmp_path):
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/florp.sqlite3")) as database:
        database.executescript(gzip.decompress((FROZEN / "server.sql.gz").read_bytes()).decode())

    with Deployment(tmp_path, postgres=False) as florp, florp.client() as api:
        assert_exports_are_whole(florp)
        assert "['Half edited', '" in florp.run("manage", "shell", "-c", READ_DRAFTS).stdout
        florp.serve()
        api.headers["Authorization"] = KEPT["authorization"]
        results = {row["name"]: row["result"] for row in api.get("studies/paid/analyses").json()["analyses"]}
        assert results.keys() >= KEPT["warnings"].keys()
        assert "Left out 22 judgments as excluded." in results["describe"]["warnings"]
        assert "done" in {job["state"] for job in api.get("studies/paid/jobs").json()["jobs"]}

        person, then = recruit(api, 6), KEPT["under_way"]
        assert (person.token, person.state["answered"]) == (then["token"], then["answered"])
        assert_same(person.trials[3:], [step for step in then["steps"] if step["task"] != "page"][3:])
        assert person.complete(respond)["code"] == "C1FROZEN"

        annotator = Person(api, "corpus", params={"invitation": KEPT["invitations"]["A1"]})
        standing = annotator.state["responses"]["1"]
        assert (standing["revision"], standing["response"]["targets"][0]["role"]) == (1, "Locus")


@pytest.mark.database
def test_its_backup_restores(tmp_path):
    with Deployment(tmp_path) as florp:
        florp.run("restore", FROZEN / "server.zip")
        assert_exports_are_whole(florp)
