"""Blocks of screens in the editor: guesses, faults, conversion, the preview and the review."""

import json

import pytest

from experiments.admin.editor.proposed_settings import guess_for, reshaped
from experiments.models.study import Study
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import planned_analyses, request_analysis
from experiments.spec.files.examples import example_names, paradigm_of, starting_point
from experiments.spec.files.rewriting import read_definition
from experiments.spec.review.as_screens import as_screens
from experiments.spec.schema.blocks import parse_task_block
from tests.experiments.admin.analysing import run_jobs
from tests.experiments.admin.test_design import Editor
from tests.studies import MAIN, write_study

ASK = {"task": "forced_choice", "options": {"text": "{sentence}", "labels": ["Yes", "No"]}}
PRIME = {"show": {"text": "{voice}"}, "duration": "50"}
BLOCK = {"name": "main", "items": "items.csv", "trial": [{"fixation": "500"}, PRIME, ASK]}
FOLLOW_UP = {
    "task": "forced_choice",
    "options": {"text": "{voice}", "context": "{item}", "labels": ["a", "b"]},
}


def start(name):
    return read_definition(starting_point(name, "study")["study.yaml"])["blocks"][-1]


def table(header, row, levels="ab"):
    return {
        "t.csv": "\n".join([header, *(row.format(n=n, c=c) for n in range(1, 7) for c in levels)]).encode()
    }


def guessed(name, *given):
    return guess_for(start(name), "t.csv", table(*given))


def test_the_seven_paradigms_are_offered_and_copied_with_their_media(florp, tmp_path):
    assert {paradigm_of(name).title for name in example_names() if paradigm_of(name)} >= {
        *(
            "Rating",
            "Slider",
            "Picture choice",
            "Listening",
            "Primed lexical decision",
            "Cloze",
            "Free production",
        )
    }
    assert florp("new", "listening", str(tmp_path / "mine"))[0] == 0
    assert florp("check", str(tmp_path / "mine"))[0] == 0
    assert "Did you mean 'picture_choice'?" in florp("new", "picture-choice", str(tmp_path / "other"))[2]


def test_a_lexical_decision_with_other_columns_gets_its_model_of_times(member, db):
    author = member(None, None)
    editor = Editor(author, author.post("/admin/new/", {"task": "primed_lexical_decision"}).url)
    *pages, block = editor.state["definition"]["blocks"]
    (content,) = table("Set,Prime type,prime,target,answer", "{n},{c},p{n}{c},T{n},word").values()
    reply = editor.upload("t.csv", content.decode(), block=json.dumps(block))
    editor.save(blocks=[*pages, block | reply["guess"] | {"items": "t.csv"}])
    assert editor.post("publish").status_code == 200
    simulate(study := Study.objects.get(), 12)
    study.jobs.all().delete()
    (times,) = (each for name, each in planned_analyses(study.spec).items() if name.endswith("times"))
    request_analysis(study, times)
    run_jobs()
    assert [job.state for job in study.jobs.all()] == ["done"]
    assert study.spec.devices == ["desktop"] and times.settings["value"] == "rt_ms"


def test_a_prime_and_a_target_are_found_by_name_and_the_labels_take_the_tables_capitals():
    guess = guessed(
        "primed_lexical_decision",
        "item,Prime type,Target word,Prime word,Correct",
        "{n},{c},T{n},p{n}{c},WORD",
    )
    assert guess["trial"][1]["show"] == {"text": "{Prime word}"}
    assert guess["trial"][3]["options"] == {
        "text": "{Target word}",
        "labels": ["NONWORD", "WORD"],
        "answer": "Correct",
    }
    assert (guess["lists"]["factors"], guess["undecided"]) == (["Prime type"], [])


def test_columns_that_were_taken_by_their_order_are_asked_about():
    guess = guessed(
        "primed_lexical_decision", "item,Bedingung,Bahnung,Ziel,echt", "{n},{c},p{n}{c},T{n},j{c}"
    )
    assert (guess["trial"][1]["show"]["text"], guess["trial"][3]["options"]["text"]) == (
        "{Bahnung}",
        "{Ziel}",
    )
    assert "answer" not in guess["trial"][3]["options"]
    assert guess["undecided"] == ["Bahnung", "Ziel", "echt"]


