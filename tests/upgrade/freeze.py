"""Freezes what this Florp stores, for later ones to open: python -m tests.upgrade.freeze tests/upgrade/N

The folder holds `study` already. Its participants are scripted. A released folder is never written again.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.deployment import Deployment, wait_for
from tests.studies import Person, any_response


def respond(step):
    return {"native": "Yes", "comment": "=1+1"} if step["task"] == "questionnaire" else any_response(step)


def past_the_screener(api, number):
    person = Person(api, "frozen", params={"PROLIFIC_PID": f"{number:024x}"})
    (screener,) = person.trials
    person.state["steps"] += person.answer((screener["position"], respond(screener))).json()["steps"]
    return person


def freeze(folder):
    with tempfile.TemporaryDirectory() as home, Deployment(home, postgres=False) as florp:
        florp.run("load", folder / "study", "--open")
        florp.run("simulate", "frozen", "--participants", 1)
        florp.serve()
        with florp.researcher() as api:
            past_the_screener(api, 1).complete(respond)
            past_the_screener(api, 2).complete(respond)
            past_the_screener(api, 3).complete(lambda step: 1 if "points" in step else respond(step))
            waiting = past_the_screener(api, 4)
            florp.run("decide", "frozen", 3, "exclude", "--reason", "A colleague.")

            def idle():
                return {job["state"] for job in api.get("studies/frozen/jobs").json()["jobs"]} == {"done"}

            wait_for(idle, what="the jobs")
            under_way = api.get(f"participations/{waiting.token}").json()
            kept = {"authorization": api.headers["Authorization"], "under_way": under_way}
        (folder / "credentials.json").write_text(json.dumps(kept, indent=1), encoding="utf-8")
        florp.run("export", "frozen", "--source", "all", "--out", folder / "export.csv")
        with closing(sqlite3.connect(Path(home, "home/florp.sqlite3"))) as database:
            database.execute("DELETE FROM experiments_resultfile WHERE name GLOB '*.p[nd][gf]'")
            (folder / "database.sql.gz").write_bytes(gzip.compress("\n".join(database.iterdump()).encode()))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
