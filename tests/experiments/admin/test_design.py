import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.models.draft import Draft
from experiments.models.participation import Participation
from experiments.models.study import Study
from experiments.spec.files.archive import pack
from experiments.spec.files.examples import EXAMPLES, example_files, example_names
from experiments.spec.files.media import has_media_ending
from experiments.task_types.registry import task_names
from tests.paths import SHARED
from tests.studies import CONSENT, ITEMS, MAIN, Person, files_in, unzipped, write_study

FOLDERS = [
    *sorted(EXAMPLES.iterdir()),
    *SHARED.glob("studies/islands"),
    *SHARED.glob("studies/prosper-annotated"),
    *sorted((EXAMPLES.parents[1] / "tests/browser/studies").iterdir()),
]
SCRIPT = "</script><script>alert(1)</script>"


class Editor:
    """What the editor's script does, for one person's tab."""

    def __init__(self, client, url):
        self.client, self.url = client, url
        self.state = client.get(f"{url}state").json()

    @classmethod
    def of(cls, client, study):
        return cls(client, client.get(f"/admin/studies/{study.slug}/design/").url)

    @classmethod
    def with_folder(cls, client, folder):
        zipped = SimpleUploadedFile("study.zip", pack("anything", files_in(folder)))
        return cls(client, client.post("/admin/new/", {"file": zipped}).url)

    def post(self, route, **body):
        body = {"revision": self.state["revision"]} | body
        return self.client.post(
            self.url + route, body, "application/json", headers={"Accept": "application/json"}
        )

    def save(self, pages=None, **keys):
        reply = self.post("state", definition=self.state["definition"] | keys, pages=pages or {})
        if reply.status_code == 200:
            self.state = reply.json()
        return reply

    def upload(self, name, text, **fields):
        fields |= {"revision": self.state["revision"], "file": SimpleUploadedFile(name, text.encode())}
        reply = self.client.post(f"{self.url}files", fields).json()
        self.state["revision"] = reply["revision"]
        return reply

    def folder(self):
        return unzipped(b"".join(self.client.get(f"{self.url}folder.zip")))


@pytest.fixture
def author(member, db):
    return member(None, None)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_study_goes_from_folder_to_admin_to_folder_unchanged(author, folder):
    editor = Editor.with_folder(author, folder)
    title = editor.state["definition"]["title"]
    assert editor.save(title="For a moment").json()["faults"] == []
    changed = editor.folder()
    assert changed.pop("study.yaml").count(b"For a moment") == 1
    assert changed.items() < files_in(folder).items()

    editor = Editor.with_folder(author, folder)
    editor.save(title=title)
    assert editor.post("publish", open=True).status_code == 200
    assert Editor.of(author, Study.objects.get()).folder() == files_in(folder)


def test_every_task_has_an_example():
    assert set(task_names()) <= set(example_names())


@pytest.mark.parametrize("name", example_names())
def test_every_example_s_table_is_understood_with_no_help(author, name):
    assert f'value="{name}"' in author.get("/admin/new/").text
    editor, files = Editor(author, author.post("/admin/new/", {"task": name}).url), example_files(name)
    *pages, block = editor.state["definition"]["blocks"]
    example = Editor(author, author.post("/admin/new/", {"example": name}).url).state
    assert example["faults"] == []
    source = next(each["items"] for each in example["definition"]["blocks"] if "items" in each)
    table = files[source].decode() if isinstance(source, str) else "a,b,c\nrun,walk,sing\n"
    if media := [SimpleUploadedFile(each, files[each]) for each in files if has_media_ending(each)]:
        assert author.post(f"{editor.url}media", {"file": media}).json()["faults"] == {}
    reply = editor.upload("My table.csv", table, block=json.dumps(block))
    assert reply["name"] == "My-table.csv"
    block |= reply["guess"] | {"items": reply["name"]}
    if name == "srl":
        # Rolesets cannot be guessed from a table.
        frames = editor.upload("frames.xml", files["frames.xml"].decode())
        block["options"] |= {"frames": frames["name"]}
    editor.save(blocks=[*pages, block])
    assert editor.state["faults"] == []
    assert editor.state["design"]["trials"][0] > 0
    assert any("Untitled" in warning for warning in editor.state["warnings"])