def test_the_item_column_can_be_the_target_too():
    guess = guessed("primed_lexical_decision", "target,relation,prime", "T{n},{c},p{n}{c}")
    assert (guess["lists"]["item"], guess["trial"][3]["options"]["text"]) == ("target", "{target}")


@pytest.mark.parametrize("name", ["picture_choice", "forced_choice"])
def test_columns_of_pictures_are_the_choices_and_a_recording_is_played(name):
    row = "{n},{c},a long name {n}{c}.WAV,{n}x.jpg,{n}y.jpg,{n}z.jpg,{n}y.jpg"
    guess = guessed(name, "item,scope,clip,left,middle,right,correct", row)
    options = guess["options"]
    assert (options["choices"], options["answer"]) == (["left", "middle", "right"], "correct")
    assert (options["pictures"], "text" in options) == ("true", False)
    assert (guess["show"], guess["undecided"]) == ({"audio": "{clip}"}, ["clip"])


def test_a_picture_more_than_the_example_has_is_not_left_out_silently():
    guess = guessed(
        "picture_choice",
        "sentence,target,competitor,distractor",
        "Sentence number {n}{c} here.,t{n}.png,c{n}.png,d{n}.png",
    )
    assert "distractor" in guess["undecided"] or "distractor" in guess["options"]["choices"]


def test_a_recordings_words_are_not_shown():
    guess = guessed(
        "listening", "item,focus,Datei,Satz", "{n},{c},{n}{c}.mp3,Das ist der Satz Nummer {n}{c}."
    )
    assert guess["trial"][0]["show"] == {"audio": "{Datei}", "plays": "2"}
    assert "text" not in guess["trial"][0]["options"] and guess["undecided"] == ["Satz"]


@pytest.mark.parametrize(
    ("name", "header", "row", "into"),
    [
        ("primed_lexical_decision", "target,related prime,unrelated prime", "T{n},r{n},u{n}", "prime"),
        ("listening", "item,rising,falling", "{n},r{n}.wav,f{n}.wav", "audio"),
    ],
)
def test_a_column_for_each_condition_can_be_reshaped(name, header, row, into):
    files, block = table(header, row, "a"), start(name) | {"items": "t.csv"}
    proposed = reshaped(block | guess_for(block, "t.csv", files), files)
    assert proposed["items"]["wide"] == {"columns": header.split(",")[1:], "into": into}
    assert f"{{{into}}}" in json.dumps(proposed["trial"]) and proposed["lists"]["factors"] == ["condition"]


def test_a_short_form_becomes_the_same_screens():
    short = MAIN | {
        "show": {"text": "Read."},
        "keys": list("1234567"),
        "timeout": 900,
        "follow_up": FOLLOW_UP,
    }
    old, new = parse_task_block(short), parse_task_block(as_screens(short))

    def described(screen):
        own = screen.model_dump(exclude={"name", "task", "options", "required", "questions"})
        return own, [(each.name, each.task_type, each.required) for each in screen.askings]

    assert list(map(described, new.screens)) == list(map(described, old.screens))
    assert new.screens[1].when == ["voice"]
    assert (new.lists, new.fillers) == (old.lists, old.fillers)


@pytest.fixture
def editor(load_study, member):
    study = load_study(blocks=[BLOCK])
    return Editor.of(member(study, "owner"), study)


def test_annotation_is_not_turned_into_screens(editor):
    refused = editor.post("screens", block=MAIN | {"annotation": "true"})
    assert (refused.status_code, refused.json()["detail"]) == (400, "An annotation block has one screen.")


