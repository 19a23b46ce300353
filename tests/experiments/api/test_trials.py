"""A trial of screens, from its answer to its rows."""

import pytest

from experiments.operations.refusals import Refusal
from tests.media import MEDIA, picture
from tests.studies import Person

ITEMS = "item,word,truth,scene\n1,cat,Yes,cat.png\n"
DECIDE = {"task": "forced_choice", "options": {"text": "{word}", "labels": ["Yes", "No"], "answer": "truth"}}
SLIDE = {"task": "slider", "options": {"text": "{word}"}}
PRIME = {"show": {"text": "{word}"}, "duration": 50}
FILES = {name: content for name, content in MEDIA.items() if "/" not in name} | {"items.csv": ITEMS}
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"


@pytest.fixture
def trial(load_study):
    def trial(*screens, files=None, study=None, **keys):
        block = {"name": "main", "items": "items.csv"} | ({"trial": screens} if screens else {}) | keys
        return load_study(FILES | (files or {}), blocks=[block], participants_per_list=9, **(study or {}))

    return trial


@pytest.fixture
def answer(client, exported):
    """Sends the first trial's answer, and gives these columns of its rows, or else the refusal."""

    def answer(study, columns, response, *screens, **keys):
        person = Person(client)
        given = {"position": person.trials[0]["position"], "response": response, "screens": screens} | keys
        reply = person.post(f"participations/{person.token}/answers", {"answers": [given]})
        if reply.status_code != 200:
            assert not person.row.answers.exists()
            return reply.json()["detail"]
        rows = [row for row in exported(study) if row["participation"] == str(person.row.number)]
        return [tuple(row[name].removesuffix(".0") for name in columns.split()) for row in rows]

    return answer


def test_each_question_has_its_own_time_and_carries_that_of_the_prime(trial, answer):
    study = trial({"fixation": 500}, PRIME, DECIDE, {"questions": [SLIDE | {"name": n} for n in "ab"]})
    reports = [{"shown_ms": 500}, {"shown_ms": 50.1}, {"times": {"": 600}}, {"times": {"a": 900, "b": 1400}}]
    assert answer(study, "question response rt_ms shown_ms", {"": "Yes", "a": 0, "b": 37}, *reports) == [
        ("", "Yes", "600", "50.1"),
        ("a", "0", "900", "50.1"),
        ("b", "37", "1400", "50.1"),
    ]
    assert "'b' needs an answer" in answer(study, "", {"": "Yes", "a": 0}, *reports)
    assert "has 4 screens" in answer(study, "", {"": "Yes", "a": 0, "b": 1}, *reports[1:])


def test_a_prime_and_its_mask_each_get_a_row_and_so_does_a_named_screen(trial, answer):
    study = trial(
        {"name": "cross", "fixation": 500}, PRIME, {"show": {"text": "###"}, "duration": 100}, DECIDE
    )
    reports = [{"shown_ms": 501}, {"shown_ms": 50}, {"shown_ms": 117}, {"times": {"": 600}}]
    assert answer(study, "question shown_ms rt_ms", {"": "No"}, *reports) == [
        ("cross", "501", ""),
        ("screen_2", "50", ""),
        ("screen_3", "117", ""),
        ("", "", "600"),
    ]


@pytest.mark.parametrize("is_short", [True, False])
def test_a_miss_is_a_row_with_no_response_and_no_time(trial, answer, is_short):
    study = trial(**DECIDE, timeout=800) if is_short else trial(DECIDE | {"timeout": 800})
    columns, nothing, yes = (
        "response correct rt_ms timed_out",
        *(["", "Yes"] if is_short else [{}, {"": "Yes"}]),
    )
    assert answer(study, columns, nothing, {"timed_out": True}) == [("", "0", "", "1")]
    assert answer(study, columns, yes, {"times": {"": 5}}, rt_ms=5) == [("Yes", "1", "5", "0")]
    assert isinstance(answer(study, columns, nothing, {"timed_out": False}), str)


def test_no_answer_is_missed_without_a_deadline_or_fails_without_a_file(trial, answer):
    study = trial(DECIDE)
    assert "needs an answer" in answer(study, "", {}, {"timed_out": True})
    assert "needs an answer" in answer(study, "", {}, {"playback_failed": True})


def test_a_failed_playback_is_never_an_answer(trial, answer):
    study = trial(SLIDE | {"name": "first"}, {"show": {"audio": "a.wav"}}, DECIDE)
    columns, first = "question response correct plays playback_failed", {"times": {"first": 9}}
    assert answer(study, columns, {"first": 3, "": "Yes"}, first, {"playback_failed": True}, {}) == [
        ("first", "3", "", "", "0"),
        ("", "", "", "", "1"),
    ]
    assert answer(study, columns, {"first": 3, "": "Yes"}, first, {"plays": 2}, {})[1] == (
        "",
        "Yes",
        "1",
        "2",
        "0",
    )


def test_only_a_study_that_uses_a_column_has_it_and_times_shown_is_last(trial, answer, exported):
    study = trial(**DECIDE)
    assert answer(study, "times_shown", "Yes") + answer(study, "times_shown", "Yes", times_shown=3) == [
        ("1",),
        ("3",),
    ]
    assert list(exported(study)[0])[-3:] == ["excluded", "exclusion_reason", "times_shown"]


