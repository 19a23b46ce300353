import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from tests.analysis.validation.finishers import design, excluded, finisher, rule, table, validate, warned

FENCE, FIXED = rule("peer_agreement"), rule("peer_agreement", min=0.5)


def crowd(guessers, size=50, lists=5):
    return table(*(finisher(f"p{n}", n % lists + 1, guesses=f"p{n}" in guessers) for n in range(size)))


@pytest.fixture(scope="module")
def a_fifth_guess():
    guessers = {f"p{n}" for n in (0, 5, 6, 12, 18, 24, 31, 37, 43, 49)}
    return crowd(guessers), guessers


def test_the_fence_finds_a_lone_guesser_and_reports_their_best_pairing():
    rows = crowd({"p7"})
    result = validate(rows, FENCE)
    assert (excluded(result), result.warnings) == ({"p7": "peer_agreement"}, [])
    ratings = rows.query("list == '3' and kind == 'target'").astype({"response": int})
    ratings = ratings.pivot(index="stimulus", columns="participation", values="response")
    best = max(spearmanr(ratings["p7"], ratings[other]).statistic for other in ratings.drop(columns="p7"))
    assert result.tables["excluded"]["value"][0] == pytest.approx(best)


@pytest.mark.parametrize("study", [None, design(per_list=10, lists=5)], ids=["file", "study"])
def test_a_fifth_at_random_cannot_drag_the_cut_off_down_to_themselves(a_fifth_guess, study):
    rows, guessers = a_fifth_guess
    result = validate(rows, FENCE, study=study)
    assert set(excluded(result)) <= guessers and len(excluded(result)) >= 9
    assert result.tables["counts"]["low"][0] > 0.3 and result.warnings == []
    assert "a cut-off set above chance" in result.paragraph


def test_the_fence_alone_is_a_setting_that_is_warned_of(a_fifth_guess):
    result = validate(a_fifth_guess[0], FENCE | {"above_chance": False})
    assert result.tables["counts"]["low"][0] < 0 and not excluded(result)
    assert warned(result, "near chance")


def test_one_rating_throughout_agrees_with_nobody():
    rows = crowd((), size=10, lists=1)
    rows["response"] = rows["response"].mask(rows["participation"] == "p3", "4")
    assert excluded(validate(rows, FENCE)) == {"p3": "peer_agreement"}


def test_too_few_stimuli_to_tell_guessers_exclude_nobody():
    result = validate(table(*(finisher(f"p{n}", trials=6, guesses=n < 2) for n in range(10))), FENCE)
    assert not excluded(result) and warned(result, "could judge nobody")


@pytest.mark.parametrize("study", [None, design(per_list=10, lists=5)], ids=["file", "study"])
def test_a_fixed_minimum_finds_all_of_that_fifth_and_nobody_else(a_fifth_guess, study):
    rows, guessers = a_fifth_guess
    result = validate(rows, FIXED, study=study)
    assert (set(excluded(result)), result.warnings) == (guessers, [])


def test_rules_after_it_run_again_without_it():
    rows = table(finisher("guesser", guesses=True), finisher("b"), finisher("c"))
    result = validate(rows, FIXED, rule("first_per_list", n=2), rule("rt_floor", min_ms=2500))
    assert list(excluded(result)) == ["guesser"]
    assert list(result.tables["participations"]["excluded_without_agreement"]) == [0, 0, 1]
    slow = rows[rows["rt_ms"].astype(int) >= 2500]["participation"]
    assert result.tables["with_and_without_agreement"]["judgments"][1] == slow.isin(["guesser", "b"]).sum()


def test_results_come_with_and_without_the_rule(a_fifth_guess):
    rows, guessers = a_fifth_guess
    result = validate(rows, FIXED)
    overall = result.tables["with_and_without_agreement"]
    assert list(overall["participations"]) == [40, 50]
    assert overall["mean_agreement"][0] > 0.75 > 0.6 > overall["mean_agreement"][1]
    assert not result.tables["participations"]["excluded_without_agreement"].any()
    targets = rows.query("kind == 'target' and condition == 'a'").astype({"response": int})
    means = [targets["response"][~targets["participation"].isin(out)].mean() for out in (guessers, ())]
    by_condition = result.tables["conditions_with_and_without_agreement"]
    assert by_condition.loc[0, ["mean_with", "mean_without"]].tolist() == pytest.approx(means)
    assert "without it (50 participants)" in result.paragraph


