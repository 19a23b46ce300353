import random
import re
from collections import Counter
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import FlorpError
from experiments.lists.settings import Order
from experiments.lists.trial_order import Trial, order_trials
from tests.experiments.lists.tables import seeded

# A list is spelt with a letter for each target's condition, - for a filler and ? for a check.
KINDS = {"-": "filler", "?": "check"}


def draw(spelt, rng, **rules):
    trials = [Trial(KINDS.get(letter, "target"), "" if letter in KINDS else letter) for letter in spelt]
    offsets = order_trials(trials, Order(**rules), rng)
    assert sorted(offsets) == list(range(len(spelt)))
    return offsets


def pattern(spelt, rng, **rules):
    return "".join(spelt[offset] for offset in draw(spelt, rng, **rules))


def obeys(shown, max_run=None, fillers_between=0, fillers_first=0):
    gaps = re.split(r"\w", shown)
    return (
        len(gaps[0]) >= fillers_first
        and all(len(gap) >= fillers_between for gap in gaps[1:-1])
        and not (max_run and re.search(rf"(\w)\1{{{max_run}}}", shown))
    )


def test_short_lists_are_refused_exactly_when_no_order_exists():
    rng, outcomes = random.Random(1), Counter()
    for targets, fillers in product(["a", "aa", "aab", "aaab", "abaa", "aabb", "aaaa", "baaac"], range(4)):
        spelt = targets + "-?-"[:fillers]
        every = {"".join(each) for each in permutations(spelt)}
        in_order = {each for each in every if re.sub(r"\W", "", each) == targets}
        for fixed, *values in product([False, True], [None, 1, 2], range(3), range(3)):
            rules = dict(zip(["max_run", "fillers_between", "fillers_first"], values, strict=True))
            orders = in_order if fixed else every
            outcomes[possible := any(obeys(each, **rules) for each in orders)] += 1
            if possible:
                shown = pattern(spelt, rng, fixed=fixed, **rules)
                assert shown in orders and obeys(shown, **rules)
            else:
                with pytest.raises(FlorpError, match="cannot hold"):
                    pattern(spelt, rng, fixed=fixed, **rules)
    assert min(outcomes.values()) > 500


@seeded(120)
@given(
    st.lists(st.tuples(st.sampled_from("aaaabc-?"), st.integers(1, 4)), max_size=40), st.booleans(), st.data()
)
def test_an_order_is_found_under_the_tightest_rules_that_some_order_keeps(runs, fixed, data):
    witness = "".join(letter * times for letter, times in runs) + "a"
    gaps = [len(gap) for gap in re.split(r"\w", witness)]
    rules = {
        "max_run": max(len(run[0]) for run in re.finditer(r"(\w)\1*", witness)),
        "fillers_first": gaps[0],
        "fillers_between": min(gaps[1:-1], default=0),
    }
    spelt = "".join(sorted(witness, key=KINDS.__contains__))
    assert obeys(pattern(spelt, random.Random(data.draw(st.integers())), fixed=fixed, **rules), **rules)


@pytest.mark.parametrize(
    ("spelt", "rules"),
    [
        ("a" * 301 + "b" * 200 + "-" * 100, {"max_run": 1}),
        ("a" * 300 + "b" * 99, {"max_run": 3}),
        ("ab" * 100 + "-" * 403, {"fillers_between": 2, "fillers_first": 5}),
    ],
    ids=["alternating", "runs of three", "spaced"],
)
def test_long_lists_with_no_slack_are_ordered(spelt, rules):
    assert obeys(pattern(spelt, random.Random(1), **rules), **rules)


@pytest.mark.parametrize(
    ("spelt", "rules"),
    [
        ("aabbc", {"max_run": 1}),
        ("aaab--", {"max_run": 1}),
        ("aaaabb", {"max_run": 2}),
        ("ab-----", {"fillers_between": 2, "fillers_first": 1}),
    ],
)
def test_every_allowed_order_is_about_equally_likely(spelt, rules):
    allowed = {shown for shown in map("".join, set(permutations(spelt))) if obeys(shown, **rules)}
    rng = random.Random(1)
    seen = Counter(pattern(spelt, rng, **rules) for _ in range(100 * len(allowed)))
    assert seen.keys() == allowed
    assert 65 < min(seen.values()) <= max(seen.values()) < 135  # 3.5 standard deviations


def test_no_trial_leans_towards_either_end():
    spelt, rng = "a" * 12 + "b" * 6 + "c" * 4 + "--??", random.Random(1)
    places = Counter()
    for _ in range(300):
        places.update({offset: place for place, offset in enumerate(draw(spelt, rng, max_run=1))})
    # The middle is 12.5, and a mean's standard error is 0.44.
    assert all(11 < places[offset] / 300 < 14 for offset in range(len(spelt)))


def test_a_fixed_order_spreads_fillers_and_checks_and_ignores_the_seed():
    shown = {pattern("abcde----??", random.Random(seed), fixed=True) for seed in range(3)}
    assert shown == {"-a?b-c-d?e-"}


def test_the_seed_decides_a_shuffled_order():
    first, again, other = (draw("abc" * 5 + "---", random.Random(seed), max_run=1) for seed in "xxy")
    assert first == again != other


@pytest.mark.parametrize(
    ("spelt", "rules", "message"),
    [
        ("ab-", {"fillers_first": 3}, "`fillers_first: 3`.*Add 2 fillers, or lower it to 1"),
        ("abc---", {"fillers_between": 2}, "`fillers_between: 2`.*Add 1 filler, or lower it to 1"),
        ("aaaaab", {"max_run": 1}, "`max_run: 1`.*condition 'a'.*Add 3 fillers, or raise it to 3"),
        ("aabb", {"max_run": 1, "fixed": True}, "fixed order.*Add 2 fillers, or raise it to 2"),
    ],
)
def test_a_refusal_names_the_rule_and_the_fix(spelt, rules, message):
    with pytest.raises(FlorpError, match=message):
        draw(spelt, random.Random(1), **rules)


def test_one_word_names_an_order():
    assert [Order.model_validate(word) for word in ("fixed", "random")] == [Order(fixed=True), Order()]
