import io
import re
from datetime import UTC, datetime

import pandas as pd
import pytest
from django.core.management import call_command
from django.test import Client

from experiments.models.participation import Answer
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.queueing import enqueue
from tests.experiments.access.walking import routes
from tests.paths import ROOT
from tests.studies import MAIN, Person

READERS = {
    "csv": lambda file: pd.read_csv(file, dtype=str, keep_default_na=False),
    "jsonl": lambda file: pd.read_json(file, lines=True, dtype=False),
    "xlsx": lambda file: pd.read_excel(file, dtype=object, keep_default_na=False),
    "parquet": pd.read_parquet,
}
ROUTES = ["", "/participations", "/judgments.csv", "/analyses", "/jobs"]


def download(researcher, ending, query=""):
    reply = researcher.get(f"/api/v1/studies/small/judgments.{ending}{query}", headers={"Accept": "text/csv"})
    assert reply.streaming
    return READERS[ending](io.BytesIO(b"".join(reply.streaming_content)))


@pytest.mark.parametrize("ending", READERS)
def test_cells_come_out_as_typed(client, load_study, researcher, ending):
    items = 'item,sentence,code,response\n007,"He said ""שלום"", twice.",NA,TRUE\n7,<b>None</b>,null,1.50\n'
    study = load_study(
        {"items.csv": items},
        blocks=[MAIN | {"lists": {}, "fillers": None, "order": {"fixed": True}, "markup": False}],
    )
    Person(client).complete()
    simulate(study, 1)
    table = download(researcher, ending)
    assert table[["item", "sentence", "code", "item_response", "response"]].to_numpy().tolist() == [
        ["007", 'He said "שלום", twice.', "NA", "TRUE", "7"],
        ["7", "<b>None</b>", "null", "1.50", "7"],
    ]
    assert set(download(researcher, ending, "?source=all")["source"]) == {"human", "simulated"}


@pytest.mark.parametrize(
    ("microsecond", "ending"), [(0, "05.000Z"), (999_999, "05.999Z"), (40_000, "05.040Z")]
)
def test_times_are_in_utc_and_cut_to_milliseconds(client, load_study, researcher, microsecond, ending):
    load_study()
    Person(client).complete()
    Answer.objects.update(answered_at=datetime(2027, 1, 2, 13, 4, 5, microsecond, UTC))
    assert set(download(researcher, "csv")["answered_at"]) == {f"2027-01-02T13:04:{ending}"}


def test_an_empty_export_is_a_header(load_study, researcher):
    load_study()
    table = download(researcher, "csv")
    assert table.empty and " ".join(table.columns) == (
        "participant participation source model status version list block position kind stimulus item "
        "condition voice sentence question response option response_position correct score rt_ms away_ms "
        "answered_at excluded exclusion_reason times_shown"
    )


@pytest.mark.parametrize("route", ROUTES)
def test_only_an_administrators_token_reads_a_study(client, load_study, researcher, django_user_model, route):
    load_study()
    url, participant = f"/api/v1/studies/small{route}", Person(client).token
    outsider = issue_token(django_user_model.objects.create_user("outsider").username)
    statuses = [
        Client(headers=token and {"Authorization": f"Token {token}"}).get(url).status_code
        for token in (None, participant, outsider)
    ]
    assert statuses == [401, 401, 404] and researcher.get(url).status_code == 200


def test_participations_are_listed_without_their_tokens(client, load_study, researcher):
    load_study()
    person = Person(client)
    person.fall_silent(2000)
    reply = researcher.get("/api/v1/studies/small/participations")
    (row,) = reply.json()["participations"]
    assert (row["participant"], row["status"], row["list"]) == ("P0001", "abandoned", 1)
    assert person.token not in reply.content.decode()


def test_an_export_takes_filters(client, load_study, researcher):
    load_study()
    Person(client).complete()
    Person(client).answer((1, 4))
    assert [
        len(download(researcher, "csv", query))
        for query in ("", "?status=completed", "?status=completed&kind=target&voice=active", "?where=list=2")
    ] == [7, 6, 2, 1]
    assert set(download(researcher, "csv", "?item=1&item=2&status=completed")["item"]) == {"1", "2"}


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        (".csv?vioce=active", 400, "Did you mean 'voice'"),
        (".csv?status=complete", 400, "Did you mean 'completed'"),
        (".csv?source=humans", 400, "Did you mean 'human'"),
        (".csv?where=list", 400, "COLUMN=VALUE"),
        (".xls", 404, "Did you mean 'xlsx'"),
    ],
)
def test_a_slip_in_an_export_is_an_error_and_not_an_empty_table(load_study, researcher, query, status, words):
    load_study()
    reply = researcher.get(f"/api/v1/studies/small/judgments{query}")
    assert reply.status_code == status and words in reply.json()["detail"]


def test_following_next_gives_every_job_once(load_study, researcher):
    study = load_study()
    queued = [enqueue(study, "analysis", f"number {number}") for number in range(5)]
    url, pages = "/api/v1/studies/small/jobs?page_size=2", []
    while url:
        reply = researcher.get(url).json()
        url, pages = reply["next"], [*pages, [job["id"] for job in reply["jobs"]]]
    assert reply["count"] == 5 and pages == [queued[:2:-1], queued[2:0:-1], queued[:1]]
    assert researcher.get("/api/v1/studies/small/jobs?page_size=1001").status_code == 400


def test_a_plan_is_recorded_and_reported_on(load_study, researcher):
    load_study()
    url = "/api/v1/studies/small/preregistrations"
    registered = researcher.post(url).json()
    assert registered["fingerprint"] in researcher.get(f"{url}/{registered['id']}").text
    load_study(participants_per_list=9)
    listing = researcher.get(url).json()
    (change,) = listing["changes"]
    assert listing["binding"] == registered["id"] and "from 2 to 9" in change["text"]
    assert change["text"] in researcher.get("/api/v1/studies/small/report").text


def api_routes():
    return [each.removeprefix("/api/v1/") for each in routes() if each.startswith("/api/v1/")]


def test_the_manual_names_every_route():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("how-to/api.md", "reference/routes.md"))
    named = {re.sub(r"[A-Z]+", "*", route) for route in re.findall(r"`(?:[A-Z]+ )?([a-z][^` ?]*)", manual)}
    served = {re.sub(r"<[^>]*>", "*", each) for each in api_routes()} - {""}
    assert not sorted(served - named)


def test_the_schema_is_valid_and_has_every_route(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    schema = client.get("/api/v1/schema").json()
    assert len(schema["paths"]) == len(api_routes()) - len(["schema", "docs", "anything else"])
    assert "measure" in schema["components"]["schemas"]["RunAgreement"]["properties"]
    assert client.get("/api/v1/docs").status_code == 200