def test_a_fault_is_at_its_control(editor):
    for screen, key in [
        (ASK | {"keys": ["f"]}, ["keys"]),
        (ASK | {"timeout": "soon"}, ["timeout"]),
        (ASK | {"respond": "after_playback"}, ["respond"]),
        (ASK | {"timeout": "{deadline}"}, ["timeout"]),
        (ASK | {"show": {"text": "Hi", "plays": "2"}}, ["show", "plays"]),
        (ASK | {"show": {"picture": "{scene}"}}, ["show", "picture"]),
    ]:
        editor.save(blocks=[BLOCK | {"trial": [PRIME, screen]}])
        (fault,) = editor.state["faults"]
        assert fault["path"] == ["blocks", 0, "trial", 1, *key]
        assert fault["field"].startswith("Screen 2 › ") and "`" not in fault["message"]


def test_the_fault_that_names_a_tag_offers_both_choices(member, db, tmp_path):
    files = {"fillers.csv": "sentence\nA <b>bold</b> filler.\n"}
    editor = Editor.with_folder(member(None, None), write_study(tmp_path, files))
    (fault,) = editor.state["faults"]
    assert [fix["value"] for fix in fault["fixes"]] == ["true", "false"]
    for fix in fault["fixes"]:
        assert editor.save(blocks=[MAIN | {fix["path"][-1]: fix["value"]}]).json()["faults"] == []


def test_one_screen_is_previewed_and_stays(editor):
    def screens(number):
        address = f"{editor.url}preview/1/0/{number}/studies/preview./participations"
        return [
            step["screens"] for step in editor.client.post(address, {}, "application/json").json()["steps"]
        ]

    editor.save(blocks=[BLOCK | {"trial": [PRIME, ASK | {"timeout": "900"}]}])
    assert {(one["show"]["text"], one["duration"]) for (one,) in screens(1)} == {
        ("active", 3_600_000),
        ("passive", 3_600_000),
    }
    assert [("timeout" in one, len(one["questions"])) for (one,) in screens(2)] == [(False, 1)] * 8


def changes(editor, block):
    return [tuple(each.values()) for each in editor.save(blocks=[block]).json()["effects"]["changes"]]


def test_the_review_names_the_screen_that_changed(editor):
    cross, prime, ask = BLOCK["trial"]
    assert changes(editor, BLOCK | {"trial": [{"pause": "80"}, cross, prime | {"duration": "67"}, ask]}) == [
        ("main › Screen 1", "(none)", "Time for the pause: 80 ms"),
        ("main › Screen 3 › Time on screen", "50 ms", "67 ms"),
    ]
    assert changes(editor, BLOCK | {"trial": [prime, cross, ask]}) == [
        ("main › Order of the screens", "1, 2, 3", "2, 1, 3")
    ]
    assert changes(editor, BLOCK | {"trial": [prime, ask]}) == [
        ("main › Former screen 1", "Time for the cross: 500 ms", "(none)")
    ]


def test_the_review_of_a_task_turned_into_screens_lists_nothing_as_lost(load_study, member):
    study = load_study(blocks=[short := MAIN | {"fillers": None, "follow_up": FOLLOW_UP}])
    editor = Editor.of(member(study, "owner"), study)
    assert changes(editor, editor.post("screens", block=short).json()["block"]) == [
        ("main › Form", "one task", "screens")
    ]


def test_too_few_keys_for_many_rows_are_one_fault(editor):
    editor.upload("many.csv", "sentence\n" + "".join(f"Sentence {n}.\n" for n in range(30)))
    editor.save(blocks=[BLOCK | {"items": "many.csv", "trial": [ASK | {"keys": ["f"]}]}])
    assert [fault["code"] for fault in editor.state["faults"]] == ["too_few_keys"]


def test_a_missing_file_is_a_fault_of_its_row(editor):
    editor.upload("t.csv", "sentence,scene\nOne.,dog.png\nTwo.,cat.png\n")
    editor.save(blocks=[BLOCK | {"items": "t.csv", "trial": [ASK | {"show": {"picture": "{scene}"}}]}])
    assert [(each["code"], each["path"], each["rows"]) for each in editor.state["faults"]] == [
        ("no_such_medium", ["blocks", 0, "items"], [row]) for row in (2, 3)
    ]
    assert "dog.png is not among" in editor.state["tables"][0]["rows"][0]["fault"]