def test_faults_name_their_field_or_row_and_what_was_typed_is_kept(author, tmp_path):
    editor = Editor.with_folder(author, write_study(tmp_path))
    editor.save(participants_per_list="ten")
    again = Editor(author, editor.url).state
    assert again["definition"]["participants_per_list"] == "ten"
    assert [(each["path"], each["code"], each["message"]) for each in again["faults"]] == [
        (["participants_per_list"], "wrong_value", "Should be a whole number, but is 'ten'.")
    ]
    assert editor.post("publish").status_code == 400
    assert not Study.objects.exists()

    editor.upload("items.csv", ITEMS.replace("Sentence 4 in the passive.", ""), replaces="items.csv")
    editor.save(participants_per_list="10")
    first = editor.state["tables"][0]["rows"][0]
    assert (first["number"], first["cells"]) == (9, ["4", "passive", ""])
    assert "'sentence' is empty" in first["fault"]


def test_the_second_of_two_editors_is_told_and_overwrites_nothing(load_study, member):
    study = load_study()
    first, second = (Editor.of(member(study, role), study) for role in ("owner", "editor"))
    first.save(title="First")
    for refused in (second.save(title="Second"), second.post("publish"), second.post("discard")):
        assert (refused.status_code, refused.json()["by"]) == (409, "owner")
    assert Editor(second.client, second.url).state["definition"]["title"] == "First"


def test_a_load_from_the_command_line_is_never_undone_silently(load_study, member):
    study = load_study()
    owner = member(study, "owner")
    editor = Editor.of(owner, study)
    editor.save(title="From the admin")
    load_study(participants_per_list=5)
    assert editor.post("publish").json()["code"] == "edited_elsewhere"
    assert Study.objects.get().spec.participants_per_list == 5

    later = Editor.of(owner, study)
    assert later.post("publish", over=later.state["study"]["overtaken_by"]).status_code == 200
    assert Study.objects.get().title == "From the admin"
    load_study(title="Loaded again")
    assert Editor.of(owner, study).state["definition"]["title"] == "Loaded again"


def test_editing_an_open_study_says_what_happens_to_people_under_way(load_study, member, client):
    study = load_study()
    person, editor = Person(client), Editor.of(member(study, "editor"), study)
    editor.save(participants_per_list="3")
    assert editor.state["effects"]["reset"] is None
    assert "at once, also to the 1 participant under way" in editor.state["effects"]["said"][-1]

    editor.save(blocks=[MAIN | {"options": {"text": "{sentence}", "points": "5"}}])
    assert "will finish the old version" in editor.state["effects"]["said"][-1]
    assert "list 1, with 1 participant" in editor.state["effects"]["reset"]
    assert Person(client).trials[0]["points"] == 7
    assert editor.post("publish").json()["code"] == "quotas_would_reset"
    assert editor.post("publish", reset_quotas=True).status_code == 200
    assert Person(client).trials[0]["points"] == 5
    assert person.complete()["status"] == "completed"
    assert Study.objects.get().changes.filter(by="editor").exists()


def test_a_preview_shows_any_list_and_stores_nothing(author, tmp_path):
    editor = Editor.with_folder(author, write_study(tmp_path, blocks=[CONSENT, MAIN]))

    def post(path, **body):
        return author.post(f"{editor.url}preview/{path}", body, "application/json")

    shown = [post(f"{number}/1/studies/preview./participations").json() for number in (1, 2)]
    texts = [{step["text"] for step in each["steps"]} for each in shown]
    assert texts[0] & texts[1] == {"A plain filler.", "Another filler."}
    assert post("3/0/studies/preview./participations").status_code == 404
    answers = f"1/1/participations/{shown[0]['token']}/answers"
    assert post(answers, answers=[{"position": 1, "response": 4}]).json()["saved"] == [1]
    assert post(answers, answers=[{"position": 1, "response": 8}]).status_code == 400
    assert not Participation.objects.exists()

    # The preview stays on show after a fault, and a refusal would look like a lost connection there.
    editor.save(participants_per_list=-1)
    assert editor.state["faults"] and post("1/1/studies/preview./participations").status_code == 400
    assert post(answers, answers=[{"position": 2, "response": 4}]).json()["saved"] == [2]
    assert post(answers.replace("answers", "finish")).json()["status"] == "completed"


def test_a_duplicate_has_the_design_and_nothing_else(load_study, member, client):
    study = load_study()
    Person(client).complete()
    editor = member(study, "editor")
    Editor(editor, editor.post("/admin/studies/small/duplicate/").url).post("publish")
    copy = Study.objects.get(slug="small-copy")
    assert (copy.state, copy.participations.count()) == ("draft", 0)
    assert list(copy.memberships.values_list("user", "role")) == [(editor.user.pk, "owner")]
    assert copy.version.stimuli.count() == study.version.stimuli.count()


