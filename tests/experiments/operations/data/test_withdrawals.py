"""An erased answer is in none of the database's files, and no restore brings it back."""

import sqlite3
from contextlib import closing

import pytest

from tests.deployment import Deployment, wait_for
from tests.studies import Person, write_study

pytestmark = pytest.mark.slow
COMMENT = {"name": "about", "questions": [{"name": "comment", "text": "Anything else?", "type": "text"}]}
STUDY = {"blocks": [COMMENT], "participants_per_list": 9, "recruitment": {"id_parameter": "id"}}


def takes_part(api, name):
    Person(api, params={"id": name}).complete(lambda step: {"comment": f"I live in {name}ville."})


def withdraws(api, number):
    body = {"confirm": f"P{number:04}"}
    api.post(f"studies/small/participations/{number}/withdraw", json=body).raise_for_status()


def test_sqlites_files_keep_no_copy_even_if_someone_was_reading(tmp_path):
    def on_disk():
        return b"".join(file.read_bytes() for file in (tmp_path / "home").glob("florp.sqlite3*"))

    with Deployment(tmp_path, postgres=False) as florp:
        florp.run("load", write_study(tmp_path / "study", **STUDY), "--open")
        florp.serve()
        with florp.researcher() as api:
            for name in ("alice", "bruno", "carla"):
                takes_part(api, name)
            withdraws(api, 1)
            wait_for(lambda: b"aliceville" not in on_disk(), 60, "the log to be cleared")
            with closing(sqlite3.connect(tmp_path / "home/florp.sqlite3")) as reader:
                reader.execute("BEGIN")
                reader.execute("SELECT * FROM experiments_answer").fetchall()
                withdraws(api, 2)
            wait_for(lambda: b"brunoville" not in on_disk(), 120, "the log to be cleared")
        assert b"carlaville" in on_disk()


@pytest.mark.database
def test_a_restore_erases_again_whoever_has_withdrawn_since(tmp_path):
    with Deployment(tmp_path) as florp:
        florp.run("load", write_study(tmp_path / "study", **STUDY), "--open")
        florp.serve()
        with florp.researcher() as api:
            for name in ("alice", "bruno"):
                takes_part(api, name)
            florp.run("backup", tmp_path / "before.zip")
            withdraws(api, 1)
        for name in {"server", "worker"} & set(florp.processes):
            florp.kill(name)
        wait_for(lambda: florp.run("restore", "before.zip", "--overwrite", check=False).returncode == 0, 60)
        assert [row["response"] for row in florp.export("small")] == ["I live in brunoville."]

    # The database itself has been lost, and only the server's folder is left.
    for file in (tmp_path / "home").glob("florp.sqlite3*"):
        file.unlink()
    with Deployment(tmp_path) as florp:
        assert "erased again: 1" in florp.run("restore", "before.zip").stderr
        assert [row["response"] for row in florp.export("small")] == ["I live in brunoville."]
