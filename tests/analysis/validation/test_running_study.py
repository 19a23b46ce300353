"""Validation as people finish: it waits, never raises, and never takes a verdict back."""

import numpy as np
import pytest

from analysis.errors import FlorpError
from analysis.validation import accuracy
from tests.analysis.validation.finishers import (
    design,
    excluded,
    finisher,
    rule,
    table,
    validate,
    verdicts,
    warned,
)

PLAIN = [
    rule("checks", min_accuracy=0.5),
    rule("first_per_participant"),
    rule("first_per_list"),
    rule("same_answer"),
    rule("time_away", max_seconds=60),
    rule("rt_floor", min_ms=300, max_share=0.5),
    rule("rt_trial"),
]
COMPARING = [
    rule(name, wait_for=5) for name in ("rt_median", "rt_spread", "peer_agreement", "accuracy_model")
]
STUDY = design(per_list=4, lists=2)


def named(*names):
    return [next(each for each in PLAIN + COMPARING if each["rule"] == name) for name in names]


def arrival(name, on_list, random):
    """A finisher who has each of several faults now and then."""
    faults = random.random(5) < 0.12
    return finisher(
        name,
        on_list,
        trials=20,
        guesses=faults[0],
        checks=(random.random(12) < (0.55 if faults[1] else 0.95)).astype(int),
        ms=330 if faults[2] else 3000 * random.lognormal(0, 0.1),
        away_ms=5000 * faults[3],
        participant="returner" if faults[4] else name,
    )


def dropped(result):
    kept = result.tables["excluded_trials"]
    return set(zip(kept["participation"], kept["position"], strict=True))


def test_lists_refill_to_their_quota_and_no_verdict_is_taken_back():
    random = np.random.default_rng(1)
    rules = named("first_per_list", "peer_agreement", "checks", "rt_median", "time_away", "rt_trial")
    people, lists, before, usable = [], {}, None, np.zeros(2)
    while usable.min() < STUDY.participants_per_list:
        lists[name := f"p{len(people)}"] = usable.argmin()
        people.append(arrival(name, lists[name] + 1, random))
        result = validate(table(*people), *rules, study=STUDY)
        now = verdicts(result)
        if before:
            settled = {name: verdict for name, verdict in verdicts(before).items() if verdict != "waiting"}
            assert settled.items() <= now.items()
            assert excluded(before).items() <= excluded(result).items()
            assert {each for each in dropped(before) if now[each[0]] != "excluded"} <= dropped(result)
        usable = np.bincount([lists[name] for name in now if now[name] != "excluded"], minlength=2)
        before = result
        assert len(people) < 40
    assert list(usable) == [4, 4] and excluded(result) and not result.summary["waiting"]


@pytest.mark.parametrize("seed", [3, 4])
def test_late_finishers_on_any_list_change_no_verdict(seed):
    random = np.random.default_rng(seed)
    rules = [(PLAIN + COMPARING)[n] for n in random.permutation(len(PLAIN + COMPARING))]
    people = [arrival(f"p{n}", random.integers(1, 3), random) for n in range(18)]
    final = verdicts(validate(table(*people), *rules, study=STUDY))
    assert set(final.values()) == {"kept", "excluded"}
    for size in random.choice(range(4, 18), 2, replace=False):
        early = verdicts(validate(table(*people[:size]), *rules, study=STUDY))
        assert {name: each for name, each in early.items() if each != "waiting"}.items() <= final.items()


def test_a_fence_over_the_whole_table_would_take_a_verdict_back():
    """The control for the tests above."""
    times = [3000, 3100, 3200, 3300, 1500, 1400, 1300, 1200]
    people = [finisher(f"p{n}", rt_ms=ms) for n, ms in enumerate(times)]
    for study, lasts in [(None, False), (STUDY, True)]:
        early, late = (
            validate(table(*some), *named("rt_median"), study=study) for some in (people[:5], people)
        )
        assert "p4" in excluded(early) and ("p4" in excluded(late)) == lasts


def test_a_rule_waits_for_its_sample_and_says_so():
    result = validate(table(finisher("a"), finisher("b", ms=100)), rule("rt_median"), study=STUDY)
    assert verdicts(result) == {"a": "waiting", "b": "waiting"}
    assert warned(result, "It waits for 8 finishers with response times, and has 2.")
    assert "Provisional" in result.paragraph and "response time" not in result.paragraph