def test_ticked_options_are_a_row_each(trial, answer):
    study = trial(task="multi_select", options={"text": "{word}", "labels": ["a", "b", "c"], "max": 2})
    assert answer(study, "element element_text response rt_ms", ["c", "a"], rt_ms=70) == [
        ("1", "a", "1", "70"),
        ("2", "b", "0", "70"),
        ("3", "c", "1", "70"),
    ]
    for wrong in (["a", "b", "c"], ["a", "a"], ["d"], "a", [["a"]]):
        assert "a list of 0 to 2" in answer(study, "", wrong)


def test_a_typed_answer_keeps_its_counts_and_nothing_else(trial, answer):
    study = trial(task="text", options={"text": "A ___", "answer": "word", "min_length": 2})
    columns = "response correct input_events pasted_characters"
    given = {"text": "Cat.", "input_events": 2, "pasted_characters": 4}
    assert answer(study, columns, given) + answer(study, columns, "dog") == [
        ("Cat.", "1", "2", "4"),
        ("dog", "0", "", ""),
    ]
    assert "take whole numbers" in answer(study, "", given | {"keys": ["c"]})
    assert "text of 2 to" in answer(study, "", "a ")


@pytest.mark.parametrize(
    ("block", "accept", "passing", "failing"),
    [
        (SLIDE, "0..40|100", [0, 40, 100], [41, 99]),
        (
            {"task": "slider", "options": {"text": "{word}", "min": -1, "max": 1, "step": 0.1}},
            "..-0.3",
            [-0.3],
            [-0.2],
        ),
        ({"task": "likert", "options": {"text": "{word}"}}, "5..", [5, 7], [4]),
        (
            {"task": "likert", "options": {"text": "{word}", "labels": ["Bad", "So-so", "Good"]}},
            "good",
            [3],
            [2],
        ),
    ],
)
def test_a_check_accepts_ranges_and_labels(trial, answer, block, accept, passing, failing):
    study = trial(
        **block,
        files={"checks.csv": f"word,accept\nx,{accept}\n"},
        checks="checks.csv",
        order={"fillers_first": 1},
    )
    marks = [answer(study, "correct", each) for each in passing + failing]
    assert marks == [[("1",)]] * len(passing) + [[("0",)]] * len(failing)


def test_a_questionnaire_takes_tasks_and_screens_by_ranges(load_study, client):
    questions = [
        {"name": "age", "text": "Age?", "type": "number", "accept": ["18..65"]},
        {"name": "fluent", "task": "slider", "options": {"prompt": "How fluent?"}, "accept": ["80.."]},
    ]
    load_study(blocks=[{"name": "about", "questions": questions}], participants_per_list=9)
    given = [{"age": 18, "fluent": 80}, {"age": 66, "fluent": 80}, {"age": 30, "fluent": 79}]
    assert [Person(client).answer((1, each)).json()["status"] for each in given] == [
        "started",
        *["screened_out"] * 2,
    ]


def test_other_devices_are_turned_away_before_they_take_a_place(trial, client):
    study = trial(**DECIDE, study={"devices": ["desktop"]})
    assert Person(client, device="tablet").refusal == "wrong_device"
    client.defaults["HTTP_USER_AGENT"] = IPHONE
    assert Person(client, device="desktop").refusal == "wrong_device"
    assert not study.participations.exists()
    del client.defaults["HTTP_USER_AGENT"]
    assert Person(client).token


@pytest.mark.parametrize(
    ("edit", "is_the_same"),
    [
        ({"files": {"cat.png": picture("green")}}, False),
        ({"duration": 60}, False),
        ({"files": {"items.csv": ITEMS.replace("cat.png", "copy.png"), "copy.png": MEDIA["cat.png"]}}, True),
    ],
)
def test_a_changed_file_or_time_is_a_changed_stimulus(trial, answer, edit, is_the_same):
    def load(files=None, duration=50):
        return trial({"show": {"picture": "{scene}"}, "duration": duration}, DECIDE, files=files)

    answer(load(), "", {"": "Yes"})
    if is_the_same:
        assert load(**edit).version.stimuli.get().name == "main:1"
    else:
        with pytest.raises(Refusal, match="This edit changes list 1"):
            load(**edit)


def test_a_labelled_point_is_exported_with_its_label(trial, answer):
    study = trial(task="likert", options={"text": "{word}", "labels": ["<b>Bad</b>", "Good"]}, markup=True)
    assert answer(study, "response response_label", 1) == [("1", "Bad")]


def test_a_memory_question_has_its_own_time_in_a_trial(trial, answer):
    read = {"name": "read", "task": "reading", "options": {"text": "A {word}.", "memory": "words"}}
    study = trial(read, files={"items.csv": "word,words\ncat,cat|pen\n"})
    report = {"times": {"read": 900, "memory": 400}}
    assert answer(study, "question correct rt_ms", {"read": {"memory": "pen"}}, report) == [
        ("read", "", "900"),
        ("read.memory", "0", "400"),
    ]
