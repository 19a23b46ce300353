"""The editor shows what it has guessed about a table, and asks where it is unsure."""

import pytest
from playwright.sync_api import expect

from tests.analysis.formats.test_tables import workbook
from tests.browser.designing import press, researchers, saved, stored, upload  # noqa: F401
from tests.browser.workplace import check_page

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]


@pytest.fixture
def begin(server, researchers):  # noqa: F811
    page = researchers("guesser").new_page()

    def begin(task, table, name="items.csv"):
        page.goto(f"{server.url}/admin/new/")
        press(page, task)
        upload(page, "Upload a table: Items", name, table.encode() if isinstance(table, str) else table)
        expect(page.get_by_text(name, exact=True)).to_be_visible()
        saved(page)
        return page

    yield begin
    page.close()


def block(page):
    saved(page)
    return stored(page)[0]["blocks"][-1]


def choose(page, **roles):
    for column, role in roles.items():
        page.get_by_label(f"Role of {column}").select_option(label=role)


def shown(page):
    return page.frame_locator("#preview").locator("body")


def test_the_column_that_is_called_the_answer_is_the_key(begin):
    rows = "Kim ___ the film.,saw,heard,saw\nKim ___ the song.,saw,heard,heard\n"
    page = begin("Forced choice", f"sentence,target,competitor,correct answer\n{rows}")
    assert block(page)["options"]["answer"] == "correct answer"
    expect(page.get_by_label("Role of correct answer")).to_have_value("answer")
    choose(page, target="Choice, and the right one")
    assert block(page)["options"]["answer"] == "target"
    expect(page.get_by_label("Role of correct answer")).to_have_value("unused")


def test_one_misspelt_answer_is_a_fault_of_its_row(begin):
    rows = "".join(f"Kim ___ film {n}.,saw,heard,{key}\n" for n, key in enumerate(["saw", "Saw", "heard"]))
    page = begin("Forced choice", f"sentence,verb1,verb2,answer\n{rows}")
    expect(page.get_by_role("cell", name="Row 3: the answer 'Saw' is none of the choices")).to_be_visible()


def test_the_blank_is_shown_and_the_passage_above_it_is_confirmed(begin):
    row = "It had been a long evening at the cinema for them all.,Kim ___ the film.,saw,heard\n"
    page = begin("Forced choice", f"Passage,Sentence,Verb A,Verb B\n{row}")
    assert block(page)["options"]["text"] == "{Sentence}"
    check_page(page, "design-doubtful-role")
    press(page, "5. Review")
    expect(page.get_by_text("Choose the role of 'Passage'")).to_be_visible()
    expect(page.get_by_role("button", name="Open the study")).to_have_count(0)
    press(page, "Go to Stimuli")
    choose(page, Passage="Context")
    expect(shown(page)).to_contain_text("a long evening")
    expect(shown(page)).to_contain_text("the film")


def test_a_translation_is_not_what_people_see(begin):
    page = begin(
        "Rating scale", "Satz,Translation\nWer rief den Arzt an?,Who was it that phoned the doctor?\n"
    )
    assert block(page)["options"]["text"] == "{Satz}"
    page.reload()
    expect(page.get_by_label("Role of Satz")).to_have_attribute("aria-invalid", "true")
    choose(page, Satz="Text")
    expect(shown(page)).to_contain_text("Wer rief")
    assert "undecided" not in block(page)


@pytest.mark.parametrize(
    ("role", "triads"), [("Words, under this header", 4), ("Words, and this is the first", 10)]
)
def test_a_header_in_another_language_is_asked_about(begin, role, triads):
    page = begin("Triad", "Wort\ndenken\nwissen\nwollen\nsagen\n")
    expect(page.get_by_label("Role of Wort")).to_have_attribute("aria-invalid", "true")
    choose(page, Wort=role)
    expect(shown(page)).to_contain_text(f"1 of {triads}")


def test_item_and_factor_make_a_latin_square(begin):
    rows = "".join(
        f"{n},{case},Der Satz Nummer {n} im {case}.\n" for n in "1234" for case in ("Dativ", "Genitiv")
    )
    page = begin("Rating scale", f"Nr,Kasus,sentence\n{rows}")
    choose(page, Nr="Not used")
    assert "design" not in block(page)["lists"]
    choose(page, Nr="Item")
    assert block(page)["lists"] == {"design": "latin_square", "item": "Nr", "factors": ["Kasus"]}


ITEMS = [["item", "voice", "sentence"], *([n, v, f"Sentence {n} in the {v}."] for n in "12" for v in "ab")]
FILLERS = [["sentence"], *([f"This is filler number {n}."] for n in "123")]


def test_each_table_has_its_own_sheet(begin):
    content = workbook(ITEMS, FILLERS)
    page = begin("Rating scale", content, "materials.xlsx")
    upload(page, "Upload a table: Fillers", "materials.xlsx", content)
    expect(page.get_by_text("could each be the table")).to_be_visible()
    page.get_by_label("Sheet: Fillers").select_option("S1")
    expect(page.get_by_text("4 of the 4 fillers are among the items too")).to_be_visible()
    check_page(page, "design-sheets")
    page.get_by_label("Sheet: Fillers").select_option("S2")
    expect(shown(page)).to_contain_text("1 of 5")
    assert block(page)["fillers"]["sheet"] == "S2"


def test_a_wide_table_is_reshaped_by_one_click(begin):
    rows = "Who phoned the vet?,Who did the vet phone?\nWho saw the cook?,Who did the cook see?\n"
    page = begin("Rating scale", f"subject,object\n{rows}")
    check_page(page, "design-wide")
    press(page, "Reshape to a row for each")
    expect(page.get_by_text("Florp read 4 rows.")).to_be_visible()
    expect(shown(page)).to_contain_text("1 of 2")
    assert block(page)["items"]["wide"] == {"columns": ["subject", "object"], "into": "sentence"}
    expect(page.get_by_label("Role of condition")).to_have_value("factor")


def test_the_encoding_is_shown_and_can_be_changed(begin):
    page = begin("Rating scale", "sentence\nКто позвонил ветеринару?\n".encode("cp1251"))
    expect(page.get_by_role("cell", name="Кто позвонил ветеринару?")).to_be_visible()
    expect(page.get_by_text("Read as Windows-1251")).to_be_visible()
    page.get_by_label("Encoding: Items").select_option("Western European")
    expect(page.get_by_role("cell", name="Êòî")).to_be_visible()
