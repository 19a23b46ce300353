"""Filling every list on Prolific, where whoever is paid keeps their place."""

import random

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.utils import timezone

from analysis.pydantic_faults import InvalidDeclaration
from experiments.models.job import Job
from experiments.models.study import Study
from experiments.operations.jobs.running import work_through
from experiments.operations.participation import answering
from experiments.operations.places.progress import progress_of
from experiments.operations.recruiting import http_calls, refilling
from experiments.operations.studies import publishing_as_user
from experiments.operations.studies.publishing import set_state
from experiments.spec.build.design import read_design
from tests.experiments.operations.recruiting.marketplace import STUDY, Marketplace
from tests.experiments.operations.recruiting.recruiters import PROLIFIC, SILENCE, from_prolific
from tests.studies import CHECKED, any_response, write_study

REFILL = PROLIFIC | {"refill": True}
PAGE = "/admin/studies/small/"


@pytest.fixture
def market(prolific, settings):
    server = Marketplace()
    settings.FLORP_PROLIFIC_URL = server.url
    yield server
    server.stop()


def jobs_run():
    """Only those that Florp has queued by itself, without their wait."""
    for queue in ("validation", "recruiters"):
        Job.objects.filter(state="queued", queue=queue).update(not_before=timezone.now())
        work_through(queue)
    assert not Job.objects.filter(state="failed").values_list("message")


def takes_part(client, market, *, careless=False):
    name = market.recruit()
    from_prolific(client, name).complete((lambda step: 1) if careless else any_response)
    market.note(name, "AWAITING REVIEW", "DONE")


@pytest.fixture
def filled(client, load_study, market):
    """Prolific's four places are taken, two of them by people who failed the check."""

    def filled(recruitment=PROLIFIC, **keys):
        study = load_study(**CHECKED, recruitment=recruitment, **keys)
        for careless in (False, False, True, True):
            takes_part(client, market, careless=careless)
            jobs_run()
        return study

    return filled


@pytest.mark.parametrize(
    ("seed", "when_full", "lost"),
    [(1, "PAUSED", 0), (2, "COMPLETED", 0), (3, "PAUSED", 0.3), (4, "PAUSED", 0.3)],
)
def test_every_list_ends_at_its_quota_unattended(client, load_study, market, seed, when_full, lost):
    rng, mishaps, most = random.Random(seed), random.Random(seed), 36
    study = load_study(**CHECKED, recruitment=REFILL, participants_per_list=12, max_participants=most)
    market.places, market.when_full = 24, when_full
    market.loses_reply = lambda method, path: mishaps.random() < (2 * lost if method != "GET" else lost / 3)
    working, idle_rounds, fates = {}, 0, []
    while idle_rounds < 8:
        while len(working) < 5 and (name := market.recruit()):
            working[name] = from_prolific(client, name)
        idle_rounds = 0 if working else idle_rounds + 1
        for name in rng.sample(sorted(working), min(3, len(working))):
            person = working.pop(name)
            fate = (
                rng.choices(["leaves", "careless", "careful"], [20, 15, 65])[0]
                if person.token
                else "turned away"
            )
            if fate in ("leaves", "turned away"):
                if person.token:
                    person.answer((1, 4))
                market.note(name, rng.choice(["RETURNED", "TIMED-OUT"]))
            else:
                person.complete((lambda step: 1) if fate == "careless" else any_response)
                market.note(name, "AWAITING REVIEW", "DONE")
            fates.append(fate)
        awaiting = [each for each in market.submissions.values() if each["status"] == "AWAITING REVIEW"]
        if fates.count("rejected") < 3 and awaiting and rng.random() < 0.3 and (market.status != "COMPLETED"):
            rng.choice(awaiting)["status"] = "REJECTED"
            fates.append("rejected")
        jobs_run()
        assert market.places <= most and len(fates) < 200
    now = progress_of(Study.objects.get(pk=study.pk))
    assert [each.usable for each in now.lists] == [12, 12]
    assert {"leaves", "careless", "rejected"} <= set(fates) and market.status != "ACTIVE"
    assert market.taken == 24 + sum(each.excluded for each in now.lists)
    totals = [each for each in market.changes if isinstance(each, int)]
    assert totals and market.places <= 24 + fates.count("careless")


def test_it_stops_at_the_maximum_and_says_so(filled, client, market, admin_client):
    filled(REFILL, max_participants=5)
    assert market.changes == ["PAUSE", 5, "START"]
    takes_part(client, market)
    jobs_run()
    assert market.changes == ["PAUSE", 5, "START", "PAUSE"]
    assert "has reached its limit of 5" in admin_client.get(PAGE).text


