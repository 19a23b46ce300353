"""Asking from the admin and the API, and across a crash."""

import html
import re
from collections import Counter

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from experiments.models.job import Job
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.jobs.running import work_through
from experiments.operations.results.stored import DataVersion
from replications.chat_server import error
from tests.deployment import Deployment, read_csv, wait_for
from tests.studies import write_study

API, PAGE = "/api/v1/studies/small/models", "/admin/studies/small/models/"


def test_the_api_counts_then_queues_a_job_that_outlasts_a_long_rate_limit(chat, load_study, researcher):
    def post(**body):
        return researcher.post(API, {"models": ["lab:talker"]} | body, content_type="application/json")

    load_study()
    counted = post(conditions=[{"temperature": [0, 1]}], where={"kind": "target"}, dry_run=True).json()
    assert (counted["most_calls"], counted["job"], Job.objects.exists()) == (16, None, False)
    assert post(models=["/a/folder"]).status_code == post(settings={"url": "x"}).status_code == 400

    chat.script = ["2", error(429, headers={"Retry-After": 600})]
    job = Job.objects.filter(pk=post().json()["job"]["id"])
    work_through("long")
    assert job.get().state == "queued" and (job.get().not_before - timezone.now()).total_seconds() > 500
    job.update(not_before=timezone.now())
    work_through("long")
    assert job.get().state == "done" and job.get().message.startswith("lab:talker: 10 judgments.")
    (listed,) = researcher.get(API).json()["models"]
    calls = read_csv(b"".join(researcher.get("/api/v1/studies/small/calls.csv")).decode())
    assert listed["answered"] == len(calls) == 10 and calls[0]["reply"] == "2"


def test_the_admin_shows_the_number_of_calls_before_it_starts(chat, load_study, member):
    editor = member(load_study(), "editor")
    editor.user.user_permissions.add(Permission.objects.get(codename="use_endpoints"))
    form = {"models": "lab:talker\r\n", "conditions": "temperature=0,1", "sample": "2"}
    words = "2 respondents, 2 stimuli. This will make 4 calls."
    assert words in editor.post(PAGE, form).text
    assert "10 calls" in editor.post(PAGE, form | {"sample": "5", "agreed": words}).text
    assert not Job.objects.exists()
    assert editor.post(PAGE, form | {"agreed": words}).status_code == 302
    work_through("long")
    page = editor.get(PAGE).text
    assert "lab:talker (temperature=1.0): 2 judgments." in page and len(chat.requests) == 4
    link = html.unescape(re.search(r'href="([^"]+)">Download their answers', page)[1])
    assert len(read_csv(b"".join(editor.get(link)).decode())) == 4


def test_the_admin_trains_a_baseline_on_an_uploaded_text(load_study, member, exported):
    study = load_study()
    editor = member(study, "editor")
    assert "needs a text to be trained on" in editor.post(PAGE, {"models": "trigram"}).text
    text = SimpleUploadedFile("text.txt", ("A plain filler.\r\nA plain sentence.\r\n" * 20).encode("utf-16"))
    assert editor.post(PAGE, {"models": "trigram", "training": text}).status_code == 302
    work_through("long")
    found = exported(study, sources=["model"])
    assert (
        len(found) == 10 and max(found, key=lambda row: float(row["score"]))["sentence"] == "A plain filler."
    )


def test_further_answers_outdate_results_and_a_withdrawn_model_starts_afresh(chat, load_study, ask, rows):
    study = load_study()
    ask("--sample", 1)
    before = DataVersion.of(study).data
    ask()
    assert DataVersion.of(study).data != before
    withdraw(study, 1, confirm="lab:talker")
    assert rows("--table", "calls") == []
    assert "This will make 10 calls." in ask()[2] and {row["model"] for row in rows()} == {"lab:talker"}


WORK = """
from datetime import timedelta
from django.db.models import F
from experiments.models.job import Job
from experiments.models.study import Study
from experiments.operations.model_respondents.job import request_answers
from experiments.operations.model_respondents.request import RequestedRuns
from experiments.operations.jobs.running import work_through
from experiments.operations.jobs.sweeping import sweep

if not Job.objects.filter(kind="asking").update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=1)):
    request_answers(Study.objects.get(), RequestedRuns(models=["lab:talker"]))
sweep()
work_through("long")
print(*Job.objects.values_list("state", "attempts").get(kind="asking"))
"""


@pytest.mark.slow
@pytest.mark.database
def test_a_killed_job_neither_loses_nor_doubles_an_answer(chat, tmp_path):
    """One worker is killed while it waits for its fourth reply, and another comes a minute later."""

    def reply(body):
        if (number := len(chat.requests)) == 4:
            florp.kill("doomed")
        return f"{number % 7 + 1}\nReply {number}"

    chat.usual, work = reply, ("manage", "shell", "-v0", "-c", WORK)
    with Deployment(tmp_path / "florp", env=chat.env) as florp:
        florp.run("load", write_study(tmp_path / "study"))
        florp.launch("doomed", [florp.program, *work])
        wait_for(lambda: "doomed" not in florp.processes, what="the fourth call")
        assert florp.run(*work).stdout == "done 2\n"
        found = florp.export("small", "--source", "model")
    assert [int(row["model_reply"].split()[-1]) for row in found] == [1, 2, 3, *range(5, 12)]
    assert len({row["stimulus"] for row in found}) == 10
    assert sorted(Counter(chat.questions).values()) == [1] * 9 + [2]


def test_a_preregistration_after_models_comes_before_peoples_data_and_names_them(
    chat, load_study, ask, florp
):
    load_study(open=False)
    assert ask()[0] == 0
    _, document, said = florp("preregister", "small")
    assert "No data had been collected from people" in document and "had begun" not in document + said
    assert ask("--temperature", 1)[0] == 0
    for text in (document, florp("report", "small")[1]):
        assert "1 language model had already answered." in text
