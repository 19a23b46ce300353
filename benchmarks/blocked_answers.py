"""How long answers take beside stalled clients and beside an import, against the same server left alone.

    python -m benchmarks.blocked_answers [--rounds 1] [--rows 200000]

With FLORP_TEST_DATABASE_URL it runs on PostgreSQL. Quiet turns alternate with the others, so that all meet
the same machine. Exits 1 on any error, or if a 95th percentile is past three times the quiet one.
"""

import argparse
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.answer_cost import cpu_seconds
from tests.deployment import Deployment
from tests.slow_clients import paused_download, stalled_upload
from tests.studies import MAIN, Person, write_study

UPLOADS, DOWNLOADS, MOST_RATIO = 200, 50, 3
TRIALS, TURN_SECONDS, ANSWERS_A_SECOND = 40, 5, 25
ITEMS = "item,sentence\n" + "".join(f"{number},Sentence number {number}.\n" for number in range(TRIALS))
BLOCK = MAIN | {"fillers": None, "lists": {"design": "all", "item": "item"}}
IDLE_SECONDS_AN_ANSWER = 0.015
EXPORT = "/api/v1/studies/large/judgments.csv"


def answers(api: httpx.Client) -> Iterator[float]:
    """The seconds that each takes. They arrive at random, from one person after another."""
    rng = random.Random(1)
    while True:
        person = Person(api)
        for step in person.trials:
            time.sleep(rng.expovariate(ANSWERS_A_SECOND))
            began = time.perf_counter()
            assert person.answer((step["position"], 4)).raise_for_status().json()["saved"]
            yield time.perf_counter() - began


def write_table(path: Path, rows: int) -> Path:
    rng = random.Random(2)
    lines = (f"p{row // TRIALS},{row % TRIALS},{rng.randint(1, 7)}\n" for row in range(rows))
    path.write_text("participant,item,response\n" + "".join(lines), encoding="utf-8")
    return path


def measure(florp: Deployment, api: httpx.Client, rounds: int, rows: int) -> dict[str, list[float]]:
    times, stream = defaultdict[str, list[float]](list), answers(api)

    def turn(name: str, goes_on: Callable[[], bool] = lambda: False) -> None:
        end = time.monotonic() + TURN_SECONDS
        while time.monotonic() < end or goes_on():
            times[name].append(next(stream))

    turn("warming up")
    turn("left alone")
    command = [florp.program, "import", "large", str(write_table(florp.folder / "large.csv", rows))]
    with subprocess.Popen(command, env=florp.env) as importing:
        turn("during the import", lambda: importing.poll() is None)
    assert importing.returncode == 0
    # The import's analyses are the workers' load, and no part of being left alone.
    while jobs := [job for job in api.get("studies/large/jobs").json()["jobs"] if not job["finished_at"]]:
        for job in jobs:
            api.post(f"jobs/{job['id']}/cancel")
        time.sleep(1)
    wait_until_idle(florp, lambda: next(stream))
    for _ in range(rounds):
        turn("left alone")
        with ExitStack() as stack:
            path = f"/api/v1/participations/{Person(api).token}/answers"
            for _ in range(DOWNLOADS):
                stack.enter_context(paused_download(florp.port, EXPORT, api.headers["Authorization"]))
            wait_until_idle(
                florp, lambda: times["while the downloads fill their buffers"].append(next(stream))
            )
            for _ in range(UPLOADS):
                stack.enter_context(stalled_upload(florp.port, path))
            turn(f"{UPLOADS} stalled uploads, {DOWNLOADS} paused downloads")
    del times["warming up"]
    return times


def wait_until_idle(florp: Deployment, meanwhile: Callable[[], None]) -> None:
    """Until the server uses little more CPU time than the answers need, however busy the machine is."""
    pid, spent = florp.processes["server"].pid, math.inf
    while spent > 20 * IDLE_SECONDS_AN_ANSWER:
        before = cpu_seconds(pid)
        for _ in range(20):
            meanwhile()
        spent = cpu_seconds(pid) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1, help="of stalled clients")
    parser.add_argument("--rows", type=int, default=200_000, help="to import, and then to download")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Deployment(home) as florp:
        for slug in ("small", "large"):
            keys = {"slug": slug, "blocks": [BLOCK], "participants_per_list": 10_000}
            florp.run("load", write_study(Path(home, slug), {"items.csv": ITEMS}, **keys), "--open")
        florp.serve()
        with florp.researcher() as api:
            times = measure(florp, api, options.rounds, options.rows)
    print(f"With one web process on {'PostgreSQL' if florp.postgres else 'SQLite'}, and no error")
    slow = {name: statistics.quantiles(seconds, n=20)[-1] for name, seconds in times.items()}
    for name, seconds in times.items():
        print(
            f"{name:>42}: {len(seconds):5,} answers, median {1000 * statistics.median(seconds):5.1f} ms, "
            f"95th percentile {1000 * slow[name]:5.1f} ms (ratio {slow[name] / slow['left alone']:.2f}), "
            f"longest {1000 * max(seconds):,.0f} ms"
        )
    return int(max(slow.values()) > MOST_RATIO * slow["left alone"])


if __name__ == "__main__":
    sys.exit(main())