@pytest.mark.parametrize("lost", ["PATCH", "transition"])
def test_a_lost_reply_changes_nothing_twice(filled, market, lost):
    market.loses_reply = lambda method, path: lost in f"{method} {path}"
    study = filled(REFILL)
    for _ in range(3):
        jobs_run()
    assert market.changes == ["PAUSE", 6, "START"]
    assert study.changes.filter(description__contains="raise the places from 4 to 6").count() == 1


def test_the_dashboard_gives_the_number_and_cost_and_one_button_refills(filled, market, member):
    study = filled()
    owner = member(study, "owner")
    page = owner.get(PAGE).text
    assert "need 2 more usable participants" in page and "7.00 USD" in page and "and restart" not in page
    assert owner.post(f"{PAGE}refill/", {"total": 6}).status_code == 403 and not market.changes
    owner.user.user_permissions.add(Permission.objects.get(codename="send_payment"))
    assert "Add 2 places and restart" in owner.get(PAGE).text
    for _ in range(2):
        page = owner.post(f"{PAGE}refill/", {"total": 60}, follow=True).text
    assert market.changes == [6, "START"] and "Nothing was changed" in page and "shortfall" not in page


def test_with_no_token_the_dashboard_says_what_to_do_by_hand(filled, settings, admin_client, market):
    settings.FLORP_PROLIFIC_TOKEN = ""
    filled(REFILL)
    assert "increase its places to <strong>6</strong>" in admin_client.get(PAGE).text and not market.requests


def test_a_researchers_own_pause_is_left_alone(client, load_study, market, admin_client):
    study = load_study(**CHECKED, recruitment=REFILL)
    takes_part(client, market, careless=True)
    market.status = "PAUSED"
    jobs_run()
    assert not market.changes and "Add 1 place and restart" in admin_client.get(PAGE).text
    market.status = "ACTIVE"
    for _ in range(3):
        takes_part(client, market)
    set_state(study, "paused")
    jobs_run()
    assert market.changes == ["PAUSE"]


def test_a_researchers_pause_is_left_alone_after_many_have_left(client, load_study, market):
    load_study(**CHECKED, recruitment=REFILL)
    takes_part(client, market)
    for _ in range(4):
        market.note(market.recruit(), "RETURNED")
    jobs_run()
    market.status = "PAUSED"
    for _ in range(2):
        jobs_run()
    assert not market.changes


def test_a_researchers_pause_is_left_alone_when_those_under_way_take_the_last_places(
    client, load_study, market
):
    load_study(**CHECKED, recruitment=REFILL)
    people = {name: from_prolific(client, name) for name in [market.recruit() for _ in range(4)]}
    jobs_run()
    market.status = "PAUSED"
    jobs_run()
    for name, person in people.items():
        person.complete(lambda step: 1)
        market.note(name, "AWAITING REVIEW", "DONE")
        jobs_run()
    assert not market.changes


@pytest.mark.parametrize("last_is", ["under way", "just come", "under way and polled"])
def test_a_researchers_pause_between_two_polls_is_not_taken_for_filling(
    client, load_study, market, admin_client, last_is
):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(3):
        takes_part(client, market)
    jobs_run()
    name = market.recruit()
    last = None if last_is == "just come" else from_prolific(client, name)
    if last_is == "under way and polled":
        jobs_run()
    market.status = "PAUSED"
    (last or from_prolific(client, name)).complete(lambda step: 1)
    market.note(name, "AWAITING REVIEW", "DONE")
    for _ in range(2):
        jobs_run()
    assert not market.changes and "Florp will not restart it by itself" in admin_client.get(PAGE).text
    admin_client.post(f"{PAGE}refill/", {"total": 5})
    takes_part(client, market, careless=True)
    jobs_run()
    assert market.changes == [5, "START", "PAUSE", 6, "START"]


def test_a_researchers_pause_after_a_start_whose_reply_was_lost_is_left_alone(filled, market):
    market.loses_reply = lambda method, path: "transition" in path
    filled(REFILL)
    market.status = "PAUSED"
    for _ in range(2):
        jobs_run()
    assert market.changes == ["PAUSE", 6, "START"]


def test_the_last_finisher_gets_their_code_while_prolific_is_silent(client, load_study, market, admin_client):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(3):
        takes_part(client, market)
        jobs_run()
    market.mishaps.append(SILENCE)
    takes_part(client, market, careless=True)
    jobs_run()
    assert not market.changes and "Florp will not restart it by itself" in admin_client.get(PAGE).text


