from collections import Counter
from itertools import permutations
from math import factorial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.lists.choice_positions import Choice, choice_orders
from tests.experiments.lists.tables import seeded, within_one

CHOICES = st.integers(2, 5).flatmap(
    lambda count: st.builds(Choice, st.just(count), st.integers(0, count - 1), st.sampled_from("abc"))
)


@seeded(40)
@given(st.lists(CHOICES, min_size=1, max_size=30), st.integers(0, 50))
def test_one_person_finds_the_right_answer_in_each_place_equally_often(choices, turn):
    orders = choice_orders(choices, turn=turn, seed="s")
    places = Counter()
    for (count, anchor, condition), order in zip(choices, orders, strict=True):
        assert sorted(order) == list(range(count))
        places.update((count, group, order.index(anchor)) for group in (condition, "overall"))
    for count, group, _ in places:
        assert within_one(places[count, group, place] for place in range(count))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_people_on_a_list_take_turns_through_the_places_and_then_the_orders(count):
    choices = [Choice(count, n % count, "ab"[n % 2]) for n in range(7)]
    people = [choice_orders(choices, turn=turn, seed="s") for turn in range(factorial(count))]
    for orders in zip(*people, strict=True):
        assert sorted(map(tuple, orders)) == list(permutations(range(count)))
        for start in range(0, len(orders), count):
            assert all(len(set(place)) == count for place in zip(*orders[start : start + count], strict=True))


def test_the_seed_decides_which_trials_have_the_answer_first():
    first, again, other = (choice_orders([Choice(2, 0, "")] * 30, turn=0, seed=seed) for seed in "xxy")
    assert first == again != other
