"""A backup taken while people answer, and what comes back from it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from tests.deployment import Deployment, wait_for
from tests.experiments.operations.annotation.studies import BLOCK, SENTENCES, target
from tests.studies import Person, write_study

pytestmark = [pytest.mark.xdist_group("backups"), pytest.mark.slow, pytest.mark.database]


def tables_in(path):
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    """From the embedded deployment, while three annotators revise. The ledger is from before it began."""
    home, ledger, stop = tmp_path_factory.mktemp("backups"), [], threading.Event()

    def revise(person):
        for revision in range(10**6):
            response = {"targets": [target([3], "Locus", note=f"שלום {revision}")]}
            answer = {"position": 1, "response": response, "revision": revision}
            assert person.post(f"participations/{person.token}/answers", {"answers": [answer]}).json()[
                "saved"
            ]
            ledger.append((person.name, str(revision)))
            if stop.wait(0.02):
                return

    with Deployment(home, postgres=False) as florp:
        florp.run("load", write_study(home / "study", {"sentences.csv": SENTENCES}, blocks=[BLOCK]), "--open")
        florp.serve()
        with florp.researcher() as api, ThreadPoolExecutor(3) as pool:
            people = []
            for name in ("A1", "A2", "A3"):
                link = api.post("studies/small/annotators", json={"name": name}).json()["link"]
                people.append(Person(api, params={"invitation": link.partition("=")[2]}))
                people[-1].name = name
            answering = pool.map(revise, people)
            try:
                wait_for(lambda: len(ledger) > 20, what="some answers")
                before = set(ledger)
                path = home / florp.run("backup", "nightly/").stdout.strip()
            finally:
                stop.set()
            list(answering)
    assert len(ledger) > len(before)
    return path, before


def test_a_backup_under_load_restores_whole_and_overwrites_only_when_told(taken, tmp_path):
    path, acknowledged = taken
    assert path.stat().st_mode & 0o077 == 0 and path.parent.name == "nightly"
    with Deployment(tmp_path) as florp:
        florp.run("restore", path)
        florp.run("backup", "again.zip")
        assert tables_in(tmp_path / "again.zip") == tables_in(path)
        rows = [row for row in florp.export("small", "--table", "revisions") if row["question"] == "role"]
        assert acknowledged <= {(row["participant"], row["revision"]) for row in rows}
        assert sorted(row["participant"] for row in rows if row["excluded"] == "0") == ["A1", "A2", "A3"]

        # New rows find free ids.
        florp.run("invite", "small", "A4")
        assert "add --overwrite" in florp.run("restore", path, check=False).stderr
        with ZipFile(path) as whole, ZipFile(tmp_path / "short.zip", "w") as short:
            for name in whole.namelist():
                short.writestr(name, b"" if name.endswith("experiments.answer.jsonl") else whole.read(name))
        assert "nothing has changed" in florp.run("restore", "short.zip", "--overwrite", check=False).stderr
        assert "A4" in florp.run("invite", "small").stdout
        assert "before-restore" in florp.run("restore", path, "--overwrite").stderr
        assert "A4" not in florp.run("invite", "small").stdout


def test_what_is_no_backup_of_ours_is_neither_restored_nor_written_over(taken, florp, stored, tmp_path):
    (tmp_path / "thesis.txt").write_text("Mine.")
    assert "is no backup" in florp("restore", tmp_path / "thesis.txt")[2]
    assert "is no backup" in florp("backup", tmp_path / "thesis.txt")[2]
    with ZipFile(taken[0]) as ours, ZipFile(tmp_path / "newer.zip", "w") as newer:
        manifest = json.loads(ours.read("manifest.json"))
        manifest["migrations"].append(["experiments", "9999_later"])
        newer.writestr("manifest.json", json.dumps(manifest))
    assert "newer Florp" in florp("restore", tmp_path / "newer.zip")[2]