def test_a_claim_by_someone_who_never_came_does_not_stall_the_refill(client, load_study, market):
    load_study(**CHECKED, recruitment=REFILL)
    market.note(market.recruit(), "AWAITING REVIEW")
    for _ in range(3):
        takes_part(client, market)
        jobs_run()
    assert market.changes == ["PAUSE", 5, "START"]


def test_a_study_that_filled_and_lost_someone_between_two_polls_is_started_again(client, load_study, market):
    load_study(**CHECKED, recruitment=REFILL)
    takes_part(client, market)
    market.note(market.recruit(), "RETURNED")
    jobs_run()
    for _ in range(3):
        takes_part(client, market)
    market.note("p1", "REJECTED")
    for _ in range(2):
        jobs_run()
    assert market.changes == ["PAUSE", "START"]


def test_a_study_that_fills_in_the_middle_of_a_poll_is_refilled(client, load_study, market):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(3):
        takes_part(client, market)
    last = from_prolific(client, name := market.recruit())
    jobs_run()
    last.complete(lambda step: 1)

    def submit_once_listed(method, path):
        if path == STUDY:
            market.submissions[f"s-{name}"]["status"], market.status = "AWAITING REVIEW", "PAUSED"
            market.loses_reply = lambda method, path: False

    market.loses_reply = submit_once_listed
    for _ in range(2):
        jobs_run()
    assert market.changes == ["PAUSE", 5, "START"]


def test_another_studys_places_are_never_raised(filled, market):
    market.address = "https://lab.example/s/another/"
    filled(REFILL)
    assert not market.changes


def test_only_someone_who_may_pay_turns_it_on_or_raises_its_limit(load_study, member, tmp_path):
    def edit(**keys):
        design = read_design(write_study(tmp_path / "edited", **keys))
        publishing_as_user.update(editor, study, design, revision=Study.objects.get(pk=study.pk).revision)

    study = load_study(recruitment=PROLIFIC)
    editor = member(study, "editor").user
    with pytest.raises(InvalidDeclaration, match="spends money"):
        edit(recruitment=REFILL)
    load_study(recruitment=REFILL)
    edit(recruitment=REFILL, max_participants=6)
    with pytest.raises(InvalidDeclaration, match="spends money"):
        edit(recruitment=REFILL, max_participants=7)


def test_two_who_finish_the_last_places_at_once_pause_it_once(client, load_study, market, monkeypatch):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(2):
        takes_part(client, market)
    people = {name: from_prolific(client, name) for name in [market.recruit() for _ in range(2)]}
    jobs_run()
    with monkeypatch.context() as patch:
        patch.setattr(answering, "pause_before_it_fills", lambda study: None)
        for person in people.values():
            person.complete(lambda step: 1)
    read, reads = refilling.read_project, []

    def read_as_the_other_pauses(*arguments):
        reads.append(project := read(*arguments))
        if len(reads) == 1:
            refilling.pause_before_it_fills(Study.objects.get())
        return project

    monkeypatch.setattr(refilling, "read_project", read_as_the_other_pauses)
    refilling.pause_before_it_fills(Study.objects.get())
    for name, person in people.items():
        assert person.finish().json()["code"] == "DONE"
        market.note(name, "AWAITING REVIEW", "DONE")
    jobs_run()
    assert market.changes == ["PAUSE", 6, "START"]


@pytest.mark.parametrize("who", ["p1", "p4"])
def test_a_return_just_after_florps_pause_restarts_the_study_with_no_new_place(
    client, load_study, market, who
):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(3):
        takes_part(client, market)
    jobs_run()
    from_prolific(client, market.recruit()).complete()
    market.note(who, "RETURNED")
    for _ in range(2):
        jobs_run()
    assert market.changes == ["PAUSE", "START"]


@pytest.mark.parametrize(
    "mishaps", [[(500, {})] * 4, [(401, {})] * 4, [None, (400, "<html>")], [None, (503, {})]]
)
def test_the_last_finisher_gets_their_code_and_holds_no_lock_when_prolific_fails(
    client, load_study, market, monkeypatch, mishaps
):
    load_study(**CHECKED, recruitment=REFILL)
    for _ in range(3):
        takes_part(client, market)
    jobs_run()
    last, call, depths = from_prolific(client, market.recruit()), http_calls.call, set()
    monkeypatch.setattr(
        http_calls, "call", lambda *each: depths.add(len(connection.atomic_blocks)) or call(*each)
    )
    market.mishaps += mishaps
    assert last.complete()["code"] == "DONE"
    assert not market.mishaps and depths == {len(connection.atomic_blocks)}
