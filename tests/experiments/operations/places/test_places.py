import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest
from django.db import connection

from experiments.models.study import Study
from experiments.operations.participation import starting
from experiments.operations.places.progress import progress_of
from experiments.operations.refusals import Refusal
from experiments.operations.validation.verdicts import decide, validate_if_due
from tests.studies import CHECKED, Person


def lists_of(people):
    return [person.row.stimulus_list.number for person in people]


def counts(study, name):
    return [getattr(each, name) for each in progress_of(Study.objects.get(pk=study.pk)).lists]


def test_newcomers_get_the_lightest_list_until_all_are_held_then_full(client, load_study):
    study = load_study()
    people = [Person(client) for _ in range(4)]
    assert lists_of(people) == [1, 2, 1, 2]
    assert (Person(client).reply.status_code, Person(client).refusal) == (409, "busy")
    for person in people:
        person.complete()
    assert Person(client).refusal == "full"
    assert progress_of(study).state == "full"


def test_a_lapsed_hold_is_abandoned_until_its_owner_returns(client, load_study, exported):
    study = load_study(abandon_after=100)
    person = Person(client)
    person.answer((1, 4))
    person.fall_silent(99)
    assert counts(study, "under_way") == [1, 0]
    person.fall_silent(2)
    assert counts(study, "under_way") == [0, 0] and exported(study)[0]["status"] == "abandoned"
    person.answer()
    assert counts(study, "under_way") == [1, 0] and exported(study)[0]["status"] == "started"


def test_a_newcomer_takes_over_the_longest_silent_hold(client, load_study):
    study = load_study()
    people = [Person(client) for _ in range(4)]
    for person, seconds in zip(people, [40, 50, 29, 0], strict=True):
        person.fall_silent(seconds)
    replacements = [Person(client), Person(client)]
    assert lists_of(replacements) == [2, 1]
    assert Person(client).refusal == "busy"
    for person in [*people, *replacements]:
        assert person.complete()["status"] == "completed"
    assert counts(study, "usable") == [3, 3] and counts(study, "over_quota") == [1, 1]


def test_an_open_place_is_used_before_any_takeover(client, load_study):
    load_study()
    silent = Person(client)
    silent.fall_silent(60)
    assert lists_of([Person(client) for _ in range(3)]) == [2, 1, 2] and silent.row.holding


def test_no_hold_is_taken_over_on_a_list_that_is_met_without_it(client, load_study):
    load_study(participants_per_list=1, max_participants=10)
    late, active = Person(client), Person(client)
    late.fall_silent(60)
    Person(client).complete()
    late.answer()
    late.fall_silent(60)
    assert Person(client).refusal == "busy" and active.row.holding


def test_an_overfull_list_of_silent_people_is_taken_over(client, load_study):
    study = load_study(participants_per_list=1, max_participants=10)
    first, other = Person(client), Person(client)
    other.complete()
    first.fall_silent(60)
    second = Person(client)
    first.answer()
    first.fall_silent(60)
    assert Person(client).refusal == "busy"
    second.fall_silent(60)
    assert lists_of([Person(client)]) == [1] and counts(study, "under_way") == [1, 0]


def test_an_exclusion_reopens_the_place_and_a_decision_overrides_it(client, load_study, exported):
    study = load_study(**CHECKED, participants_per_list=1, recruitment={"completion_code": "DONE"})
    Person(client).complete()
    assert Person(client).complete(lambda step: 1)["code"] == "DONE"
    assert Person(client).refusal == "busy"
    validate_if_due(study)
    assert counts(study, "open") == [0, 1]
    assert {
        (row["participation"], row["excluded"], row["exclusion_reason"][:6]) for row in exported(study)
    } == {
        ("1", "0", ""),
        ("2", "1", "checks"),
    }
    decide(study, 2, excluded=False, reason="The check was unclear.")
    validate_if_due(study)
    assert Person(client).refusal == "full"
    decide(study, 2, excluded=None, reason="")
    decide(study, 1, excluded=True, reason="A colleague.")
    validate_if_due(study)
    assert counts(study, "open") == [1, 1]
    assert exported(study)[0]["exclusion_reason"] == "researcher: A colleague."


def test_removing_a_rule_restores_those_it_excluded(client, load_study):
    study = load_study(**CHECKED)
    Person(client).complete(lambda step: 1)
    validate_if_due(study)
    assert counts(study, "excluded") == [1, 0]
    validate_if_due(load_study(**CHECKED | {"validation": []}))
    assert counts(study, "usable") == [1, 0]


def test_first_per_list_leaves_out_the_late_finisher(client, load_study, exported):
    study = load_study(participants_per_list=1, validation=[{"rule": "first_per_list"}])
    late, other = Person(client), Person(client)
    late.fall_silent(60)
    for person in (Person(client), other, late):
        person.complete()
    validate_if_due(study)
    assert {row["participation"] for row in exported(study) if row["excluded"] == "1"} == {"1"}


def test_max_participants_defaults_to_twice_the_quota_and_counts_live_holds(client, load_study):
    study = load_study(**CHECKED, participants_per_list=1)
    for _ in range(3):
        Person(client).complete(lambda step: 1)
        validate_if_due(study)
    last = Person(client)
    assert last.token and Person(client).refusal == "busy"
    last.answer((1, 4))
    assert Person(client).refusal == "full"
    last.fall_silent(2000)
    assert Person(client).token


def test_any_positive_number_serves_as_a_time(client, load_study):
    load_study(participants_per_list=1, abandon_after=1e300, takeover_after=1e-9, max_participants=2.5)
    assert all(Person(client).token for _ in range(5))


def rush(study, monkeypatch, people=8):
    """Everyone counts the places, and then waits a moment for the others before taking one."""
    counted, take_place = threading.Barrier(people), starting.take_place

    def count_and_wait(*arguments):
        place = take_place(*arguments)
        with suppress(threading.BrokenBarrierError):
            counted.wait(wait_seconds)
        return place

    def arrive(_):
        try:
            return starting.start(Study.objects.get(pk=study.pk), {}).participation.stimulus_list.number
        except Refusal as refusal:
            return refusal.code
        finally:
            connection.close()

    # Under the lock nobody else can count, so the first wait runs out and breaks the barrier.
    wait_seconds = 1 if starting.locked.__name__ == "locked" else 60
    monkeypatch.setattr(starting, "take_place", count_and_wait)
    with ThreadPoolExecutor(people) as pool:
        return Counter(pool.map(arrive, range(people)))


@pytest.mark.django_db(transaction=True)
def test_a_rush_never_overfills_a_list(load_study, monkeypatch):
    assert rush(load_study(), monkeypatch) == {1: 2, 2: 2, "busy": 4}


@pytest.mark.django_db(transaction=True)
def test_control_without_the_lock_a_rush_overfills_a_list(load_study, monkeypatch):
    study, numbers = load_study(), iter(range(1, 100))
    monkeypatch.setattr(starting, "locked", nullcontext)
    monkeypatch.setattr(starting, "take_numbers", lambda study, count: [next(numbers)])
    assert rush(study, monkeypatch) == {1: 8}
