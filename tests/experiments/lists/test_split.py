import os
import random
import subprocess
import sys
from collections import Counter
from itertools import combinations, product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from experiments.lists.making_lists import make_lists
from experiments.lists.settings import ListDesign
from experiments.lists.splitter import split as solver
from tests.experiments.lists.tables import crossed, keeps_split, planted, seeded, table
from tests.paths import ROOT, SHARED, needs_shared

EVERY_PAIR = [["a", "b"], ["a", "c"], ["b", "c"]]
# However many times these rows are repeated, two lists can balance them only with half of each.
PARITY = [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]


def split(items, seed=1, **design):
    lists = make_lists(items, ListDesign(design="split", **design), seed=seed, name="items.csv")
    assert keeps_split(items.to_dict("records"), lists, **design)
    return lists


def refusal(items, **design):
    with pytest.raises(FlorpError) as caught:
        split(items, **design)
    return str(caught.value)


def shared_table(path):
    return pd.read_csv(SHARED / path, dtype=str, keep_default_na=False)


@needs_shared
def test_whites_sentences_go_onto_30_lists_of_102():
    items = shared_table("studies/white-acceptability/items.csv")
    lists = split(items, count=30, balance=["verb", "frame"], never_repeat=[["verb", "frame"]])
    assert [len(rows) for rows in lists] == [102] * 30
    for rows in lists:
        assert set(items["frame"].iloc[rows].value_counts()) == {3}
        assert set(items["verb"].iloc[rows].value_counts()) == {3, 4}


@needs_shared
def test_whites_human_simulation_items_go_onto_20_lists_of_40():
    groups = [["verb", "context", "lexical"], ["sentence_id"]]
    items = shared_table("studies/white-hsp/items.csv")
    lists = split(items, count=20, balance=groups[0], never_repeat=groups)
    assert [len(rows) for rows in lists] == [40] * 20


@seeded(40)
@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 3), st.integers(1, 3), st.data())
def test_crossed_tables_of_any_size_split(verbs, frames, versions, copies, data):
    items = crossed(verb=verbs, frame=frames, version=versions)
    count = data.draw(st.integers(versions * copies, min(40, len(items) * copies)))
    groups = ["verb", "frame"]
    split(items, count=count, copies=copies, balance=groups, never_repeat=[groups])


@pytest.mark.parametrize("seed", range(25))
def test_uneven_levels_in_three_or_four_columns_are_balanced(seed):
    rng = random.Random(seed)
    count, size = rng.choice([2, 3, 7, 12, 20]), rng.choice([4, 9, 30])
    items = planted(rng, count, size, rng.choices([2, 3, 6, 10, 25], k=rng.choice([3, 4])))
    split(items, seed, count=count, balance=list(items.columns))


@pytest.mark.parametrize("seed", range(15))
def test_two_columns_need_no_search_whatever_the_copies(monkeypatch, seed):
    monkeypatch.delattr(solver, "Repair")
    rng = random.Random(seed)
    count = rng.randint(2, 15)
    items = table("abn", [(rng.randrange(5), rng.randrange(9), rng.randint(1, count)) for _ in range(40)])
    split(items, seed, count=count, copies="n", balance=["a", "b"])


@pytest.mark.parametrize(
    ("levels", "design"),
    [
        ((10, 6, 5), {"count": 10, "never_repeat": EVERY_PAIR}),
        ((6, 6, 6), {"count": 6, "never_repeat": EVERY_PAIR}),
        ((8, 8, 8, 2), {"count": 16, "never_repeat": EVERY_PAIR}),
        ((5, 4, 3), {"count": 10, "copies": 2, "never_repeat": EVERY_PAIR}),
        ((24, 3, 2, 2), {"count": 12, "never_repeat": [["a"]]}),
        ((18, 8, 8, 3), {"count": 48}),
    ],
)
def test_tight_crossed_designs_are_found(levels, design):
    items = crossed(**dict(zip("abcd", levels, strict=False)))
    split(items, balance=list(items.columns), **design)


def test_a_group_of_columns_is_balanced_by_its_combinations():
    items = crossed(item=30, a=2, b=3)
    for rows in split(items, count=10, balance=[["a", "b"]], never_repeat=[["item"]]):
        assert list(items.iloc[rows].value_counts(["a", "b"])) == [3] * 6


def some_split_exists(items, **design):
    records = items.to_dict("records")
    choices = [list(combinations(range(design["count"]), int(record["n"]))) for record in records]
    return any(
        keeps_split(
            records, [[r for r, on in enumerate(way) if n in on] for n in range(design["count"])], **design
        )
        for way in product(choices[0][:1], *choices[1:])
    )


