"""A server with one process, and clients that stall."""

import os
import sys
from contextlib import ExitStack

import httpx
import pytest

from annotation_site.gateway.bodies import MEGABYTE
from annotation_site.gateway.routing import MOST_DOWNLOADS
from tests.browser.chromium import SERVE_WITHOUT_WORKERS
from tests.deployment import Deployment, read_csv, wait_for
from tests.paths import ROOT
from tests.slow_clients import paused_download, stalled_upload
from tests.studies import CHECKED, MAIN, Person, write_study

pytestmark = [pytest.mark.xdist_group("slow_clients"), pytest.mark.database]
EXPORT = "/api/v1/studies/wordy/judgments.csv?source=simulated"
LARGE_TABLE = {"file": ("large.csv", b"item,note\n" + (b"1," + b"x" * 1000 + b"\n") * 3000)}
SIGN_IN_LINK = """
from django.contrib.auth.models import User
from annotation_site.sign_in_links import sign_in_path
print(sign_in_path(User.objects.get()))
"""


def serve_without_workers(florp):
    serve = ["serve", "--port", str(florp.port), "--processes", "1"]
    florp.launch("server", [sys.executable, "-c", SERVE_WITHOUT_WORKERS, *serve])
    florp.wait_until_healthy()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has no workers. The export of `wordy` is larger than the network's buffers."""
    folder = tmp_path_factory.mktemp("slow_clients")
    fillers = "sentence,note\n" + "".join(f"Filler {number}.,{'x' * 8000}\n" for number in range(6))
    with Deployment(folder) as florp:
        florp.run("load", write_study(folder / "small", participants_per_list=10, **CHECKED), "--open")
        florp.run(
            "load", write_study(folder / "wordy", {"fillers.csv": fillers}, slug="wordy", blocks=[MAIN])
        )
        florp.run("simulate", "wordy", "--participants", 200)
        serve_without_workers(florp)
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


def test_a_script_that_is_kept_in_memory_is_still_sent_as_each_client_asks(server):
    address = f"{server.url}/static/florp/participant/session.js"
    script = (ROOT / "static/florp/participant/session.js").read_bytes()
    for accepted, used in 2 * [("gzip, br", "gzip"), ("identity", None)]:
        reply = server.api.get(address, headers={"Accept-Encoding": accepted})
        assert reply.content == script and reply.headers.get("Content-Encoding") == used
    assert server.api.get(address, headers={"If-None-Match": reply.headers["ETag"]}).status_code == 304
    assert server.api.get(address, headers={"Range": "bytes=0-9"}).content == script[:10]
    assert not server.api.head(address).content and server.api.post(address).status_code == 405
    assert server.api.get(f"{address}x").status_code == 404


def test_only_someone_signed_in_can_send_a_large_body(server):
    for headers in ({}, {"Authorization": "Token wrong"}, {"Cookie": f"sessionid={'a' * 32}"}):
        for content in (b" " * 40 * MEGABYTE, iter([b" " * MEGABYTE] * 3)):
            reply = httpx.post(f"{server.url}/api/v1/studies", content=content, headers=headers, timeout=60)
            assert reply.status_code == 401 and "sign in or give a valid API token" in reply.json()["detail"]
    assert server.api.post("uploads", files=LARGE_TABLE).status_code == 201
    link = server.run("manage", "shell", "-v0", "-c", SIGN_IN_LINK).stdout.strip()
    with httpx.Client(base_url=server.url, timeout=60, follow_redirects=True) as browser:
        browser.get(link)
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        assert browser.post("/admin/tables/", data=form, files=LARGE_TABLE).status_code == 200
    assert len(server.api.get("uploads").json()["uploads"]) == 2


def test_uploads_have_a_cap_between_them_which_spares_answers(server):
    person, token = Person(server.api), server.api.headers["Authorization"]
    answers = f"{server.url}/api/v1/participations/{person.token}/answers"
    with ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(
                stalled_upload(server.port, "/api/v1/uploads", 500 * MEGABYTE, 20 * MEGABYTE, token)
            )
        wait_for(lambda: server.api.post("uploads", files=LARGE_TABLE).json().get("code") == "busy", 30)
        for _ in range(130):
            stack.enter_context(stalled_upload(server.port, "/admin/login/", MEGABYTE, MEGABYTE - 100))
            code = server.api.post(answers, content=b" " * MEGABYTE).json()["code"]
            if code == "busy":
                break
        assert code == "busy"
        assert person.answer((1, 7)).json()["saved"] == [1]
    wait_for(lambda: server.api.post("uploads", files=LARGE_TABLE).status_code == 201, 30)
    wait_for(lambda: httpx.post(answers, content=b" " * MEGABYTE).status_code == 400, 30)


def test_an_upload_leaves_the_last_of_the_disk_to_answers(tmp_path):
    nearly_full = "import shutil\nreal = shutil.disk_usage\n"
    nearly_full += "shutil.disk_usage = lambda path: real(path)._replace(total=10**11, free=1002 * 2**20)\n"
    (tmp_path / "sitecustomize.py").write_text(nearly_full)
    paths = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    with Deployment(tmp_path, env={"PYTHONPATH": paths}) as florp:
        florp.run("load", write_study(tmp_path / "small", **CHECKED), "--open")
        serve_without_workers(florp)
        with florp.researcher() as api:
            reply = api.post("uploads", files=LARGE_TABLE)
            assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
            assert Person(api).answer((1, 7)).json()["saved"] == [1]


def test_downloads_past_the_cap_are_told_to_wait(server):
    with ExitStack() as stack:
        for _ in range(MOST_DOWNLOADS):
            stack.enter_context(paused_download(server.port, EXPORT, server.api.headers["Authorization"]))
        assert server.api.get(server.url + EXPORT).json()["code"] == "busy"
        assert Person(server.api).answer((1, 7)).json()["saved"] == [1]
    wait_for(lambda: server.api.get(server.url + EXPORT).status_code == 200, 60)
    assert "Traceback" not in server.log.read_text()


def test_a_restore_is_refused_while_the_server_runs_and_not_after(server):
    server.run("backup", "before.zip")
    person = Person(server.api)
    refused = server.run("restore", "before.zip", "--overwrite", check=False)
    assert refused.returncode and "Stop every `florp serve`" in refused.stderr
    assert person.answer((1, 7)).json()["saved"] == [1]
    server.kill("server")
    wait_for(lambda: not server.run("restore", "before.zip", "--overwrite", check=False).returncode, 60)
