"""Files that other programs wrote, each of which was once misread without a word."""

import pandas as pd
import pytest

from analysis.formats.ibex.results import parse_ibex
from analysis.formats.tables import parse_table
from analysis.runner import run_analysis
from analysis.snacs.corpus_files.parsing import read_corpus
from tests.analysis.formats.ibex_files import (
    EVENT,
    HASH,
    HEADER,
    QUESTION,
    RECEIVED,
    cells,
    columns,
    convert,
    row,
    text,
    trial,
)
from tests.analysis.formats.test_tables import workbook, written

PENN = columns([*EVENT, "Comments"])
SENTENCES = {
    "cp1250": ["Kdo zavolal veterináři?", "Učitelka řekla, že děti přijdou později."],
    "cp1251": ["Кто позвонил ветеринару?", "Учительница сказала, что дети придут позже."],
    "cp1253": ["Ποιος τηλεφώνησε στον κτηνίατρο;", "Η δασκάλα είπε ότι τα παιδιά θα έρθουν αργότερα."],
    "cp1254": ["Veterineri kim aradı?", "Öğretmen çocukların daha sonra geleceğini söyledi."],
    "cp1255": ["מי התקשר לווטרינר?", "המורה אמרה שהילדים יבואו מאוחר יותר."],
    "cp1256": ["من اتصل بالطبيب البيطري؟", "قالت المعلمة إن الأطفال سيأتون لاحقا."],
    "shift_jis": ["誰が獣医に電話しましたか。", "先生は子供たちが後で来ると言った。"],
    "gbk": ["谁给兽医打了电话？", "老师说孩子们晚一点会来。"],
    "cp949": ["누가 수의사에게 전화했어요?", "선생님은 아이들이 나중에 온다고 말했다."],
    "cp1252": ["Wer hat den Tierarzt angerufen?", "Die Lehrerin sagte, dass die Schüler später kämen."],
}


def codes(table):
    return [warning.code for warning in table.attrs["warnings"]]


@pytest.mark.parametrize("glossed", [False, True], ids=["alone", "beside English"])
@pytest.mark.parametrize("encoding", SENTENCES)
def test_a_table_in_a_windows_encoding_reads_as_its_utf8_twin(encoding, glossed):
    glosses = ["Who phoned the vet?", "The teacher said that the children would come later."]
    rows = [
        [item, condition, sentence, gloss if glossed else ""]
        for item in range(1, 5)
        for condition, sentence, gloss in zip(
            ["question", "statement"], SENTENCES[encoding], glosses, strict=True
        )
    ]
    saved = written([["item", "condition", "sentence", "gloss"], *rows], ";", "\r\n")
    table, twin = (parse_table(saved.encode(each), "items.csv") for each in (encoding, "utf-8"))
    assert table.equals(twin)
    assert (codes(table), codes(twin)) == (["encoding_guessed"], [])
    assert table.attrs["encoding"] in table.attrs["warnings"][0]


@pytest.mark.parametrize(
    ("encoding", "sentences"),
    [
        *SENTENCES.items(),
        *((each, SENTENCES["gbk"]) for each in ("utf-8", "utf-16", "utf-16-le", "utf-16-be")),
        ("cp1252", ["It costs £5.", "Müller called."]),
        ("cp1252", ["Perché è così?"]),
    ],
)
def test_a_few_foreign_rows_under_hundreds_of_english_ones_are_read(encoding, sentences):
    sentences = ["Which book did the teacher say that she had read?"] * 300 + sentences
    saved = written([["item", "sentence"], *enumerate(sentences)])
    assert list(parse_table(saved.encode(encoding), "items.csv")["sentence"]) == sentences


@pytest.mark.parametrize("save", [lambda rows: written(rows).encode(), workbook], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    "header", [["item", "", "sentence"], ["item", "sentence", ""]], ids=["inner", "last"]
)
def test_a_nameless_column_that_holds_data_is_reported(save, header):
    rows = [[n, *("Yes." if name else "passive" * (n == 70) for name in header[1:])] for n in range(1, 71)]
    table = parse_table(save([header, *rows]), "t")
    assert (list(table.columns), codes(table)) == (["item", "sentence"], ["nameless_column"])
    assert f"row 71: column {header.index('') + 1} has no name" in table.attrs["warnings"][0]


@pytest.mark.parametrize("save", [lambda rows: written(rows).encode(), workbook], ids=["csv", "xlsx"])
@pytest.mark.parametrize("ids", [[['{"ImportId":"_recordId"}', '{"ImportId":"QID7"}']], []], ids=["3", "2"])
def test_qualtrics_header_rows_are_no_answers(save, ids):
    rows = [["ResponseId", "Q7"], ["Response ID", "Can one say this?"], *ids, ["R_a", "Yes"], ["R_b", "No"]]
    table = parse_table(save(rows), "t", expected=["Q7", "ResponseId"])
    assert (list(table["Q7"]), codes(table)) == (["Yes", "No"], ["qualtrics_header"])


