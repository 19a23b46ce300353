"""Media on a real server: slow clients, large uploads, and backups."""

import hashlib
from contextlib import ExitStack

import httpx
import pytest

from annotation_site.gateway.bodies import MEGABYTE
from annotation_site.gateway.routing import MOST_DOWNLOADS
from tests.annotation_site.test_slow_clients import serve_without_workers
from tests.deployment import Deployment
from tests.media import MEDIA, sound, unzipped, write_media_study
from tests.slow_clients import paused_download, stalled_upload
from tests.studies import Person

pytestmark = [pytest.mark.xdist_group("media"), pytest.mark.slow, pytest.mark.database]
LARGE = sound(seconds=250, rate=48000)
DIGEST = hashlib.sha256(LARGE).hexdigest()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    with Deployment(folder) as florp:
        florp.run("load", write_media_study(folder / "small", {"sounds/long.wav": LARGE}), "--open")
        serve_without_workers(florp)
        with florp.researcher() as florp.api:
            yield florp


def test_paused_players_hold_up_nobody(server):
    path = f"/media/{DIGEST}"
    with ExitStack() as stack:
        paused = [
            stack.enter_context(paused_download(server.port, path, "")) for _ in range(MOST_DOWNLOADS + 6)
        ]
        assert Person(server.api).token
        assert (
            httpx.get(server.url + path, headers={"Range": "bytes=70000-900000"}).content
            == LARGE[70000:900001]
        )
        assert httpx.head(server.url + path).headers["Content-Length"] == str(len(LARGE))
        assert unzipped(server.api.get("studies/small/folder.zip").content)["small/sounds/long.wav"] == LARGE
        assert paused[0].makefile("rb").read().partition(b"\r\n\r\n")[2] == LARGE
    assert "Traceback" not in server.log.read_text()


def test_a_studys_zip_may_be_larger_than_other_uploads(server):
    def reply_to(path, megabytes):
        token = server.api.headers["Authorization"]
        with stalled_upload(server.port, path, megabytes * MEGABYTE, 0, token) as connection:
            connection.shutdown(1)
            return connection.makefile("rb").read()

    assert b"at most 500 MB" in reply_to("/api/v1/uploads", 501)
    assert b"at most 3000 MB" in reply_to("/api/v1/studies", 3001)


def test_a_backup_brings_the_files_back_and_names_any_that_the_disk_has_lost(server, tmp_path):
    server.run("backup", backup := tmp_path / "backup.zip")
    with Deployment(tmp_path / "other") as other:
        broken = backup.read_bytes().replace(LARGE[5000:5100], bytes(100))
        (tmp_path / "broken.zip").write_bytes(broken)
        assert "nothing has changed" in other.run("restore", tmp_path / "broken.zip", check=False).stderr
        other.run("restore", backup)
        other.run("export", "small", "--format", "psych-ds", "--out", tmp_path / "set")
        for name, content in (MEDIA | {"sounds/long.wav": LARGE}).items():
            assert (tmp_path / "set/materials" / name).read_bytes() == content

        next((other.folder / "home/media").rglob(DIGEST)).write_bytes(LARGE[::-1])
        done = other.run("backup", tmp_path / "lacking.zip", check=False)
        assert done.returncode and "lacks sounds/long.wav" in done.stderr
        assert "lacks sounds/long.wav" in other.run("restore", tmp_path / "lacking.zip", "--overwrite").stderr
