"""Pictures, audio and video on the server: stored, served, edited, downloaded and cleared."""

import hashlib
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from analysis.errors import FlorpError
from experiments.models.media import StoredMedium
from experiments.models.study import State, Study
from experiments.operations.data.psych_ds import psych_ds_files, zipped
from experiments.operations.media_store import clear_unused_media
from experiments.operations.studies.archiving_and_deleting import delete_study
from experiments.operations.studies.publishing import load, set_state
from experiments.spec.build.design import read_design
from experiments.spec.files import media
from tests.experiments.admin.test_design import Editor, author  # noqa: F401
from tests.media import MEDIA, made, picture, sound, unzipped, write_media_study, zip_of
from tests.studies import CONSENT, MAIN, Person, files_in, write_study

pytestmark = pytest.mark.django_db
LONG = MEDIA["sounds/long.wav"]


@pytest.fixture(autouse=True)
def on_disk(settings, tmp_path):
    """Gives the names of the files in a storage of the test's own."""
    own = settings.STORAGES["media"]
    own = own | {"OPTIONS": own["OPTIONS"] | {"location": tmp_path / "stored"}}
    settings.STORAGES = settings.STORAGES | {"media": own}
    return lambda: {file.name for file in (tmp_path / "stored").rglob("*") if file.is_file()}


@pytest.fixture
def folder(tmp_path):
    return write_media_study(tmp_path / "study")


@pytest.fixture
def study(folder):
    return load(read_design(folder), open=True).study


@pytest.fixture
def editor(author, folder):  # noqa: F811
    """At a draft whose table names files that it does not have yet."""
    for name in MEDIA:
        (folder / name).unlink()
    return Editor.with_folder(author, folder)


def digest(content):
    return hashlib.sha256(content).hexdigest()


def address(content):
    return f"/media/{digest(content)}"


def add(editor, files):
    fields = {"names": json.dumps(list(files))}
    fields["file"] = [SimpleUploadedFile("upload", content) for content in files.values()]
    reply = editor.client.post(f"{editor.url}media", fields, headers={"Accept": "application/json"})
    editor.state = editor.client.get(f"{editor.url}state").json()
    return reply.json()


def listed(editor):
    return {each["name"]: each for each in editor.client.get(f"{editor.url}media").json()["files"]}


def faults(editor):
    return " ".join(fault["message"] for fault in editor.state["faults"])


def clear_after(hours):
    clear_unused_media()
    StoredMedium.objects.update(unused_since=F("unused_since") - timedelta(hours=hours))
    clear_unused_media()


def test_a_loaded_file_is_served_to_anyone_and_cached_for_good(study, client):
    for name, content_type in {"dog.png": "image/png", "sounds/long.wav": "audio/wav"}.items():
        reply = client.get(address(MEDIA[name]))
        assert reply.getvalue() == MEDIA[name] and reply["Content-Length"] == str(len(MEDIA[name]))
        assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == (content_type, "nosniff")
        assert "immutable" in reply["Cache-Control"] and not reply.cookies and "Vary" not in reply
        assert name.rpartition("/")[2] not in str(reply.headers)
        assert client.get(address(MEDIA[name]), headers={"If-None-Match": reply["ETag"]}).status_code == 304
    assert client.get(address(b"other")).status_code == 404
    assert client.post(address(LONG)).status_code == 405


def test_ranges(study, client):
    def ask(wanted, **more):
        reply = client.get(address(LONG), headers={"Range": wanted, **more})
        return reply.status_code, reply.get("Content-Range"), reply.getvalue()

    size = len(LONG)
    assert ask("bytes=0-1") == (206, f"bytes 0-1/{size}", LONG[:2])
    assert (
        ask("bytes=1000-")
        == ask("bytes=1000-99999999")
        == (206, f"bytes 1000-{size - 1}/{size}", LONG[1000:])
    )
    assert ask("bytes=-10") == (206, f"bytes {size - 10}-{size - 1}/{size}", LONG[-10:])
    assert ask(f"bytes={size}-") == ask("bytes=-0") == (416, f"bytes */{size}", b"")
    for ignored in ("bytes=5-2", "bytes=0-1,4-5", "pages=1", f"bytes={'9' * 5000}-"):
        assert ask(ignored) == (200, None, LONG)
    assert ask("bytes=0-1", **{"If-Range": '"other"'}) == (200, None, LONG)


def test_a_file_that_changes_while_it_is_loaded_is_not_stored(folder, on_disk):
    design = read_design(folder)
    (folder / "dog.png").write_bytes(picture("black"))
    with pytest.raises(FlorpError, match=r"dog\.png has changed"):
        load(design)
    assert not Study.objects.exists() and on_disk() < set(map(digest, MEDIA.values())) - {digest(picture())}


def test_a_changed_file_makes_a_version_and_people_under_way_keep_the_old(study, folder, client):
    assert not load(read_design(folder)).changes
    Person(client)
    (folder / "dog.png").write_bytes(new := picture("black"))
    loaded = load(read_design(folder), reset_quotas=True)
    assert (loaded.study.version.number, loaded.study.revision) == (2, study.revision + 1)
    assert any(change.startswith("The file dog.png was") for change in loaded.changes)
    assert [client.get(address(each)).status_code for each in (picture(), new)] == [200, 200]

    data_set = unzipped(b"".join(zipped(psych_ds_files(loaded.study), "it")))
    assert data_set["it/materials/dog.png"] == new and data_set["it/materials/version-1/dog.png"] == picture()
    assert [name for name in data_set if name.endswith("long.wav")] == ["it/materials/sounds/long.wav"]


