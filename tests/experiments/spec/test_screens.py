"""What a study file may say about screens, and what it is told where that cannot work."""

from collections import Counter
from itertools import groupby

import pytest

from experiments.spec.build.design import read_design
from experiments.spec.files.faults import FaultyStudy
from experiments.spec.steps.kinds import step_of
from experiments.spec.steps.plan import make_plan
from experiments.spec.steps.stored_plan import StoredPlan, pack
from tests.media import MEDIA
from tests.studies import ITEMS as VOICES
from tests.studies import MAIN, write_study

ITEMS = 'item,word,soa,query,truth,scene\n1,cat,50,A pet?,Yes,cat.png\n2,dog,"16,7",,,dog.png\n'
RATE = {"task": "likert", "options": {"text": "{word}"}}
DECIDE = {"task": "forced_choice", "options": {"text": "{query}", "labels": ["Yes", "No"], "answer": "truth"}}
NAMES = "name\n" + "\n".join("ABCDEFGHIJKL")


@pytest.fixture
def design(tmp_path):
    def design(*screens, files=None, study=None, **keys):
        block = {"name": "main", "items": "items.csv"} | ({"trial": screens} if screens else {}) | keys
        own = {name: content for name, content in MEDIA.items() if "/" not in name}
        own |= {"items.csv": ITEMS, "names.csv": NAMES} | (files or {})
        return read_design(write_study(tmp_path, own, **{"blocks": [block]} | (study or {})))

    return design


def planned(design, person=1):
    stimuli = dict(enumerate(design.stimuli))
    plan = make_plan(
        design.script, design.lists[0], stimuli, list_number=1, turn=person, participation=person
    )
    stored = StoredPlan(pack(plan))
    return [step_of(design.script, stored.at(at + 1), stimuli) for at in range(len(stored))]


def test_a_step_has_the_screens_that_come_in_its_row_and_no_answer(design):
    screens = [
        {"fixation": 500},
        {"show": {"text": "{word}"}, "duration": "{soa}"},
        DECIDE | {"when": "query"},
    ]
    cat, dog = (step.show() for step in planned(design(*screens, order="fixed")))
    question = {"name": "", "task": "forced_choice", "choices": ["Yes", "No"], "text": "A pet?"}
    assert cat["screens"] == [
        {"fixation": 500, "questions": []},
        {"duration": 50, "show": {"text": "cat"}, "questions": []},
        {"questions": [question]},
    ]
    assert [screen.get("duration") for screen in dog["screens"]] == [None, 16.7]


def test_only_a_screen_with_feedback_is_told_the_answer_and_never_what_a_check_accepts(design):
    files = {"checks.csv": "query,truth,accept\nSay No.,No,Yes|No\nSay Yes.,,Yes\n"}
    made = design(
        DECIDE | {"feedback": True, "when": "query"}, {"pause": 1}, files=files, checks="checks.csv"
    )
    told = {step.stimulus.key: step.show()["screens"][0]["questions"] for step in planned(made)}
    assert told["main:1"][0]["right"] == ["Yes"] and told["main:check-1"][0]["right"] == ["No"]
    assert "right" not in told["main:check-2"][0]


def test_a_step_names_files_only_by_their_digests(design):
    choose = {"task": "forced_choice", "options": {"labels": ["cat.png", "dog.png"], "pictures": True}}
    step = planned(design(choose | {"show": {"picture": "{scene}", "audio": "a.wav"}}, order="fixed"))[0]
    shown = step.show()
    assert ".png" not in str(shown) and ".wav" not in str(shown) and len(shown["media"]) == 3
    dog = shown["screens"][0]["questions"][0]["choices"][1]
    assert step.judge({"": dog})[0][:3] == ("", "dog.png", 2)
    with pytest.raises(ValueError, match=r"^that is none of the choices$"):
        step.judge({"": "something else"})


