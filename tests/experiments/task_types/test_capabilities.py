"""A task type needs only its core, and gains an ability by defining that ability's methods."""

from difflib import get_close_matches
from inspect import signature

import pytest

from analysis.design import Scale
from experiments.task_types.base import BadResponse, Judgment, TaskType
from experiments.task_types.capabilities import Ability, Adjudication, Feedback, Importing, Reporting
from experiments.task_types.registry import get_task_type, task_names

OPTIONAL = {
    name: method
    for ability in Ability.__subclasses__()
    for name, method in vars(ability).items()
    if not name.startswith("_")
}


class Stress(TaskType):
    procedure: str = "An option that has the name of an optional method"

    def check_item(self, cells):
        pass

    def judge(self, cells, layout, response):
        if response not in ("first", "last"):
            raise BadResponse("the stress is first or last")
        return [Judgment(response=response)]

    def simulate(self, cells, inclination):
        return "first"

    def scale(self):
        return Scale("nominal")


class AnyCase(Stress):
    def read_response(self, cells, text):
        return text.lower()


def test_a_task_with_only_the_core_is_imported_checked_and_adjudicated():
    task = Stress()
    assert Importing(task).read_row({}, "", {"response": " last "}) == ("last", [Judgment(response="last")])
    with pytest.raises(BadResponse):
        Importing(task).read_response({}, "Last")
    assert Feedback(task).accepts("last", "last") and not Feedback(task).accepts("last", "first")
    assert Adjudication(task).partition({}).split("last") == {"": "last"}
    assert Reporting(task).procedure(past=True) == ""


def test_a_default_method_calls_the_tasks_own():
    assert Importing(AnyCase()).read_row({}, "", {"response": "LAST"})[0] == "last"


def test_a_task_written_for_the_first_release_still_reads_its_own_answers():
    from experiments.task_types.guesses import Table, texts_in  # As a copy of likert.py does.

    class WithConfidence(Stress):
        @classmethod
        def guess_options(cls, table: Table):
            return texts_in(table)

        def read_answer(self, cells, question, text):
            return {question: text}, [Judgment(question, text)]

    assert Importing(WithConfidence()).read_row({}, "sure", {"response": "5"})[0] == {"sure": "5"}


@pytest.mark.parametrize("name", task_names())
def test_optional_methods_are_spelt_and_called_as_their_ability_says(name):
    """No base class holds them, so the type checker cannot see a slip."""
    task = get_task_type(name).model_construct()
    for method in dir(type(task)):
        if method in OPTIONAL:
            own, default = signature(getattr(task, method)), signature(OPTIONAL[method])
            assert list(own.parameters) == list(default.parameters)[1:], method
        else:
            assert not get_close_matches(method, OPTIONAL, cutoff=0.92), method
