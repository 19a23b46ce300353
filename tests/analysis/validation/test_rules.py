"""Each rule on a whole table, their order, and a researcher's decisions."""

import numpy as np
import pandas as pd
import pytest

from analysis.errors import FlorpError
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

CHECKS = rule("checks", min_accuracy=0.75)
FAILS = {"checks": (1, 1, 0, 0)}


def timed(**times):
    rows = [(name, ms) for name, each in times.items() for ms in each]
    return pd.DataFrame(rows, columns=["participant", "rt_ms"])


def failures(result, name="excluded"):
    return list(result.tables[name][["participation", "rule", "value"]].itertuples(index=False, name=None))


def test_checks_pass_at_the_minimum_and_report_the_accuracy():
    result = validate(table(finisher("a", checks=(1, 1, 1, 0)), finisher("b", **FAILS)), CHECKS)
    assert failures(result) == [("b", "checks", 0.5)]
    assert result.tables["excluded"]["reason"][0].startswith("Got 2 of the 4 attention checks right")


def test_checks_read_only_checks_unless_told_otherwise():
    rows = finisher("a")
    rows.loc[:9, ["question", "correct"]] = ["memory", "FALSE"]
    assert not excluded(validate(rows, CHECKS))
    assert failures(validate(rows, CHECKS | {"question": "memory"})) == [("a", "checks", 0)]
    assert warned(validate(rows, CHECKS | {"question": "memroy"}), "Did you mean 'memory'?")


def test_checks_can_be_scored_from_the_answers_that_they_accept():
    rows = pd.DataFrame(
        [("a", "Check", "6 | 7", "7.0"), ("a", "target", "", "1"), ("b", "check", "6|7", "5")],
        columns=["participant", "kind", "accept", "response"],
    )
    result = validate(rows, CHECKS)
    assert (failures(result), result.warnings) == ([("b", "checks", 0)], [])


def test_the_same_answer_is_the_same_however_it_was_saved():
    rows = pd.DataFrame({"participant": "a", "response": ["4", "4.0", " 4", "4", "4"]})
    assert excluded(validate(rows, rule("same_answer"))) == {"a": "same_answer"}


def test_someone_without_checks_passes_with_a_warning():
    result = validate(table(finisher("a"), finisher("b", checks=())), CHECKS)
    assert not excluded(result)
    assert warned(result, "checks let 1 participation pass unjudged (b)")


def test_first_per_participant_goes_by_the_tables_order():
    rows = table(finisher("9", participant="ann"), finisher("2"), finisher("1", participant="ann"))
    assert failures(validate(rows, rule("first_per_participant"))) == [("1", "first_per_participant", 2)]


def test_first_per_list_counts_each_list_by_itself():
    rows = table(finisher("a"), finisher("b", 2), finisher("c"), finisher("d"), finisher("e", 2))
    assert failures(validate(rows, rule("first_per_list", n=2))) == [("d", "first_per_list", 3)]


def test_the_order_of_the_rules_changes_who_is_excluded():
    rows, first = table(finisher("a", **FAILS), finisher("b")), rule("first_per_list", n=1)
    assert excluded(validate(rows, CHECKS, first)) == {"a": "checks"}
    result = validate(rows, first, CHECKS)
    assert excluded(result) == {"a": "checks", "b": "first_per_list"}
    assert list(result.tables["counts"]["remaining"]) == [1, 0]


def test_the_same_answer_counts_even_from_someone_who_noticed_the_checks():
    rows = table(
        finisher("flat", response=[4] * 40 + [7] * 4),
        finisher("nearly", response=[4] * 36 + [1] * 8),
        finisher("left", response_position=1),
        finisher("brief", trials=4, response=4),
    )
    assert failures(validate(rows, rule("same_answer"))) == [
        *(("flat", "same_answer", 1), ("left", "same_answer", 1))
    ]
    assert set(excluded(validate(rows, rule("same_answer", share=0.9)))) == {"flat", "nearly", "left"}


