"""The server's CPU time for an answer, beside a minimal Django view on the same server and database.

    python -m benchmarks.answer_cost [--people 40] [--otree PROGRAM] [--potato PROGRAM]

With FLORP_TEST_DATABASE_URL it runs on PostgreSQL, whose own time is not counted.
To time oTree and Potato too, install `otree` and `potato-annotation` in environments of their own.
Exits 1 past twice the minimal view's.
"""

import argparse
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks import peers
from benchmarks.launch_day import ITEMS, TRIALS
from tests.deployment import Deployment
from tests.paths import ROOT
from tests.studies import MAIN, Person, write_study

MOST_RATIO = 2


def cpu_seconds(pid: int) -> float:
    """Of a process and all below it."""
    process = psutil.Process(pid)
    times = (each.cpu_times() for each in (process, *process.children(recursive=True)))
    return sum(each.user + each.system for each in times)


def sitting(api: httpx.Client, route: str) -> Iterator[None]:
    person = Person(api)
    yield
    for step in person.trials:
        answers = [{"position": step["position"], "response": 4, "rt_ms": 2000}]
        assert person.post(f"{route}/{person.token}/answers", {"answers": answers}).json()["saved"]


def serve(florp: Deployment, people: int) -> int:
    keys = {"blocks": [MAIN | {"fillers": None}], "participants_per_list": people}
    florp.run("load", write_study(florp.folder / "small", {"items.csv": ITEMS}, **keys), "--open")
    flags = ["--interface", "asginl", "--port", str(florp.port), "--no-ws"]
    florp.launch("server", [sys.executable, "-m", "granian", *flags, "benchmarks.minimal_view:application"])
    florp.wait_until_healthy()
    return florp.processes["server"].pid


def milliseconds_an_answer(servers: dict[str, tuple[int, peers.Sitting]], people: int) -> dict[str, float]:
    spent = dict.fromkeys(servers, 0.0)
    # In turns, so that all meet the same machine. The first round only warms up.
    for turn in range(people + 1):
        for name, (pid, sit) in servers.items():
            next(person := sit())
            before = cpu_seconds(pid)
            next(person, None)
            spent[name] += bool(turn) * (cpu_seconds(pid) - before)
    return {name: 1000 * seconds / people / TRIALS for name, seconds in spent.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=40, help="for each server")
    parser.add_argument("--otree", metavar="PROGRAM")
    parser.add_argument("--potato", metavar="PROGRAM")
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        florp = stack.enter_context(Deployment(home, env={"PYTHONPATH": str(ROOT)}))
        pid, api = serve(florp, options.people), stack.enter_context(florp.client())
        stack.callback(florp.kill, "server", signal.SIGTERM)
        routes = {"minimal view": "minimal", "Florp": "participations"}
        servers = {name: (pid, partial(sitting, api, route)) for name, route in routes.items()}
        if options.otree:
            servers["oTree"] = stack.enter_context(peers.otree(options.otree, home / "otree"))
        if options.potato:
            servers["Potato"] = stack.enter_context(peers.potato(options.potato, home / "potato"))
        costs = milliseconds_an_answer(servers, options.people)
        api.close()
    print(f"With Florp on {'PostgreSQL' if florp.postgres else 'SQLite'}")
    for name, cost in costs.items():
        print(f"{name:>13}: {cost:6.2f} ms, ratio {cost / costs['minimal view']:.2f}")
    return int(costs["Florp"] > MOST_RATIO * costs["minimal view"])


if __name__ == "__main__":
    sys.exit(main())
