"""A study's whole life through the REST API."""

import io

from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.models.study import Study
from experiments.spec.files.archive import pack, unpack
from tests.studies import CONSENT, FILES, MAIN, Person, files_in, write_study

DEFINITION = {"format": 1, "slug": "small", "title": "Small", "participants_per_list": 2, "blocks": [MAIN]}


def send(method, path, **keys):
    return method(f"/api/v1/{path}", {"definition": DEFINITION | keys, "files": FILES}, "application/json")


def test_validating_stores_nothing_and_names_each_fault_s_key(researcher):
    sound = send(researcher.post, "validate").json()
    assert (sound["valid"], sound["design"]["lists"], sound["design"]["trials"]) == (True, 2, [6, 6])
    faulty = send(researcher.post, "validate", blocks=[MAIN | {"items": "absent.csv"}]).json()
    assert (faulty["valid"], faulty["faults"][0]["path"]) == (False, ["blocks", 0, "items"])
    assert not Study.objects.exists()


def test_a_study_is_created_opened_paused_and_closed(researcher, client):
    created = send(researcher.post, "studies")
    assert (created.status_code, created.json()["state"]) == (201, "draft")
    assert send(researcher.post, "studies", title="Another").json()["faults"][0]["path"] == ["slug"]
    for verb, admitted in (("open", True), ("pause", False), ("open", True), ("close", False)):
        assert researcher.post(f"/api/v1/studies/small/{verb}").status_code == 200
        assert bool(Person(client).token) == admitted
    assert Study.objects.get().title == "Small"


def test_a_zip_goes_in_and_comes_out_the_same(researcher, tmp_path):
    files = files_in(write_study(tmp_path, blocks=[CONSENT, MAIN | {"checks": "checks.csv"}]))
    zipped = SimpleUploadedFile("small.zip", pack("small", files))
    assert researcher.post("/api/v1/studies?open=true", {"file": zipped}).json()["state"] == "open"
    assert unpack(io.BytesIO(researcher.get("/api/v1/studies/small/folder.zip").content), "") == files


def test_a_change_names_the_revision_that_it_began_from(researcher):
    revision = send(researcher.post, "studies").json()["revision"]
    address = f"studies/small?revision={revision}"
    assert send(researcher.put, address, title="First").json()["revision"] == revision + 1
    assert send(researcher.put, address, title="Second").json()["code"] == "edited_elsewhere"
    assert send(researcher.put, "studies/small", title="Second").status_code == 400
    assert Study.objects.get().title == "First"
