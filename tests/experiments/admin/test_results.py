"""The Results tab, uploaded tables and the export form."""

import json
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.base import Analysis, Settings
from analysis.messages import Message
from analysis.registry import ANALYSES
from analysis.results import Figure, Result
from experiments.models.job import Job, saying
from experiments.operations.data.simulating import simulate
from experiments.operations.display.tables import Table
from experiments.operations.results import uploads
from experiments.operations.studies.publishing import set_state
from experiments.operations.validation.verdicts import decide
from tests.deployment import read_csv
from tests.experiments.admin.analysing import SCRIPT, SVG, Page, by_length, run_jobs
from tests.studies import ITEMS, MAIN, Person

HOME = "/admin/studies/small/results/"
RATINGS = b"rater,unit,response\na,1,x\nb,1,x\na,2,y\nb,2,y\na,3,y\nb,3,x\na,4,x\nb,4,x\n"


class TallySettings(Settings):
    column_to_count: str
    """The column whose cells are counted."""


class Tally(Analysis[TallySettings]):
    """Counts cells."""

    settings = TallySettings
    hypothesis_test = True

    def run(self, table, settings, context):
        counts = pd.DataFrame({"row": range(120), "cells": table[settings.column_to_count].count()})
        warnings = [Message("Try {--column-to-count:item}.", code="other_column"), "Plain words do too."]
        return Result({"cells": counts["cells"][0]}, {"tallies": counts}, warnings)


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """The figures have their own tests, and take most of the time."""
    monkeypatch.setattr(Figure, "render", lambda figure, format: SVG)


@pytest.fixture
def tally(monkeypatch):
    monkeypatch.setitem(ANALYSES, "tally", f"{__name__}:Tally")


@pytest.fixture
def study(load_study, client):
    """Three of its four people have finished."""
    study = load_study()
    for offset in range(3):
        Person(client).complete(by_length(offset))
    return study


@pytest.fixture
def analyst(study, member):
    return member(study, "analyst")


def ask(person, root=HOME, query="", **body):
    headers = {"Accept": "application/json"}
    return person.post(f"{root}run/{query}", body, content_type="application/json", headers=headers)


def outcome(person, root=HOME, **body):
    url = ask(person, root, **body).json()["url"]
    run_jobs()
    return Page(person.get(url))


def setup_of(reply):
    return json.loads(re.search(r'id="setup"[^>]*>(.*?)</script>', reply.content.decode())[1])


def upload(person, content, name="ratings.csv", **reading):
    body = {"file": SimpleUploadedFile(name, content), **reading}
    return person.post("/admin/tables/", body, headers={"Accept": "application/json"})


def test_a_result_shows_with_files_that_download_and_says_when_it_is_out_of_date(study, analyst, client):
    run_jobs()
    page, result = Page(analyst.get(f"{HOME}?name=agreement")), study.results.get(name="agreement").content
    assert result["paragraph"] in page.text and "Agreement Up to date" in page.text
    assert "Mixed model At the end" in page.text
    files = {url: analyst.get(url) for url in page.values("href") + page.values("src") if "/files/" in url}
    assert {url.rpartition(".")[2] for url in files} >= {"svg", "png", "pdf", "csv", "json"}
    assert all("sandbox" in reply["Content-Security-Policy"] for reply in files.values())
    pairs = next(reply for url, reply in files.items() if url.endswith("pairs.csv"))
    assert len(read_csv(pairs.content.decode())) == len(result["tables"]["pairs"]) == len(page.table("Pairs"))

    decide(study, 1, excluded=True, reason="Asleep")
    Job.objects.all().delete()
    assert "Agreement Out of date" in Page(analyst.get(HOME)).text
    analyst.post(f"{HOME}again/", {"name": "agreement"})
    run_jobs()
    assert "Agreement Up to date" in Page(analyst.get(HOME)).text
    assert study.results.get(name="agreement").content["input_hash"] != result["input_hash"]


def test_a_later_analysis_appears_in_the_form_and_on_the_page_by_itself(study, analyst, tally):
    setup = setup_of(analyst.get(f"{HOME}run/"))
    (variant,) = (each for each in setup["description"]["variants"] if each["name"] == "tally")
    field = variant["fields"][0]
    assert (field["label"], field["help"]) == ("Column to count", "The column whose cells are counted.")
    page = outcome(analyst, analysis="tally", column_to_count="response")
    assert "Cells 18" in page.text and "Try “Column to count: item”. Plain words do too." in page.text
    assert len(page.table("Tallies")) == 50 and "the first 50 rows of 120" in page.text


