"""What `kill -9` must not lose."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.deployment import Deployment, wait_for
from tests.studies import MAIN, Person, write_study

pytestmark = [pytest.mark.xdist_group("crashes"), pytest.mark.slow, pytest.mark.database]
LONG_LIST = "sentence\n" + "".join(f"Sentence {number}.\n" for number in range(500))
POWER = {"analysis": "power", "effects": {"voice": 0.5}, "family": "gaussian", "participants": [8]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    with Deployment(folder) as running:
        study = write_study(
            folder / "small", {"many.csv": LONG_LIST}, blocks=[MAIN | {"fillers": "many.csv"}]
        )
        running.run("load", study, "--open")
        running.run("load", write_study(folder / "planned", slug="planned"))
        running.serve(processes=2)
        yield running


@pytest.fixture(scope="module")
def api(server):
    with server.researcher() as client:
        yield client


def job_when(api, job, **facts):
    def matching():
        now = api.get(f"jobs/{job['id']}").json()
        assert now["state"] != "failed", now
        return facts.items() <= now.items() and now

    return wait_for(matching, what=f"a job with {facts}")


def test_acknowledged_answers_and_running_jobs_outlive_the_server_and_the_worker(server, api):
    people, ledger = [Person(api) for _ in range(4)], {}

    def answer_until_cut_off(number):
        with suppress(httpx.TransportError):
            for step in people[number].trials:
                position, rating = step["position"], step["position"] % 7 + 1
                assert people[number].answer((position, rating)).json()["saved"] == [position]
                ledger[str(number + 1), str(position)] = str(rating)

    job = api.post("studies/planned/analyses", json=POWER | {"simulations": 150}).json()
    with ThreadPoolExecutor(len(people)) as pool:
        job_when(api, job, state="running")
        answering = pool.map(answer_until_cut_off, range(len(people)))
        wait_for(lambda: len(ledger) >= 20, what="some answers")
        for name in {"worker", "server"} & server.processes.keys():
            server.kill(name)
        list(answering)
    assert len(ledger) < sum(len(person.trials) for person in people)

    server.serve()
    stored = {(row["participation"], row["position"]): row["response"] for row in server.export("small")}
    assert ledger.items() <= stored.items()
    assert people[0].complete(lambda step: step["position"] % 7 + 1)["status"] == "completed"
    assert job_when(api, job, state="done")["attempts"] == 2


def test_a_job_is_taken_up_again_when_only_its_own_process_dies(server, api):
    job = api.post("studies/planned/analyses", json=POWER | {"simulations": 100_000}).json()
    job_when(api, job, state="running", attempts=1)
    script = f"from experiments.models.job import Job; print(Job.objects.get(pk={job['id']}).worker)"
    os.kill(int(server.run("manage", "shell", "-v0", "-c", script).stdout.split(":")[-1]), signal.SIGKILL)
    job_when(api, job, state="running", attempts=2)
    assert api.post(f"jobs/{job['id']}/cancel").json()["state"] == "cancelled"
