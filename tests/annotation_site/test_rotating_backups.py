"""Nightly backups: checked before anything is deleted, and never filling the disk."""

import os
import time
from datetime import timedelta
from types import SimpleNamespace
from zipfile import ZipFile

import psutil
import pytest
from django.utils import timezone

from annotation_site.backups import rotating
from annotation_site.backups.restoring import why_unrestorable
from experiments.operations.monitoring.last_backup import last_backup
from tests.deployment import Deployment, wait_for
from tests.studies import Person

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(tmp_path, stored):
    """With backups of 1 MB from 30, 20 and 2 days ago, and two other files."""
    (folder := tmp_path / "nightly").mkdir()
    for days in (30, 20, 2):
        name = f"florp-{timezone.now() - timedelta(days=days):%Y%m%d-%H%M%S}.zip"
        (folder / name).write_bytes(bytes(2**20))
    for name in ("thesis.zip", "florp-20200101-000000-keep.zip"):
        (folder / name).touch()
    return folder


def ages(folder):
    return [(timezone.now() - each).days for each in rotating._dated_backups(folder).values()]


@pytest.mark.slow
def test_old_backups_go_only_once_the_new_one_has_restored(florp, folder, client, load_study, monkeypatch):
    load_study()
    Person(client).complete()
    write_backup = rotating.write_backup

    def write_without_answers(path, progress):
        manifest = write_backup(whole := folder.parent / "whole.zip", progress)
        with ZipFile(whole) as archive, ZipFile(path, "w") as short:
            for name in archive.namelist():
                short.writestr(name, b"" if name.endswith(".answer.jsonl") else archive.read(name))
        return manifest

    monkeypatch.setattr(rotating, "write_backup", write_without_answers)
    status, _, err = florp("backup", folder, "--keep-days", 14)
    assert status == 1 and "did not restore" in err and "rows" in err and ages(folder) == [30, 20, 2]

    monkeypatch.setattr(rotating, "write_backup", write_backup)
    assert florp("backup", folder, "--keep-days", 14)[0] == 0
    assert ages(folder) == [2, 0] and len(list(folder.iterdir())) == 4 and last_backup().is_checked

    content = bytearray(last_backup().path.read_bytes())
    content[100:110] = bytes(10)
    (damaged := folder / "damaged.zip").write_bytes(content)
    assert "damaged" in why_unrestorable(damaged)


@pytest.mark.parametrize(("megabytes_short", "status", "left"), [(0.5, 0, [20, 2, 0]), (2.5, 1, [30, 20, 2])])
def test_a_full_disk_costs_the_oldest_backups_and_never_the_latest(
    florp, folder, monkeypatch, megabytes_short, status, left
):
    free = rotating.KEPT_FREE + 2 * rotating._database_bytes() - int(megabytes_short * 2**20)
    monkeypatch.setattr(rotating.shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    monkeypatch.setattr(rotating, "why_unrestorable", lambda path: "")
    assert florp("backup", folder, "--keep-days", 60)[0] == status and ages(folder) == left


@pytest.mark.slow
def test_what_a_killed_backup_left_is_deleted_by_the_next_nights(tmp_path):
    """It holds answers, which may be erased later, and no one would think to look there."""
    home, nightly = tmp_path / "home", tmp_path / "nightly"
    backup = ["backup", f"{nightly}/", "--keep-days", "14"]
    with Deployment(tmp_path, postgres=False) as florp:
        florp.launch("backup", [florp.program, *backup])
        [database] = wait_for(lambda: list(home.glob("*/florp.sqlite3")), what="the check")
        for each in [own := psutil.Process(florp.processes["backup"].pid), *own.children()]:
            each.kill()
        old, under_way = nightly / ".florp-0123456789ab", nightly / ".florp-ba9876543210"
        old.touch()
        under_way.touch()
        for each in (old, database.parent):
            os.utime(each, (time.time() - 20 * 3600,) * 2)
        florp.run(*backup)
    assert [each.exists() for each in (old, database.parent, under_way)] == [False, False, True]