@pytest.mark.parametrize("word", ["natürlich", "très âgé", "niño pequeño"])
def test_each_ibex_submission_has_its_own_encoding(word):
    content = b"".join(
        text(
            HEADER, columns(QUESTION), row("Question", 1, "NULL", word, "NULL", 9, person=person * 32)
        ).encode(encoding)
        for person, encoding in zip("abc", ["latin-1", "utf-8", "utf-8"], strict=True)
    )
    assert list(parse_ibex(content, "results")[0]["response"]) == [word] * 3


@pytest.mark.parametrize("items", [(1, 2, 3), (4, 4, 4)], ids=["different items", "one item again"])
def test_a_start_that_is_written_before_the_last_end_begins_one_trial(items):
    first, second, third = (
        trial(item, ("Scale", "rating", "Choice", place + 1, 1000 * (place + 2)))
        for place, item in enumerate(items)
    )
    table, warnings = convert(PENN, first[:2], second[0], first[2], second[1], third[0], second[2], third[1:])
    assert cells(table, "trial", "response", "rt_ms") == [
        ("1", "1", "2000"),
        ("2", "2", "3000"),
        ("3", "3", "4000"),
    ]
    assert not warnings


def test_a_default_is_an_answer_without_a_time_and_an_unselected_choice_is_none():
    picked, undone = (
        ("Selector", "s", "Selection", "owl", 300),
        ("Selector", "s", "Unselect", "Unselect", 500),
    )
    table, _ = convert(
        PENN,
        trial(1, ("Scale", "s", "Default", 4, 10)),
        trial(2, ("Scale", "s", "Default", 4, 10), ("Scale", "s", "Choice", 6, 700)),
        trial(3, picked, undone),
        trial(4, picked, undone, ("Selector", "s", "Selection", "cat", 800)),
    )
    assert cells(table, "parameter", "response", "rt_ms", "unselected") == [
        ("Default", "4", "", ""),
        ("Choice", "6", "700", ""),
        ("Unselect", "", "", "owl"),
        ("Selection", "cat", "800", ""),
    ]


def submission(time, received):
    answers = [row("Question", n, "NULL", "a", "NULL", time + n, received=received) for n in (1, 2, 3)]
    return [*HEADER, *columns(QUESTION), *answers]


@pytest.mark.parametrize("later", [0, 60], ids=["in the same second", "a minute later"])
def test_two_people_behind_one_address_stay_two(later):
    table, warnings = convert(submission(500, RECEIVED), submission(900, RECEIVED + later))
    assert list(table["participant"].unique()) == [HASH, f"{HASH}-2"]
    assert (table["participation"].nunique(), set(table["address_hash"])) == (2, {HASH})
    assert [warning.code for warning in warnings] == ["shared_address"]


def test_a_submission_that_was_sent_again_is_no_second_person():
    table, _ = convert(submission(500, RECEIVED), submission(500, RECEIVED + 5))
    assert (table["participant"].nunique(), table["participation"].nunique()) == (1, 2)


def corpus(misc, *more):
    word = "\t".join(["2", "home", "home", "ADP", "_", "_", "1", "obl", "_", misc, *more])
    go = "\t".join(["1", "go", "go", "VERB", "_", "_", "0", "root", "_", "_", *["_"] * len(more)])
    return read_corpus(f"{go}\n{word}\n".encode(), "c.conllu")


def test_labels_under_scene_and_funct_are_read():
    (target,) = corpus("Funct=locus|Scene=goal").sentences[0].targets
    assert (target.role, target.function) == ("p.Goal", "p.Locus")


@pytest.mark.parametrize("cells", [["SS=Goal"], ["Label=p.Goal"], ["p.Goal"], ["_", "p.Goal", "p.Goal"]])
def test_labels_that_stand_anywhere_else_are_reported(cells):
    read = corpus(*cells)
    assert not read.sentences[0].targets
    assert {warning.code for warning in read.warnings} == {"labels_not_read"}


@pytest.mark.parametrize(("cells", "is_said"), [(["812 ms", "1,2 ms"], True), (["1a", "2b"], False)])
def test_numbers_with_a_unit_are_not_taken_for_labels_silently(cells, is_said):
    table = pd.DataFrame({"participant": ["a", "b"], "item": "1", "time": cells})
    warnings = run_analysis("describe", table, {"value": "time"}).warnings
    assert any("take out their unit" in warning for warning in warnings) == is_said
