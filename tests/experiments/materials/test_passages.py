"""Passages in which verbs compete."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.materials.passages.running_text import read_corpus
from experiments.materials.passages.settings import PassageSettings
from experiments.materials.passages.study import make_passages
from experiments.materials.sampling import Corpus
from experiments.models.draft import Draft
from experiments.spec.build.design import read_design

MOTION = "come,go; walk,drive; arrive,come"
STORY = """It rained all night. Mrs. Okafor was up first. "Who came
to the door?" she asked. Nobody knew. The kettle boiled. The cat slept on.

We walked to the ferry. It had gone without us. So we sat down and ate our lunch.
"""


def items(text, name="story.txt", **settings):
    settings = parse(PassageSettings, {"competing": MOTION, "min_words": 2} | settings)
    made = make_passages([Corpus(name, read_corpus(text.encode(), name))], settings, "made")
    return list(csv.DictReader(io.StringIO(made.files["items.csv"].decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("sentence", "competing", "choices"),
    [
        ("They come here often.", MOTION, "come go"),
        ("They have never really come here.", MOTION, "come gone"),
        ("Why hasn't she come yet?", MOTION, "come gone"),
        ("The ones we have all come to like.", MOTION, "come gone"),
        ("Let's come back later.", MOTION, "come go"),
        ("We walked all day.", MOTION, "walked drove"),
        ("We had lunch and walked home.", MOTION, "walked drove"),
        ("We'd walked all day.", MOTION, "walked driven"),
        ("The dog was walked to the park.", MOTION, "walked driven"),
        ("Whatever it was we walked past it.", MOTION, "walked drove"),
        ("Going home now.", MOTION, "Going Coming"),
        ("THE BUS ARRIVES AT SIX.", MOTION, "ARRIVES COMES"),
        ("We will put it there.", "put,throw", "put throw"),
        ("He has sat there all day.", "lie/lies/lay/lain/lying,sit", "sat lain"),
    ],
)
def test_a_competitor_takes_the_verbs_form(sentence, competing, choices):
    (row,) = items(sentence, competing=competing)
    assert f"{row['target']} {row['competitor']}" == choices
    assert row["passage"].replace("___", row["target"]) == sentence


@pytest.mark.parametrize(
    ("sentence", "competing", "why"),
    [
        ("We took a walk there.", MOTION, "probably no verb"),
        ("I said he'd come home.", MOTION, "either of two"),
        ("Has the man come back?", MOTION, "either of two"),
        ("She has washed up and walked home.", MOTION, "either of two"),
        ("The time has, at last, come.", MOTION, "either of two"),
        ("We put it there.", "put,throw", "either of two"),
        ("They lay there.", "lie,lay", "spelt like another"),
        ("We came to ____ Street.", MOTION, "misread"),
    ],
)
def test_a_doubtful_use_is_passed_over(sentence, competing, why):
    with pytest.raises(FlorpError, match=why):
        items(sentence, competing=competing)


def test_tags_settle_the_form_and_documents_bound_the_context():
    table = (
        "doc_id,sentence\n1,It/PRP rained/VBD ./.\n,A/DT road/NN walked/VBN daily/RB ./.\n"
        "2,Long/JJ walks/NNS help/VBP ./.\n"
    )
    (row,) = items(table, "tagged.txt")
    assert (row["passage"], row["competitor"]) == ("It rained. A road ___ daily.", "driven")


def test_a_passage_has_its_neighbours_and_gives_no_other_away():
    rows = items(STORY, before=1)
    assert rows[0]["passage"] == 'Mrs. Okafor was up first. "Who ___ to the door?" she asked. Nobody knew.'
    assert (rows[0]["form_drive"], rows[0]["origin"]) == ("drove", "story.txt:1")
    assert len(rows) == 2 and len(items(STORY, before=1, overlap=True)) == 3
    assert items(STORY, max_words=12)[0]["passage"] == rows[0]["passage"].removesuffix(" Nobody knew.")


def test_the_command_writes_a_study_with_as_many_choices_as_each_set_has(florp, tmp_path):
    (corpus := tmp_path / "story.txt").write_bytes(STORY.replace("\n", "\r\n").encode("utf-16"))
    sets = ["--competing", "Come, go", "--competing", "walk,drive,run"]
    status, _, err = florp("passages", corpus, *sets, "--overlap", "--per-list", 2, "--out", tmp_path / "new")
    assert status == 0 and "'drive' has 0 passages" in err
    design = read_design(tmp_path / "new")
    task = design.spec.task_blocks[0].task_type
    offered = [task.show(each.cells, ())["choices"] for each in design.stimuli]
    assert (
        offered == [["came", "went"], ["gone", "come"], ["walked", "drove", "ran"]] and len(design.lists) == 2
    )


@pytest.mark.parametrize(
    ("competing", "message"),
    [("come", "2 to 10 different"), ("came,went", "bare form, 'come'"), ("be,seem", "depend on the subject")],
)
def test_unusable_verbs_are_named(competing, message):
    with pytest.raises(FlorpError, match=message):
        items(STORY, competing=competing)


@pytest.mark.slow
def test_the_admin_makes_a_draft(admin_client):
    typed = admin_client.get("/admin/new/passages/").context["form"].initial | {
        "competing": "come, go\r\nwalk, drive"
    }
    file = SimpleUploadedFile("story.txt", STORY.encode())
    reply = admin_client.post("/admin/new/passages/", typed | {"file": file}, follow=True)
    assert Draft.objects.count() == 1 and "Made 2 passages on 1 list" in reply.content.decode()
