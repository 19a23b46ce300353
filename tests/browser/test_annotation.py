"""SNACS by keyboard alone: two annotators, an adjudicator, and the corpus that comes out."""

import pytest
from playwright.sync_api import expect

from analysis.snacs.corpus_files.parsing import read_corpus
from experiments.spec.files.examples import copy_example
from tests.browser.chromium import PHONE, load_studies
from tests.browser.participant import ANSWERS, PATIENCE_MS
from tests.browser.workplace import LAPTOP, check_page, sign_in_link
from tests.experiments.operations.annotation.studies import BLOCK
from tests.studies import MAIN, write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)

CORPUS = (
    "document,tokens,targets\n"
    + "".join(f"walks,On day {n} we walked to the mill with Ann .,1; 6; 9\n" for n in range(1, 7))
    + "walks,It was as cold as ice .,3; 5\n"
    + "walks,Snow lay <b>on</b> it and they gave up .,9\n"
)
LONG = "tokens,targets\n" + "".join(f"Sentence {n} is on the list .,4\n" for n in range(1, 121))
GUIDES = {"how.md": "Rate with care.", "rest.md": "Have a rest."}
GUIDED = [
    {"name": "how", "page": "how.md"},
    MAIN | {"annotation": True, "fillers": None, "order": {"break_every": 1, "break_page": "rest.md"}},
]


