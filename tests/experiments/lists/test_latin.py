from collections import Counter
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from experiments.lists.making_lists import list_warnings, make_lists
from experiments.lists.settings import ListDesign
from tests.experiments.lists.tables import crossed, seeded, table, within_one

LEVELS = st.lists(st.integers(2, 3), min_size=1, max_size=4)


def design_of(items):
    return ListDesign(design="latin_square", factors=[name for name in items.columns if name != "item"])


def square(items):
    return make_lists(items, design_of(items), seed=1, name="items.csv")


def full_table(items, levels):
    return crossed(item=items, **{f"factor{n}": size for n, size in enumerate(levels)})


@seeded(40)
@given(st.integers(1, 14), LEVELS, st.integers(0, 999))
def test_each_list_has_every_item_once_and_the_conditions_evenly(count, levels, shuffle):
    items = full_table(count, levels).sample(frac=1, random_state=shuffle)
    lists, cells = square(items), items.to_numpy().tolist()
    assert len(lists) == prod(levels)
    assert sorted(row for rows in lists for row in rows) == list(range(len(items)))
    for rows in lists:
        assert sorted(int(cells[row][0]) for row in rows) == list(range(count))
        seen = Counter(tuple(cells[row][1:]) for row in rows)
        assert within_one(seen[tuple(row[1:])] for row in cells)
    assert bool(list_warnings(items, design_of(items), lists)) == bool(count % len(lists))


@seeded(50)
@given(st.integers(2, 8), LEVELS, st.sampled_from(["has no row for", "more than once"]), st.data())
def test_a_missing_or_doubled_cell_is_refused_naming_the_item(count, levels, fault, data):
    items = full_table(count, levels)
    rows = items.to_numpy().tolist()
    chosen = data.draw(st.sampled_from(rows))
    rows = [*rows, chosen] if fault == "more than once" else [row for row in rows if row != chosen]
    with pytest.raises(FlorpError) as caught:
        square(table(items.columns, rows))
    assert str(caught.value).startswith(f"items.csv: item '{chosen[0]}' ")
    assert fault in str(caught.value)
    assert f"factor0 '{chosen[1]}'" in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Matrix", r"item '2' \(row 6\).*only in case"),
        ("matirx", r"item '2' \(row 6\).*Did you mean 'matrix'"),
        ("embedded", r"item '2'.*more than once \(rows 6 and 7\), and has no row for gap 'matrix'"),
        ("", "'gap' is empty in row 6"),
    ],
)
def test_a_mistyped_level_is_blamed_on_its_own_row(typed, message):
    items = crossed(item=6, gap=["matrix", "embedded"])
    items.loc[6, "gap"] = typed
    with pytest.raises(FlorpError, match=message):
        square(items)


def test_a_factor_between_items_is_recognised():
    rows = [(item, gap, "ab"[item % 2]) for item in range(4) for gap in "xy"]
    with pytest.raises(FlorpError, match="take 'verb' out of `factors`"):
        square(table(["item", "gap", "verb"], rows))


def test_a_forgotten_factor_is_suggested():
    items = crossed(item=4, gap=2, verb=2)
    items.insert(1, "sentence", [f"Sentence {n}" for n in range(16)])
    with pytest.raises(FlorpError, match=r"item '0'.*differ in 'verb'"):
        make_lists(items, ListDesign(design="latin_square", factors=["gap"]), seed=1, name="items.csv")


def test_row_numbers_taken_for_items_are_recognised():
    with pytest.raises(FlorpError, match="every row has its own value in 'item'"):
        square(table(["item", "gap"], enumerate("xyxy")))


def test_factors_that_are_not_fully_crossed_get_a_warning():
    items = table(["item", "a", "b"], [(item, *cell) for item in range(3) for cell in ("xp", "xq", "yp")])
    [warning] = list_warnings(items, design_of(items), square(items))
    assert "3 of the 4 combinations" in warning