def test_a_folder_goes_through_the_api_unchanged(folder, researcher, on_disk):
    def send(route, files):
        return researcher.post(
            f"/api/v1/{route}", {"file": SimpleUploadedFile("it.zip", zip_of(files))}
        ).json()

    files = files_in(folder)
    assert send("validate", files)["valid"] and not on_disk()
    assert "dog.png is damaged" in send("studies", files | {"dog.png": picture()[:-20]})["detail"]
    assert send("studies", files | {"spare.png": picture("grey"), "spare.ogg": b""})["slug"] == "small"
    downloaded = unzipped(researcher.get("/api/v1/studies/small/folder.zip").getvalue())
    assert {
        name: downloaded[f"small/{name}"] for name in MEDIA
    } == MEDIA and "small/spare.png" not in downloaded
    assert on_disk() == set(map(digest, MEDIA.values()))


def test_a_lost_file_is_named_and_loading_again_brings_it_back(study, folder, researcher, client, tmp_path):
    next((tmp_path / "stored").rglob(digest(LONG))).write_bytes(LONG[:100])
    assert client.get(address(LONG)).status_code == 404
    assert "long.wav is no longer" in researcher.get("/api/v1/studies/small/folder.zip").json()["detail"]
    load(read_design(folder))
    assert client.get(address(LONG)).getvalue() == LONG


def test_the_editor_names_what_is_missing_or_faulty_until_it_is_mended(editor, client):
    assert "is not among the study's files. Add it under Pictures and sounds" in faults(editor)
    reply = add(editor, MEDIA | {"dog.png": picture()[:-20], "spare.ogg": made("tone.ogg")})
    assert (reply["added"], sorted(reply["faults"])) == (len(MEDIA) - 1, ["dog.png", "spare.ogg"])
    assert "dog.png is damaged" in faults(editor) and "Convert it" in listed(editor)["spare.ogg"]["fault"]
    assert editor.post("publish").status_code == 400

    add(editor, {"dog.png": picture(), "spare.png": picture("grey")})
    assert not faults(editor) and client.get(address(picture())).getvalue() == picture()
    assert [name for name, each in listed(editor).items() if each.get("unused")] == ["spare.png"]
    assert add(editor, {"dog.png": b"broken"})["kept"] == ["dog.png"] and not faults(editor)
    assert editor.post("publish").status_code == 200 and listed(editor).keys() == MEDIA.keys()

    editor.state = editor.client.get(f"{editor.url}state").json()
    editor.state["revision"] = editor.post("media/remove", names=["dog.png"]).json()["revision"]
    assert "dog.png" not in listed(editor) and client.get(address(picture())).status_code == 200
    assert editor.post("discard").status_code == 200 and listed(editor).keys() == MEDIA.keys()


@pytest.mark.parametrize("shape", ["flat", "in a zip"])
def test_uploads_are_found_with_more_or_fewer_folders(editor, shape):
    def upload(files):
        if shape == "flat":
            return add(editor, {name.rpartition("/")[2]: content for name, content in files.items()})
        return add(editor, {"all.zip": zip_of({f"all/{name}": content for name, content in files.items()})})

    upload(MEDIA)
    assert editor.post("publish").status_code == 200 and listed(editor).keys() == MEDIA.keys()
    assert upload({"sounds/long.wav": sound()})["replaced"] == 1
    assert listed(editor)["sounds/long.wav"]["digest"] == digest(sound())
    assert (
        unzipped(editor.client.get(f"{editor.url}folder.zip").getvalue())["small/sounds/long.wav"] == sound()
    )


def test_the_editor_never_guesses_between_files(editor):
    add(editor, {"a.wav": sound(), "a/dog.png": picture(), "b/dog.png": picture("black")})
    assert "could be 'a/dog.png' or 'b/dog.png'" in faults(editor)
    assert add(editor, {"dog.png": picture("grey")})["replaced"] == 0


@pytest.mark.parametrize(
    "name", ["../dog.png", "/dog.png", "a\0.png", "\ud800.png", "", "a" * 501, "study.yaml"]
)
def test_a_bad_name_is_refused(editor, name):
    assert add(editor, {name: picture()})["code"] == "invalid" and not listed(editor)


def test_a_draft_past_the_limit_takes_no_more(editor, monkeypatch):
    monkeypatch.setattr(media, "MAX_MEDIA_FILES", 1)
    assert add(editor, {"a.png": picture()})["added"] == add(editor, {"a.png": picture()})["replaced"] == 1
    assert add(editor, {"b.png": picture()})["code"] == "too_many_media" and list(listed(editor)) == ["a.png"]


def test_a_pages_picture_survives_a_zip_and_can_be_replaced(author, tmp_path):  # noqa: F811
    files = {"consent.md": "![A logo](logo.png)", "logo.png": picture()}
    editor = Editor.with_folder(author, write_study(tmp_path / "paged", files, blocks=[CONSENT, MAIN]))
    for content in (picture(), picture("black")):
        assert editor.post("publish").status_code == 200
        assert Study.objects.get().version.folder()["logo.png"] == content
        add(editor, {"logo.png": picture("black")})


def test_files_are_cleared_only_once_nothing_has_used_them_for_a_while(study, member, client, on_disk):
    owner, everything = member(study, "owner"), on_disk()
    copy = Editor(owner, owner.post("/admin/studies/small/duplicate/").url)
    delete_study(set_state(study, State.CLOSED), confirm="small")
    clear_after(hours=2)
    assert on_disk() == everything and not faults(copy) and client.get(address(LONG)).status_code == 200

    copy.post("discard")
    clear_after(hours=0.5)
    assert on_disk() == everything and client.get(address(LONG)).status_code == 404
    add(Editor(owner, owner.post("/admin/new/", {"task": "likert"}).url), {"again.wav": LONG})
    clear_after(hours=2)
    assert on_disk() == {digest(LONG)} == set(StoredMedium.objects.values_list("pk", flat=True))