@pytest.mark.parametrize(
    ("screens", "keys", "fault"),
    [
        ([{"fixation": 500} | RATE], {}, "makes a screen by itself"),
        ([{"fixation": 0.5}, RATE], {}, "should be milliseconds from 1"),
        ([{"fixation": "soa"}, RATE], {}, "a column in quotes and braces"),
        ([{"fixation": "{word}"}, RATE], {}, "is 'cat' here"),
        ([{"name": "empty"}, RATE], {}, "this screen is empty"),
        ([{"pause": 500}], {}, "only the answers would be shown"),
        ([{"task": "likert"}], {}, "only the answers would be shown"),
        ([{"task": "forced_choice", "options": {"labels": ["Yes", "No"]}}], {}, "only the answers would be"),
        ([RATE | {"duration": 50}], {}, "the deadline for an answer is"),
        ([RATE | {"respond": "after_playback"}], {}, "needs `audio`"),
        ([RATE, RATE], {}, "give each a `name`"),
        ([RATE | {"name": "a"}, RATE | {"name": "a"}], {}, "two questions are named 'a'"),
        ([RATE | {"keys": ["f", "j"]}], {}, "takes 7 here"),
        ([RATE | {"keys": ["f", "F"]}], {}, "is there twice"),
        ([RATE | {"keys": ["shift"]}], {}, "no key that every keyboard has"),
        ([RATE | {"feedback": True}], {}, "has no right answer"),
        ([RATE | {"when": "qeury"}, {"pause": 1}], {}, "Did you mean 'query'"),
        ([DECIDE | {"when": "query"}], {}, "no screen comes in this row"),
        ([{"show": {"text": "{query}"}}, RATE], {}, "nothing to show"),
        ([{"show": {"picture": "scene"}}, RATE], {}, 'write "{scene}"'),
        ([{"show": {"audio": "{scene}"}}, RATE], {}, "'cat.png' is a picture, where audio is needed"),
        ([{"show": {"picture": "{word}.jpg"}}, RATE], {}, "did you mean 'cat.png'"),
        (
            [{"questions": [RATE, {"name": "b", "task": "reading", "options": {"text": "x"}}]}],
            {},
            "to itself",
        ),
        ([{"task": "likert", "options": {"text": "<i>{word}</i>"}}], {}, "holds the tag <i>"),
        ([RATE], {"files": {"items.csv": "word\n<B>cat</B>\n"}}, "items.csv holds the tag <B>"),
        ([RATE], {"draw": {"name": "names.csv"}}, "no text of the block holds {name}"),
        ([RATE], {"draw": {"word": "names.csv"}}, "has a column 'word'"),
        ([RATE], {"shuffle": [["word"]]}, "two or more columns"),
        ([], RATE | {"annotation": True, "timeout": 500}, "takes no `timeout`"),
    ],
)
def test_a_trial_that_cannot_work_is_told_why(design, screens, keys, fault):
    with pytest.raises(FaultyStudy) as error:
        design(*screens, **keys)
    assert fault in str(error.value)


@pytest.mark.parametrize("markup", [True, False])
def test_tags_pass_once_the_block_says_what_they_are(design, markup):
    (step,) = planned(design(files={"items.csv": "word\n<b>cat</b>\n"}, markup=markup, **RATE))
    assert (step.show()["text"], step.show().get("markup", False)) == ("<b>cat</b>", markup)


def test_nobody_draws_a_name_twice_even_across_names_and_blocks(design):
    block = {"items": "items.csv", "draw": {"a": "names.csv", "b": "names.csv"}, "task": "likert"}
    blocks = [block | {"name": name, "options": {"text": "{a} saw {b}"}} for name in "xyz"]
    made = design(study={"blocks": blocks})
    texts = [[step.show()["text"] for step in planned(made, person)] for person in range(20)]
    assert all(sorted("".join(each).replace(" saw ", "")) == list("ABCDEFGHIJKL") for each in texts)
    assert len({each[0] for each in texts}) > 10
    assert texts[3] == [step.show()["text"] for step in planned(made, 3)]
    with pytest.raises(FaultyStudy, match="one person needs 12 different entries, and the table has 11"):
        design(study={"blocks": blocks}, files={"names.csv": NAMES[:-2]})


def test_a_drawn_file_is_checked_for_every_entry(design):
    keys = RATE | {"show": {"picture": "{animal}.png"}, "draw": {"animal": "animals.csv"}}
    assert set(design(files={"animals.csv": "animal\ncat\ndog"}, **keys).script.media) == {
        "cat.png",
        "dog.png",
    }
    with pytest.raises(FaultyStudy, match=r"emu\.png is not among"):
        design(files={"animals.csv": "animal\ncat\ndog\nemu"}, **keys)


