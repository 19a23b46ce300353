"""Things break in the middle of a study, and nothing that was acknowledged is lost."""

import json
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.annotation_site.crowd import Crowd, long_study
from tests.annotation_site.postgres import INITDB, Postgres
from tests.browser.chromium import PHONE, chromium
from tests.browser.participant import Participant
from tests.browser.workplace import sign_in_link
from tests.deployment import Deployment, wait_for
from tests.studies import Person

pytestmark = pytest.mark.slow


@contextmanager
def someone_at_a_phone(server):
    with chromium() as browser:
        page = browser.new_page(**PHONE)
        page.goto(f"{server.url}/s/small/")
        yield Participant(page, "small").starts()


def has_sent_everything(person):
    person.page.wait_for_function(
        "() => !Object.keys(localStorage).some((name) => /:\\d+$/.test(name))", timeout=90_000
    )


@pytest.mark.skipif(not INITDB, reason="PostgreSQL's programs are not installed")
def test_two_web_processes_two_workers_redis_and_postgresql_are_each_killed(tmp_path):
    with Postgres() as postgres, Deployment(tmp_path, postgres=postgres.url) as florp:
        florp.run("load", long_study(tmp_path), "--open")
        florp.serve(processes=2)
        florp.launch("other worker", [florp.program, "worker", "--processes", "1"])
        with Crowd(florp) as crowd, someone_at_a_phone(florp) as person, florp.researcher() as api:
            crowd.goes_on()
            florp.kill("redis")
            job = api.post("studies/small/analyses", json={"analysis": "describe"}).json()
            crowd.goes_on()
            person.rates(1)
            florp.kill("worker")
            florp.start_redis()
            wait_for(lambda: api.get(f"jobs/{job['id']}").json()["state"] == "done", what="the other worker")

            florp.kill("server")
            crowd.is_held_up()
            person.rates(2)
            florp.serve(processes=2)
            crowd.goes_on()

            postgres.kill()
            crowd.is_held_up()
            person.rates(3)
            postgres.start()
            crowd.goes_on()
            has_sent_everything(person)
            assert api.get("studies/small/dashboard").json()["failed_write_at"]
        crowd.check_against(rows := florp.export("small"))
        assert [row["response"] for row in rows if row["participation"] == "5"] == ["1", "2", "3"]


@pytest.fixture
def small_volume(tmp_path):
    (home := tmp_path / "home").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", home], capture_output=True
    ).returncode:
        pytest.skip("Making a small volume needs Linux and root.")
    yield home
    subprocess.run(["umount", "--lazy", home], check=True)


def test_a_full_disk_acknowledges_nothing_and_the_dashboard_says_so(tmp_path, small_volume):
    with Deployment(tmp_path, postgres=False) as florp:
        florp.run("load", long_study(tmp_path), "--open")
        florp.serve()
        with Crowd(florp) as crowd, someone_at_a_phone(florp) as person, florp.client() as researcher:
            researcher.get(sign_in_link(florp, superuser=True))
            dashboard = f"{florp.url}/admin/studies/small/"
            crowd.goes_on()
            assert "could not be stored" not in researcher.get(dashboard).raise_for_status().text
            with pytest.raises(OSError, match="No space"):
                (small_volume / "ballast").write_bytes(bytes(20 * 2**20))
            crowd.is_held_up()
            person.rates(4, 5)
            assert "could not be stored" in researcher.get(dashboard).text
            (small_volume / "ballast").unlink()
            crowd.goes_on()
            has_sent_everything(person)

            cut_short(florp, crowd.people[0])
        crowd.check_against(rows := florp.export("small"))
        assert [row["response"] for row in rows if row["participation"] == "5"] == ["4", "5"]
        assert [(row["position"], row["response"]) for row in rows if row["participation"] == "6"] == [
            ("2", "7")
        ]


def cut_short(florp, beside):
    """One request is cut in its body, and another before its reply, which is then sent again."""
    person = Person(beside.client)
    for position, missing in ((1, 3), (2, 0)):
        body = json.dumps({"answers": [{"position": position, "response": 7}]}).encode()
        head = f"POST /api/v1/participations/{person.token}/answers HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        with socket.create_connection(("127.0.0.1", florp.port)) as connection:
            connection.sendall(
                f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[: len(body) - missing]
            )
    assert person.answer((2, 7)).json()["saved"] == [2]
