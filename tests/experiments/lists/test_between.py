from collections import Counter
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.base import Context
from analysis.design import QuestionDesign, Scale, StudyDesign
from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import default_model
from analysis.runner import run_analysis
from experiments.lists.balance import balance_table
from experiments.lists.between import groups_of_lists
from experiments.lists.combine import combine
from experiments.lists.making_lists import list_warnings, make_lists
from experiments.lists.settings import ListDesign
from experiments.spec.build.design import read_design
from tests.experiments.lists.tables import crossed, seeded, table, within_one


def lists_of(items, **design):
    return make_lists(items, ListDesign(**design), seed=1, name="items.csv")


def items_with(classes, orders=2, groups=2):
    rows = product(range(len(classes)), range(orders), "ABC"[:groups])
    return table(["item", "order", "group", "verb"], [(*row, classes[row[0]]) for row in rows])


BETWEEN = {"between_participants": ["group"], "between_items": ["verb"]}


def test_a_factor_counts_once_wherever_it_is_named():
    assert ListDesign(factors=["verb", "order"], **BETWEEN).all_factors == ["verb", "order", "group"]


@seeded(25)
@given(st.text("xyz", min_size=2, max_size=14), st.integers(2, 4), st.integers(1, 3), st.booleans())
def test_a_square_rotates_evenly_within_each_class_and_group(classes, orders, groups, repeated):
    items = items_with(classes, orders, groups)
    factors = ["group", "order", "verb"] if repeated else ["order"]
    lists = lists_of(items, design="latin_square", factors=factors, **BETWEEN)
    assert len(lists) == orders * groups
    assert sorted(row for rows in lists for row in rows) == list(range(len(items)))
    for seen in (items.iloc[rows] for rows in lists):
        assert seen["group"].nunique() == 1
        assert sorted(map(int, seen["item"])) == list(range(len(classes)))
        for part in (seen, *(part for _, part in seen.groupby("verb"))):
            assert within_one((part["order"] == str(order)).sum() for order in range(orders))


