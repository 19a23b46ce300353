"""Invitations, batches and revisions, through the participant protocol."""

import json
import random
from collections import Counter
from itertools import combinations, permutations

import pytest

from analysis.base import Context
from analysis.rows.rows_to_analyse import Selection
from experiments.lists.passages import deal_passages
from experiments.lists.settings import ListDesign
from experiments.models.participation import Answer
from experiments.operations.accounts.teams import set_role
from experiments.operations.annotators import annotator_rows, revoke
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.places.assigning_lists import Places
from experiments.operations.results.analysing import analyze_study
from experiments.spec.steps.plan import PlannedStep
from experiments.spec.steps.stored_plan import StoredPlan, pack
from tests.experiments.operations.annotation.studies import SENTENCES, Annotator, snacs, target
from tests.studies import MAIN, Person

LONG = "tokens,targets\n" + "".join(f"Sentence {n} is on the list .,4\n" for n in range(1, 121))


def test_only_an_invitation_lets_someone_in_and_it_resumes_on_any_device(client, load_study):
    study = load_study(**snacs())
    for params in ({}, {"invitation": ""}, {"invitation": "a guess"}):
        assert Person(client, params=params).refusal == "no_invitation"
    first = Annotator(study, "A1")
    first.labels(1, target([3], "Locus"))
    first.fall_silent(10**7)
    again = Annotator(study, "a1")
    assert (again.token, again.state["status"], again.state["answered"]) == (first.token, "started", [1])
    assert Places(study).lists[0].load.holds == 1


@pytest.mark.parametrize(
    "body", [{"name": " "}, {"name": "=1"}, {"name": "A", "list": 0}, {"name": "A", "list": 2}]
)
def test_a_bad_invitation_is_refused(researcher, load_study, body):
    study = load_study(**snacs())
    reply = researcher.post("/api/v1/studies/small/annotators", body, content_type="application/json")
    assert reply.status_code == 400 and not study.annotators.exists()


def test_a_member_annotates_from_the_dashboard_until_they_leave_the_team(client, load_study, member):
    study = load_study(**snacs())
    theirs = member(study, "annotator")
    secret = theirs.post("/admin/studies/small/annotation/begin/")["Location"].partition("=")[2]
    assert Person(client, params={"invitation": secret}).row.participant == "annotator"
    set_role(study, theirs.user, None)
    assert Person(client, params={"invitation": secret}).refusal == "no_invitation"


def test_a_revoked_link_stops_and_a_new_one_leads_to_the_same_work(client, load_study):
    study = load_study(**snacs())
    first = Annotator(study, "A1")
    first.labels(1, target([3], "Locus"))
    revoke(study, "A1")
    assert first.says(2, {"targets": []}).status_code == 404
    assert Person(client, params={"invitation": first.link.partition("=")[2]}).refusal == "no_invitation"
    again = Annotator(study, "A1")
    assert again.link != first.link and again.state["answered"] == [1]
    assert [(row.status, row.answered, row.total) for row in annotator_rows(study, with_links=False)] == [
        ("under_way", 1, 3)
    ]


def test_an_annotator_sees_the_document_but_neither_the_corpuss_labels_nor_anyone_elses(load_study):
    study = load_study(**snacs())
    Annotator(study, "A1").labels(1, target([3], "Goal", note="my own doubt"))
    state = Annotator(study, "A2").state
    assert state["references"].pop("main")["uses"] == []
    assert not any(word in json.dumps(state) for word in ("Locus", "Source", "Goal", "doubt"))
    assert [(step["targets"], len(step["before"]), len(step["after"])) for step in state["steps"]] == [
        ([[3], [6]], 0, 1),
        ([[3, 4]], 1, 0),
        ([], 0, 0),
    ]
    assert Annotator(study, "A1").state["references"]["main"]["uses"] == [["on", "p.Goal", "p.Goal", 1]]


def test_the_highest_revision_stands_in_any_order_of_arrival_and_all_are_kept(load_study, exported):
    study, roles = load_study(**snacs()), ["Locus", "Goal", "Path"]
    for number, order in enumerate(permutations(range(3))):
        person = Annotator(study, f"A{number}")
        for revision in [*order, order[0]]:
            assert person.labels(1, target([3], roles[revision]), revision=revision)["saved"] == [1]
        assert person.reads()["responses"]["1"]["revision"] == 2
    assert Counter(row["response"] for row in exported(study) if row["question"] == "role") == {"p.Path": 6}
    history = [row for row in exported(study, revisions=True) if row["question"] == "role"]
    assert [(row["revision"], row["excluded"]) for row in history] == [("0", "1"), ("1", "1"), ("2", "0")] * 6


