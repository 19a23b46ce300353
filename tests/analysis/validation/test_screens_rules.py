"""The rules on trials with several questions, options and chunks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.validation.live_verdicts import judge_finishers
from tests.analysis.screen_tables import analyse, miss, simulate, study_of
from tests.analysis.validation.finishers import excluded, rule

both = pytest.mark.parametrize("is_study", [True, False], ids=["study", "export"])


def validate(table, *rules, is_study=False):
    return analyse("validation", table, is_study=is_study, rules=list(rules))


def rows(table, **cells):
    return (table[list(cells)] == pd.Series({name: str(cell) for name, cell in cells.items()})).all(axis=1)


def test_a_chunk_is_dropped_alone_and_a_fast_answer_takes_its_trial():
    table = simulate("read", "word", people=2)
    table.loc[rows(table, participation=1, position=2, element=3), "rt_ms"] = "20"
    table.loc[rows(table, participation=1, position=5, question="word"), "rt_ms"] = "50"
    rules = [rule("rt_trial", iqrs=5)]
    result = validate(table, *rules)
    assert (result.summary["excluded_trials"], result.summary["excluded_chunks"]) == (1, 1)
    assert result.summary["judgments_kept"] == len(table) - 1 - 4
    assert "1 trial (6.2%) and 1 reading time (2.1%)" in result.paragraph

    study = replace(study_of(table), settings={"validation": {"rules": rules, "decisions": []}})
    everyone = pd.DataFrame(columns=["participation", "participant", "list", "excluded"])
    verdicts = judge_finishers(table, everyone, Context(study=study)).verdicts
    assert set(verdicts[1].excluded_trials) == {"2/read/3", "5"}


@pytest.mark.parametrize("unnamed", [True, False])
def test_a_floor_reaches_words_only_if_it_names_them(unnamed):
    table = simulate("read", people=2, unnamed=unnamed)
    assert validate(table, rule("rt_floor", min_ms=500)).summary["judgments_kept"] == len(table)
    named = validate(table, rule("rt_floor", min_ms=500, where={"region": "verb"}))
    assert (named.summary["excluded_trials"], named.summary["excluded_chunks"]) == (0, 16)


def test_a_floor_reads_one_question_of_each_trial_even_where_that_was_missed():
    table = simulate("prime", "sure", "word", people=2)
    miss(table, rows(table, participation=1, position=1, question="sure"))
    assert validate(table, rule("rt_floor", min_ms=1000)).summary["excluded_trials"] == 0
    assert validate(table, rule("rt_floor", min_ms=1000, question="word")).summary["excluded_trials"] == 16


def test_a_block_of_named_questions_is_read_beside_one_without():
    tables = simulate("rate", unnamed=True, people=2), simulate("word", block="second", people=2)
    assert (
        analyse("validation", *tables, rules=[rule("rt_floor", min_ms=1000)]).summary["excluded_trials"] == 16
    )


def test_an_answer_with_options_counts_once():
    table = simulate("who", people=2, unnamed=True)
    first = rows(table, participation=1, position=1)
    table.loc[first, ["rt_ms", "away_ms"]] = ["100", "4000"]
    result = validate(table, rule("time_away", max_seconds=5), rule("rt_floor", min_ms=300, max_share=0.1))
    assert list(result.tables["excluded"]["reason"]) == ["Answered 1 of 8 trials in less than 300 ms."]
    table = table.assign(kind="check", correct=np.where(first & (table["element"] == "2"), "0", "1"))
    assert "Got 7 of the 8" in validate(table, rule("checks", min_accuracy=1)).tables["excluded"]["reason"][0]


@pytest.mark.parametrize("name", ["rt_floor", "rt_trial", "rt_median", "rt_spread"])
def test_rules_on_times_pass_over_repeated_trials_and_say_so(name):
    table = simulate("who", items=12)
    again = rows(table, participation=1) & table["position"].isin(list("1234567"))
    table.loc[again, ["times_shown", "rt_ms"]] = ["2", "5"]
    result = validate(table, rule(name, **({"min_ms": 300} if name == "rt_floor" else {"iqrs": 9})))
    assert result.summary["judgments_kept"] == len(table)
    assert f"{name} passed over 7 times from trials that were shown more than once." in result.warnings


def test_the_same_answer_is_the_same_set_of_options():
    table = simulate("who", people=3, items=12)
    table["response"] = (
        (table["element"].astype(int) == table["item"].astype(int) % 4).astype(int).astype("str")
    )
    table.loc[rows(table, participation=2), "response"] = ["1", "0", "1"] * 12
    result = validate(table, rule("same_answer", share=0.7))
    assert list(result.tables["excluded"]["reason"]) == ["Gave the answer 'options 1, 3' on 12 of 12 trials."]


def test_the_same_answer_is_found_across_several_questions():
    table = simulate("prime", "word", "rate", "why", people=3)
    table.loc[(table["participation"] != "3") & (table["question"] == "word"), "response"] = "word"
    table.loc[rows(table, participation=2, question="rate"), "response"] = "5"
    assert excluded(validate(table, rule("same_answer"))) == {"2": "same_answer"}


@both
def test_peers_are_compared_on_every_option_and_on_one_scale(is_study):
    table = simulate("why", "who", "sure", items=12)
    ticks = table["question"] == "who"
    wanted = table["element"][ticks].astype(int) == table["item"][ticks].astype(int) % 3 + 1
    contrary = (table["participation"] == "5") & (table["element"] != "1")
    table.loc[ticks, "response"] = (wanted ^ contrary[ticks]).astype(int).astype("str")
    result = validate(table, rule("peer_agreement", min=0.5), is_study=is_study)
    assert excluded(result) == {"5": "peer_agreement"}
    [settled] = result.settings["rules"]
    assert (settled["measure"], settled["where"]) == ("cohen", {"question": ["who"]})


@pytest.mark.parametrize(
    ("accept", "passing"),
    [
        ("0..40", {"0", "40"}),
        ("60..", {"60", "99,5"}),
        ("..0|60", {"-3", "0", "60"}),
        ("no|40.5..41", {"no", "41"}),
    ],
)
def test_accept_takes_ranges(accept, passing):
    answers = ["-3", "0", "40", "41", "60", "99,5", "no", None]
    table = pd.DataFrame({"participant": map(str, answers), "response": answers, "accept": accept})
    table["participant"] = "p" + table["participant"]
    failed = set(excluded(validate(table, rule("checks", min_accuracy=1))))
    assert failed == {f"p{each}" for each in answers if each not in passing}


def test_a_backward_range_is_refused():
    table = pd.DataFrame({"participant": ["a"], "response": 5, "accept": "40..0"})
    with pytest.raises(FlorpError, match="runs backwards"):
        validate(table, rule("checks", min_accuracy=1))


def test_typed_by_hand_passes_every_way_of_typing():
    ways = {
        "keys": (60, 0),
        "dictation": (1, 0),
        "suggestions": (9, 0),
        "composition": (150, 0),
        "quoted a word": (50, 10),
        "pasted, deleted and typed": (64, 300),
        "pasted": (1, 60),
        "pasted and mended": (8, 55),
        "script": (0, 0),
        "imported": (None, None),
    }
    table = pd.DataFrame(ways.values(), columns=["input_events", "pasted_characters"])
    table = table.assign(participant=list(ways), response="x" * 60, kind="questionnaire")
    result = validate(table, rule("typed_by_hand"))
    assert set(excluded(result)) == {"pasted", "pasted and mended", "script"}
    assert result.tables["counts"]["not_judged"][0] == 1


def test_peers_agree_on_a_typed_word_whatever_its_capitals_and_full_stop():
    table = simulate("next", unnamed=True)
    table["response"] = "dog" + table["item"]
    shouted = table["response"].str.upper() + "."
    table["response"] = table["response"].mask(rows(table, participation=1), shouted)
    table["response"] = table["response"].mask(rows(table, participation=2), "cat" + table["item"])
    assert len(excluded(validate(table, rule("peer_agreement", min=0.5)))) == 1