def test_small_designs_are_refused_exactly_when_no_split_exists(monkeypatch):
    monkeypatch.setattr(solver, "_FIRST_STEPS", 20)  # So that possible designs come before the prover too.
    rng, outcomes = random.Random(1), Counter()
    for _ in range(60):
        count, size = rng.choice([(2, 4), (2, 6), (2, 8), (3, 5), (3, 6)])
        columns = [rng.sample([row // count for row in range(size)], size) for _ in "abc"]
        items = table("abcn", zip(*columns, rng.choices([1, 2], [9, 1], k=size), strict=True))
        groups = rng.choice([[], [["a", "b"]], [["c"], ["a", "b"]]])
        design = {"count": count, "copies": "n", "balance": ["a", "b", "c"], "never_repeat": groups}
        outcomes[possible := some_split_exists(items, **design)] += 1
        if possible:
            split(items, **design)
        else:
            assert "cannot hold" in refusal(items, **design)
    assert min(outcomes[True], outcomes[False]) >= 10


@pytest.mark.parametrize("seed", range(8))
def test_a_possible_design_is_never_called_impossible_however_short_the_search(monkeypatch, seed):
    monkeypatch.setattr(solver, "_FIRST_STEPS", 1)
    rng = random.Random(seed)
    count = rng.choice([4, 20])
    items = planted(rng, count, rng.choice([6, 30]), [40, 12, 6, 4])
    split(items, count=count, balance=list("abcd"))


def test_a_combination_in_too_many_rows_is_named_with_the_fix():
    message = refusal(crossed(verb=["hope", "say"], n=3), count=5, copies=2, never_repeat=[["verb"]])
    assert (
        "items.csv: `never_repeat: verb` cannot hold: verb 'hope' is in 3 rows (rows 2, 3 and 4)" in message
    )
    assert "Raise `count` to 6" in message


def test_forgotten_brackets_are_suggested():
    assert "write [[a, b]]" in refusal(crossed(a=4, b=4), count=2, never_repeat=["a", "b"])


def test_only_the_constraints_that_clash_are_named():
    items = table("abcd", [(*row, 0) for row in PARITY * 101])
    message = refusal(items, count=2, balance=list("abcd"))
    assert "`balance: a`, `balance: b` and `balance: c` cannot hold together on 2 lists" in message


def test_rows_that_outnumber_the_lists_are_named():
    rivals = [("x", "y", "u"), ("x", "v", "z"), ("w", "y", "z")] * 5
    rows = [(*row, n % 4) for n, row in enumerate(rivals + [(n // 12, n % 100, n) for n in range(1200)])]
    message = refusal(table("abcd", rows), count=12, balance=["d"], never_repeat=[["a"], ["b"], ["c"]])
    assert message.startswith("items.csv: `never_repeat: a`, `never_repeat: b` and `never_repeat: c` ")
    assert "no two of rows 2, 3, 4, 5, 6 and 10 more may share a list, which takes 15 lists" in message


def test_a_clash_among_five_rows_is_found_in_a_large_table():
    ring = [("p", "r", "v"), ("p", "s", "w"), ("q", "s", "x"), ("q", "t", "y"), ("o", "r", "y")]
    items = table("abc", [(n // 2, n, n) for n in range(600)] + ring)
    assert "cannot hold together on 2 lists" in refusal(items, count=2, never_repeat=[["a"], ["b"], ["c"]])


def test_giving_up_is_not_passed_off_as_impossibility(monkeypatch):
    monkeypatch.setattr(solver, "_FIRST_STEPS", 1)
    monkeypatch.setattr(solver, "_FURTHER_STEPS", 1)
    message = refusal(planted(random.Random(1), 20, 30, [25] * 4), count=20, balance=list("abcd"))
    assert "gave up without proving" in message
    assert "cannot hold" not in message


def test_sizes_that_cannot_work_are_refused():
    assert "would leave a list empty. Lower `count` to 3" in refusal(crossed(a=3), count=4)
    assert "the limit is 1,000,000" in refusal(crossed(a=200), count=10_000, copies=6_000)


@pytest.mark.parametrize("cell", ["0", "-1", "1.5", "two", "4", "9" * 400, ""])
def test_a_bad_number_of_copies_names_its_row(cell):
    message = refusal(table("n", [["1"], [cell], ["2"]]), count=3, copies="n")
    assert message.startswith("items.csv: 'n' is ")
    assert "in row 3" in message
    assert "from 1 to 3" in message


def test_copies_may_be_typed_as_a_spreadsheet_saves_them():
    design = ListDesign(design="split", count=3, copies="n")
    typed, clean = table("n", [["2.0"], [" 3 "], ["01"]]), table("n", [[2], [3], [1]])
    assert make_lists(typed, design, seed=1, name="") == make_lists(clean, design, seed=1, name="")


def searched_lists(seed):
    return split(planted(random.Random(1), 6, 10, [4, 6, 8, 10]), seed, count=6, balance=list("abcd"))


def test_the_seed_alone_decides_the_lists():
    code = "from tests.experiments.lists.test_split import searched_lists; print(searched_lists(1))"
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    elsewhere = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
    assert elsewhere.strip() == str(searched_lists(1)) != str(searched_lists(2))


def test_the_order_in_which_constraints_are_written_changes_nothing():
    items = crossed(a=5, b=4, c=3)
    written = split(items, count=6, balance=["a", "b", "c"], never_repeat=[["a", "b"], ["b", "c"]])
    assert written == split(items, count=6, balance=["c", "b", "a"], never_repeat=[["c", "b"], ["b", "a"]])


@pytest.mark.parametrize(
    ("wrong", "broken"),
    [
        ([[0, 1], [2, 3]], "balance"),
        ([[0, 2], [1, 3]], "never_repeat"),
        ([[0, 3], [0, 3]], "copies"),
        ([[0, 1, 3], [2]], "count"),
    ],
)
def test_wrong_lists_pass_neither_florps_check_nor_the_tests(monkeypatch, wrong, broken):
    items, design = crossed(a=2, b=2), {"count": 2, "balance": ["a"], "never_repeat": [["b"]]}
    assert not keeps_split(items.to_dict("records"), wrong, **design)
    monkeypatch.setattr(solver, "split", lambda *_: wrong)
    with pytest.raises(RuntimeError, match=broken):
        split(items, **design)