def test_a_replacement_is_not_surplus_wherever_first_per_list_stands():
    rows = table(finisher("a", checks=(0, 0, 0, 0)), finisher("b"), finisher("c"))
    result = validate(rows, *named("first_per_list", "checks"), study=design(per_list=1))
    assert excluded(result) == {"a": "checks", "c": "first_per_list"}


def test_a_researchers_exclusion_gives_the_place_to_the_next():
    decisions = [{"participation": "a", "excluded": True, "reason": "A pilot run."}]
    rows = table(finisher("a"), finisher("b"))
    result = validate(rows, rule("first_per_list"), study=design(per_list=1), decisions=decisions)
    assert excluded(result) == {"a": "researcher"}


def test_a_results_settings_give_its_verdicts_again_from_a_file_and_answers_stay():
    random = np.random.default_rng(1)
    rows = table(*(arrival(f"p{n}", n % 2 + 1, random) for n in range(9)))
    untouched = rows.copy()
    result = validate(rows, *PLAIN, *COMPARING, study=STUDY)
    settings = dict(result.settings)
    again = validate(rows, *settings.pop("rules"), **settings)
    assert excluded(result) and again.tables["participations"].equals(result.tables["participations"])
    assert dropped(again) == dropped(result) and rows.equals(untouched)


ODD_SAMPLES = {
    "one finisher": lambda: finisher("a"),
    "one answer each": lambda: table(*(finisher(f"p{n}", trials=1, checks=()) for n in range(6))),
    "no times": lambda: table(*(finisher(f"p{n}", rt_ms=None, away_ms=None) for n in range(6))),
    "only a questionnaire": lambda: table(*(finisher(f"p{n}", kind="questionnaire") for n in range(6))),
    "no answers": lambda: table(
        *(finisher(f"p{n}", response=None, correct=None, rt_ms=900) for n in range(6))
    ),
    "a list without checks": lambda: table(
        *(finisher(f"p{n}", n % 2 + 1, checks=(1,) * (n % 2), rt_ms=900) for n in range(6))
    ),
    "words for numbers": lambda: table(
        *(finisher(f"p{n}", rt_ms="x", correct="x", response=list("xy" * 22)) for n in range(6))
    ),
    "columns missing": lambda: table(*map(finisher, "abcdef"))[["participation", "position"]],
}


@pytest.mark.parametrize("name", ODD_SAMPLES)
def test_an_odd_sample_excludes_nobody_and_gets_a_warning(name):
    result = validate(ODD_SAMPLES[name](), *PLAIN, *COMPARING, study=design(per_list=6, lists=2))
    assert not excluded(result) and result.warnings and result.to_json()


def test_a_model_that_cannot_be_fitted_waits_without_holding_up_other_rules(monkeypatch):
    fits = []

    def fail(*arguments):
        fits.append(arguments)
        raise FlorpError("The model could not be fitted.")

    monkeypatch.setattr(accuracy, "fit_model", fail)
    rows = table(*(finisher(f"p{n}", trials=0, checks=(1, n > 0, n > 0, n % 2)) for n in range(60)))
    result = validate(rows, *named("checks", "accuracy_model"), study=STUDY)
    assert excluded(result) == {"p0": "checks"} and result.summary["waiting"] == 59
    assert warned(result, "waits for answers that its model can be fitted to") and len(fits) < 15


def test_a_model_of_perfect_finishers_does_not_pass_whoever_comes_next():
    people = [finisher(f"p{n}", checks=(1,) * 8) for n in range(10)] + [finisher("late", checks=(1, 0) * 4)]
    result = validate(table(*people), rule("accuracy_model", wait_for=10), study=STUDY)
    assert excluded(result) == {"late": "accuracy_model"}


def test_a_later_finisher_stands_where_an_earlier_one_with_the_same_answers_stood():
    wrong = [9, 0, 1, 2, 3, 0, 1, 2, 1, 0, 9]
    people = [finisher(f"p{n}", trials=0, checks=np.arange(12) >= each) for n, each in enumerate(wrong)]
    found = validate(table(*people), rule("accuracy_model", wait_for=10), study=STUDY).tables["excluded"]
    assert list(found["participation"]) == ["p0", "p10"]
    assert found["value"][0] == pytest.approx(found["value"][1], abs=1e-4)
