"""What earlier releases stored still opens, whole."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.deployment import Deployment, read_csv
from tests.studies import Person
from tests.upgrade.freeze import respond
from tests.upgrade.freeze_backup import TABLES

pytestmark = pytest.mark.slow
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql.gz"))
BACKUPS = sorted(Path(__file__).parent.glob("*/backup.zip"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_released_database_study_file_and_export_still_work(release, tmp_path):
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/florp.sqlite3")) as database:
        database.executescript(gzip.decompress((release / "database.sql.gz").read_bytes()).decode())
    kept = json.loads((release / "credentials.json").read_text(encoding="utf-8"))
    then = read_csv((release / "export.csv").read_text(encoding="utf-8"))

    with Deployment(tmp_path, postgres=False) as florp, florp.client() as api:
        florp.serve()
        api.headers["Authorization"] = kept["authorization"]
        now = read_csv(api.get("studies/frozen/judgments.csv?source=all").text)
        assert [{column: row[column] for column in then[0]} for row in now] == then
        assert "percent" in {row["name"] for row in api.get("studies/frozen/analyses").json()["analyses"]}
        assert "The study is as it was." in florp.run("load", release / "study").stderr

        person = Person(api, "frozen", params={"PROLIFIC_PID": f"{4:024x}"})
        assert person.state.items() >= kept["under_way"].items()
        assert person.complete(respond)["code"] == "C1FROZEN"
        assert (
            f"Imported {len(then)} judgments" in florp.run("import", "frozen", release / "export.csv").stderr
        )

    (before,) = (tmp_path / "home/backups").glob("before-upgrade-*.zip")
    with Deployment(tmp_path / "restored") as florp:
        florp.run("restore", before)
        now = florp.export("frozen", "--source", "all")
        assert [{column: row[column] for column in then[0]} for row in now] == then


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda file: file.parent.name)
def test_a_released_backup_restores_with_its_annotation(backup, tmp_path):
    with Deployment(tmp_path, postgres=False) as florp:
        florp.run("restore", backup)
        for table in TABLES:
            then = read_csv(backup.with_name(f"{table}.csv").read_text(encoding="utf-8"))
            now = florp.export("frozen", "--table", table)
            assert then and [{column: row[column] for column in then[0]} for row in now] == then
