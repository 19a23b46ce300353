"""One more finish judges only who is new, and gives the verdicts that judging everyone would."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Q

from analysis.validation import peers
from annotation_site.verdicts import wait_for_verdicts
from experiments.models.study import Study
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import data_changed
from experiments.operations.validation import verdicts as validating
from experiments.operations.validation.verdicts import decide, validate_if_due
from tests.studies import CHECKED, MAIN, Person

FILLERS = "item,sentence\n" + "".join(f"{number},Filler {number % 7 + 1}\n" for number in range(20))
RULES = [
    {"rule": "checks", "min_accuracy": 1},
    {"rule": "rt_trial"},
    {"rule": "rt_median", "wait_for": 5},
    {"rule": "peer_agreement", "wait_for": 4, "peers": 2},
    {"rule": "first_per_list", "n": 8},
]


@pytest.fixture
def read(monkeypatch):
    """For each time that the rules are applied, whose answers were read."""
    calls, frame = [], validating.judgments_frame

    def noting(*arguments, **options):
        table = frame(*arguments, **options)
        calls.append(set(table["participation"].astype(int)))
        return table

    monkeypatch.setattr(validating, "judgments_frame", noting)
    monkeypatch.setattr(peers, "MOST_PEERS", 3)
    return calls


def takes_part(client, rng):
    person, habit = Person(client), rng.choice(["careful"] * 5 + ["careless", "contrary", "hasty"])
    answers = []
    for step in person.trials:
        text = str(step)
        rating = next((n for n in range(1, 8) if f"Filler {n}" in text), rng.randint(3, 5))
        rating = 8 - rating if habit == "contrary" else rating
        rating = (1 if habit == "careless" else 7) if "Choose 7" in text else rating
        time = rng.lognormvariate(5 if habit == "hasty" or rng.random() < 0.03 else 8, 0.2)
        answers.append({"position": step["position"], "response": rating, "rt_ms": time})
    person.post(f"participations/{person.token}/answers", {"answers": answers})
    assert person.finish().json()["status"] == "completed"


def verdicts(study):
    return list(study.participations.order_by("number").values_list("exclusion_reason", "excluded_trials"))


@pytest.mark.parametrize("seed", [2, 3])
def test_judging_only_the_new_gives_the_verdicts_of_judging_everyone(client, load_study, read, seed):
    rng, blocks = random.Random(seed), [MAIN | {"checks": "checks.csv"}]
    study = load_study({"fillers.csv": FILLERS}, blocks=blocks, validation=RULES, participants_per_list=50)
    for number in range(1, 41):
        takes_part(client, rng)
        if number == 12:
            decide(study, 2, excluded=True, reason="A colleague.")
        if number % 3 == 1:
            validate_if_due(study)
    assert {38, 39, 40} <= read[-1] and max(read[-1] - {38, 39, 40}) < 15
    step_by_step = verdicts(study)
    data_changed(Study.objects.get(pk=study.pk), revalidate=True)
    validate_if_due(study)
    assert len(read[-1]) == 40 and verdicts(study) == step_by_step
    rules = {reason.partition(":")[0] for reason, _ in step_by_step[15:]}
    assert rules >= {"checks", "rt_median", "peer_agreement", "first_per_list"}
    assert any(trials for _, trials in step_by_step[15:])


def test_nobody_is_compared_with_more_than_the_first_on_their_list(load_study, read, monkeypatch):
    compared, pairs = [], peers._pairs
    monkeypatch.setattr(peers, "_pairs", lambda *given: compared.append(pairs(*given)) or compared[-1])
    rules = [{"rule": "peer_agreement", "peers": 2}]
    simulate(load_study({"fillers.csv": FILLERS}, validation=rules), 40)
    assert set(compared[0]["earlier"]) == set(range(6))
    assert compared[0].groupby("later").size().loc[6:].tolist() == [3] * 34


@pytest.mark.django_db(transaction=True)
def test_workers_that_need_the_same_verdicts_work_them_out_once(client, load_study, read):
    study, together = load_study(**CHECKED), threading.Barrier(3)
    Person(client).complete()

    def validate(_):
        together.wait()
        validate_if_due(study)
        connection.close()

    with ThreadPoolExecutor(3) as workers:
        list(workers.map(validate, range(3)))
    assert read == [{1}]


@pytest.mark.django_db(transaction=True)
def test_the_web_process_waits_for_a_workers_verdicts(client, load_study, read, researcher, monkeypatch):
    study = load_study(**CHECKED)
    Person(client).complete(lambda step: 1)

    def a_worker_runs(seconds):
        assert not read
        validating._validate(Study.objects.get(pk=study.pk), Q(), validating.Context())

    monkeypatch.setattr(validating, "judge_elsewhere", wait_for_verdicts)
    monkeypatch.setattr("annotation_site.verdicts.time.sleep", a_worker_runs)
    assert b"checks: Got 0" in b"".join(researcher.get("/api/v1/studies/small/judgments.csv"))
    assert read == [{1}]


def test_a_second_participation_leaves_the_verdict_on_an_edited_list_alone(client, load_study):
    load_study(**CHECKED)
    Person(client).complete()
    study = load_study({"fillers.csv": FILLERS}, reset_quotas=True, **CHECKED)
    validate_if_due(study)
    Person(client).complete()
    study.participations.update(participant="P0001")
    validate_if_due(study)
    assert [reason for reason, _ in verdicts(study)] == [validating.EDITED_LIST, ""]