def test_time_away_is_summed_over_the_trials():
    rows = table(finisher("a", away_ms=[30_000, 30_000] + [0] * 42), finisher("b", away_ms=1500))
    assert failures(validate(rows, rule("time_away", max_seconds=60))) == [("b", "time_away", 66)]


def test_the_floor_drops_trials_and_can_exclude_whoever_rushed_many():
    rows = timed(a=[900, 199, 200, 900], b=[50, 60, 70, 900])
    result = validate(rows, rule("rt_floor", min_ms=200, max_share=0.5))
    assert failures(result) == [("b", "rt_floor", 0.75)]
    assert failures(result, "excluded_trials") == [("a", "rt_floor", 199)]
    assert result.tables["excluded_trials"].loc[0, ["position", "row"]].tolist() == [2, 1]
    assert result.summary["judgments_kept"] == 3


@pytest.mark.parametrize(("side", "dropped"), [("low", [124]), ("high", [32001]), ("both", [124, 32001])])
def test_a_trial_is_held_against_its_own_participants_fences(side, dropped):
    # Quartiles of 1,000 and 4,000 ms put the fences on log time at 125 and 32,000 ms.
    rows = timed(a=[124, 125, *[1000] * 4, *[4000] * 4, 32000, 32001], quick=[100, 110, 120, 130])
    assert list(validate(rows, rule("rt_trial", side=side)).tables["excluded_trials"]["value"]) == dropped


def test_the_median_is_held_against_everyones():
    medians = [124, 125, *[1000] * 4, *[4000] * 4, 32000, 32001]
    rows = timed(**{f"p{n}": [ms / 2, ms, ms, ms * 9, ms] for n, ms in enumerate(medians)})
    assert failures(validate(rows, rule("rt_median"))) == [("p0", "rt_median", 124)]
    result = validate(rows, rule("rt_median", side="both"))
    assert set(excluded(result)) == {"p0", "p11"}
    assert result.tables["counts"].loc[0, ["low", "high"]].tolist() == pytest.approx([125, 32000])


def test_the_spread_excludes_the_clockwork_and_the_erratic():
    spreads = {"robot": 0.01, "erratic": 2.0} | {f"p{n}": 0.5 + n / 100 for n in range(10)}
    rows = timed(**{name: 2000 * np.exp(np.arange(-2, 3) * iqr / 2) for name, iqr in spreads.items()})
    assert failures(validate(rows, rule("rt_spread"))) == [
        *(("robot", "rt_spread", 0.01), ("erratic", "rt_spread", 2))
    ]


def test_a_time_of_zero_is_dropped_as_too_fast_or_else_passed_over_aloud():
    rows = timed(a=[0, 900, 950, 1000, 1100])
    assert list(validate(rows, rule("rt_trial")).tables["excluded_trials"]["value"]) == [0]
    assert warned(validate(rows, rule("rt_trial", side="high")), "passed over 1 time of 0 ms or less")
    assert not validate(rows, rule("rt_floor", min_ms=100), rule("rt_trial")).warnings


def test_a_trial_with_two_questions_is_dropped_once_and_whole():
    main = finisher("a", trials=3, checks=(), rt_ms=[900, 40, 900])
    for follow_up in (main.assign(question="why"), main.assign(question="why", rt_ms="700")):
        summary = validate(table(main, follow_up), rule("rt_floor", min_ms=200)).summary
        assert (summary["excluded_trials"], summary["judgments_kept"]) == (1, 4)


def test_practice_is_never_judged():
    rows = table(finisher("a", kind="practice", rt_ms=5, away_ms=9000, response=1, **FAILS), finisher("a"))
    rules = CHECKS, rule("rt_floor", min_ms=200), rule("time_away", max_seconds=1)
    summary = validate(rows, *rules, rule("same_answer", share=0.5)).summary
    assert (summary["excluded"], summary["excluded_trials"]) == (0, 0)


