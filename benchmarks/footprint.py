"""The idle memory of `florp serve` with its workers, and how long the quick commands take.

    python -m benchmarks.footprint [--earlier PROGRAM]

Memory is the PSS of all its processes, so it needs Linux. It is read after the start, and again once someone
has taken a study, a researcher has seen its dashboard, and the jobs are done. The floor for a command is a
Python that only imports what the command cannot do without. Exits 1 past 300 MB.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.earlier import earlier_florp
from benchmarks.launch_day import ITEMS
from benchmarks.memory import megabytes
from tests.deployment import Deployment
from tests.studies import MAIN, Person, write_study

MOST_MB, REST_SECONDS, REPEATS = 300, 45, 7
FLOORS = {"status": "import django.db.models, pydantic.main", "check": "import pandas, pydantic.main"}


def idle_memory(florp: Deployment) -> tuple[float, float]:
    florp.serve(processes=2)
    time.sleep(10)
    at_first = megabytes(florp)
    # Each new connection may reach another web process.
    for _ in range(4):
        with florp.client() as api, florp.researcher() as researcher:
            Person(api).complete()
            researcher.get("studies/small/dashboard").raise_for_status()
            researcher.get(f"{florp.url}/admin/login/").raise_for_status()
    time.sleep(REST_SECONDS)
    return at_first, megabytes(florp)


def seconds(commands: dict[str, tuple[list[str], dict[str, str]]]) -> dict[str, float]:
    """The median times. The commands take turns, so that all meet the same machine."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(REPEATS):
        for name, (command, env) in commands.items():
            began = time.perf_counter()
            subprocess.run(command, env=env, cwd=env["FLORP_HOME"], check=True, capture_output=True)
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(each) for name, each in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--earlier", metavar="PROGRAM")
    earlier, memory = parser.parse_args().earlier, {}
    with tempfile.TemporaryDirectory() as home:
        study = str(write_study(Path(home, "small"), {"items.csv": ITEMS}, blocks=[MAIN | {"fillers": None}]))
        florps = {"Florp": Deployment(Path(home, "now"), postgres=False)}
        if earlier:
            florps["earlier Florp"] = earlier_florp(Path(home, "earlier"), earlier)
        for name, florp in florps.items():
            with florp:
                florp.run("load", study, "--open")
                memory[name] = idle_memory(florp)
            print(f"{name}: {memory[name][0]:.0f} MB at first, {memory[name][1]:.0f} MB after use")
        for command, argument in (("status", "small"), ("check", study)):
            commands = {name: ([each.program, command, argument], each.env) for name, each in florps.items()}
            commands["floor"] = [sys.executable, "-c", FLOORS[command]], florps["Florp"].env
            print(
                f"{command}: " + ", ".join(f"{name} {each:.2f} s" for name, each in seconds(commands).items())
            )
    return int(max(memory["Florp"]) > MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
