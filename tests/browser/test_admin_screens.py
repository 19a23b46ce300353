"""A newcomer builds trials of screens in the editor, and never sees YAML."""

import re

import pytest
from playwright.sync_api import expect

from experiments.spec.files.examples import example_files
from tests.analysis.formats.test_tables import workbook
from tests.browser.designing import press, researchers, saved, stored, upload  # noqa: F401
from tests.browser.workplace import LAPTOP, check_page
from tests.studies import Person

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
WORDS = [
    ("NURSE", "doctor", "carpet"),
    ("BREAD", "butter", "engine"),
    ("MOON", "star", "desk"),
    ("LION", "tiger", "spoon"),
]
UNTIDY = workbook(
    [
        ["Item No ", "Prime type", "Prime word", "TARGET", "Lexicality", "SOA", "Notes"],
        *(
            [number, kind, prime, target, "Word", soa, "ask about frequency" if number == 2 else None]
            for number, (target, *primes) in enumerate(WORDS, 1)
            for kind, prime, soa in zip(("related", "unrelated"), primes, (50, 67), strict=True)
        ),
    ],
    [
        ["Prime word", "TARGET", "Lexicality", "SOA"],
        ["cup", "BLICKET", "Nonword", 50],
        ["owl", "DAX", "Nonword", 50],
    ],
)


@pytest.fixture
def begin(server, researchers):  # noqa: F811
    pages = []

    def begin(start):
        pages.append(page := researchers("screen-designer").new_page())
        page.goto(f"{server.url}/admin/new/")
        press(page, start)
        page.wait_for_url("**/drafts/**")
        return page

    yield begin
    for page in pages:
        page.close()


def screen(page, number, *, opened=True):
    entry = page.get_by_role("listitem", name=f"Screen {number}", exact=True)
    if opened and entry.locator("details").first.get_attribute("open") is None:
        entry.locator("summary").first.click()
    return entry


def block(page):
    saved(page)
    return stored(page)[0]["blocks"][-1]


def shown(page):
    return page.frame_locator("#preview").locator("body")


def check_both_widths(page, name):
    check_page(page, name)
    page.set_viewport_size({"width": 360, "height": 740})
    check_page(page, f"{name}-narrow")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size(LAPTOP["viewport"])


def open_as(page, title):
    press(page, "2. Pages")
    page.get_by_label("Title").fill(title)
    press(page, "5. Review")
    saved(page)
    press(page, "Open the study")
    expect(page.get_by_role("heading", level=1)).to_have_text(title)


def test_an_untidy_workbook_becomes_an_open_primed_lexical_decision(begin, server):
    page = begin("Primed lexical decision")
    upload(page, "Upload a table: Items", "My priming.xlsx", UNTIDY)
    page.get_by_label("Sheet: Items").select_option("S1")
    for column, role in {"Prime type": "factor", "Prime word": "2.shown", "TARGET": "4.text"}.items():
        expect(page.get_by_label(f"Role of {column}")).to_have_value(role)
    page.get_by_label("Role of Lexicality").select_option(label="Screen 4: Right answer")
    page.get_by_label("Or a sheet of My-priming.xlsx: Fillers").select_option("S2")

    prime = screen(page, 2)
    prime.get_by_label("Time on screen: a number or a column").select_option("SOA")
    expect(prime.locator("summary").first).to_have_text("2. Shows “{Prime word}” for the time in SOA")
    expect(prime.get_by_label("Key to go on")).to_have_count(0)
    press(page, "Preview screen 2")
    expect(page.get_by_text("Screen 2 alone")).to_be_visible()
    expect(shown(page).locator(".stimulus")).to_have_text(re.compile("^[a-z]+$"))

    decision = screen(page, 4)
    for keys, fault in [("f, f", "is there twice"), ("f", "has 2 here")]:
        decision.get_by_label("Keys").fill(keys)
        expect(decision.locator(".fault")).to_contain_text(fault)
        expect(decision.get_by_label("Keys")).to_have_attribute("aria-invalid", "true")
    check_page(page, "screens-fault")
    decision.get_by_label("Keys").fill("d k")
    decision.get_by_label("Say if the answer was right").check()

    press(page, "Duplicate screen 3")
    screen(page, 4).get_by_label("Time for the pause", exact=True).fill("900")
    press(page, "Move screen 4 down")
    expect(screen(page, 5, opened=False).get_by_label("Time for the pause", exact=True)).to_be_visible()
    press(page, "Remove screen 3")
    press(page, "Add a screen: Several questions")
    press(page, "Add a question")
    saved(page)
    expect(page.locator(".fault")).to_have_count(0)
    check_both_widths(page, "screens-several")
    press(page, "Remove screen 5")
    open_as(page, "My priming")

    with server.client() as api:
        trials = Person(api, "my-priming").trials
    assert len(trials) == 6
    for cross, prime, decision, pause in (each["screens"] for each in trials):
        assert (cross["fixation"], pause["pause"], decision["keys"]) == (500, 900, ["d", "k"])
        assert prime["duration"] in (50, 67) and prime["show"]["text"].islower()
        assert decision["questions"][0]["right"] in (["Word"], ["Nonword"])

    page.get_by_role("link", name="Design", exact=True).click()
    screen(page, 1).get_by_label("Time for the cross", exact=True).fill("750")
    press(page, "5. Review")
    expect(page.get_by_role("row", name="main › Screen 1 › Time for the cross 500 ms 750 ms")).to_be_visible()


