import random
from collections import Counter
from itertools import combinations, permutations

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import florp
from analysis.errors import FlorpError
from analysis.snacs.inventory import built_in
from analysis.snacs.tables import sentences_in
from replications.subjects import snacs
from tests.analysis.snacs.corpora import LEX
from tests.paths import SHARED, needs_shared


def sheet(**annotators):
    """For each annotator, labels such as `Goal>Locus` for the words of one sentence. A dot is no row."""
    rows = [
        ("s1", token, name, *(f"{labels}>{labels}".split(">")[:2]))
        for name, line in annotators.items()
        for token, labels in enumerate(line.split(), 1)
        if labels != "."
    ]
    return pd.DataFrame(rows, columns=["sent_id", "token_id", "annotator", "role", "function"])


def agreement(table, **settings):
    return florp.analyze("snacs_agreement", table, **{"resamples": 0} | settings)


def judgments(kind="target", **annotators):
    """For each annotator and sentence, labels by span."""
    rows = []
    for name, sentences in annotators.items():
        for item, marked in enumerate(sentences, 1):
            common = {"participant": name, "item": item, "kind": kind, "tokens": "up to the top of it"}
            rows.append(common | {"question": "targets", "response": "; ".join(marked)})
            for span, labels in marked.items():
                for question, label in zip(("role", "function"), labels.split(), strict=False):
                    rows.append(common | {"question": question, "response": label, "span": span})
    return pd.DataFrame(rows)


TWO = sheet(A="Locus Goal Goal>Locus Time Agent", B="Locus Source Goal>Goal Time Whole")


@pytest.fixture(scope="module")
def result():
    return agreement(TWO)


def test_agreement_grows_as_labels_are_coarsened(result):
    assert [result.summary[key] for key in ("targets", "role", "function", "full")] == [5, 0.6, 0.4, 0.4]
    depths = result.tables["depths"].set_index(["label", "depth"])["agreement"]
    assert list(depths["role"]) == [0.8, 0.8, 0.6, 0.6]
    assert list(depths["full"]) == [0.8, 0.8, 0.4, 0.4]


def test_confusions_follow_the_hierarchy(result):
    cells = result.tables["confusion"].query("label == 'role'")
    assert list(cells["label_1"].unique()) == [
        "p.Time",
        "p.Locus",
        "p.Source",
        "p.Goal",
        "p.Agent",
        "p.Whole",
    ]
    assert list(cells["count"]) == [1] * 7
    pairs = result.tables["confused_pairs"].query("label == 'role'")[["label_1", "label_2", "steps"]]
    assert pairs.to_numpy().tolist() == [["p.Source", "p.Goal", 2], ["p.Agent", "p.Whole", 6]]
    assert result.attachments["role_confusion.csv"].splitlines()[3] == "p.Source,0,0,0,1,0,0"
    assert b"Locus" in result.figures["role_confusion"].render()


def test_every_figure_matches_its_definition_on_random_labels():
    generator, inventory = random.Random(3), built_in()
    names = ["Locus", "Goal", "Source", "StartTime", "Agent", "Gestalt", "."]
    given = {name: generator.choices(names, [6, 3, 2, 1, 1, 1, 3], k=80) for name in "ABCDE"}
    result = agreement(sheet(**{name: " ".join(labels) for name, labels in given.items()}), resamples=200)
    units = [{name: f"p.{own[n]}" for name, own in given.items() if own[n] != "."} for n in range(80)]
    units = [unit for unit in units if len(unit) > 1]

    first, second = zip(*(pair for unit in units for pair in combinations(unit.values(), 2)), strict=True)
    assert result.summary["role_kappa"] == pytest.approx(cohen_kappa_score(first, second))

    def steps(labels):
        return sum(inventory.distance(a, b) for a, b in permutations(labels, 2)) / (len(labels) - 1)

    everything = [label for unit in units for label in unit.values()]
    alpha = 1 - sum(steps(list(unit.values())) for unit in units) / steps(everything)
    assert result.summary["role_alpha"] == result.summary["full_alpha"] == pytest.approx(alpha)
    assert result.tables["alpha"]["ci_low"][0] < alpha < result.tables["alpha"]["ci_high"][0]

    def credit(label, votes):
        counts = Counter(votes)
        leaders = [each for each in counts if counts[each] == max(counts.values())]
        return (label in leaders) / len(leaders)

    own = [unit for unit in units if "A" in unit]
    row = result.tables["annotators"].iloc[0]
    assert row["plurality"] == pytest.approx(sum(credit(u["A"], u.values()) for u in own) / len(own))
    others = [credit(u["A"], [label for name, label in u.items() if name != "A"]) for u in own]
    assert row["plurality_of_others"] == pytest.approx(sum(others) / len(own))


