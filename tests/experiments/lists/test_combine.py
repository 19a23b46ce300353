from collections import Counter
from itertools import pairwise, permutations, product
from math import lcm

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from experiments.lists.combine import combine
from tests.experiments.lists.tables import seeded


@seeded(40)
@given(st.lists(st.integers(1, 6), min_size=2, max_size=4), st.booleans())
def test_every_blocks_lists_are_used_equally_often(counts, counterbalanced):
    blocks = dict(zip("abcd", counts, strict=False))
    lists = combine(blocks, [["a", "b"]] * counterbalanced).lists
    assert len(lists) == lcm(*counts, 1 + counterbalanced)
    for block, count in blocks.items():
        assert Counter(each.block_lists[block] for each in lists) == dict.fromkeys(
            range(count), len(lists) / count
        )


@pytest.mark.parametrize(("first", "second"), list(product([1, 2, 3, 4], [2, 3, 6])))
def test_a_warning_comes_exactly_when_some_combinations_never_occur(first, second):
    made = combine({"a": first, "b": second}, [])
    occurring = {tuple(each.block_lists.values()) for each in made.lists}
    assert bool(made.warnings) == (len(occurring) < first * second)


def test_block_orders_that_are_tied_to_lists_get_a_warning():
    [warning] = combine({"a": 4, "b": 1}, [["a", "b"]]).warnings
    assert "The 4 lists of 'a' are tied to the 2 orders of [a, b]" in warning


@pytest.mark.parametrize("size", range(2, 8))
def test_each_block_is_in_each_place_and_after_each_other_equally_often(size):
    blocks = list("abcdefg"[:size])
    orders = [[each.swaps[place] for place in blocks] for each in combine({}, [blocks]).lists]
    times = 1 + size % 2
    assert orders[0] == blocks
    assert Counter(x for order in orders for x in enumerate(order)) == dict.fromkeys(
        product(range(size), blocks), times
    )
    assert Counter(x for order in orders for x in pairwise(order)) == dict.fromkeys(
        permutations(blocks, 2), times
    )


def test_too_many_lists_are_refused():
    with pytest.raises(FlorpError, match="10,403 lists, and the limit is 10,000"):
        combine({"a": 101, "b": 103}, [])
