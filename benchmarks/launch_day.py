"""500 participants arrive within ten seconds and take a study, while exports and model fits run.

    python -m benchmarks.launch_day [--people 500] [--pause 3] [--locust PATH] [--earlier PROGRAM]

It needs Locust, from the extra `stress`. With FLORP_TEST_DATABASE_URL it runs on PostgreSQL and Redis.
`--pause 0` finds the highest rate. Exits 1 on an error, a lost or doubled answer, or uneven lists.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.earlier import earlier_florp
from benchmarks.memory import megabytes
from tests.deployment import Deployment, wait_for
from tests.studies import MAIN, write_study

LISTS, TRIALS, ARRIVAL_SECONDS, EARLIER_PEOPLE = 4, 24, 10, 200
ITEMS = "item,voice,sentence\n" + "".join(
    f"{item},v{voice},Sentence {item} in voice {voice}.\n" for item in range(TRIALS) for voice in range(LISTS)
)
TOKENS = (
    "import json; from experiments.models.participation import Participation as P\n"
    "print(json.dumps(dict(P.objects.filter(study__slug='launch').values_list('number', 'token'))))"
)


def set_up(florp: Deployment, people: int) -> None:
    # Unlike real participants, these all come from one address.
    florp.env["FLORP_STARTS_PER_MINUTE"] = str(2 * people)
    for slug in ("launch", "earlier"):
        keys = {"participants_per_list": people // LISTS, "blocks": [MAIN | {"fillers": None}]}
        keys["recruitment"] = {"platform": "prolific", "completion_code": "DONE"}
        florp.run("load", write_study(florp.folder / slug, {"items.csv": ITEMS}, slug=slug, **keys), "--open")
    florp.run("simulate", "earlier", "--participants", EARLIER_PEOPLE)
    florp.serve(processes=min(os.cpu_count() or 1, 4))


def a_researcher_at_work(florp: Deployment, stopping: threading.Event) -> int:
    """Exports the live study and fits a model to another, again and again. Returns how often."""
    rounds = 0
    with florp.researcher() as api:
        while not stopping.wait(2):
            job = api.post("studies/earlier/analyses", json={"analysis": "mixed", "seed": rounds}).json()
            api.get("studies/launch/judgments.csv").raise_for_status()

            def outcome(job: dict = job) -> str:
                state = api.get(f"jobs/{job['id']}").json()["state"]
                return "" if state in ("queued", "running") and not stopping.wait(1) else state

            assert wait_for(outcome, seconds=900) != "failed"
            rounds += 1
    return rounds


def peak_megabytes(florp: Deployment, stopping: threading.Event) -> float:
    """The most memory that the server and its workers held together, read twice a second."""
    peak = 0.0
    while not stopping.wait(0.5):
        with suppress(psutil.Error):
            peak = max(peak, megabytes(florp))
    return peak


def write_report(florp: Deployment) -> None:
    with florp.researcher() as api:
        florp.run("close", "launch")
        wait_for(lambda: "mixed model" in api.get("studies/launch/report").text, what="the report")


def launch(florp: Deployment, options: argparse.Namespace) -> int:
    home, stopping = florp.folder, threading.Event()
    with florp, ThreadPoolExecutor() as pool:
        set_up(florp, options.people)
        ended = threading.Event()
        peak = pool.submit(peak_megabytes, florp, ended)
        researcher = pool.submit(a_researcher_at_work, florp, stopping)
        command = [
            options.locust,
            "-f",
            Path(__file__).with_name("locustfile.py"),
            "--headless",
            "-H",
            florp.url,
        ]
        command += [
            "-u",
            options.people,
            "-r",
            options.people / ARRIVAL_SECONDS,
            "--only-summary",
            "-L",
            "ERROR",
        ]
        given = {"PAUSE_SECONDS": str(options.pause), "RESULTS": f"{home}/results.json"}
        try:
            subprocess.run(list(map(str, command)), env=os.environ | given, stdout=subprocess.DEVNULL)
            stopping.set()
            write_report(florp)
        finally:
            stopping.set()
            ended.set()
        rounds, results = researcher.result(), json.loads(Path(given["RESULTS"]).read_text(encoding="utf-8"))
        rows, tokens = (
            florp.export("launch"),
            json.loads(florp.run("manage", "shell", "-v0", "-c", TOKENS).stdout),
        )

    print(f"{'PostgreSQL' if florp.postgres else 'SQLite'}, with {rounds} exports and model fits meanwhile")
    for name, each in results["figures"].items():
        print(
            f"{name:>7}: {each['count']:,} requests, {each['errors']} errors, "
            f"{each['count'] / each['seconds']:.0f} / s, median {each['median']} ms, 95% {each['p95']} ms"
        )
    print(f"With the report afterwards, the server and its workers held at most {peak.result():.0f} MB")
    stored = sorted((tokens[row["participation"]], row["position"], int(row["response"])) for row in rows)
    given = sorted(
        (token, *answer) for token, answers in results["ledger"].items() for answer in answers.items()
    )
    finished = {(row["list"], row["participation"]) for row in rows if row["status"] == "completed"}
    lists = sorted(Counter(number for number, _ in finished).values())
    print(f"{len(given):,} acknowledged, {len(stored):,} stored, the same: {stored == given}. Lists: {lists}")
    errors = sum(each["errors"] for each in results["figures"].values())
    return int(bool(errors) or stored != given or lists != [options.people // LISTS] * LISTS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds before each answer")
    parser.add_argument("--locust", default=Path(sys.executable).with_name("locust"))
    parser.add_argument("--earlier", metavar="PROGRAM", help="an earlier Florp, to run first")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if options.earlier:
            print("The earlier Florp")
            launch(earlier_florp(Path(home, "earlier"), options.earlier), options)
            print("This Florp")
        return launch(Deployment(Path(home, "now")), options)


if __name__ == "__main__":
    sys.exit(main())
