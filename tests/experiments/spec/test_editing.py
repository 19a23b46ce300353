"""Guessing a block from its table, and rewriting study.yaml."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.admin.editor.proposed_settings import guess_for
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.review.guessing_settings import guess_block
from experiments.task_types.registry import get_task_type
from tests.studies import ITEMS, MAIN

WRITTEN = b"""\
# Why this design.
slug: small
title: "Small"
recruitment: {platform: prolific, completion_code: 007}  # from the recruiter
blocks:
  - {name: a, options: &shared {points: 7}}
  - {name: b, options: *shared}
"""


def guess(task, header, rows):
    columns = zip(header.split(","), zip(*rows, strict=True), strict=True)
    return guess_block(get_task_type(task), {name: list(map(str, cells)) for name, cells in columns})


def crossed(*levels, items=12):
    cells = product(range(1, items + 1), *levels)
    return [(*cell, f"Here is sentence {number} of the study.") for number, cell in enumerate(cells)]


@pytest.mark.parametrize("item", ["item", "Item ID", "Satz_Nr"])
def test_a_latin_square_is_found_under_any_names(item):
    found = guess("likert", f"{item},Kasus,Stellung,Satz", crossed(["nom", "akk"], "abc"))
    assert found["lists"] == {"design": "latin_square", "item": item, "factors": ["Kasus", "Stellung"]}
    assert found["options"]["text"] == "{Satz}"


def test_factors_are_preferred_to_a_column_that_joins_them():
    rows = [(item, a + b, a, b, text) for item, a, b, text in crossed("xy", "pq")]
    assert guess("likert", "item,condition,a,b,text", rows)["lists"]["factors"] == ["a", "b"]


def test_a_square_with_a_missing_cell_is_still_a_square():
    assert guess("likert", "item,voice,text", crossed("ab")[1:])["lists"]["design"] == "latin_square"


def test_other_tables_get_one_list_their_own_lists_or_a_split():
    assert guess("likert", "id,text", crossed())["lists"] == {}
    assert guess("likert", "id,text", crossed(items=450))["lists"] == {"design": "split", "count": 5}
    rows = [(number % 3, text) for number, text in crossed()]
    assert guess("likert", "List,text", rows)["lists"] == {"design": "given", "column": "List"}


def test_choices_and_the_right_answer_are_found():
    rows = [(n, f"She ___ the letter on day {n}.", f"sent{n}", f"ate{n}", f"sent{n}") for n in range(9)]
    options = guess("forced_choice", "id,sentence,verb1,verb2,correct", rows)["options"]
    assert (
        options.items() >= {"text": "{sentence}", "choices": ["verb1", "verb2"], "answer": "correct"}.items()
    )


def test_the_target_is_a_choice_beside_numbered_distractors():
    rows = [(f"She ___ the letter on day {n}.", "sent", "ate", "ran") for n in range(4)]
    options = guess("forced_choice", "sentence,target,distractor1,distractor2", rows)["options"]
    assert (options["choices"], options["answer"]) == (["target", "distractor1", "distractor2"], "target")


@pytest.mark.parametrize(
    ("header", "cells", "answer"),
    [
        ("option left,option right", ("sent", "ate"), None),
        ("a,b,wrong answer,correct answer", ("sent", "ate", "ate", "sent"), "correct answer"),
    ],
)
def test_a_side_of_the_screen_and_a_wrong_answer_are_no_key(header, cells, answer):
    found = guess("forced_choice", f"sentence,{header}", [("She ___ the letter.", *cells)] * 4)
    assert found["options"].get("answer") == answer


def test_repeated_items_that_make_no_square_are_asked_about():
    fillers = [(n, "filler", f"This is filler number {n}.") for n in range(20, 50)]
    assert guess("likert", "item,type,sentence", crossed("ab") + fillers)["undecided"] == ["item", "type"]


def test_an_edit_keeps_comments_quotes_and_what_looks_like_a_number():
    edited = write_definition(read_definition(WRITTEN) | {"slug": "large"}, WRITTEN)
    assert edited == WRITTEN.replace(b"slug: small", b"slug: large")


def test_an_edit_to_one_use_of_an_alias_leaves_the_other():
    definition = read_definition(WRITTEN)
    definition["blocks"][1]["options"]["points"] = "5"
    blocks = read_definition(write_definition(definition, WRITTEN))["blocks"]
    assert [block["options"]["points"] for block in blocks] == ["7", "5"]


TYPED = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12
) | st.sampled_from(
    [
        "007",
        "1.10",
        "no",
        "True",
        "null",
        "~",
        "1e3",
        "0x1F",
        "1_000",
        "2026-01-01",
        "<<",
        "=",
        "- a",
        "a\n b\n",
    ]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.recursive(
        TYPED,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TYPED, inner, max_size=2),
        max_leaves=4,
    )
)
def test_whatever_is_typed_reads_back_the_same(value):
    for old in (None, WRITTEN):
        assert read_definition(write_definition({"title": value}, old)) == {"title": value}


def test_a_table_that_replaces_one_without_conditions_gets_its_design_proposed():
    block = {"name": "main", "task": "likert", "options": {"text": "Well, {sentence}"}, "items": "a.csv"}
    files = {"a.csv": ITEMS.encode()}
    assert guess_for(block, "a.csv", files) == {"lists": MAIN["lists"], "undecided": ["item", "voice"]}
    assert guess_for(block | {"lists": {"design": "all"}}, "a.csv", files) is None
