"""A study with a screener, practice, checks and a Prolific redirect, to each of its endings."""

import pytest

from tests.browser.accessibility import check_screen
from tests.browser.participant import ANSWERS

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

# Skips the pause in which a person reads their code.
HURRY = "{ const later = setTimeout; setTimeout = (work, ms) => later(work, ms === 3000 ? 100 : ms) }"


def answer_screener(person, answer):
    person.clicks("I agree to take part")
    person.page.get_by_label(answer, exact=True).check()
    person.clicks("Continue")


def reach_practice(person):
    answer_screener(person, "Yes")
    person.sees("What to do")
    person.clicks("Continue")
    person.sees("Practice 1 of 1")


def is_sent_back_with(person, code):
    """And the Back button shows the code again."""
    person.page.wait_for_url(f"https://app.prolific.com/submissions/complete?cc={code}")
    person.page.go_back()
    person.sees(code)
    assert person.page.get_by_role("link", name="Return to app.prolific.com").is_visible()
    assert person.page.get_by_text("Taking you back").count() == 0
    check_screen(person)


@pytest.mark.parametrize(("rating", "verdict", "correct"), [(1, "Correct", "1"), (5, "Not quite", "0")])
def test_whoever_finishes_gets_the_code_however_they_did(visit, rating, verdict, correct):
    person = visit("recruited", f"?PROLIFIC_PID=5f000000000000000000001{rating}", script=HURRY).starts()
    reach_practice(person)
    person.rates(rating)
    person.sees(verdict)
    person.sees("The words are out of order.")
    check_screen(person)
    person.presses("Enter")

    screens = set()
    for number in (1, 2, 3):
        person.is_at(number, 3)
        screens.add(person.page.locator("main").inner_html().replace(person.stimulus, ""))
        person.rates(6 - rating)
    assert len(screens) == 1, "A check must look like any other trial."
    is_sent_back_with(person, "ALLDONE")
    assert {row["kind"]: row["correct"] for row in person.rows if row["sentence"]} == {
        "practice": correct,
        "check": correct,
        "target": "",
    }
    assert person.participation["status"] == "completed"


def test_screened_out(visit):
    person = visit("recruited", "?PROLIFIC_PID=5f0000000000000000000020", script=HURRY).starts()
    answer_screener(person, "No")
    is_sent_back_with(person, "SCREENED")
    person.sees("looking for a different group of people")
    assert [(row["response"], row["status"]) for row in person.rows] == [("No", "screened_out")]


def test_declined(visit):
    person = visit("recruited", "?PROLIFIC_PID=5f0000000000000000000021", script=HURRY).starts()
    check_screen(person)
    person.clicks("I do not agree", "Yes, leave the study")
    is_sent_back_with(person, "DECLINED")
    person.sees("You have chosen not to take part.")
    assert (person.participation["status"], person.rows) == ("declined", [])


def test_a_return_on_the_recruiter_s_site_ends_the_study(visit, server):
    person = visit("short").starts()
    script = (
        "from experiments.models.participation import Participation\n"
        "Participation.objects.filter(pk=Participation.objects.latest('pk').pk).update(status='returned')"
    )
    person.page.route(ANSWERS, lambda route: route.abort())
    person.rates(1, 2)
    server.run("manage", "shell", "-v0", "-c", script)
    person.page.unroute(ANSWERS)
    person.sees("You have left this study")
    assert "SHORT1" not in person.page.content()
    assert [row["response"] for row in person.rows] == ["1", "2"]
    check_screen(person)


def test_someone_who_may_take_two_lists_is_offered_the_second(visit):
    person = visit("rounds", "?id=someone").starts()
    another = person.page.get_by_role("link", name="Take another set of questions")
    first = person.rates(1)
    another.click()
    assert person.starts().rates(2) != first
    assert person.responses() == ["2"]
    assert another.count() == 0


def test_practice_goes_on_without_feedback_when_there_is_no_connection(visit):
    person = visit("recruited").starts()
    reach_practice(person)
    person.page.route(ANSWERS, lambda route: route.abort())
    person.rates(1)
    person.is_at(1, 3)


def test_the_code_can_be_copied(visit):
    person = visit("short").starts()
    person.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    person.rates(1, 2, 3, 4)
    person.clicks("Copy code")
    person.sees("Copied")
    assert person.page.evaluate("navigator.clipboard.readText()") == "SHORT1"
