"""`max_participants` as a budget."""

import random

import pytest

from experiments.models.study import Study
from experiments.operations.places.progress import progress_of
from experiments.operations.validation.verdicts import decide, validate_if_due
from tests.studies import Person, any_response

TAKEOVER, ABANDON = 30, 1800


def now(study):
    return progress_of(Study.objects.get(pk=study.pk))


def comes_back(person):
    return person.client.get(f"/api/v1/participations/{person.token}").json()["status"]


def answers_one(person):
    return person.answer((1, any_response(person.trials[0]))).json()["status"]


def test_waves_that_answer_and_go_quiet_cannot_pass_the_maximum(client, load_study):
    study = load_study(max_participants=6)
    admitted = []
    for _ in range(4):
        wave = [person for person in (Person(client) for _ in range(4)) if person.token]
        for person in wave:
            answers_one(person)
            person.fall_silent(TAKEOVER + 1)
        admitted += wave
    assert Person(client).refusal == "full"
    assert [person.complete()["status"] for person in admitted] == ["completed"] * 6
    assert now(study).over_budget == 0


def test_starts_that_never_answer_count_for_nothing_once_taken_over(client, load_study):
    study = load_study(max_participants=4)
    idle = [Person(client) for _ in range(4)]
    assert (now(study).state, Person(client).refusal) == ("open", "busy")
    for person in idle:
        person.fall_silent(TAKEOVER + 1)
    assert all(Person(client).complete()["status"] == "completed" for _ in range(4))
    assert now(study).filled == 4 and {comes_back(person) for person in idle} == {"no_room"}


@pytest.fixture
def lapsed(client, load_study):
    """Someone who began, and whose place in the budget has gone to another."""
    load_study(max_participants=1, recruitment={"completion_code": "DONE"})
    person = Person(client, key="mine")
    answers_one(person)
    person.fall_silent(ABANDON + 1)
    person.successor = Person(client)
    answers_one(person.successor)
    return person


def test_whoever_returns_to_no_room_is_told_by_every_route_and_gets_no_code(client, lapsed):
    assert comes_back(lapsed) == Person(client, key="mine").state["status"] == "no_room"
    assert lapsed.answer().json()["status"] == "no_room"
    reply = lapsed.answer((2, 4)).json()
    assert (reply["status"], reply["saved"]) == ("no_room", [2])
    assert lapsed.finish().json() == {"status": "no_room", "code": None, "redirect": None}
    lapsed.successor.fall_silent(ABANDON + 1)
    assert comes_back(lapsed) == "started"
    lapsed.fall_silent(TAKEOVER + 1)
    assert Person(client).refusal == "full"


def test_work_done_offline_gets_its_code_and_shows_as_over_the_budget(lapsed, admin_client):
    assert lapsed.complete(lambda step: any_response(step))["code"] == "DONE"
    assert lapsed.successor.complete()["code"] == "DONE"
    assert (lapsed.row.over_budget, lapsed.successor.row.over_budget) == (True, False)
    assert 'id="over-budget">1<' in admin_client.get("/admin/studies/small/").text
    assert "Over the budget" in admin_client.get("/admin/studies/small/people/1/").text


def test_excluding_someone_under_way_frees_their_place_but_not_the_budget(client, load_study, researcher):
    study = load_study(participants_per_list=1, max_participants=3, recruitment={"completion_code": "DONE"})
    careless, other = Person(client), Person(client)
    for person in (careless, other):
        answers_one(person)
    decide(study, 1, excluded=True, reason="A colleague.")
    answers_one(careless)
    assert [(each.open, each.excluded, each.under_way) for each in now(study).lists] == [(1, 1, 0), (0, 0, 1)]
    listed = researcher.get("/api/v1/studies/small/participations?standing=excluded").json()["participations"]
    assert [(each["participation"], each["standing"]) for each in listed] == [(1, "excluded")]
    replacement = Person(client)
    answers_one(replacement)
    decide(study, 2, excluded=True, reason="Another.")
    assert replacement.row.stimulus_list.number == 1 and Person(client).refusal == "full"
    assert careless.complete()["code"] == "DONE"
    validate_if_due(study)
    assert careless.row.excluded


@pytest.mark.parametrize(
    ("rules", "finishes", "words", "out"),
    [
        ([{"rule": "first_per_list"}], True, "displaces P0003", [3]),
        ([], True, "last by P0003, so it goes over its quota", []),
        ([], False, "takes the place of P0003, who can still finish", []),
    ],
)
def test_restore_says_whom_it_would_displace(client, load_study, admin_client, rules, finishes, words, out):
    study, page = load_study(participants_per_list=1, validation=rules), "/admin/studies/small/people/1/"
    for person in (Person(client), Person(client)):
        person.complete()
    decide(study, 1, excluded=True, reason="Careless.")
    validate_if_due(study)
    assert "Restoring" not in admin_client.get(page).text
    replacement = Person(client)
    if finishes:
        replacement.complete()
    validate_if_due(study)
    assert words in admin_client.get(page).text
    decide(study, 1, excluded=False, reason="Not so.")
    validate_if_due(study)
    assert list(study.participations.filter(excluded=True).values_list("number", flat=True)) == out


