"""The server's CPU time for an answer, beside a bare Django project that reads one row and inserts one.

    python -m benchmarks.answer_cost [--people 40] [--earlier PROGRAM] [--otree PROGRAM] [--potato PROGRAM]

With FLORP_TEST_DATABASE_URL it runs on PostgreSQL, whose own time is not counted.
To time an earlier Florp, oTree or Potato too, install each in an environment of its own.
Exits 1 past 1.5 times the bare project's.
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
from benchmarks.earlier import earlier_florp
from benchmarks.launch_day import ITEMS, TRIALS
from tests.deployment import Deployment, free_port
from tests.paths import ROOT
from tests.studies import MAIN, Person, write_study

MOST_RATIO, BARE = 1.5, "bare Django"


def cpu_seconds(pid: int) -> float:
    """Of a process and all below it."""
    process = psutil.Process(pid)
    times = (each.cpu_times() for each in (process, *process.children(recursive=True)))
    return sum(each.user + each.system for each in times)


def sitting(florp: httpx.Client, answers_to: httpx.Client) -> Iterator[None]:
    person = Person(florp)
    yield
    for step in person.trials:
        answers = [{"position": step["position"], "response": 4, "rt_ms": 2000}]
        reply = answers_to.post(f"participations/{person.token}/answers", json={"answers": answers})
        assert reply.json()["saved"]


def serve(stack: ExitStack, florp: Deployment, people: int) -> tuple[int, httpx.Client]:
    stack.enter_context(florp)
    keys = {"blocks": [MAIN | {"fillers": None}], "participants_per_list": people}
    florp.run("load", write_study(florp.folder / "small", {"items.csv": ITEMS}, **keys), "--open")
    florp.serve()
    return florp.processes["server"].pid, stack.enter_context(florp.client())


def serve_bare(stack: ExitStack, florp: Deployment) -> tuple[int, httpx.Client]:
    """Serve the bare project on Florp's database, so that both write to the same tables."""
    flags = ["--interface", "wsgi", "--port", str(port := free_port()), "--blocking-threads", "4"]
    florp.launch("bare", [sys.executable, "-m", "granian", *flags, "benchmarks.bare_project:application"])
    transport = httpx.HTTPTransport(retries=8)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}/", transport=transport, timeout=60)
    stack.callback(florp.kill, "bare", signal.SIGTERM)
    return florp.processes["bare"].pid, stack.enter_context(client)


def milliseconds_an_answer(servers: dict[str, tuple[int, peers.Sitting]], people: int) -> dict[str, float]:
    spent = dict.fromkeys(servers, 0.0)
    # In turns, so that all meet the same machine. The first round only warms up.
    for turn in range(people + 1):
        for name, (pid, sit) in servers.items():
            next(person := sit())
            before = cpu_seconds(pid)
            next(person, None)
            spent[name] += cpu_seconds(pid) - before if turn else 0
    return {name: 1000 * seconds / people / TRIALS for name, seconds in spent.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=40, help="for each server")
    parser.add_argument("--earlier", metavar="PROGRAM")
    parser.add_argument("--otree", metavar="PROGRAM")
    parser.add_argument("--potato", metavar="PROGRAM")
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        florp = Deployment(home / "now", env={"PYTHONPATH": str(ROOT)})
        pid, api = serve(stack, florp, options.people)
        bare_pid, bare = serve_bare(stack, florp)
        servers = {BARE: (bare_pid, partial(sitting, api, bare)), "Florp": (pid, partial(sitting, api, api))}
        if options.earlier:
            pid, old = serve(stack, earlier_florp(home / "earlier", options.earlier), options.people)
            servers["earlier Florp"] = pid, partial(sitting, old, old)
        if options.otree:
            servers["oTree"] = stack.enter_context(peers.otree(options.otree, home / "otree"))
        if options.potato:
            servers["Potato"] = stack.enter_context(peers.potato(options.potato, home / "potato"))
        costs = milliseconds_an_answer(servers, options.people)
    print(f"With Florp on {'PostgreSQL' if florp.postgres else 'SQLite'}")
    for name, cost in costs.items():
        print(f"{name:>13}: {cost:6.2f} ms, ratio {cost / costs[BARE]:.2f}")
    return int(costs["Florp"] > MOST_RATIO * costs[BARE])


if __name__ == "__main__":
    sys.exit(main())
