"""Lists fill to their quotas through HTTP, with a real server and worker."""

import random
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployment import Deployment, wait_for
from tests.paths import SHARED, needs_shared
from tests.studies import CHECKED, Person, write_study

pytestmark = [pytest.mark.xdist_group("quotas"), pytest.mark.slow, pytest.mark.database]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("quotas")) as running:
        running.serve(processes=2)
        yield running


@pytest.fixture(scope="module")
def api(server):
    with server.researcher() as client:
        yield client


def together(action, things):
    """Each in a thread of its own, all let go at one moment."""
    things = list(things)
    gate = threading.Barrier(len(things))

    def act(thing):
        gate.wait()
        return action(thing)

    with ThreadPoolExecutor(len(things)) as pool:
        return list(pool.map(act, things))


def arrive(api, slug, **body):
    """Waits out `busy`, as the page does."""

    def attempt():
        person = Person(api, slug, **body)
        return person.refusal != "busy" and person

    return wait_for(attempt, what="a place")


def participations(api, slug):
    return api.get(f"studies/{slug}/participations").json()["participations"]


def usable_by_list(api, slug):
    counts = Counter(
        row["list"]
        for row in participations(api, slug)
        if row["status"] == "completed" and not row["excluded"]
    )
    return [counts[number] for number in sorted(counts)]


@needs_shared
def test_forty_at_once_with_ten_replaced_fill_every_list_evenly(server, api, tmp_path):
    folder = shutil.copytree(SHARED / "studies/islands", tmp_path / "islands", copy_function=shutil.copyfile)
    with (folder / "study.yaml").open("a") as file:
        file.write("takeover_after: 1\n")
    server.run("load", folder, "--open")

    def start(number):
        return arrive(api, "islands", params={"PROLIFIC_PID": f"{number:024x}"})

    people = together(start, range(40))
    assert Counter(row["list"] for row in participations(api, "islands")) == {1: 10, 2: 10, 3: 10, 4: 10}
    # Sorted by what they see, the silent are nearly all on one list: the worst case for handing lists round.
    people.sort(key=lambda person: sorted(step["text"] for step in person.trials))
    silent, staying = people[:8] + people[-2:], people[8:-2]
    together(lambda person: person.answer((person.trials[0]["position"], 7)), staying)

    replacements = together(start, range(40, 50))
    endings = together(Person.complete, staying + replacements)

    assert {ending["code"] for ending in endings} == {"C1ISLAND"}
    assert usable_by_list(api, "islands") == [10, 10, 10, 10]
    assert Counter(row["status"] for row in participations(api, "islands"))["abandoned"] == len(silent)
    assert start(50).refusal == "full"
    assert len(server.export("islands")) == 40 * 48


def stream(api, slug, *, leave, fail, lanes=4):
    """People keep arriving, a few at a time, until the study is full. Gives what each of them did."""

    def lane(seed):
        rng, fates = random.Random(seed), []
        while (person := arrive(api, slug)).token:
            (fate,) = rng.choices(["leaves", "fails", "passes"], [leave, fail, 1 - leave - fail])
            fates.append(fate)
            if fate == "leaves":
                person.answer((person.trials[0]["position"], 7))
            else:
                ratings = [6, 7] if fate == "passes" else [1, 2]
                assert (
                    person.complete(lambda step, ratings=ratings: ratings[step["position"] % 2])["code"]
                    == "DONE"
                )
            time.sleep(0.05)
        assert person.refusal == "full"
        return fates

    return Counter(fate for fates in together(lane, range(lanes)) for fate in fates)


def open_checked_study(server, folder, **keys):
    recruitment = {"platform": "link", "completion_code": "DONE"}
    server.run("load", write_study(folder, recruitment=recruitment, **CHECKED | keys), "--open")


def test_lists_refill_by_themselves_as_people_leave_and_fail(server, api, tmp_path):
    open_checked_study(server, tmp_path, slug="stream", participants_per_list=20, takeover_after=3)
    fates = stream(api, "stream", leave=0.2, fail=0.15)

    assert fates["leaves"] >= 3 and fates["fails"] >= 3 and fates["passes"] == 40
    assert usable_by_list(api, "stream") == [20, 20]
    assert sum(row["excluded"] for row in participations(api, "stream")) == fates["fails"]

    def results():
        return {row["name"]: row["result"] for row in api.get("studies/stream/analyses").json()["analyses"]}

    wait_for(lambda: results().keys() == {"validation", "describe", "agreement", "mixed"}, what="the results")
    assert not results()["mixed"]["interim"]


def test_max_participants_stops_a_study_that_everyone_fails(server, api, tmp_path):
    open_checked_study(server, tmp_path, slug="hopeless", max_participants=9)
    assert stream(api, "hopeless", leave=0, fail=1) == {"fails": 9}
    wait_for(lambda: all(row["excluded"] for row in participations(api, "hopeless")), what="the verdicts")
    assert api.get("studies/hopeless").json()["state"] == "full"