def test_a_near_miss_costs_less_alpha_than_a_far_one():
    near, far = (
        agreement(sheet(A="Locus Time Agent", B=f"{x} Time Agent")).summary for x in ("Goal", "Stuff")
    )
    assert near["role"] == far["role"] and near["role_alpha"] > far["role_alpha"]


def test_misspelt_labels_are_listed_with_a_suggestion_and_their_row():
    result = agreement(sheet(A="Locus Gaol WHole Time `i Time", B="Locus Goal Whole Time Goal ."))
    assert result.summary["targets"] == 2
    listed = result.tables["unknown_labels"][["label", "suggestion", "first_row"]]
    assert listed.to_numpy().tolist() == [["Gaol", "p.Goal", 1], ["WHole", "p.Whole", 2]]
    warnings = " ".join(result.warnings)
    assert "1 target that only one annotator labelled; 1 target that someone gave a special" in warnings
    assert "2 targets with an unknown or missing label" in warnings


def wide(table):
    table = table.pivot(index=["sent_id", "token_id"], columns="annotator")
    return table.set_axis([f"{name} {side.title()}" for side, name in table.columns], axis=1).reset_index()


@pytest.mark.slow
@pytest.mark.parametrize(
    "habit",
    [
        lambda t: t.assign(role=t["role"].str.lower(), function=t["function"].str.lower()),
        lambda t: t.assign(role="p." + t["role"] + " "),
        lambda t: t.rename(columns={"role": "Scene Role", "annotator": "Rater", "token_id": "Token ID"}),
        lambda t: t.assign(function=t["function"].mask(t["function"] == t["role"])),
        lambda t: t.assign(sent_id=t["sent_id"].mask(t.index > 0)),
        lambda t: t.drop(columns="token_id").assign(token="in"),
        wide,
        lambda t: wide(t).drop(columns=["sent_id", "token_id"]),
    ],
)
def test_a_teams_habits_do_not_change_the_result(habit, result):
    assert agreement(habit(TWO)).summary == result.summary


def test_adjudicated_labels_are_no_annotators(result):
    beside = agreement(pd.concat([TWO, sheet(Adjudicated="Locus Goal Goal Time Agent")]))
    assert beside.summary == result.summary
    assert list(beside.tables["annotators"]["adjudicated"][:2]) == [1, 0.6]


STUDY = judgments(
    A=[{"1 2": "p.Goal p.Goal", "5": "p.Whole p.Whole"}, {"2": "`i"}, {"5": "p.Whole p.Whole"}],
    B=[{"2": "p.Goal p.Goal", "5": "p.Locus p.Whole"}, {}],
    C=[{"1 2": "p.Goal p.Goal", "5": "p.Locus p.Whole"}],
)


def test_a_study_agrees_on_targets_in_shared_sentences_and_ignores_practice():
    practice = judgments("practice", A=[{"1": "p.Time p.Time"}], B=[{"1": "p.Time p.Time"}])
    result = agreement(pd.concat([practice, STUDY]))
    assert result.tables["targets"].to_numpy().tolist() == [
        ["A", "B", 2, 2, 2, 1, 0.5],
        ["A", "C", 1, 2, 2, 2, 1],
        ["B", "C", 1, 2, 2, 1, 0.5],
    ]
    assert [result.summary[key] for key in ("targets", "role", "function")] == [2, 0.5, 1]


