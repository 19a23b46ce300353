"""Freezes a server with several studies: python -m tests.upgrade.freeze_server tests/upgrade/N [PROGRAM]

PROGRAM is the released `florp`. The people and the model are scripted.
A released folder is never written again.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from replications.chat_server import ChatServer
from tests.deployment import FLORP, Deployment, wait_for
from tests.studies import CONSENT, MAIN, Person, any_response, write_study

READING = "sentence,memory\nWe dax that the kettle is broken.,kettle|pocket\nNobody daxed it.,\n"
PAID = {
    "slug": "paid",
    "abandon_after": 3_000_000_000,
    "participants_per_list": 3,
    "recruitment": {"platform": "prolific", "completion_code": "C1FROZEN"},
    "blocks": [
        CONSENT,
        {"name": "about", "questions": [{"name": "comment", "text": "Anything else?", "type": "text"}]},
        {
            "name": "training",
            "task": "reading",
            "options": {"text": "{sentence}", "memory": "memory"},
            "items": "reading.csv",
        },
        MAIN | {"checks": "checks.csv"},
    ],
    "validation": [{"rule": "checks", "min_accuracy": 1}],
}
IMPORTED = "participant,item,voice,response\n" + "".join(
    f"{name},{item},{voice},{item + len(voice) % 3}\n"
    for name in ("5f00000000000000000000aa", "Ada")
    for item, voice in ((1, "active"), (2, "passive"), (3, "active"), (4, "passive"))
)
SENTENCES = "tokens,targets\nWe sat on the grass by the river .,3; 6\nShe ran out of the house .,3 4\n"
CORPUS = {"slug": "corpus", "blocks": [{"name": "main", "task": "snacs", "items": "sentences.csv"}]}
EXPORTS = {
    "paid": ["paid", "--source", "all"],
    "outside": ["outside", "--source", "all"],
    "calls": ["outside", "--table", "calls"],
    "revisions": ["corpus", "--table", "revisions"],
    "decisions": ["corpus", "--table", "decisions"],
}
BEGIN_DRAFTS = """
from django.contrib.auth.models import User
from experiments.models.study import Study
from experiments.operations.studies import drafts
study = Study.objects.get(slug="paid")
draft = drafts.draft_of(study)
drafts.save(draft, draft.revision, study.definition | {"title": "Half edited"}, {}, "someone")
drafts.begin_example(User.objects.get(), "triad")
"""


def respond(step):
    if step["task"] == "reading":
        return {"memory": "kettle"} if step.get("memory") else True
    return {"comment": "I live at 3 Elm Road."} if step["task"] == "questionnaire" else any_response(step)


def recruit(api, number):
    ids = {"PROLIFIC_PID": f"{number:024x}", "SESSION_ID": f"{number + 160:024x}"}
    return Person(api, "paid", params=ids)


def run_the_paid_study(florp, api):
    """Two finish, one fails the check, one is excluded by hand, one declines and one is under way."""
    for number in (1, 2, 4):
        recruit(api, number).complete(respond)
    recruit(api, 3).complete(lambda step: 1 if "points" in step else respond(step))
    florp.run("decide", "paid", 3, "exclude", "--reason", "A colleague.")
    recruit(api, 5).finish(declined=True).raise_for_status()
    waiting = recruit(api, 6)
    waiting.answer(*((step["position"], respond(step)) for step in waiting.trials[:3])).raise_for_status()
    return api.get(f"participations/{waiting.token}").json()


def annotate(florp, api):
    links = {}
    for name, roles in (("A1", ["Goal", "Locus"]), ("A2", ["Locus"])):
        links[name] = florp.run("invite", "corpus", name).stdout.strip().partition("=")[2]
        person = Person(api, "corpus", params={"invitation": links[name]})
        for revision, role in enumerate(roles):
            response = {"targets": [{"tokens": [3], "role": role}]}
            answer = {"position": 1, "response": response, "revision": revision}
            person.post(f"participations/{person.token}/answers", {"answers": [answer]}).raise_for_status()
    florp.run("adjudicate", "corpus", "--accept")
    return links


def freeze(folder, program):
    with (
        tempfile.TemporaryDirectory() as home,
        closing(ChatServer()) as chat,
        Deployment(home, postgres=False, program=program, env=chat.env) as florp,
    ):
        for study in (
            write_study(Path(home, "paid"), {"reading.csv": READING}, **PAID),
            write_study(Path(home, "outside"), slug="outside"),
            write_study(Path(home, "corpus"), {"sentences.csv": SENTENCES}, **CORPUS),
        ):
            florp.run("load", study, "--open")
        Path(home, "imported.csv").write_text(IMPORTED, encoding="utf-8")
        florp.run("import", "outside", "imported.csv")
        florp.run("ask", "outside", "--model", "lab:talker")
        florp.serve()
        with florp.researcher() as api:
            kept = {"authorization": api.headers["Authorization"]}
            kept |= {"under_way": run_the_paid_study(florp, api), "invitations": annotate(florp, api)}

            def idle():
                return {job["state"] for job in api.get("studies/paid/jobs").json()["jobs"]} == {"done"}

            wait_for(idle, what="the jobs")
        florp.kill("server")
        florp.run("manage", "shell", "-c", BEGIN_DRAFTS)
        folder.mkdir()
        for name, arguments in EXPORTS.items():
            florp.run("export", *arguments, "--out", folder / f"{name}.csv")
        (folder / "recruits.csv").write_text(florp.run("recruits", "paid").stdout, encoding="utf-8")
        with closing(sqlite3.connect(Path(home, "home/florp.sqlite3"))) as database, database:
            database.execute("DELETE FROM experiments_resultfile WHERE name GLOB '*.p[nd][gf]'")
            database.execute("UPDATE experiments_job SET worker = 'frozen' WHERE worker != ''")
            results = database.execute("SELECT name, content FROM experiments_storedresult").fetchall()
            kept["warnings"] = {name: json.loads(content)["warnings"] for name, content in results}
            (folder / "server.sql.gz").write_bytes(gzip.compress("\n".join(database.iterdump()).encode()))
        (folder / "credentials.json").write_text(json.dumps(kept, indent=1), encoding="utf-8")
        florp.run("backup", folder / "server.zip")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve(), sys.argv[2] if sys.argv[2:] else FLORP)