def test_shuffled_cells_take_every_order_equally_often(design):
    keys = {"task": "likert", "options": {"text": "{a}{b}{c}{d}"}, "shuffle": [["a", "b", "c", "d"]]}
    made = design(files={"items.csv": "a,b,c,d\n1,2,,3\n"}, **keys)
    orders = Counter(planned(made, person)[0].show()["text"] for person in range(600))
    assert len(orders) == 6 and min(orders.values()) > 70 and all(len(order) == 3 for order in orders)


def test_interleaved_blocks_share_their_fillers_their_constraints_and_their_breaks(design):
    one = MAIN | {"name": "one", "items": "one.csv", "practice": "fillers.csv", "order": {"fillers_first": 2}}
    two = MAIN | {
        "name": "two",
        "items": "one.csv",
        "fillers": None,
        "order": {"max_run": 1, "break_every": 5},
    }
    made = design(files={"one.csv": VOICES}, study={"blocks": [one, two], "interleave": ["one", "two"]})
    patterns = set()
    for person in range(30):
        steps = planned(made, person)
        assert [at for at, step in enumerate(steps) if step.show()["task"] == "page"] == [7]
        shown = [step.stimulus for step in steps if hasattr(step, "stimulus")]
        assert [each.kind for each in shown[:4]] == ["practice"] * 2 + ["filler"] * 2
        assert len({each.key for each in shown}) == 12
        assert len(list(groupby((each.block, each.condition) for each in shown[4:]))) == 8
        patterns.add(tuple(each.block for each in shown))
    assert len(patterns) > 15


@pytest.mark.parametrize(
    ("between", "keys", "fault"),
    [
        ([{"name": "page", "page": "consent.md"}], {}, "another block stands between 'one' and 'two'"),
        ([], {"order": "fixed"}, "the trials of 'two' cannot be shuffled among others"),
    ],
)
def test_blocks_that_cannot_be_interleaved_are_told_why(design, between, keys, fault):
    block = RATE | {"items": "items.csv"}
    blocks = [block | {"name": "one"}, *between, block | {"name": "two"} | keys]
    with pytest.raises(FaultyStudy, match=fault):
        design(study={"blocks": blocks, "interleave": [["one", "two"]]})


def test_the_order_of_a_steps_files_does_not_tell_the_right_choice(design):
    task = {"task": "forced_choice", "options": {"choices": ["right", "wrong"], "pictures": True}}
    files = {"items.csv": "right,wrong\ncat.png,dog.png\ndog.png,cat.png\n"}
    one, other = (list(step.show()["media"]) for step in planned(design(task, files=files)))
    assert one == other and len(one) == 2


def test_other_screens_show_a_text_without_its_bars_and_regions(design):
    screens = [{"task": "self_paced", "options": {"text": "{word}"}}, {"show": {"text": "{word}"}}]
    files = {"items.csv": "word\nThe cat | [verb: sat] | down \\[sic\\].\n"}
    (step,) = planned(design(*screens, RATE | {"name": "rate"}, files=files))
    read, shown, rated = step.show()["screens"]
    assert read["questions"][0]["chunks"] == ["The cat", "sat", "down [sic]."]
    assert shown["show"]["text"] == rated["questions"][0]["text"] == "The cat sat down [sic]."


def test_a_wide_table_can_have_further_columns_for_each_condition(design):
    files = {"items.csv": "a,b,query_a,query_b,query,truth_a,truth_b\nOne,Two,,Was it?,Is it?,Yes,No\n"}
    items = {"file": "items.csv", "wide": {"columns": ["a", "b"], "into": "word"}}
    made = design(RATE | {"name": "rate"}, DECIDE, files=files, items=items)
    assert [dict(each.cells) for each in made.stimuli] == [
        {"item": "1", "condition": "a", "word": "One", "query": "Is it?", "truth": "Yes"},
        {"item": "1", "condition": "b", "word": "Two", "query": "Was it?", "truth": "No"},
    ]


@pytest.mark.parametrize("written", ["{name.pronoun}", "{Name}"])
def test_a_misspelt_draw_in_a_cell_is_never_shown(design, written):
    files = {"items.csv": f"word\n{{name}} saw {written}.\n", "names.csv": "name,Pronoun\nAda,her\n"}
    with pytest.raises(FaultyStudy, match="would be shown as typed"):
        design(RATE, files=files, draw={"name": "names.csv"})