def test_the_accuracy_model_allows_for_a_hard_list():
    random = np.random.default_rng(3)
    rates = {f"easy{n}": 0.9 for n in range(24)} | {f"hard{n}": 0.45 for n in range(4)} | {"easy-lazy": 0.5}
    rows = table(
        *(
            finisher(name, trials=0, checks=(random.random(60) < rate).astype(int), level=name[:4])
            for name, rate in rates.items()
        )
    )
    plain = validate(rows, rule("accuracy_model"))
    assert any(name.startswith("hard") for name in excluded(plain))
    result = validate(rows, rule("accuracy_model", formula="correct ~ level + (1 | participant)"))
    assert excluded(result) == {"easy-lazy": "accuracy_model"}
    assert result.tables["excluded"]["value"][0] < -2


def test_a_decision_overrides_a_rule_either_way_and_keeps_its_reason():
    rows = table(finisher("a", **FAILS), finisher("b"), finisher("c"))
    decisions = [
        {"participation": "a", "excluded": False, "reason": "The checks did not load."},
        {"participation": "b", "excluded": True, "reason": "Not a native speaker."},
        {"participation": "gone", "excluded": True, "reason": "Withdrew."},
    ]
    result = validate(rows, CHECKS, decisions=decisions)
    assert verdicts(result) == {"a": "kept", "b": "excluded", "c": "kept"}
    assert result.tables["excluded"].loc[0, ["rule", "reason"]].tolist() == [
        "researcher",
        decisions[1]["reason"],
    ]
    assert result.tables["participations"]["overrides"][0] == "checks"
    assert warned(result, "not in the table: gone")
    assert "we kept 1 participant despite a rule" in result.paragraph


def test_the_paragraph_and_the_figure_give_the_counts():
    rows = table(finisher("a", **FAILS), finisher("b", response=4), finisher("c", rt_ms=[90] + [900] * 43))
    rules = CHECKS, rule("same_answer"), rule("time_away", max_seconds=60), rule("rt_floor", min_ms=200)
    result = validate(rows, *rules)
    assert result.paragraph == (
        "Of 3 participants, we excluded 2 (66.7%), in this order: 1 for getting fewer than 75% of the "
        "attention checks right; and 1 for giving the same answer throughout. None was excluded for leaving "
        "the page for more than 60 s in all. From the rest we dropped 1 trial (2.3%) for taking less than "
        "200 ms. This left 1 participant, with 43 judgments."
    )
    figure = result.figures["flow"].render().decode()
    assert all(words in figure for words in ("3 participants", "1 trial dropped", "1 participant kept"))


@pytest.mark.parametrize(
    ("changes", "asked", "message"),
    [
        ({}, rule("check"), "Did you mean 'checks'?"),
        ({}, rule("checks", min_accuracy=80), "min_accuracy"),
        ({}, rule("first_per_list"), "needs `n` on a file"),
        (
            {},
            rule("accuracy_model", formula="correct ~ (1 | stimulus)"),
            r"needs the term \(1 \| participant\)",
        ),
        ({}, CHECKS | {"column": "corect"}, "no column 'corect'"),
        ({"correct": "maybe"}, CHECKS, "needs 1 or 0, but row 40 holds 'maybe'"),
        ({"rt_ms": "slow"}, rule("rt_trial"), "needs numbers, but row 0 holds 'slow'"),
        ({"response": ["n.a."] + ["4"] * 43}, rule("peer_agreement"), "row 0 holds 'n.a.'"),
        ({"list": [1, 2] * 22}, rule("first_per_list", n=1), "a second value of 'list'"),
    ],
)
def test_a_fault_in_a_file_or_its_settings_is_named(changes, asked, message):
    with pytest.raises(FlorpError, match=message):
        validate(finisher("a").assign(**changes), asked)


@pytest.mark.parametrize("study", [None, design(per_list=30, lists=1)], ids=["file", "study"])
def test_near_ceiling_a_slip_excludes_nobody_and_guessing_does(study):
    def out(wrong, **options):
        people = [finisher(f"p{n}", trials=0, checks=np.arange(40) >= each) for n, each in enumerate(wrong)]
        return set(excluded(validate(table(*people), rule("accuracy_model", **options), study=study)))

    slips = [0] * 27 + [1, 2, 3]
    assert out(slips, allow_slips=False) and not out(slips)
    assert out([*slips, 20]) == {"p30"}
