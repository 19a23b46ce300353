"""No answer is lost, doubled or kept waiting, whatever happens to the connection or the tab."""

import pytest
from playwright.sync_api import expect

from annotation_site.gateway.bodies import ALWAYS_TAKEN, MEGABYTE
from tests.browser.participant import ANSWERS, QUICK_RETRIES
from tests.paths import needs_shared
from tests.studies import MAIN, write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.database]

NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked') }})"
# For a test that a heartbeat would disturb, on a machine so slow that one falls due.
NO_HEARTBEAT = "setInterval = () => {}"


@needs_shared
def test_islands_by_keyboard_on_a_phone_with_a_reload_and_a_spell_offline(visit):
    person = visit("islands", "?PROLIFIC_PID=5f0000000000000000000001").starts()
    ratings = [number % 7 + 1 for number in range(48)]
    person.sees("Taking part")
    person.presses("Tab", "Enter")
    person.sees("What to do")
    person.presses("Enter")
    seen = person.rates(*ratings[:15])

    interrupted = person.stimulus
    person.page.reload()
    person.is_at(16, 48)
    assert person.stimulus == interrupted
    seen += person.rates(*ratings[15:25])

    person.page.context.set_offline(True)
    seen += person.rates(*ratings[25:40])
    person.sees("No connection")
    person.page.context.set_offline(False)
    seen += person.rates(*ratings[40:])
    person.page.wait_for_url("https://app.prolific.com/submissions/complete?cc=C1ISLAND")
    person.page.go_back()
    person.sees("C1ISLAND")

    rows = person.rows
    assert [(row["sentence"], int(row["response"])) for row in rows] == list(zip(seen, ratings, strict=True))
    assert len({row["item"] for row in rows}) == 48
    assert {(row["list"], row["status"]) for row in rows} == {("1", "completed")}
    assert all(float(row["rt_ms"]) >= 0 and row["answered_at"] for row in rows)
    cells = [(row["structure"], row["gap"]) for row in rows if row["kind"] == "target"]
    assert [cells.count(cell) for cell in set(cells)] == [6, 6, 6, 6]


@pytest.mark.parametrize("script", ["", NO_STORAGE], ids=["with storage", "with storage blocked"])
def test_the_queue_survives_a_reload_and_the_code_waits_for_it(visit, script):
    person = visit("short", script=QUICK_RETRIES + script).starts()
    person.page.route(ANSWERS, lambda route: route.abort())
    person.rates(1, 2)
    third = person.stimulus
    person.page.reload()
    person.is_at(3, 4)
    assert person.rates(3, 4)[0] == third

    person.sees("Saving your answers")
    assert "SHORT1" not in person.page.content()
    assert person.rows == []
    person.page.unroute(ANSWERS)
    person.sees("SHORT1")
    assert person.responses() == ["1", "2", "3", "4"]


def test_answers_left_in_a_closed_tab_are_sent_by_the_next(visit):
    first = visit("short").starts()
    first.page.route(ANSWERS, lambda route: route.abort())
    first.rates(7, 6, 5, 4)
    first.page.close()
    assert visit("short", beside=first).responses() == ["7", "6", "5", "4"]


def test_trials_do_not_wait_for_a_server_that_is_silent(visit):
    person, held = visit("short").starts(), []
    person.page.route(ANSWERS, lambda route: held.append(route))
    with person.page.expect_request(ANSWERS):
        assert len(set(person.rates(1, 2, 3))) == 3
    person.is_at(4, 4)
    assert held
    assert person.rows == []


def test_a_lost_reply_and_a_hotel_s_login_page_are_both_tried_again(visit):
    person = visit("short", script=QUICK_RETRIES).starts()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    mishaps = [lose_the_reply, lambda route: route.fulfill(body="<h1>Log in to the Wi-Fi</h1>")]
    person.page.route(ANSWERS, lambda route: mishaps.pop(0)(route) if mishaps else route.continue_())
    person.rates(2, 4, 6, 1)
    assert person.responses() == ["2", "4", "6", "1"]
    assert not mishaps


def test_a_second_tab_shares_the_participation_and_the_first_answer_stands(visit):
    first = visit("short").starts()
    second = visit("short", beside=first, script=NO_HEARTBEAT)
    second.is_at(1, 4)
    first.rates(1, 2, 3, 4)
    first.sees("SHORT1")
    second.rates(7)
    assert second.responses() == ["1", "2", "3", "4"]


def test_a_recruiter_s_id_resumes_on_another_device(visit):
    link = "?PROLIFIC_PID=5f0000000000000000000002"
    first = visit("recruited", link).starts()
    first.clicks("I agree to take part")
    first.page.get_by_label("Yes").check()
    first.clicks("Continue")
    first.sees("What to do")
    number = first.participation["participation"]

    second = visit("recruited", link).starts()
    second.sees("What to do")
    assert second.participation["participation"] == number


def test_an_answer_that_the_server_rejects_is_asked_again(visit):
    person = visit("short", script=NO_HEARTBEAT).starts()
    spoilt = {"answers": [{"position": 1, "response": 99}]}
    person.page.route(ANSWERS, lambda route: route.continue_(post_data=spoilt), times=1)
    with person.page.expect_response(ANSWERS) as refusal:
        (sentence,) = person.rates(1)
    refusal.value.finished()
    person.page.wait_for_function("() => !Object.keys(localStorage).some((name) => name.endsWith(':1'))")
    person.rates(2)
    person.sees("Please answer this one again")
    assert person.rates(5, 3, 4)[0] == sentence
    assert person.responses() == ["5", "2", "3", "4"]


def test_long_answers_wait_offline_and_one_too_long_to_send_is_given_back(server, visit, tmp_path):
    def form(name, count):
        asked = {"text": "Why?", "type": "text", "long": True, "required": False}
        return {"name": name, "questions": [asked | {"name": f"{name}{each}"} for each in range(count)]}

    blocks = [form("a", 1), form("b", 1), form("c", 1), form("d", 36), MAIN]
    server.run("load", write_study(tmp_path / "essays", slug="essays", blocks=blocks), "--open")
    person, essay, sizes = visit("essays").starts(), "語" * 10_000, []
    boxes = person.page.locator("textarea")
    write = """(boxes, text) => boxes.forEach((box) => {
      box.value = text;
      box.dispatchEvent(new Event("input", {bubbles: true}));
    })"""
    boxes.first.wait_for()
    person.page.context.set_offline(True)
    for _ in range(4):
        expect(boxes.first).to_have_value("")
        boxes.evaluate_all(write, essay)
        person.clicks("Continue")
    person.page.on("request", lambda request: sizes.append(len(request.post_data_buffer or b"")))
    person.page.context.set_offline(False)
    person.page.wait_for_function("() => !Object.keys(localStorage).some((name) => name.endsWith(':4'))")
    assert all(size <= ALWAYS_TAKEN or size > MEGABYTE for size in sizes)
    person.rates(4)
    person.sees("at most 1 MB")
    expect(boxes.last).to_have_value(essay)
    for box in boxes.all()[-3:]:
        box.fill("Less.")
    person.clicks("Continue")
    person.page.wait_for_function("() => !Object.keys(localStorage).some((name) => /:4(:note)?$/.test(name))")
