"""The embedded database is served only from a local disk."""

from types import SimpleNamespace

import psutil
import pytest
from django.db import connection

from analysis.errors import FlorpError
from annotation_site.local_disk import refuse_a_network_disk


@pytest.fixture
def mounted(monkeypatch):
    def mounted(*mounts):
        table = [SimpleNamespace(mountpoint=str(place), fstype=kind) for place, kind in mounts]
        monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)

    return mounted


def test_the_innermost_mount_decides_and_a_link_is_followed(mounted, tmp_path):
    mounted(
        ("/", "ext4"),
        (tmp_path / "home", "autofs"),
        (tmp_path / "home", "nfs4"),
        (tmp_path / "home/ssd", "xfs"),
    )
    (tmp_path / "link").symlink_to(tmp_path / "home")
    for local in ("home/ssd/florp", "homely"):
        refuse_a_network_disk(tmp_path / local / "florp.sqlite3")
    for remote in ("home/me", "link"):
        with pytest.raises(FlorpError, match="nfs4"):
            refuse_a_network_disk(tmp_path / remote / "florp.sqlite3")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL keeps its own files")
def test_serving_is_refused_there_and_an_export_is_not(mounted, florp, stored, load_study):
    load_study()
    mounted(("/", "fuse.sshfs"))
    for command in ("serve", "worker", "demo"):
        assert "network file system (fuse.sshfs)" in florp(command)[2]
    assert florp("export", "small")[0] == 0
