"""The scorer and agreement, on cases worked out here and against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

import florp
from analysis.errors import FlorpError
from analysis.roles.property_effect.run import paired_change

COOK = {"tokens": "The <cook> broke two eggs today", "predicate": "3", "roleset": "break.01"}
COOK["arguments"] = "1..2=ARG0; 4..5=ARG1; 6=ARGM-TMP"


def properties(cases, **more):
    """Each case is a property, its gold ratings, and what was said."""
    rows = [
        {"tokens": f"it{n} went", "predicate": "2", "argument": "1", "ratings": f"{name}={gold}"}
        | {"participant": "m", "question": name, "response": said}
        for n, (name, gold, said) in enumerate(cases)
    ]
    return pd.DataFrame(rows).assign(**more)


def labelled(**answers):
    rows = [
        COOK | {"participant": who, "response": said, "question": "role", "span": key}
        if key[0].isdigit()
        else COOK | {"participant": who, "response": said, "question": key}
        for who, answer in answers.items()
        for key, said in answer.items()
    ]
    return pd.DataFrame(rows)


WORKED = [
    ("volition", "5", "true"),  # a hit
    ("volition", "4", "n/a"),  # a miss in both modes
    ("volition", "3", "n/a"),  # right as false, but a false alarm where n/a is skipped
    ("volition", "n/a", "true"),  # a false alarm, or skipped
    ("sentient", "5,3", "4"),  # a hit, from a mean of 4
    ("sentient", "5,n/a", ""),  # a mean of 3, so that the malformed reply is a false alarm
    ("sentient", "2 n/a,1 n/a", ""),  # a false alarm, or skipped
    ("partitive", "1", "false"),  # no F1
]


@pytest.mark.parametrize(
    ("mode", "micro", "macro"), [("false", 4 / 8, (2 / 4 + 2 / 4) / 2), ("skip", 4 / 7, (2 / 4 + 2 / 3) / 2)]
)
def test_f1_on_a_case_worked_by_hand(mode, micro, macro):
    result = florp.analyze("role_scores", properties(WORKED), inapplicable=mode)
    assert (result.summary["micro_f1"], result.summary["macro_f1"]) == approx((micro, macro))
    assert any("F1 is undefined" in each for each in result.warnings)


@pytest.mark.parametrize("mode", ["false", "skip"])
def test_f1_is_scikit_learn_s(mode):
    rng, names = np.random.default_rng(1), ["a", "b", "c"]
    gold = rng.choice(["1", "2", "3", "4", "5", "n/a"], (60, 3))
    said = rng.choice(["true", "false", "n/a", ""], (60, 3))
    truth, kept = np.isin(gold, ["4", "5"]), (gold != "n/a") | (mode == "false")
    guess = np.where((said == "") | ((said == "n/a") & (mode == "skip")), ~truth, said == "true")
    table = properties(zip(names * 60, gold.flat, said.flat, strict=True))
    summary = florp.analyze("role_scores", table, inapplicable=mode).summary
    assert summary["micro_f1"] == approx(f1_score(truth & kept, guess & kept, average="micro"))
    assert summary["macro_f1"] == approx(f1_score(truth & kept, guess & kept, average="macro"))


def test_accuracy_is_scikit_learn_s_on_core_roles_alone():
    gold, said = np.random.default_rng(2).choice(["ARG0", "ARG1", "ARG2", "R-ARG0", "ARGM-TMP"], (2, 80))
    table = pd.DataFrame({"tokens": [f"it{n} went" for n in range(80)], "response": said})
    table = table.assign(predicate=2, arguments=[f"1={each}" for each in gold], question="role", span=1)
    core = np.isin(gold, ["ARG0", "ARG1", "ARG2"])
    summary = florp.analyze("role_scores", table).summary
    assert summary["accuracy"] == approx(accuracy_score(gold[core], said[core]))
    assert summary["majority_baseline"] == approx(
        np.unique(gold[core], return_counts=True)[1].max() / core.sum()
    )


def test_an_exact_match_needs_every_step_and_errors_stand_in_their_sentences():
    roles = {"1..2": "ARG0", "4..5": "ARG1"}
    table = labelled(
        right={"sense": "break.01"} | roles,
        other_sense={"sense": "break.02"} | roles,
        short_span={"sense": "break.01", "1..2": "ARG0", "5": "ARG1"},
        oracle={"predicate": "2; 3", "sense": "break.01", "spans": "1..2; 5"} | roles,
    )
    result = florp.analyze("role_scores", table)
    scores = result.tables["roles"].set_index("respondent")[["accuracy", "exact_match"]].T.to_dict("list")
    assert scores == {"right": [1, 1], "other_sense": [1, 0], "short_span": [0.5, 0.5], "oracle": [1, 0.5]}
    assert list(result.tables["errors"]["sentence"]) == [
        "The <cook> *broke* two eggs today",
        "The <cook> *broke* [two eggs] today",
    ]
    assert b"The &lt;cook&gt; <b>broke</b> <mark>two eggs</mark>" in result.downloads["errors.html"]()


def test_gold_can_be_other_people_s_judgments():
    said = properties([("volition", "1", "true"), ("was_used", "1", "true")]).drop(columns="ratings")
    with pytest.raises(FlorpError, match="--gold"):
        florp.analyze("role_scores", said)
    people = said.assign(response=["5", "2"], question=["volition", "manipulated_by_another"], sent_id=[1, 2])
    assert florp.analyze("role_scores", said, gold=people).summary["micro_f1"] == approx(2 / 3)


def test_a_table_of_predicates_is_scored_against_another():
    said, gold = pd.DataFrame([COOK | {"arguments": "1..2=ARG0"}]), pd.DataFrame([COOK])
    (row,) = florp.analyze("role_scores", said, gold=gold).tables["roles"].itertuples()
    assert (row.respondent, row.accuracy) == ("labels", 0.5)
    with pytest.raises(FlorpError, match="must have the same sentences"):
        florp.analyze("role_scores", said, gold=gold.assign(tokens="A b c d e f"))


def test_mcnemar_on_a_case_worked_by_hand():
    before, after = pd.Series([False] * 8 + [True] * 10), pd.Series([True] * 8 + [False] * 2 + [True] * 8)
    change = paired_change(before, after, pd.Series(range(18)))
    assert (change["gained"], change["lost"], change["change"]) == (8, 2, approx(6 / 18))
    assert change["p"] == approx(2 * (1 + 10 + 45) / 1024)
    reach = 1.959964 * ((9 / 20 + 3 / 20 - 0.3**2) / 20) ** 0.5
    assert (change["low"], change["high"]) == approx((0.3 - reach, 0.3 + reach), abs=1e-6)


def test_arguments_that_change_together_in_a_sentence_count_as_one_change():
    before, after = pd.Series([False] * 8 + [True] * 10), pd.Series([True] * 8 + [False] * 2 + [True] * 8)
    single = paired_change(before, after, before.index.to_series())
    tripled = paired_change(*(each.repeat(3) for each in (before, after, before.index.to_series())))
    assert tripled["p"] == approx(single["p"])
    assert tripled["high"] - tripled["low"] == approx(single["high"] - single["low"], rel=0.1)


def test_an_effect_is_on_exact_matches_only_where_both_sides_took_every_step_alone():
    roles = {"1..2": "ARG0", "4..5": "ARG1"}
    steps = {"predicate": "3", "spans": "1..2; 4..5"} | roles
    table = labelled(plain={"sense": "break.01"} | steps, told={"sense": "break.02"} | steps, given=roles)

    def changes(table):
        overall = florp.analyze("property_effect", table, baseline="told").tables["overall"]
        return overall[["measure", "change"]].to_numpy().tolist()

    assert changes(table) == [["exact match", 1], ["accuracy", 0]]
    assert changes(table.assign(prompt_oracle="true")) == [["accuracy", 0], ["accuracy", 0]]


def test_a_malformed_reply_is_no_role_that_a_property_could_go_with():
    table = labelled(m={"1..2": "ARG0", "4..5": ""}).assign(ratings="1..2: volition=5 | 4..5: volition=5")
    counts = florp.analyze("role_properties", table).tables["counts"]
    assert set(counts.query("respondent == 'm'")["role"]) == {"ARG0"}


def test_properties_are_counted_by_role():
    cases = [
        ("volition", "5", "false"),
        ("volition", "5", "true"),
        ("volition", "4", "true"),
        ("volition", "n/a", "true"),
    ]
    result = florp.analyze("role_properties", properties(cases, role=["ARG0", "ARG0", "ARG1", "ARG1"]))
    true = result.tables["counts"].query("value == 'true'")
    assert true[["respondent", "role", "share_of_value", "share_of_role"]].to_numpy().tolist() == [
        ["gold", "ARG0", 2 / 3, 1],
        ["gold", "ARG1", 1 / 3, 0.5],
        ["m", "ARG0", 1 / 3, 0.5],
        ["m", "ARG1", 2 / 3, 1],
    ]


def test_agreement_on_properties_puts_the_lower_id_first():
    rng = np.random.default_rng(3)
    ratings = np.sort(rng.integers(1, 6, (2, 50)), axis=0)
    applies = (ratings > 3) | (rng.random((2, 50)) > 0.3)
    ids = [np.where(np.arange(50) % 2, "9", "2"), np.where(np.arange(50) % 2, "10", "30")]
    sides = [
        pd.DataFrame(
            {
                "Annotator.ID": ids[n],
                "Sentence.ID": range(50),
                "Response": ratings[n],
                "Applicable": applies[n],
            }
        )
        for n in (1, 0)
    ]
    keys = {"Pred.Token": 1, "Arg.Tokens.Begin": 0, "Arg.Tokens.End": 0, "Property": "volition"}
    table = pd.concat([*sides, sides[0][:1]], ignore_index=True).assign(**keys)
    summary = florp.analyze("protorole_agreement", table).summary
    assert summary["spearman"] == approx(spearmanr(*ratings).statistic)
    assert summary["mean_kappa"] == approx(cohen_kappa_score(*(ratings > 3)))
    assert summary["applicable_kappa"] == approx(cohen_kappa_score(*applies))
    assert florp.analyze("protorole_agreement", table, judgments=2, drop_repeats=False).summary["cells"] == 49
    alone = florp.analyze("protorole_agreement", table[:50])
    assert alone.to_dict()["summary"]["spearman"] is None and "undefined" in alone.warnings[-1]


def test_agreement_on_senses_spans_and_roles():
    table = labelled(
        A={"sense": "break.01", "1..2": "ARG0", "4..5": "ARG1", "6": "ARGM-TMP"},
        B={"sense": "break.02", "1..2": "ARG0", "4..5": "ARG2"},
    )
    summary = florp.analyze("srl_agreement", table).summary
    expected = {"sense": 0, "role": 0.5, "role_kappa": 1 / 3, "span_f": 4 / 5, "labelled_span_f": 2 / 5}
    assert {name: summary[name] for name in expected} == approx(expected)
