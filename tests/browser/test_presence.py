"""Waiting for a place, keeping it, and being turned away."""

import pytest

from tests.browser.accessibility import check_screen
from tests.browser.participant import ANSWERS, QUICK_RETRIES
from tests.studies import Person

pytestmark = pytest.mark.xdist_group("browser")

MINUTE = 60_000


def set_hidden(person, hidden, at):
    """A headless tab is always visible, so this does what a browser would."""
    person.page.evaluate(
        """([hidden, at]) => {
          Date.now = () => at;
          Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        [hidden, at],
    )


def test_opening_the_link_takes_no_place_and_sets_no_cookie(visit, api):
    before = api.get("studies/short/participations").json()
    person = visit("short")
    person.sees("Start")
    assert api.get("studies/short/participations").json() == before
    person.starts()
    assert api.get("studies/short/participations").json() != before
    assert person.page.context.cookies() == []


def test_a_busy_study_starts_by_itself_when_a_place_comes_free(visit, api):
    holder, person = Person(api, "single"), visit("single", script=QUICK_RETRIES)
    person.clicks("Start")
    person.sees("Waiting for a place")
    check_screen(person)
    holder.finish(declined=True)
    person.is_at(1, 2)


def test_full_closed_and_other_refusals_are_explained(visit, api):
    Person(api, "capped").answer((1, 4)).raise_for_status()
    for person, message in [
        (visit("capped"), "This study is full"),
        (visit("rounds"), "This link does not say who you are."),
    ]:
        person.clicks("Start")
        person.sees(message)
        check_screen(person)


def test_someone_who_comes_back_to_no_room_is_told_unless_they_finished_offline(visit, server, api):
    script = (
        "from experiments.models.participation import Participation\n"
        "Participation.objects.filter(study__slug='budget').update(last_seen='2000-01-01T00:00Z')"
    )
    away, offline = (visit("budget", script=QUICK_RETRIES).starts() for _ in range(2))
    for person, ratings in ((away, [1]), (offline, [1, 2, 3, 4, 5, 6])):
        person.page.route(ANSWERS, lambda route: route.abort())
        person.rates(*ratings)
    server.run("manage", "shell", "-v0", "-c", script)
    for _ in range(2):
        Person(api, "budget").complete()
    for person, words in ((away, "Your place has been taken"), (offline, "BUDGET1")):
        person.page.unroute(ANSWERS)
        person.sees(words)
    check_screen(away)
    listed = api.get("studies/budget/participations").json()["participations"]
    assert [(each["answered"], each["over_budget"]) for each in listed[:2]] == [(1, False), (6, True)]


def test_the_heartbeat_goes_on_only_while_someone_is_there(visit):
    person = visit("short").starts()
    page = person.page
    page.clock.install(time=0)
    page.clock.pause_at(86_400)
    page.reload()
    person.is_at(1, 4)
    page.evaluate("() => { const real = fetch; window.sent = 0; fetch = (...all) => (sent++, real(...all)) }")

    page.clock.fast_forward(6 * MINUTE)
    page.clock.run_for(MINUTE)
    assert page.evaluate("sent") == 0

    with page.expect_response(ANSWERS) as beat:
        page.keyboard.press("Shift")
    assert beat.value.request.post_data_json["answers"] == []
    assert beat.value.json()["status"] == "started"
    page.clock.run_for(MINUTE)
    assert page.evaluate("sent") > 1


def test_time_away_is_recorded_for_trials_but_not_for_pages(visit):
    person = visit("hebrew").starts()
    set_hidden(person, True, at=1_000)
    set_hidden(person, False, at=61_000)
    person.clicks("Continue")
    set_hidden(person, True, at=70_000)
    set_hidden(person, False, at=72_500)
    person.rates(5)
    assert person.responses() == ["5"]
    assert float(person.rows[0]["away_ms"]) == 2500