def test_a_test_is_marked_interim_until_the_study_closes(study, analyst, tally):
    early = set(setup_of(analyst.get(f"{HOME}run/"))["early"])
    assert {"mixed", "tally"} <= early and "describe" not in early
    assert "Run an interim test" in Page(analyst.get(f"{HOME}?name=mixed")).text
    assert "Interim Not planned" in outcome(analyst, analysis="tally", column_to_count="item").text
    set_state(study, "closed")
    Job.objects.all().delete()
    assert setup_of(analyst.get(f"{HOME}run/"))["early"] == []
    assert "Interim" not in outcome(analyst, analysis="tally", column_to_count="item").text


def test_simulated_results_say_so(load_study, member):
    study = load_study()
    analyst = member(study, "analyst")
    assert "There is no result yet" in Page(analyst.get(HOME)).text
    simulate(study, 4)
    assert "Agreement Simulated" in outcome(analyst, analysis="agreement").text


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"analysis": "agreement", "min_shared": "many"}, ["min_shared"]),
        ({"analysis": "mixed", "formula": "response ~ (voice"}, ["formula"]),
        ({"analysis": "describe", "where": {"vioce": "active"}}, ["where", "vioce"]),
        ({"analysis": "agreement", "unit": ["Item", "vioce"]}, ["unit"]),
        ({"analysis": "describe", "name": "agreement"}, ["name"]),
    ],
)
def test_a_fault_names_its_field_and_runs_nothing(study, analyst, body, path):
    reply = ask(analyst, **body)
    assert reply.status_code == 400 and [fault["path"] for fault in reply.json()["faults"]] == [path]
    assert not study.jobs.exclude(kind="validation").exists()


def test_a_failure_is_readable_and_its_settings_come_back_to_be_mended(study, analyst):
    asked = {"analysis": "mixed", "formula": "response ~ vioce + (1 | item)", "confidence": "0.9"}
    page = outcome(analyst, **asked)
    assert "could not be done" in page.text and "Did you mean 'voice'" in page.text
    amend = next(url for url in page.values("href") if "run/?name=" in url)
    assert setup_of(analyst.get(amend))["value"] == asked
    page = outcome(analyst, query=f"?{amend.partition('?')[2]}", analysis="agreement")
    assert "For a paper" in page.text and "Failed" not in page.text


def test_a_job_shows_its_progress_and_can_be_cancelled(study, analyst):
    url = ask(analyst, analysis="describe", name="mine").json()["url"]
    study.jobs.filter(subject="mine").update(state="running", progress=0.25, **saying("Drawing"))
    page = Page(analyst.get(url))
    assert "Drawing" in page.text and "0.250" in page.values("value")
    assert "cancelled" in Page(analyst.post(f"{HOME}cancel/", {"name": "mine"}, follow=True)).text
    assert study.jobs.get(subject="mine").state == "cancelled"


def test_only_an_unplanned_result_can_be_deleted(study, analyst):
    outcome(analyst, analysis="describe", name="mine")
    statuses = [
        analyst.post(f"{HOME}remove/", {"name": name}).status_code for name in ("describe", "mine", "x")
    ]
    assert statuses == [409, 302, 404]
    assert {each.name for each in study.results.all()} == {"describe", "agreement"}


def test_a_script_stays_text(load_study, member, client):
    questions = {"name": "about", "questions": [{"name": "pick", "text": SCRIPT, "choices": [SCRIPT, "b"]}]}
    files = {"items.csv": ITEMS.replace("active", SCRIPT).replace("sentence", f"sentence,{SCRIPT}", 1)}
    study = load_study(files, title=SCRIPT, blocks=[MAIN, questions])
    Person(client).complete(lambda step: 4 if "points" in step else {"pick": SCRIPT})
    owner = member(study, "owner")
    table = upload(
        owner, f"{SCRIPT},response\n{SCRIPT},1\n".encode(), name="<img src=x onerror=alert(1)>.csv"
    )
    pages = [
        outcome(owner, analysis="describe", name=SCRIPT),
        outcome(owner, analysis="agreement", where={"voice": f"{SCRIPT}?"}),
        outcome(owner, table.json()["url"], analysis="describe", by=[SCRIPT]),
        *(Page(owner.get(url)) for url in (f"{HOME}run/", f"{HOME}export/", f"{table.json()['url']}run/")),
        Page(
            owner.get(f"{HOME}export/", {"format": "csv", "source": "human", "where": f"</textarea>{SCRIPT}"})
        ),
        Page(owner.get("/admin/studies/small/preregistration/")),
    ]
    assert all(SCRIPT in page.text and not page.runs_a_users_script for page in pages)
    assert pages[0].table("Answers")[0]["response"] == SCRIPT
    listing = Page(owner.get("/admin/tables/"))
    assert "<img src=x" in listing.text and not listing.runs_a_users_script