@pytest.mark.parametrize(
    ("design", "count"), [({}, 2), ({"design": "latin_square"}, 2), ({"design": "split", "count": 6}, 6)]
)
def test_every_design_keeps_the_groups_apart(design, count):
    items = items_with("xxxxxxyyyyyy", orders=1)
    lists = lists_of(items, **design, **BETWEEN)
    assert ["".join(set(items["group"].iloc[rows])) for rows in lists] == ["A", "B"] * (count // 2)
    assert all(within_one(items["verb"].iloc[rows].value_counts().reindex(["x", "y"])) for rows in lists)
    assert not list_warnings(items, ListDesign(**design, **BETWEEN), lists)


@pytest.mark.parametrize(
    ("design", "fault"),
    [
        ({"between_participants": ["groop"]}, "no column 'groop'.*Did you mean 'group'"),
        ({"between_items": ["order"]}, "item '0' has order '0' in row 2 and '1' in row 4"),
        ({"design": "split", "count": 3, **BETWEEN}, "a multiple of 2, such as 4"),
        ({"design": "split", "count": 2, "copies": 2, **BETWEEN}, "each group of participants has 1 list"),
        ({"design": "given", "column": "order", **BETWEEN}, "list '0' has group 'A' in row 2 and 'B'"),
        ({"design": "latin_square", "between_items": ["verb"]}, "item '0'"),
    ],
)
def test_a_design_that_cannot_hold_says_why(design, fault):
    with pytest.raises(FlorpError, match=fault):
        lists_of(items_with("xxyy"), **design)


def test_the_balance_table_names_each_lists_group_and_warnings_name_the_class():
    items, design = items_with("xxyyy"), ListDesign(design="latin_square", factors=["order"], **BETWEEN)
    lists = make_lists(items, design, seed=1, name="")
    balance = balance_table(items, design, lists)
    assert list(balance["group"]) == list("ABAB")
    assert list(balance["0/x"]) == [1] * 4
    [warning] = list_warnings(items, design, lists)
    assert "items with verb 'y' (3)" in warning


def groups(factor, levels):
    return [{factor: level} for level in levels]


def test_blocks_agree_on_a_shared_factor_and_cross_it_with_all_else():
    between = {"a": groups("g", "ABAB"), "b": groups("g", "BA"), "c": groups("h", "XY")}
    made = combine({"a": 4, "b": 2, "c": 2, "d": 2}, [["a", "b"]], (), between).lists
    seen = [{block: between[block][each.block_lists[block]] for block in between} for each in made]
    assert all(each["a"] == each["b"] for each in seen)
    for other in ([each.block_lists[block] for each in made] for block in "cd"):
        assert set(Counter(zip((each["a"]["g"] for each in seen), other, strict=True)).values()) == {2}
    assert len({(one["a"]["g"], each.swaps["a"]) for one, each in zip(seen, made, strict=True)}) == 4


def test_given_lists_keep_their_numbers_and_their_ties():
    made = combine({"a": 3, "b": 3, "c": 2}, [], ["a", "b"], {"a": groups("g", "AAB")}).lists
    assert (
        [each.block_lists["a"] for each in made] == [each.block_lists["b"] for each in made] == [0, 1, 2] * 2
    )
    assert {each.block_lists["c"] for each in made if each.block_lists["a"] == 2} == {0, 1}


def test_blocks_with_different_levels_are_refused():
    with pytest.raises(FlorpError, match="'b' has rows for g 'C', and 'a' has none"):
        combine({"a": 2, "b": 3}, [], (), {"a": groups("g", "AB"), "b": groups("g", "ABC")})


def test_groups_with_squares_of_different_sizes_get_equally_many_lists():
    items = crossed(item=6, order=3, group="AB").query("group == 'A' or order != '2'")
    design = ListDesign(design="latin_square", factors=["order"], between_participants=["group"])
    own = groups_of_lists(items, design, make_lists(items, design, seed=1, name=""))
    made = combine({"a": 5}, [], (), {"a": own}).lists
    assert Counter(own[each.block_lists["a"]]["group"] for each in made) == {"A": 6, "B": 6}


def folder(fillers, factor="group"):
    study = f"""
slug: groups
title: Groups
blocks:
  - name: main
    task: likert
    options: {{text: "{{sentence}}"}}
    items: items.csv
    fillers: fillers.csv
    lists: {{between_participants: [{factor}]}}
"""
    items = "item,group,sentence\n1,A,One a.\n1,B,One b.\n"
    files = {"study.yaml": study, "items.csv": items, "fillers.csv": f"group,sentence\n{fillers}"}
    return {name: text.encode() for name, text in files.items()}


def test_a_filler_with_a_level_goes_to_that_group_alone():
    design = read_design(folder(",For all.\nB,For b.\n"))
    shown = [[design.stimuli[each].cells["sentence"] for each in numbers] for [(_, numbers)] in design.lists]
    assert shown == [["One a.", "For all."], ["One b.", "For all.", "For b."]]
    with pytest.raises(FlorpError, match="row 2: no item has group 'b'"):
        read_design(folder("b,For b.\n"))
    with pytest.raises(FlorpError, match=r"no column 'age'.*A factor between participants is a column"):
        read_design(folder(",For all.\n", "age"))


def test_the_default_model_and_power_give_slopes_only_where_a_factor_varies():
    items, design = items_with("xy" * 6), ListDesign(design="latin_square", factors=["order"], **BETWEEN)
    lists = make_lists(items, design, seed=1, name="")
    shown = pd.concat(items.iloc[rows].assign(list=str(n)) for n, rows in enumerate(lists, 1))
    shown = shown.assign(block="main", kind="target").reset_index(drop=True)
    people = pd.concat(shown.assign(participant=shown["list"] + copy) for copy in "abc")
    assert default_model(people, "response", design.all_factors).slopes == {
        "participant": [("order",), ("verb",), ("order", "verb")],
        "item": [("order",), ("group",), ("order", "group")],
    }
    question = QuestionDesign("main", "", Scale("interval", bounds=(0, 100)), tuple(design.all_factors))
    study = StudyDesign("groups", "Groups", (question,), shown, 3, len(lists))
    settings = {"effects": {"group": 5}, "participants": [12], "simulations": 4}
    power = run_analysis("power", pd.DataFrame(), settings, context=Context(study=study)).tables["power"]
    assert len(power) == 7
    assert power.set_index("term")["power"]["group"] == 1