def test_a_table_and_its_pictures_become_an_open_picture_choice(begin, server):
    page = begin("Picture choice")
    pictures = [content for name, content in example_files("picture_choice").items() if name.endswith(".png")]
    rows = [
        [f"Satz <b>{n}</b> steht hier.", f"Bild {n}a.png", f"Bild {n}b.png", f"Bild {n}b.png"] for n in (1, 2)
    ]
    upload(
        page,
        "Upload a table: Items",
        "Bilder.xlsx",
        workbook([["Satz", "Links", "Rechts", "Correct"], *rows]),
    )
    expect(page.get_by_text("holds the tag <b>")).to_be_visible()
    check_page(page, "pictures-tags")
    page.get_by_label("Role of Satz").select_option(label="Text")
    press(page, "Format the text")
    expect(page.get_by_text("Bild 1a.png is not among").first).to_be_visible()
    names = [name for row in rows for name in row[1:3]]
    files = [
        {"name": name, "mimeType": "image/png", "buffer": png}
        for name, png in zip(names, pictures, strict=False)
    ]
    page.get_by_label("Add the files: Items").set_input_files(files)
    expect(shown(page).locator("img")).to_have_count(2)
    check_both_widths(page, "pictures-ready")

    before = block(page)
    press(page, "Turn into screens")
    press(page, "Add a screen: Something shown")
    screen(page, 2).get_by_label("Picture", exact=True).select_option("Bild 1a.png")
    screen(page, 2).get_by_label("Time on screen", exact=True).fill("300")
    press(page, "Move screen 2 up")
    assert block(page)["trial"] == [
        {"show": {"picture": "Bild 1a.png"}, "duration": "300"},
        {"task": "forced_choice", "options": before["options"]},
    ]
    open_as(page, "Bilder")
    with server.client() as api:
        question = Person(api, "bilder").trials[0]["screens"][1]["questions"][0]
    assert len(question["choices"]) == 2 and before["options"]["answer"] == "Correct"


def test_names_groups_devices_and_a_slider_screener_have_controls(begin):
    page = begin("Rating scale")
    rows = "".join(f"{n},{group},{{name}} saw film {n} as a {group}.,x,y\n" for n in "12" for group in "ab")
    upload(page, "Upload a table: Items", "items.csv", f"item,group,sentence,one,two\n{rows}".encode())
    page.get_by_label("Role of group").select_option(label="Factor between participants")
    page.get_by_text("Checks, practice, order and more").click()
    press(page, "Add this name")
    upload(page, "Upload a table: {name}", "names.csv", b"name\nAda\nBo\n")
    expect(shown(page)).to_contain_text(re.compile("(Ada|Bo) saw film"))
    shuffle = page.get_by_role("group", name="Columns that change places")
    shuffle.get_by_role("button", name="Add a group").click()
    for column in ("one", "two"):
        shuffle.get_by_label(column, exact=True).check()
    check_page(page, "screens-draw")
    found = block(page)
    assert (found["draw"], found["shuffle"]) == ({"name": "names.csv"}, [["one", "two"]])
    assert found["lists"] == {"item": "item", "between_participants": ["group"]}

    press(page, "2. Pages")
    press(page, "Add a questionnaire")
    page.get_by_label("Name", exact=True).locator("visible=true").first.fill("awake")
    page.get_by_label("Type").select_option("Slider")
    page.get_by_label("Prompt").fill("How awake are you?")
    page.get_by_label("Answers that pass").fill("40..100")
    expect(shown(page).get_by_role("slider")).to_be_visible()
    check_page(page, "screens-questionnaire")
    press(page, "3. Participants")
    page.get_by_label("desktop").check()
    saved(page)
    definition = stored(page)[0]
    slider = {
        "task": "slider",
        "name": "awake",
        "options": {"prompt": "How awake are you?"},
        "accept": ["40..100"],
    }
    assert (definition["devices"], definition["blocks"][2]["questions"]) == (["desktop"], [slider])


def test_one_editor_moves_screens_while_another_types_in_one(begin):
    ann = begin("Example: Primed lexical decision")
    bo = ann.context.new_page()
    bo.goto(ann.url)
    time = screen(bo, 3).get_by_label("Time for the pause", exact=True)
    press(ann, "Remove screen 1")
    saved(ann)
    time.fill("70")
    expect(bo.get_by_text("has been editing this study too")).to_be_visible()
    bo.keyboard.type("0")
    assert block(bo)["trial"][:2] == [{"show": {"text": "{prime}"}, "duration": "200"}, {"pause": "700"}]
    bo.close()


def test_two_tasks_are_mixed(begin):
    page = begin("Example: Listening")
    press(page, "Add another task")
    upload(page, "Upload a table: Items", "read.csv", b"sentence\nThis one is read in silence.\n")
    press(page, "2. Pages")
    mixing = page.get_by_role("group", name="Tasks whose trials are mixed")
    mixing.get_by_role("button", name="Add a group").click()
    for name in ("main", "task"):
        mixing.get_by_label(name, exact=True).check()
    saved(page)
    expect(page.locator(".fault")).to_have_count(0)
    assert stored(page)[0]["interleave"] == [["main", "task"]]