def test_another_answer_under_the_same_revision_is_a_conflict(load_study):
    person = Annotator(load_study(**snacs()), "A1")
    person.labels(1, target([3], "Locus"))
    reply = person.labels(1, target([3], "Goal"))
    assert reply["conflicts"] == [1] and reply["responses"]["1"]["response"]["targets"][0]["role"] == "Locus"


def test_work_comes_in_batches_and_resumes_at_the_first_gap(load_study):
    person = Annotator(load_study(**snacs({"sentences.csv": LONG})), "A1")
    assert [step["number"] for step in person.state["steps"]] == list(range(1, 51))
    reply = person.answer(*((position, {"targets": []}) for position in range(1, 51))).json()
    assert (reply["steps"][0]["position"], reply["steps"][0]["count"], len(reply["steps"])) == (51, 120, 50)
    assert person.reads()["steps"][0]["position"] == 51
    assert len(person.reads("?batch=1")["responses"]) == 50 and len(person.reads("?batch=3")["steps"]) == 20
    assert {person.reads(f"?batch={each}")["code"] for each in ("0", "4", "x", "9" * 30)} == {"invalid"}
    assert person.finish().json()["code"] == "incomplete"


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        ([target([3], "Locsu")], "Try p.Locus"),
        ([target([3], "Recipient")], "Recipient cannot be a function"),
        ([target([3], "Goal", "Experiencer")], "Experiencer cannot be a function"),
        ([target([3], "`d", "Goal")], "takes no function"),
        ([target([3], "Goal", "??")], "cannot be a function"),
        ([target([3])], "has no role"),
        ([target([3], "Goal"), target([3, 4], "Goal")], "in two targets"),
        ([target([10], "Goal")], "numbered 1 to 9"),
        ([target([], "Goal")], "no words"),
        ([target([True], "Goal")], "targets.0.tokens.0"),
        ("Locus", "this trial takes"),
    ],
)
def test_what_cannot_be_an_annotation_is_refused(load_study, targets, words):
    reply = Annotator(load_study(**snacs()), "A1").says(1, {"targets": targets})
    assert reply.status_code == 400 and words in reply.json()["detail"] and not Answer.every.exists()


def test_each_target_has_its_rows_with_its_note_flag_and_proposal(load_study, exported):
    study = load_study(**snacs())
    Annotator(study, "A1").labels(
        1,
        target([6], "`d", proposal_shown=True),
        target([5, 3], "goal", "p.Locus", note="=1+1"),
        target([1], flag=True),
    )
    columns = ("question", "response", "span", "span_text", "note", "flagged", "proposal_shown")
    assert [tuple(map(row.get, columns)) for row in exported(study)] == [
        ("targets", "1; 3 5; 6", "", "", "", "", "0"),
        ("role", "", "1", "We", "", "1", "0"),
        ("role", "p.Goal", "3 5", "on grass", "'=1+1", "0", "0"),
        ("function", "p.Locus", "3 5", "on grass", "'=1+1", "0", "0"),
        ("role", "`d", "6", "by", "", "0", "1"),
    ]


def test_training_gives_feedback_against_gold_and_cannot_be_revised(load_study):
    person = Annotator(load_study(**snacs(block={"practice": "sentences.csv"}, proposals="corpus")), "A1")
    assert "proposal" not in person.trials[0] and person.trials[3]["proposal"]["targets"][0]["labels"]
    assert person.labels(1, target([3], "Goal", "Locus"), target([5], "Goal"))["feedback"]["1"] == {
        "correct": False,
        "text": "“on” (3) is Locus, not Goal ↝ Locus.\n“grass” (5) is no target.\n"
        "“by” (6) is a target: Locus.",
    }
    assert person.labels(1, target([3], "Locus"), target([6], "Locus"), revision=1)["conflicts"] == [1]
    assert person.labels(2, target([3, 4], "Source"))["feedback"]["2"] == {"correct": True, "text": ""}


