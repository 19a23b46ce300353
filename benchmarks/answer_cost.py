"""The server's CPU time for an answer, beside a minimal Django view on the same server and database.

    python -m benchmarks.answer_cost [--people 40]

With FLORP_TEST_DATABASE_URL it runs on PostgreSQL, whose own time is not counted. It needs Linux.
Exits 1 past twice the minimal view's.
"""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks.launch_day import ITEMS
from tests.deployment import Deployment
from tests.paths import ROOT
from tests.studies import MAIN, Person, write_study

MOST_RATIO = 2


def cpu_seconds(pid: int) -> float:
    """Of a process and all below it."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = (
        each
        for task in Path(f"/proc/{pid}/task").iterdir()
        for each in (task / "children").read_text().split()
    )
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + sum(
        map(cpu_seconds, map(int, children))
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=40, help="on each route")
    people = parser.parse_args().people
    spent = {"participations": [0.0, 0], "minimal": [0.0, 0]}
    with tempfile.TemporaryDirectory() as home, Deployment(home, env={"PYTHONPATH": str(ROOT)}) as florp:
        keys = {"blocks": [MAIN | {"fillers": None}], "participants_per_list": people}
        florp.run("load", write_study(Path(home, "small"), {"items.csv": ITEMS}, **keys), "--open")
        flags = ["--interface", "wsgi", "--port", str(florp.port), "--blocking-threads", "4", "--no-ws"]
        florp.launch(
            "server", [sys.executable, "-m", "granian", *flags, "benchmarks.minimal_view:application"]
        )
        florp.wait_until_healthy()
        with florp.client() as api:
            # In turns, so that both meet the same machine. The first round only warms up.
            for turn in range(people + 1):
                for route, total in spent.items():
                    person = Person(api)
                    before = cpu_seconds(florp.processes["server"].pid)
                    for step in person.trials:
                        answers = [{"position": step["position"], "response": 4, "rt_ms": 2000}]
                        assert person.post(f"{route}/{person.token}/answers", {"answers": answers}).json()[
                            "saved"
                        ]
                    total[0] += bool(turn) * (cpu_seconds(florp.processes["server"].pid) - before)
                    total[1] += bool(turn) * len(person.trials)
        florp.kill("server", signal.SIGTERM)
    ours, least = (1000 * seconds / answers for seconds, answers in spent.values())
    database = "PostgreSQL" if florp.postgres else "SQLite"
    print(f"{database}: Florp {ours:.2f} ms, the minimal view {least:.2f} ms, ratio {ours / least:.2f}")
    return int(ours > MOST_RATIO * least)


if __name__ == "__main__":
    sys.exit(main())