def test_a_new_study_cannot_take_or_ask_about_someone_else_s(load_study, author, tmp_path):
    load_study()
    editor = Editor.with_folder(author, write_study(tmp_path / "mine", title="Mine"))
    assert [fault["path"] for fault in editor.state["faults"]] == [["slug"]]
    assert editor.post("publish").status_code == 400
    assert Study.objects.get().title == "Small"
    editor.save(slug="mine", recruitment={"platform": "prolific", "exclude_studies": ["small"]})
    assert [fault["path"] for fault in editor.state["faults"]] == [["recruitment", "exclude_studies"]]


def test_scripts_stay_text_in_the_editor_and_its_preview(author, tmp_path):
    files = {"consent.md": SCRIPT, "fillers.csv": f"sentence\n{SCRIPT}\n"}
    editor = Editor.with_folder(author, write_study(tmp_path, files, title=SCRIPT, blocks=[CONSENT, MAIN]))
    for address in ("/admin/", editor.url, f"{editor.url}preview/1/0/"):
        page = author.get(address).text
        assert "alert(1)" in page
        assert "<script>alert" not in page


@pytest.mark.parametrize("name", ["../outside.md", "/etc/motd", "study.yaml"])
def test_a_page_cannot_be_written_outside_the_folder_or_over_the_study_file(author, tmp_path, name):
    editor = Editor.with_folder(author, write_study(tmp_path))
    assert editor.save({name: "text"}).status_code == 400
    assert name not in editor.state["pages"]
    assert Draft.objects.get().revision == editor.state["revision"]


def test_too_much_text_at_once_is_refused_in_words(author, tmp_path):
    reply = Editor.with_folder(author, write_study(tmp_path)).save({"consent.md": "x" * 1_100_000})
    assert (reply.status_code, reply.json()["code"]) == (413, "too_large")


def test_a_refused_zip_begins_no_draft(author):
    zipped = SimpleUploadedFile("study.zip", pack("study", {"study.yaml": b"", "../../x": b""}))
    reply = author.post("/admin/new/", {"file": zipped})
    assert reply.status_code == 400
    assert "leads outside" in reply.text
    assert not Draft.objects.exists()


def begun_with(author, task, table):
    """With every guess confirmed."""
    editor = Editor(author, author.post("/admin/new/", {"task": task}).url)
    *pages, block = editor.state["definition"]["blocks"]
    reply = editor.upload("items.csv", table, block=json.dumps(block))
    editor.save(blocks=[*pages, block | {"items": reply["name"]} | reply["guess"] | {"undecided": []}])
    return editor


@pytest.mark.parametrize(
    "table",
    [
        "Verbs\nthink\nknow\nwant\nsay\nhope\n",
        "No.;Verb;Class\n1;think;a\n2;know;a\n3;want;b\n4;say;c\n5;hope;b\n",
    ],
)
def test_a_list_of_words_becomes_all_their_triads(author, table):
    state = begun_with(author, "triad", table).state
    assert state["faults"] == [] and state["design"]["trials"] == [10, 10]
    assert "least like" in state["definition"]["blocks"][-1]["options"]["prompt"]


@pytest.mark.parametrize(
    ("table", "doubts"),
    [
        ("The dog ran.\nThe cat sat down.\nA bird sang.\n", ["has the header 'The dog ran.'"]),
        ("Active,Passive\nA dog bit the man.,The man was bitten by a dog.\n", ["never 'Active'"]),
        ("Sentence to be rated,Note\nA dog bit the man.,Ask Kim about this\n", []),
    ],
)
def test_stimuli_that_nobody_would_see_get_a_warning(author, table, doubts):
    warnings = [each for each in begun_with(author, "likert", table).state["warnings"] if "items.csv" in each]
    assert len(warnings) == len(doubts) and all(map(str.__contains__, warnings, doubts))


def test_another_task_is_offered_a_new_guess_and_faults_name_fields(author):
    editor = begun_with(author, "likert", "Sentence A,Sentence B\nThe old dog barks.,The old dog bark.\n")
    assert editor.state["tables"][0]["guess"] is None
    *pages, block = editor.state["definition"]["blocks"]
    block |= {"task": "forced_choice", "options": {}}
    editor.save(blocks=[*pages, block])
    assert "either “Choices” (columns of the table) or “Labels”" in editor.state["faults"][0]["message"]
    block |= editor.state["tables"][0]["guess"]
    assert block["options"]["choices"] == ["Sentence A", "Sentence B"]
    editor.save(blocks=[*pages, block | {"fillers": editor.upload("fillers.csv", "x,y\nOne,Two\n")["name"]}])
    assert [each["field"] for each in editor.state["faults"]] == ["Fillers"]
    assert "no column 'Sentence A'. Its headers must match" in editor.state["faults"][0]["message"]
