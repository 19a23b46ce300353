"""The time and memory of `florp export` to CSV, at a quarter of the judgments and at all of them.

    python -m benchmarks.export [--judgments 1000000] [--earlier PROGRAM]

With FLORP_TEST_DATABASE_URL it runs on PostgreSQL. Exits 1 past a quarter of the earlier Florp's time,
or past its memory.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.earlier import earlier_florp
from tests.deployment import Deployment
from tests.studies import MAIN, write_study

MOST_RATIO, TRIALS = 0.25, 100
ITEMS = "item,voice,sentence\n" + "".join(
    f"{item},v{voice},Which of the {item} letters did the clerk say that he had sent in voice {voice}?\n"
    for item in range(TRIALS)
    for voice in range(4)
)
# Copies of one simulated participant, since simulating them all would take minutes.
COPY = """
from uuid import uuid4
from django.db import connection, transaction
from experiments.models.participation import Participation
person = Participation.objects.get(number=1)
first, columns = person.pk, "position, stimulus_id, response, judgments, rt_ms, answered_at"
with transaction.atomic(), connection.cursor() as cursor:
    for number in range(Participation.objects.count() + 1, {people} + 1):
        person.pk, person.number, person.participant, person.token = None, number, f"S{{number}}", uuid4().hex
        person.save()
        cursor.execute(
            f"INSERT INTO experiments_answer (participation_id, {{columns}}) "
            f"SELECT %s, {{columns}} FROM experiments_answer WHERE participation_id = %s", [person.pk, first]
        )
    cursor.execute("ANALYZE")
"""


def measure(florp: Deployment, people: int) -> tuple[float, float]:
    florp.run("manage", "shell", "-v0", "-c", COPY.format(people=people))
    out, began = florp.folder / "out.csv", time.perf_counter()
    command = [florp.program, "export", "small", "--source", "simulated", "--out", out]
    _, status, usage = os.wait4(subprocess.Popen(command, env=florp.env, stderr=subprocess.DEVNULL).pid, 0)
    seconds, megabytes = (
        time.perf_counter() - began,
        usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    )
    with out.open("rb") as file:
        assert status == 0 and sum(1 for _ in file) == people * TRIALS + 1
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{people * TRIALS:>10,} judgments: {seconds:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB")
    return seconds, megabytes


def at_both_sizes(florp: Deployment, people: int) -> tuple[float, float]:
    with florp:
        keys = {"blocks": [MAIN | {"fillers": None}]}
        florp.run("load", write_study(florp.folder / "small", {"items.csv": ITEMS}, **keys))
        florp.run("simulate", "small", "--participants", 1)
        (short, little), (seconds, megabytes) = (measure(florp, each) for each in (people // 4, people))
    print(f"Four times the rows: {seconds / short:.1f} × the time, {megabytes / little:.2f} × the memory")
    return seconds, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--judgments", type=int, default=1_000_000)
    parser.add_argument("--earlier", metavar="PROGRAM")
    options = parser.parse_args()
    people = options.judgments // TRIALS
    with tempfile.TemporaryDirectory() as home:
        seconds, megabytes = at_both_sizes(Deployment(Path(home, "now")), people)
        if not options.earlier:
            return 0
        print("The earlier Florp")
        its_seconds, its_megabytes = at_both_sizes(earlier_florp(Path(home, "old"), options.earlier), people)
    print(f"This one takes {seconds / its_seconds:.2f} × its time")
    return int(seconds > MOST_RATIO * its_seconds or megabytes > its_megabytes)


if __name__ == "__main__":
    sys.exit(main())