def test_no_page_reads_full_while_a_list_is_short(client, load_study, admin_client, florp, stored):
    load_study(participants_per_list=1)
    late, other = Person(client), Person(client)
    late.fall_silent(TAKEOVER + 1)
    Person(client).complete()
    late.complete()
    assert other.row.status == "started"
    assert 'id="usable">1 <span class="quiet">of 2' in admin_client.get("/admin/studies/small/").text
    assert (
        "1 of 2 usable" in admin_client.get("/admin/").text and "1 of 2 usable" in florp("status", "small")[1]
    )


class Crowd:
    """People who behave as the page does, with a record of their own of what each has done and been told."""

    def __init__(self, client, study, most, rng):
        self.client, self.study, self.most, self.rng = client, study, most, rng
        self.under_way, self.finished, self.offline_codes, self.seen = [], [], 0, set()

    def _committed(self):
        """Those to whom a code has been given or promised."""
        begun = [
            each for each in self.under_way if each.has_answered and each.is_in and each.silence < ABANDON
        ]
        return len(self.finished) + len(begun)

    def _quotas_are_met(self):
        lists = [each.row.stimulus_list.number for each in self.finished if not each.is_excluded]
        return all(lists.count(number) >= self.study.spec.participants_per_list for number in (1, 2))

    def starts(self):
        person = Person(self.client)
        self.seen.add(person.refusal)
        if person.token:
            assert self._committed() < self.most
            vars(person).update(silence=0, has_answered=False, is_in=True, is_excluded=False)
            self.under_way.append(person)
        elif person.refusal == "full":
            assert self._committed() >= self.most or self._quotas_are_met()
        else:
            # Waiting is right only while someone is under way.
            assert any(each.is_in and each.silence < ABANDON for each in self.under_way)

    def _hears(self, person, status):
        was_promised = person.has_answered and person.is_in and person.silence < ABANDON
        self.seen.add(status)
        if status == "no_room":
            active = [
                each
                for each in self.under_way
                if each.is_in and not each.has_answered and each.silence < TAKEOVER
            ]
            assert not was_promised and self._committed() + len(active) >= self.most
        person.is_in, person.silence = status != "no_room", 0
        return person.is_in

    def falls_silent(self, person):
        person.fall_silent(seconds := self.rng.choice([TAKEOVER + 1, ABANDON + 1]))
        person.silence += seconds

    def returns(self, person):
        return self._hears(person, comes_back(person))

    def answers(self, person):
        if self.returns(person):
            assert answers_one(person) == "started"
            person.has_answered = True

    def finishes(self, person):
        if self.returns(person):
            self._gets_a_code(person)
            assert not person.row.over_budget

    def finishes_offline(self, person):
        self._gets_a_code(person)
        if person.row.over_budget:
            assert not (person.has_answered and person.is_in and person.silence < ABANDON)
            self.offline_codes += 1
            self.seen.add("over_budget")

    def _gets_a_code(self, person):
        assert person.complete()["code"] == "DONE"
        self.under_way.remove(person)
        self.finished.append(person)

    def is_excluded(self, person):
        decide(self.study, person.row.number, excluded=True, reason="Careless.")
        validate_if_due(self.study)
        person.is_excluded = True

    def step(self):
        acts = (
            [self.falls_silent] * 3
            + [self.answers] * 2
            + [self.returns, self.finishes, self.finishes_offline]
        )
        if not self.under_way or (roll := self.rng.random()) < 0.4:
            self.starts()
        elif roll < 0.48:
            self.is_excluded(self.rng.choice(self.under_way + self.finished))
        else:
            self.rng.choice(acts)(self.rng.choice(self.under_way))
        assert self._committed() - self.offline_codes <= self.most


def test_in_any_order_codes_pass_the_maximum_only_offline_and_full_is_true(client, load_study):
    seen = set()
    for seed in range(12):
        rng = random.Random(seed)
        keys = {"max_participants": rng.randint(2, 8), "participants_per_list": rng.randint(1, 3)}
        study = load_study(recruitment={"completion_code": "DONE"}, **keys)
        crowd = Crowd(client, study, keys["max_participants"], rng)
        for _ in range(60):
            crowd.step()
        seen |= crowd.seen
        study.participations.all().delete()
    assert seen >= {"full", "busy", "no_room", "over_budget"}
