"""A server with one process, and clients that stall."""

import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.browser.chromium import SERVE_WITHOUT_WORKERS
from tests.deployment import Deployment, read_csv, wait_for
from tests.slow_clients import paused_download, stalled_upload
from tests.studies import CHECKED, MAIN, Person, write_study

pytestmark = pytest.mark.xdist_group("slow_clients")
EXPORT = "/api/v1/studies/wordy/judgments.csv?source=simulated"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has no workers. The export of `wordy` is larger than the network's buffers."""
    folder = tmp_path_factory.mktemp("slow_clients")
    fillers = "sentence,note\n" + "".join(f"Filler {number}.,{'x' * 8000}\n" for number in range(6))
    with Deployment(folder) as florp:
        florp.run("load", write_study(folder / "small", **CHECKED), "--open")
        florp.run(
            "load", write_study(folder / "wordy", {"fillers.csv": fillers}, slug="wordy", blocks=[MAIN])
        )
        florp.run("simulate", "wordy", "--participants", 200)
        florp.launch(
            "server",
            [
                sys.executable,
                "-c",
                SERVE_WITHOUT_WORKERS,
                "serve",
                "--port",
                str(florp.port),
                "--processes",
                "1",
            ],
        )
        florp.wait_until_healthy()
        with florp.researcher() as florp.api:
            yield florp


def test_stalled_uploads_and_paused_downloads_hold_up_nobody(server):
    api, person = server.api, Person(server.api)
    whole = api.get(server.url + EXPORT).content
    with ExitStack() as stack:
        for path in (f"/api/v1/participations/{person.token}/answers", "/api/v1/studies", "/admin/login/"):
            for _ in range(10):
                stack.enter_context(stalled_upload(server.port, path))
        paused = [
            stack.enter_context(paused_download(server.port, EXPORT, api.headers["Authorization"]))
            for _ in range(10)
        ]
        assert person.answer((1, 7)).json()["saved"] == [1]
        assert api.get(server.url + EXPORT).content == whole
        assert paused[0].makefile("rb").read().partition(b"\r\n\r\n")[2] == whole
    assert len(whole) > 8_000_000 and person.answer((2, 7)).json()["saved"] == [2]
    assert "Traceback" not in server.log.read_text()


def test_an_export_after_a_finish_has_its_verdict_even_with_no_worker(server):
    Person(server.api).complete(lambda step: 1)
    rows = read_csv(server.api.get("studies/small/judgments.csv").text)
    assert {row["exclusion_reason"][:6] for row in rows if row["status"] == "completed"} == {"checks"}


def test_bodies_arrive_whole_in_chunks_and_one_too_large_is_refused(server):
    person = Person(server.api)
    address = f"{server.url}/api/v1/participations/{person.token}/answers"
    pieces = [b'{"answers": [{"position"', b': 1, "response": 7}]}']
    assert httpx.post(address, content=iter(pieces)).json()["saved"] == [1]
    assert httpx.post(address, content=b" " * (2**20 + 1)).json()["code"] == "too_large"
    script = httpx.get(f"{server.url}/static/florp/session.js")
    assert "class Session" in script.text and not httpx.head(script.url).content


def test_a_restore_is_refused_while_the_server_runs_and_not_after(server):
    server.run("backup", "before.zip")
    person = Person(server.api)
    refused = server.run("restore", "before.zip", "--overwrite", check=False)
    assert refused.returncode and "Stop every `florp serve`" in refused.stderr
    assert person.answer((1, 7)).json()["saved"] == [1]
    server.kill("server")
    wait_for(lambda: not server.run("restore", "before.zip", "--overwrite", check=False).returncode, 60)
