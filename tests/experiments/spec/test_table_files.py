import pytest

from experiments.spec.build.design import read_design
from experiments.spec.files.faults import FaultyStudy
from tests.analysis.formats.test_tables import workbook
from tests.studies import FILLERS, ITEMS, MAIN, files_in, write_study

WIDE = "subject,object\nWho phoned the vet?,Who did the vet phone?\nWho saw the cook?,Who did the cook see?\n"
SQUARE = {"lists": {"design": "latin_square", "factors": ["condition"]}, "fillers": None}


@pytest.fixture
def design(tmp_path):
    return lambda files, **keys: read_design(files_in(write_study(tmp_path, files, blocks=[MAIN | keys])))


def fault_of(design, files, **keys):
    with pytest.raises(FaultyStudy) as raised:
        design(files, **keys)
    (fault,) = raised.value.faults
    return fault.to_dict()


def book(*titles):
    def rename(book):
        for sheet, title in zip(book.worksheets, titles, strict=True):
            sheet.title = title

    sheets = ([line.split(",") for line in table.splitlines()] for table in (ITEMS, FILLERS))
    return {"all.xlsx": workbook(*sheets, change=rename)}


@pytest.mark.parametrize(
    ("titles", "fillers"), [(("Items", "Fillers"), "all.xlsx"), ("AB", {"file": "all.xlsx", "sheet": "B"})]
)
def test_items_and_fillers_come_from_their_own_sheets(design, titles, fillers):
    made = design(book(*titles), items="all.xlsx", fillers=fillers)
    assert made.stimuli == design({}).stimuli


def test_a_sheet_that_could_be_either_is_asked_for(design):
    fault = fault_of(design, book("A", "B"), items="all.xlsx", fillers="all.xlsx")
    assert (fault["code"], fault["path"][-1], fault["file"]) == ("which_sheet", "fillers", "all.xlsx")


def test_fillers_that_repeat_the_items_are_a_fault_and_one_among_many_a_warning(design):
    assert fault_of(design, {}, fillers="items.csv")["code"] == "fillers_repeat_items"
    made = design({"fillers.csv": f"{FILLERS}3,Sentence 1 in the active.\n"})
    assert [warning.code for warning in made.warnings] == ["fillers_repeat_items"]


def test_a_wide_table_is_offered_the_key_that_reshapes_it(design):
    fault = fault_of(design, {"items.csv": WIDE}, **SQUARE)
    assert "{file: items.csv, wide: {columns: [subject, object], into: sentence}}" in fault["message"]
    items = {"file": "items.csv", "wide": {"columns": ["Subject", "object"], "into": "sentence"}}
    made = design({"items.csv": WIDE}, items=items, **SQUARE)
    assert [(each.key, each.cells["sentence"]) for each in made.stimuli][1:3] == [
        ("main:1:object", "Who did the vet phone?"),
        ("main:2:Subject", "Who saw the cook?"),
    ]
    assert len(made.lists) == 2
    fault = fault_of(design, {"items.csv": WIDE.replace("Who saw the cook?", "")}, items=items, **SQUARE)
    assert (fault["file"], fault["rows"]) == ("items.csv", [3])


def test_a_table_names_its_own_encoding(design):
    files = {"fillers.csv": "sentence\nÇa\n".encode("mac_roman")}
    made = design(files, fillers={"file": "fillers.csv", "encoding": "mac_roman"})
    assert made.stimuli[-1].cells["sentence"] == "Ça"


def test_words_come_from_a_sheet(design):
    files = {"words.xlsx": workbook([["word"], ["x"], ["y"]], [["word"], ["run"], ["walk"], ["sing"]])}
    items = {"generate": "triads", "words": {"file": "words.xlsx", "sheet": "S2"}}
    made = design(files, task="triad", options={}, items=items, lists={}, fillers=None)
    assert set(made.stimuli[0].cells.values()) == {"1", "run", "walk", "sing"}


def test_a_fault_in_the_lists_has_its_file_and_rows(design):
    fault = fault_of(design, {"items.csv": ITEMS.replace("3,passive", "3,Passive")})
    assert (fault["code"], fault["file"], fault["rows"]) == ("respelled_level", "items.csv", [7])