def test_an_uploaded_table_is_shown_as_read_analysed_and_deleted(db, member):
    person = member(None, None)
    home = upload(person, RATINGS).json()["url"]
    assert Page(person.get(home)).tables["The first rows, as they were read"][1] == ["a", "1", "x"]
    # Three of four agree, where chance gives a half.
    assert outcome(person, home, analysis="agreement").table("Overview")[0]["median"] == "0.500"
    failure = outcome(person, home, analysis="mixed").text
    assert "ratings.csv: " in failure and "/tmp" not in failure
    person.post(f"{home}delete/")
    assert person.get(home).status_code == 404 and not Job.objects.exists()


def test_an_ibex_file_can_be_analysed(db, member):
    names = "Time,MD5 hash of participant's IP address,Controller name,Item number,Element number,Type,Group"
    names += (
        ",Question (NULL if none),Answer,Whether or not answer was correct (NULL if N/A),Time taken to answer"
    )
    lines = ["# Columns below this comment are as follows:"]
    lines += [f"# {number}. {name}." for number, name in enumerate(names.split(","), 1)]
    lines += [
        f"160000000{who},{who * 32},Question,{item},0,good,{item},How natural?,{item + int(who)},NULL,900"
        for who in "12"
        for item in (1, 2, 3)
    ]
    person = member(None, None)
    home = upload(person, "\n".join(lines).encode(), name="results").json()["url"]
    (overview,) = outcome(person, home, analysis="describe").table("Overview")
    assert (overview["participants"], overview["judgments"], overview["mean"]) == ("2", "6", "3.500")


@pytest.mark.parametrize(
    ("content", "reading", "field", "words"),
    [
        (b"", {}, "file", "no table in it"),
        (RATINGS * 2, {}, "file", "MB at most"),
        (RATINGS, {"encoding": "klingon"}, "encoding", "klingon"),
        (RATINGS, {"sheet": "\0"}, "sheet", "not the name"),
    ],
)
def test_a_bad_upload_is_refused_at_its_field(db, member, monkeypatch, content, reading, field, words):
    monkeypatch.setattr(uploads, "MOST_BYTES", len(RATINGS))
    person = member(None, None)
    (fault,) = upload(person, content, **reading).json()["faults"]
    assert fault["path"] == [field] and words in fault["message"] and not person.user.uploads.exists()


def test_the_export_form_filters_and_is_on_record(study, analyst, client):
    Person(client).answer((1, 4))
    decide(study, 1, excluded=True, reason="Asleep")

    def rows(**query):
        query = {"format": "csv", "source": "human", "kind": ["target", "filler"]} | query
        return read_csv(analyst.get(f"{HOME}export/", query).getvalue().decode())

    assert len(rows()) == 19 and {row["participant"] for row in rows(usable="on")} == {"P0002", "P0003"}
    narrowed = rows(usable="on", kind="target", where="voice = active\r\nitem=1\n\nitem=2")
    assert [(row["voice"], row["item"] in "12") for row in narrowed] == [("active", True)] * 2
    entry = study.changes.latest("pk")
    assert entry.by == "analyst" and "voice is active and item is 1 or 2" in entry.description


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"where": "vioce=active"}, "Did you mean 'voice'"),
        ({"where": "active"}, "COLUMN=VALUE"),
        ({"where": "kind=filler"}, "leave out kind=filler"),
        ({"source": []}, "Choose at least one"),
    ],
)
def test_a_faulty_export_form_comes_back_as_it_was_filled(load_study, member, query, words):
    query = {"format": "xlsx", "source": "human", "kind": "target", "where": "list=1"} | query
    reply = member(load_study(), "analyst").get(f"{HOME}export/", query)
    page = Page(reply)
    assert reply.status_code == 400 and words in page.text and query["where"] in page.text
    ticked = {attributes.get("value") for _, attributes in page.elements if "checked" in attributes}
    assert ticked - {"human"} == {"xlsx", "target"}


def test_numbers_line_up_and_none_is_rounded_away():
    rows = [("a", 512.345, 0.00004, 11.0), ("b", -0.0031, 0.0456, 1200.0), ("c", None, 1.0, 0.0)]
    table = Table.of("fixed", [dict(zip(("term", "se", "p", "df"), row, strict=True)) for row in rows])
    assert [[text for text, _ in row] for row in table.body] == [
        ["a", "512.35", "< .001", "11"],
        ["b", "−0.0031", ".046", "1,200"],
        ["c", "–", "1.000", "0"],
    ]
