"""Both tasks in the admin's study editor."""

import pytest

from tests.experiments.admin.test_design import Editor
from tests.experiments.task_types.roles.studies import protoroles, srl
from tests.experiments.task_types.roles.test_reading import SPR
from tests.studies import write_study


@pytest.fixture
def state_of(member, db, tmp_path):
    return lambda keys: Editor.with_folder(member(None, None), write_study(tmp_path, **keys)).state


def test_the_editor_is_given_the_guidelines_and_prompts_that_it_can_overwrite(state_of):
    files = {"rules.txt": "Be brief.", "mine.txt": "{argument}?"}
    keys = srl(files=files, guidelines="rules.txt", templates={"one_arg": "mine.txt"})
    assert state_of(keys)["pages"] == files


@pytest.mark.parametrize(
    ("keys", "count", "fault"),
    [
        (srl("tokens,predicate,lemma\nIt broke,broke,break\n", spans="marked"), 1, ""),
        (protoroles(SPR, {"s.csv": "sentence_id,tokens\ns 1,The cook broke it\n"}, sentences="s.csv"), 4, ""),
        (protoroles("tokens,predicate,argument\nIt broke,2,It\nIt sank,sunk,It\n"), 2, "'sunk' is nowhere"),
    ],
)
def test_the_items_are_shown_whatever_their_options_or_faults(keys, count, fault, state_of):
    (view,) = state_of(keys)["tables"]
    assert view["count"] == count and (view["rows"][0]["fault"] or "").startswith(fault)