def test_a_study_can_bring_its_own_hierarchy(load_study):
    hierarchy = "Label,Parent,can_be_function\nPlace,,\nמקור,Place,\nFeeler,,no\n"
    person = Annotator(load_study(**snacs({"own.csv": hierarchy}, hierarchy="own.csv")), "A1")
    assert [each["name"] for each in person.state["references"]["main"]["labels"]] == [
        "p.Place",
        "p.מקור",
        "p.Feeler",
    ]
    assert person.says(1, {"targets": [target([3], "Locus")]}).status_code == 400
    assert person.labels(1, target([3], "Feeler", "מקור"))["saved"] == [1]


def test_plain_sentences_start_from_candidates(load_study):
    files = {"sentences.csv": 'sentence\n"Because of the rain, Ann\'s dog hid under it."\n'}
    (step,) = Annotator(load_study(**snacs(files)), "A1").trials
    assert [[step["tokens"][n - 1] for n in span] for span in step["targets"]] == [
        ["Because", "of"],
        ["'s"],
        ["under"],
    ]


def test_work_counts_in_agreement_as_it_arrives(load_study):
    study = load_study(**snacs())
    for name, role in (("A1", "Locus"), ("A2", "Goal")):
        person = Annotator(study, name)
        person.labels(1, target([3], "Locus"), target([6], role))
        person.labels(3)
    summary = analyze_study(
        study, "snacs_agreement", {"resamples": 0}, selection=Selection(), context=Context()
    ).summary
    assert summary["role"] == 0.5


def test_someone_who_has_handed_in_gets_only_what_was_added_since(load_study):
    study = load_study(**snacs())
    person = Annotator(study, "A1")
    assert person.complete(lambda step: {"targets": []})["status"] == "completed"
    assert person.says(1, {"targets": []}, revision=1).json()["code"] == "finished"
    study = load_study(
        **snacs({"sentences.csv": SENTENCES + "s4,two,Snow fell at dusk .,3\n"}), reset_quotas=True
    )
    assert [step["sent_id"] for step in Annotator(study, "A1").trials] == ["s4"]


def test_withdrawing_erases_every_revision_and_the_name(load_study):
    study = load_study(**snacs())
    person = Annotator(study, "Zed")
    for revision in (0, 1):
        person.labels(1, target([3], "Locus"), revision=revision)
    withdraw(study, person.row.number, confirm="Zed")
    assert not Answer.every.exists() and not study.annotators.exists()
    assert not study.changes.filter(description__contains="Zed").exists()


def test_any_task_can_be_annotation_and_an_experiment_still_keeps_its_first_answer(load_study, exported):
    blocks = [MAIN | {"annotation": True, "fillers": None}, MAIN | {"name": "after"}]
    study = load_study(blocks=blocks)
    person = Annotator(study, "A1")
    for position in (1, 5):
        person.says(position, 2)
        person.says(position, 6, revision=1)
    assert [(row["response"], row["revision"]) for row in exported(study)] == [("6", "1"), ("2", "")]


@pytest.mark.parametrize("seed", range(20))
def test_passages_give_each_sentence_its_copies_and_every_pair_of_annotators_some(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 7)
    copies, rows = rng.randint(1, count), rng.randint(count * count, 900)
    lists = deal_passages(rows, ListDesign(design="split", count=count, copies=copies))
    assert Counter(row for each in lists for row in set(each)) == dict.fromkeys(range(rows), copies)
    assert max(map(len, lists)) - min(map(len, lists)) <= 1 and all(each == sorted(each) for each in lists)
    assert copies == 1 or all(set(one) & set(other) for one, other in combinations(lists, 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_stored_plan_gives_back_its_steps(seed):
    rng = random.Random(seed)
    plan = [
        PlannedStep(rng.choice("aaab"), rng.choice([n, n, n, n, 0, None]), rng.choice([(), (), (), (1, 0)]))
        for n in range(60)
    ]
    stored = StoredPlan(json.loads(json.dumps(pack(plan))))
    found = [stored.at(position) for position in range(1, len(stored) + 1)]
    assert [step._replace(layout=tuple(step.layout)) for step in found] == plan
    assert list(stored.asked()) == [n for n, step in enumerate(plan, 1) if step.stimulus is not None]
