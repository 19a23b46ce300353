import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.lists.balance import balance_table
from experiments.lists.making_lists import list_warnings, make_lists
from experiments.lists.settings import ListDesign
from tests.experiments.lists.tables import crossed, seeded, table

GIVEN = ListDesign(design="given", column="list")


def allocate(items, design=GIVEN):
    return make_lists(items, design, seed=1, name="items.csv")


def test_by_default_one_list_has_every_row():
    assert allocate(crossed(a=3), ListDesign()) == [[0, 1, 2]]


@seeded(40)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=30), st.sampled_from(["{}", "list{}", " {:02} "]))
def test_given_lists_keep_their_rows_and_sort_as_numbers(numbers, label):
    lists = allocate(table(["item", "list"], enumerate(map(label.format, numbers))))
    assert lists == [[row for row, n in enumerate(numbers) if n == own] for own in sorted(set(numbers))]


def test_a_row_without_a_list_is_refused():
    with pytest.raises(FlorpError, match="'list' is empty in row 3"):
        allocate(table(["item", "list"], enumerate(["1", " "])))


@pytest.mark.parametrize(
    ("items", "labels", "warning"),
    [
        ("1234", "1122", ""),
        ("1234", "1112", "uneven: '2' has 1 row and '1' has 3"),
        ("1234", "0011", "'0' is list 1"),
        ("1134", "1122", "Item '1' is on list 1 more than once (rows 2 and 3)"),
        ("1234", "aAbc", "differ only in case"),
    ],
)
def test_given_lists_that_may_not_be_meant_get_a_warning(items, labels, warning):
    items = table(["item", "list"], zip(items, labels, strict=True))
    warnings = list_warnings(items, GIVEN, allocate(items))
    assert [warning in each for each in warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"count": 3}, "belongs to `design: split`"),
        ({"copies": "n"}, "belongs to `design: split`"),
        ({"design": "split"}, "needs `count`"),
        ({"design": "given"}, "needs `column`"),
        ({"design": "latin_square"}, "needs `factors`"),
        ({"design": "split", "count": 2, "copies": 3}, "`copies: 3` cannot hold with `count: 2`"),
        ({"design": "split", "count": 2, "balance": [["a", "a"]]}, "names the column 'a' twice"),
        ({"design": "split", "count": 2, "never_repeat": [[]]}, "empty group"),
        *(
            ({"design": "split", "count": 2, "copies": bad}, "whole number")
            for bad in (0, "-1", 1.5, True, [])
        ),
    ],
)
def test_settings_that_do_not_fit_say_why(written, message):
    with pytest.raises(FlorpError, match=message):
        parse(ListDesign, written)


def test_copies_is_a_number_however_typed_and_otherwise_a_column():
    designs = [ListDesign(design="split", count=2, copies=typed) for typed in (2, "2", 2.0, " times ")]
    assert [design.copies for design in designs] == [2, 2, 2, "times"]
    assert [design.columns() for design in designs] == [[], [], [], ["times"]]


def test_the_balance_table_counts_what_is_on_each_list():
    items = crossed(verb=9, frame=["np", "pp"])
    design = ListDesign(design="split", count=2, balance=["frame", "verb"], never_repeat=["verb"])
    shown = balance_table(items, design, [[0, 1, 2], list(range(0, 18, 2))])
    assert shown.to_dict("list") == {
        "list": [1, 2],
        "rows": [3, 9],
        "frame=np": [2, 9],
        "frame=pp": [1, 0],
        "per verb": ["0–2", "1"],
        "repeats of verb": [1, 0],
    }
