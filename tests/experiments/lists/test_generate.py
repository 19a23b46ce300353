from collections import Counter
from itertools import combinations, permutations
from math import comb, factorial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from experiments.lists.generate import generate_items
from experiments.lists.making_lists import make_lists
from experiments.lists.settings import Generate, ListDesign
from tests.experiments.lists.tables import keeps_split, seeded, within_one

WIDTHS = {"pairs": 2, "triads": 3}


def generate(words, kind, ordered=False):
    words = [f"w{n}" for n in range(words)] if isinstance(words, int) else words
    return generate_items(words, Generate(generate=kind, words=words, ordered=ordered))


def split_words(items, **design):
    columns = list(items.columns[1:])
    lists = make_lists(
        items, ListDesign(design="split", **design), seed=1, name="items", word_columns=columns
    )
    assert keeps_split(items.to_dict("records"), lists, **design)
    sets = [frozenset(row) for row in items[columns].to_numpy().tolist()]
    for rows in lists:
        uses = Counter(word for row in rows for word in sets[row])
        assert within_one(uses[word] for word in frozenset().union(*sets))
        assert len({sets[row] for row in rows}) == len(rows)
    return lists


def test_the_triads_of_30_words_go_onto_20_lists_of_203():
    assert [len(rows) for rows in split_words(generate(30, "triads"), count=20)] == [203] * 20


@pytest.mark.parametrize("kind", WIDTHS)
def test_every_set_or_every_order_is_there_once(kind):
    words, width = list("abcde"), WIDTHS[kind]
    sets, orders = generate(words, kind), generate(words, kind, ordered=True)
    assert sorted(tuple(sorted(row[1:])) for row in sets.to_numpy()) == list(combinations(words, width))
    assert sorted(tuple(row[1:]) for row in orders.to_numpy()) == list(permutations(words, width))
    assert list(sets.columns) == ["item", "word1", "word2", "word3"][: width + 1]
    assert list(sets["item"]) == [str(n) for n in range(1, 11)]


@pytest.mark.parametrize("kind", WIDTHS)
def test_no_word_keeps_one_place(kind):
    items = generate(20, kind)
    for column in items.columns[1:]:
        shares = items[column].value_counts() / len(items) * 20
        assert len(shares) == 20
        assert shares.between(0.85, 1.15).all()


@seeded(50)
@given(st.sampled_from(list(WIDTHS)), st.integers(3, 10), st.booleans(), st.integers(1, 3), st.data())
def test_any_number_of_words_is_spread_over_any_number_of_lists(kind, words, ordered, copies, data):
    least = copies * (factorial(WIDTHS[kind]) if ordered else 1)
    count = data.draw(st.integers(least, min(60, least * comb(words, WIDTHS[kind]))))
    split_words(generate(words, kind, ordered), count=count, copies=copies)


def test_each_word_can_be_first_as_often_as_second():
    split_words(generate(12, "pairs", ordered=True), count=4, balance=["word1", "word2"])


def test_both_orders_of_a_pair_need_two_lists():
    with pytest.raises(FlorpError, match=r"`count: 3` cannot hold.*at least 4 lists"):
        split_words(generate(5, "pairs", ordered=True), count=3, copies=2)


def test_ordered_pairs_are_not_all_put_on_one_list():
    items = generate(5, "pairs", ordered=True)
    with pytest.raises(FlorpError, match="`design: split` with `count: 2`"):
        make_lists(items, ListDesign(), seed=1, name="items", word_columns=["word1", "word2"])


def test_generated_items_have_no_column_of_copies():
    with pytest.raises(FlorpError, match="same number of `copies`"):
        split_words(generate(3, "pairs"), count=3, copies="item")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a", "b"], "at least 3 words"),
        (["a", " ", "b"], "word 2 is empty"),
        (["caf\u00e9", "tea", "cafe\u0301 "], r"twice \(words 1 and 3\)"),
        (5000, "Use at most 107 words"),
    ],
)
def test_bad_words_are_refused(words, message):
    with pytest.raises(FlorpError, match=message):
        generate(words, "triads")