@pytest.fixture(scope="module")
def studies(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("annotation")
    copy_example("snacs", home / "training")
    folders = [
        home / "training",
        write_study(home / "a", {"sentences.csv": CORPUS}, slug="pair", blocks=[BLOCK]),
        write_study(home / "b", {"sentences.csv": LONG}, slug="long", blocks=[BLOCK]),
        write_study(home / "c", slug="ratings", blocks=[MAIN | {"annotation": True, "fillers": None}]),
        write_study(home / "d", GUIDES, slug="guided", blocks=GUIDED),
    ]
    load_studies(server, folders)


def labels(person):
    return person.page.locator(".given").all_text_contents()


def corpus(api, slug, query=""):
    content = api.get(f"studies/{slug}/corpus.conllulex{query}").content
    return [
        each.cells()["targets"].replace("p.", "") for each in read_corpus(content, "out.conllulex").sentences
    ]


def test_two_annotate_twenty_targets_and_a_third_adjudicates(enter, api, server, browser):
    one, other = enter("pair", "A1"), enter("pair", "A2")
    for person in (one, other):
        person.is_at(1, 8)
        person.types("time\ngoal\nanc\n")
        person.is_at(2, 8)
        # From here on, each lemma's usual label leads.
        person.types("\n" * 12)
        person.is_at(6, 8)
    one.types("\n\n\n")
    other.types("1dir goal\n#She may only be a guide.\n!rec\nrec\n")
    expect(other.page.get_by_role("alert")).to_have_text("Recipient cannot be a function. Choose another.")
    check_page(other.page, "snacs-editor")
    other.presses("Escape", "Escape")
    other.types("\n")
    for person in (one, other):
        person.is_at(7, 8)
        person.types("=3 5\n")
        expect(person.page.locator(".current b")).to_have_text(["as", "as"])
        person.types("cr\n")
        person.is_at(8, 8)
    one.types("-\n+3\nloc\n")
    other.types("-\n+3 4\n/\n*")
    check_page(other.page, "snacs-hierarchy")
    other.types("loc\n-\n\n")
    for person in (one, other):
        person.sees("You have done them all")
    one.presses("ArrowLeft")
    one.is_at(8, 8)
    assert labels(one) == ["Locus"]
    one.types("@1\n")
    one.is_at(1, 8)
    one.types("st\n@8\n")
    one.is_at(8, 8)
    one.presses("ArrowRight")
    one.sees("You have done them all")
    one.presses("Enter", "Tab", "Enter")
    one.sees("all your answers are saved")

    page = browser.new_context(**LAPTOP).new_page()
    page.goto(sign_in_link(server, "adjudicator", superuser=True))
    page.goto(f"{server.url}/admin/studies/pair/annotation/")
    check_page(page, "annotation-tab")
    page.get_by_role("button", name="Accept the 18 unanimous").press("Enter")
    page.get_by_role("link", name="Adjudicate", exact=True).press("Enter")
    judge = type(one)(page, "pair")
    judge.sees("Disputed 1 of 3")
    judge.presses("2")
    judge.sees("Disputed 2 of 3")
    judge.presses("o")
    page.locator("#box").wait_for()
    page.keyboard.type("goal loc\n")
    judge.sees("She may only be a guide.")
    check_page(page, "adjudication")
    judge.presses("1")
    judge.sees("Every decision is saved.")
    page.context.close()
    usual = "1=Time; 6=Goal; 9=Ancillary"
    ending = ["1=Time; 6=Goal>Locus; 9=Ancillary", "3 5=ComparisonRef", "3=Locus"]
    assert corpus(api, "pair") == [usual] * 5 + ending
    assert corpus(api, "pair", "?annotator=A1")[0] == "1=StartTime; 6=Goal; 9=Ancillary"


def test_training_on_a_phone_gives_feedback(enter):
    person = enter("training", "A1", PHONE)
    person.clicks("I agree to take part", "Continue")
    person.sees("Practice 1 of 3")
    person.types("dur")
    check_page(person.page, "snacs-phone")
    person.page.get_by_role("option", name="Duration").tap()
    person.sees("“at” (4) is Time, not Duration.")
    check_page(person.page, "snacs-feedback")


def test_revisions_outlast_a_lost_connection_and_a_reload_in_any_batch(enter, api):
    person = enter("long", "A1")
    person.is_at(1, 120)
    person.types("loc\n@110\n")
    person.is_at(110, 120)
    person.sees("All saved")
    person.page.route(ANSWERS, lambda route: route.abort())
    person.types("goal\n")
    person.is_at(111, 120)
    person.types("@1\n")
    person.is_at(1, 120)
    person.types("path\n")
    person.sees("2 answers still to send")
    person.page.unroute(ANSWERS)
    person.page.reload()
    person.is_at(2, 120)
    person.sees("All saved")
    written = corpus(api, "long", "?annotator=A1")
    assert (written[0], written[109]) == ("4=Path", "4=Goal")


def test_an_answer_that_another_device_overtook_is_pointed_out(enter):
    here, there = enter("long", "A2"), enter("long", "A2")
    there.is_at(1, 120)
    there.types("loc\n")
    there.is_at(2, 120)
    there.sees("All saved")
    here.types("goal\n")
    here.sees("Number 1 was changed in another tab or on another device")
    here.presses("PageUp")
    here.is_at(1, 120)
    assert labels(here) == ["Locus"]
    here.types("+1\n")
    here.presses("PageDown")
    here.sees("Your change here is not finished")


def test_a_rating_can_be_revised_where_the_block_is_annotation(enter):
    person = enter("ratings", "A1")
    person.is_at(1, 4)
    person.presses("2", "PageUp")
    person.sees("Your answer: 2")
    person.presses("6", "PageDown", "3", "3")
    person.sees("You passed over 1 item")
    assert [(row["response"], row["revision"]) for row in person.rows] == [("6", "1"), ("3", "0"), ("3", "0")]


@pytest.mark.parametrize(("name", "keys"), [("A2", ["6"]), ("A3", ["6", "PageUp", "5"])])
def test_a_change_after_another_device_handed_in_is_not_called_saved(enter, name, keys):
    here, there = enter("ratings", name), enter("ratings", name)
    here.page.route(ANSWERS, lambda route: route.abort())
    here.is_at(1, 4)
    here.presses(*keys)
    there.is_at(1, 4)
    there.presses("2", "2", "2", "2")
    there.clicks("Hand in my work")
    there.sees("all your answers are saved")
    here.page.unroute(ANSWERS)
    here.sees("1 change from here could not be saved")
    assert [row["response"] for row in here.rows] == ["2"] * 4


def test_keys_typed_ahead_of_a_slow_batch_leave_the_last_sentence_alone(enter, api):
    person, held = enter("long", "A3"), []
    person.is_at(1, 120)
    person.types("loc\n@1\n")
    person.sees("All saved")
    person.page.clock.install()
    person.page.clock.pause_at(2**32)
    person.page.route("**/*batch=3", lambda route: held.append(route))
    with person.page.expect_request("**/*batch=3"):
        person.types("@110\ngoal\n")
    person.page.clock.resume()
    person.looks()
    held[0].continue_()
    person.is_at(110, 120)
    person.sees("All saved")
    assert corpus(api, "long", "?annotator=A3")[0] == "4=Locus"


def test_passing_over_a_stale_sentence_does_not_undo_another_device(enter, api):
    here = enter("long", "A4")
    here.is_at(1, 120)
    here.types("loc\n")
    here.sees("All saved")
    there = enter("long", "A4")
    there.is_at(2, 120)
    there.types("@1\ngoal\n")
    there.is_at(2, 120)
    there.sees("All saved")
    # After a minute, the page shows what it has while it fetches the batch again.
    here.page.clock.set_system_time(2**32)
    with here.page.expect_response("**/*batch=1") as refreshed:
        here.presses("PageUp")
    refreshed.value.finished()
    here.presses("Shift", "ArrowRight")
    here.is_at(2, 120)
    here.sees("All saved")
    assert corpus(api, "long", "?annotator=A4")[0] == "4=Goal"


def test_the_instructions_come_without_breaks_and_keys_do_not_reach_behind_them(enter):
    person = enter("guided", "A1")
    person.clicks("Continue")
    person.is_at(1, 4)
    person.presses("2")
    person.clicks("Continue")
    person.is_at(2, 4)
    person.button("Instructions").press("Enter")
    expect(person.page.locator("dialog .prose")).to_have_text("Rate with care.")
    person.presses("5", "PageUp", "Escape")
    person.is_at(2, 4)
    person.sees("All saved")
    assert [row["response"] for row in person.rows] == ["2"]
