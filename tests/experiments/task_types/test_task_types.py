import random

import pytest

from analysis.errors import FlorpError
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from experiments.task_types.base import BadItem, BadResponse
from experiments.task_types.forced_choice import ForcedChoice
from experiments.task_types.likert import Likert
from experiments.task_types.registry import task_names
from tests.paths import ROOT

CELLS = {"a": "in", "b": "on", "c": "", "right": "on"}
CHOICE = ForcedChoice(choices=["a", "c", "b"], answer="right")


@pytest.mark.parametrize("name", task_names())
def test_a_task_type_has_its_script_and_an_example_that_it_can_answer(name):
    assert (ROOT / f"static/florp/tasks/{name}.js").is_file()
    design, rng = read_design(EXAMPLES / name), random.Random(1)
    (block,) = (each for each in design.spec.task_blocks if each.main.task == name)
    assert not design.warnings
    for stimulus in (each for each in design.stimuli if each.block == block.name):
        response = block.task_type.simulate(stimulus.cells, lambda towards: rng.gauss())
        judgments = block.task_type.judge(stimulus.cells, (), response)
        own = [each for each in judgments if each.question in block.task_type.questions()]
        # A chunk that is only read has a time, and no response.
        assert judgments and all(each.response or each.details["rt_ms"] for each in own)


@pytest.mark.parametrize("response", [0, 6, True, 4.5, 4.0, "4", None, [4]])
def test_a_rating_is_a_whole_number_on_the_scale(response):
    with pytest.raises(BadResponse, match="from 1 to 5"):
        Likert(text="x", points=5).judge({}, (), response)


def test_a_choice_records_its_column_and_its_place_on_the_screen():
    assert CHOICE.show(CELLS, (1, 0))["choices"] == ["on", "in"]
    (judgment,) = CHOICE.judge(CELLS, (1, 0), "on")
    assert (judgment.option, judgment.response_position, judgment.correct) == (3, 1, 1)


@pytest.mark.parametrize(
    ("cells", "words"), [({"b": ""}, "fewer than two"), ({"b": "in"}, "twice"), ({"right": "at"}, "none of")]
)
def test_a_row_that_makes_no_choice_is_refused(cells, words):
    with pytest.raises(BadItem, match=words):
        CHOICE.check_item(CELLS | cells)


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (Likert(text="a"), r'`text` would show the word .a.\. For the cell, write "\{a\}"'),
        (Likert(text="{a}", context="b"), "`context` would show the word 'b'"),
        (ForcedChoice(choices=["a", "b"], prompt="right"), "`prompt` would show"),
        (ForcedChoice(labels=["Yes", "No"], text="Is “{c}” a word?"), "'c' is empty"),
    ],
)
def test_a_trial_that_would_show_nothing_of_its_row_is_refused(task, words):
    with pytest.raises(BadItem, match=words):
        task.check_item(CELLS)


@pytest.mark.parametrize("name", task_names())
def test_a_faulty_row_or_response_has_a_code_of_its_own(name):
    design = read_design(EXAMPLES / name)
    (block,) = (each for each in design.spec.task_blocks if each.main.task == name)
    task, cells = block.task_type, next(each.cells for each in design.stimuli if each.block == block.name)
    codes = []
    for check in (
        lambda: task.check_item(dict.fromkeys(cells, "")),
        lambda: task.judge(cells, (), [None]),
        lambda: task.read_response(cells, "99..=?;=;"),
    ):
        try:
            check()
        except FlorpError as fault:
            codes.append(fault.message.code)
    assert len(codes) >= 2 and "other" not in codes