def test_a_minimum_that_guessing_can_reach_is_warned_of():
    assert warned(validate(crowd((), size=4, lists=1), rule("peer_agreement", min=0.1)), "near chance")


def test_two_speakers_of_a_dialect_keep_each_other_in():
    rows = crowd((), size=12, lists=1)
    for speakers, out in [(["p3"], {"p3"}), (["p3", "p8"], set())]:
        reversed_scale = (8 - rows["response"].astype(int)).astype("str")
        changed = rows.assign(
            response=reversed_scale.where(rows["participation"].isin(speakers), rows["response"])
        )
        assert set(excluded(validate(changed, FIXED))) == out


def test_a_persons_second_participation_is_no_peer():
    twice = finisher("a", guesses=True, participant="ann")
    rows = table(twice, twice.assign(participation="b"), finisher("c"), finisher("d"))
    assert set(excluded(validate(rows, FIXED, rule("first_per_participant")))) == {"a", "b"}


@pytest.mark.parametrize("study", [None, design()], ids=["file", "study"])
def test_a_second_participation_of_the_same_list_is_out_without_a_rule(study):
    rows = table(*(finisher(name, on, participant="ann") for name, on in (("a", 1), ("b", 2), ("c", 1))))
    result = validate(rows, study=study)
    assert excluded(result) == {"c": "first_per_participant"}
    assert "for taking the same list again" in result.paragraph


def test_choices_are_compared_by_kappa():
    rows = crowd({"p2"}, size=6, lists=1)
    rows["response"] = (rows["response"].astype(int) > 4).map({True: "yes", False: "no"})
    result = validate(rows, rule("peer_agreement", min=0.4))
    assert (result.settings["rules"][0]["measure"], list(excluded(result))) == ("cohen", ["p2"])


def test_someone_alone_on_a_list_is_not_judged():
    result = validate(table(finisher("a"), finisher("b"), finisher("alone", 2, guesses=True)), FIXED)
    assert not excluded(result) and warned(result, "pass unjudged (alone)")


def test_noisy_honest_raters_stay_and_guessers_go():
    random, lost, caught = np.random.default_rng(1), 0, 0
    person, item = np.divmod(np.arange(100 * 40), 40)
    for _ in range(4):
        signal = random.normal(size=(10, 40))[person % 10, item] * (person >= 10)
        response = np.clip(np.round(4 + signal + random.normal(0, 1.1, len(item))), 1, 7)
        rows = pd.DataFrame({"participant": person, "list": person % 10, "item": item, "response": response})
        out = np.array(list(excluded(validate(rows, FENCE))), dtype=int)
        lost, caught = lost + (out >= 10).sum(), caught + (out < 10).sum()
    assert lost <= 0.015 * 360 and caught >= 0.75 * 40


def test_an_export_does_not_pool_blocks_on_different_scales():
    flags = {"source": "human", "status": "completed", "excluded": 0}
    rows = table(*(finisher(f"p{n}", guesses=n % 9 == 0, checks=(), **flags) for n in range(20)))
    noise = np.random.default_rng(0).integers(30, 102, len(rows)).astype(str)
    slider = rows.assign(block="two", stimulus="two" + rows["stimulus"], response=noise, scale_points="101")
    assert set(excluded(validate(table(rows, slider), FENCE))) == {"p0", "p9", "p18"}


def test_the_paragraph_names_the_peers_of_a_running_study_and_a_constant_rater():
    rows = table(*(finisher(f"p{n}") for n in range(12)), finisher("same", response=4))
    result = validate(rows, FENCE, rule("accuracy_model"), study=design(per_list=10, lists=1))
    assert set(excluded(result)) == {"same"}
    for words in (
        "finished by the time of the verdict",
        "one rating throughout",
        "first 10 or more finishers",
    ):
        assert words in result.paragraph
    assert "finish" not in validate(rows, FENCE, rule("accuracy_model")).paragraph
