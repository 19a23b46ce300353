import io

import pandas as pd
import pytest
from django.core.management import call_command
from django.test import Client

from experiments.operations.api_tokens import issue_token
from experiments.operations.simulating import simulate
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
        {"items.csv": items}, blocks=[MAIN | {"lists": {}, "fillers": None, "order": {"fixed": True}}]
    )
    Person(client).complete()
    simulate(study, 1)
    table = download(researcher, ending)
    assert table[["item", "sentence", "code", "item_response", "response"]].to_numpy().tolist() == [
        ["007", 'He said "שלום", twice.', "NA", "TRUE", "7"],
        ["7", "<b>None</b>", "null", "1.50", "7"],
    ]
    assert set(download(researcher, ending, "?source=all")["source"]) == {"human", "simulated"}


def test_an_empty_export_is_a_header(load_study, researcher):
    load_study()
    table = download(researcher, "csv")
    assert table.empty and " ".join(table.columns) == (
        "participant participation source model status version list block position kind stimulus item "
        "condition voice sentence question response option response_position correct score rt_ms away_ms "
        "answered_at excluded exclusion_reason"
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


def test_the_schema_is_valid_and_has_every_route(client, tmp_path):
    from experiments.api.urls import urlpatterns

    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    schema = client.get("/api/v1/schema").json()
    assert len(schema["paths"]) == len(urlpatterns) - len(["schema", "docs", "anything else"])
    assert "measure" in schema["components"]["schemas"]["RunAgreement"]["properties"]
    assert client.get("/api/v1/docs").status_code == 200