def test_a_studys_sentences_take_the_commonest_targets_and_labels():
    assert [each.cells()["targets"] for each in sentences_in(STUDY)] == [
        "1 2=p.Goal; 5=p.Locus>p.Whole",
        "2=`i",
        "5=p.Whole",
    ]
    summary = florp.analyze("snacs_corpus", STUDY).summary
    assert [summary[key] for key in ("tokens", "targets", "multiword", "special")] == [18, 3, 1, 1]


def test_a_hierarchy_of_ones_own(tmp_path):
    rows = [{"label": "Space"}, {"label": "In", "parent": "Space"}, {"label": "On", "parent": "Space"}]
    pd.DataFrame(rows).to_csv(tmp_path / "tree.csv", index=False)
    for settings in ({"labels": rows}, {"hierarchy": tmp_path / "tree.csv"}):
        depths = agreement(sheet(A="In On", B="In In"), **settings).tables["depths"]
        assert list(depths["agreement"][:2]) == [1, 0.5]


def test_the_inventory_follows_the_labels_unless_it_is_named():
    old = sheet(A="Co-Agent Locus", B="Co-Agent Goal")
    assert agreement(old).settings["inventory"] == "2.0"
    assert agreement(old, inventory=2.6).summary["targets"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "key", "reason"),
    [
        (sheet(A="Locus Goal"), "role", "no target has supersenses from two"),
        (sheet(A="Locus Goal"), "target_f", "no two annotators share"),
        (sheet(A="`i", B="`d"), "role_alpha", "no target has supersenses from two"),
        (judgments(A=[{}], B=[{}]), "role", "no target has supersenses from two"),
        (sheet(A="Locus Locus", B="Locus Locus"), "role_kappa", "only one label"),
        (sheet(A="Locus Locus", B="Locus Locus"), "role_alpha", "only one label"),
        (TWO.drop(columns="function"), "full", "No function is given"),
    ],
)
def test_an_undefined_figure_is_null_with_its_reason(table, key, reason):
    result = agreement(table, resamples=5).to_dict()
    assert result["summary"][key] is None and "nan" not in result["paragraph"].split()
    assert reason in " ".join(result["warnings"])
    assert florp.analyze("snacs_corpus", table).summary["sentences"] == 1


@pytest.mark.parametrize("name", ["snacs_agreement", "snacs_corpus"])
def test_another_kind_of_table_is_refused(name):
    with pytest.raises(FlorpError, match="colour, size"):
        florp.analyze(name, pd.DataFrame({"colour": ["red"], "size": [3]}))


def test_corpus_statistics(tmp_path):
    (tmp_path / "a.conllulex").write_bytes(LEX)
    result = florp.analyze("snacs_corpus", tmp_path / "a.conllulex")
    assert result.summary == {
        **{"documents": 1, "sentences": 2, "tokens": 17, "targets": 4, "special": 2, "unlabelled": 0},
        **{"prepositions": 3, "infinitives": 0, "genitive_clitics": 1, "possessive_pronouns": 0},
        **{"multiword": 1, "role_is_function": 2, "labels": 4, "roles": 3, "functions": 3},
        **{"pairs": 4, "pairs_of_one_label": 2},
    }
    locus = result.tables["labels"].set_index("label").loc["p.Locus"]
    assert list(locus) == ["p.Circumstance", 2, 2, 1]
    assert b"Possessor" in result.figures["labels"].render()


@needs_shared
@pytest.mark.slow
def test_the_published_figures():
    figures = list(snacs.replicate(SHARED))
    assert len(figures) > 30 and [figure for figure in figures if not figure.holds] == []


def test_a_target_that_is_only_flagged_counts_as_marked():
    table = judgments(
        A=[{"1": "p.Goal p.Goal", "5": "p.Whole p.Whole"}], B=[{"1": "p.Goal p.Goal", "5": "x"}]
    )
    assert agreement(table.replace("x", "")).summary["target_f"] == 1
    unlabelled = sheet(A="Goal Whole", B="Goal x").replace("x", "")
    assert agreement(unlabelled).summary["target_f"] == pytest.approx(2 / 3)
    assert agreement(unlabelled.assign(flagged=[0, 0, 0, 1])).summary["target_f"] == 1
