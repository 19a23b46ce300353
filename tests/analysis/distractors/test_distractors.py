"""Distractors from a trigram model, which has read the sentences often and each common word once."""

import io

import openpyxl
import pandas as pd
import pytest

from analysis.chunks import parse_chunks
from analysis.distractors.lexicon import Lexicon
from analysis.distractors.settings import DistractorSettings
from analysis.distractors.slots import split_word
from analysis.distractors.tables import SentenceTable, fill_distractors
from analysis.errors import FlorpError
from analysis.formats.tables import read_table
from analysis.language_models.scorers import Training, load_scorer
from analysis.passages import Blank
from analysis.word_frequencies import zipf, zipf_frequencies
from experiments.spec.build.design import read_design

ROWS = [
    ("1", "The baker who [verb: thanked] the nurse left early."),
    ("1", "The baker who the nurse [verb: thanked] left early."),
    ("2", "Yesterday Maria said, “NASA knows the answer.”"),
    ("2", "Yesterday Maria quietly said, “NASA knows the answer.”"),
    ("3", "The old baker | left <b>early</b> | today."),
]
STUDY = """slug: maze
blocks:
  - {name: hello, page: hello.md}
  - name: main
    items: %s
    fillers: %s
    trial: [{fixation: 500}, {task: maze, options: {text: "{words}"}}]
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    store = tmp_path_factory.mktemp("trigram")
    sentences = [" ".join(chunk.text for chunk in parse_chunks(text)) for _, text in ROWS] * 20
    words = [word for word, frequency in zipf_frequencies("en").items() if frequency >= 3.5]
    load_scorer("trigram", training=Training("\n".join([*sentences, *words]), store))
    return str(next(store.iterdir()))


def fill(model, rows, progress=lambda *_: None, **settings):
    table = SentenceTable("items.csv", rows)
    settings = DistractorSettings(**{"model": model, "bits": 15, "more_bits": 5} | settings)
    return fill_distractors([table], settings, progress, paths=True).columns[0]


def table():
    return pd.DataFrame(ROWS, columns=["item", "sentence"], index=range(2, 7))


def texts(cell):
    return [chunk.text for chunk in parse_chunks(cell)]


@pytest.fixture(scope="module")
def filled(model):
    return table().join(fill(model, table()))


def test_each_word_gets_a_like_word_with_its_case_and_punctuation(filled):
    for row in filled.itertuples():
        (_, *true), (first, *others) = texts(row.sentence), texts(row.distractors)
        assert first == "x-x-x" and ("|" in row.distractors) == ("|" in row.sentence)
        pairs = list(zip(*(map(split_word, " ".join(each).split()) for each in (true, others)), strict=True))
        for (opening, word, closing), (own_opening, other, own_closing) in pairs:
            assert (own_opening, own_closing) == (opening, closing)
            assert (other.isupper(), other.istitle()) == (word.isupper(), word.istitle())
            assert abs(len(other) - len(word)) <= 1
            assert zipf(other, "en") >= min(zipf(word, "en"), 5) - 0.75
        assert len({each[1].lower() for _, each in pairs} - {each[1].lower() for each, _ in pairs}) == len(
            pairs
        )


def test_conditions_share_distractors_by_region_and_around_an_added_word(filled):
    subject, object_, short, long = map(texts, filled["distractors"][:4])
    assert subject[3] == object_[5] and sorted(subject) == sorted(object_)
    assert long[:2] + long[3:] == short


@pytest.mark.parametrize(("bits", "more_bits", "kinds"), [(15, 5, {False}), (30, 0, {True}), (0, 30, {True})])
def test_exactly_the_distractors_that_miss_a_threshold_are_marked(model, bits, more_bits, kinds):
    scorer, rows, marked = load_scorer(model, paths=True), table()[:2], []
    for row in rows.join(fill(model, rows, bits=bits, more_bits=more_bits)).itertuples():
        words, others = texts(row.sentence), texts(row.distractors)
        for at in range(1, len(words)):
            pair = tuple(split_word(each[at])[1] for each in (words, others))
            true, other = scorer.score([Blank(" ".join([*words[:at], ""]), "", pair)])[0].scores
            marked.append(f"{at + 1}: {others[at]}" in row.weak_distractors.split("; "))
            assert marked[-1] == (other.surprisal < max(bits, true.surprisal + more_bits))
    assert set(marked) == kinds


def test_edited_distractors_stay_and_are_shared_unless_replaced(model, filled):
    rows = filled.copy()
    rows.loc[2, "distractors"], rows.loc[3, "distractors"] = "x-x-x aa bb cc dd ee aa gg.", ""
    again = fill(model, rows)
    assert again.loc[3, "distractors"] == "x-x-x aa bb dd ee cc aa gg."
    assert again.drop(3).equals(rows[again.columns].drop(3))
    assert fill(model, rows, replace=True).equals(filled[again.columns])


def test_a_job_sees_progress_and_avoided_words_are_not_used(model, filled):
    seen, used = [], texts(filled.loc[2, "distractors"])[1]
    again = fill(model, table(), lambda done, _: seen.append(done), avoid=[used.upper()])
    assert used not in " ".join(again["distractors"]).split()
    assert seen == sorted(seen) and seen[-1] == 1


def test_offensive_words_their_forms_and_names_are_no_candidates():
    words = set(Lexicon("en", []).words)
    assert {"table", "walked", "because"} <= words
    assert not words & {"shit", "rapes", "murdered", "whores", "slaves", "london", "lol", "tv"}


@pytest.mark.parametrize(
    ("row", "settings", "code"),
    [
        ({"sentence": "The [verb: cat sat."}, {}, "unclosed_region"),
        ({"sentence": "The cat sat.", "distractors": "x-x-x of"}, {}, "distractor_count"),
        ({"words": "The cat sat."}, {}, "no_column"),
        ({"sentence": "Le chien que la femme a vu hier aboyait."}, {}, "which_language"),
        ({"sentence": "Le chien aboyait."}, {"language": "fr", "model": None}, "no_model_for_language"),
        ({"sentence": "The cat sat."}, {"language": "tlh"}, "no_frequencies"),
    ],
)
def test_faults_are_named(model, row, settings, code):
    with pytest.raises(FlorpError) as caught:
        fill(settings.pop("model", model), pd.DataFrame([row]), **settings)
    assert caught.value.message.code == code


def test_the_command_prints_a_table(florp, model, tmp_path):
    table().to_csv(path := tmp_path / "items.csv", index=False)
    status, out, err = florp("distractors", path, "--model", model)
    assert status == 0 and "Chose 29 distractors" in err
    assert list(pd.read_csv(io.StringIO(out)).columns) == [
        "item",
        "sentence",
        "distractors",
        "weak_distractors",
    ]


def test_a_folders_tables_keep_their_form(florp, model, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY % ("items.csv", "{file: more.csv, encoding: cp1252}"))
    before = "My items;;\r\n\r\nItem;Words;note\r\n007;The baker left, early.;café\r\n"
    for name, encoding in [("items.csv", "utf-8-sig"), ("more.csv", "cp1252")]:
        (tmp_path / name).write_bytes(before.encode(encoding))
    assert florp("distractors", tmp_path, "--model", model)[0] == 0
    for name, encoding in [("items.csv", "utf-8-sig"), ("more.csv", "cp1252")]:
        after = (tmp_path / name).read_bytes().decode(encoding)
        assert after.startswith(before.replace("note", "note;distractors;weak_distractors")[:-2] + ";x-x-x ")
    assert "Chose 0 distractors. Kept the distractors of 2 rows." in florp("distractors", tmp_path)[2]


def test_a_workbook_gets_columns_on_each_sheet_unless_it_has_formulas(florp, model, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY % ("all.xlsx", "all.xlsx"))
    book, path = openpyxl.Workbook(), tmp_path / "all.xlsx"
    book.active["A1"] = "=1+1"
    for title, text in [("Items", "The baker left."), ("Fillers", "The nurse left early.")]:
        sheet = book.create_sheet(title)
        sheet.append(["item", "words"])
        sheet.append([1, text])
    book.save(path)
    assert "has formulas" in florp("distractors", tmp_path, "--model", model)[2]
    book.active["A1"] = "Notes"
    book.save(path)
    assert florp("distractors", tmp_path, "--model", model)[0] == 0
    lengths = [
        len(read_table(path, sheet=title)["distractors"].item().split()) for title in ("Items", "Fillers")
    ]
    assert lengths == [3, 4] and openpyxl.load_workbook(path).active["A1"].value == "Notes"


def test_a_wide_table_with_markup_and_drawn_names_becomes_a_sound_maze(florp, model, tmp_path):
    files = {
        "study.yaml": "slug: maze\ntitle: Maze\nblocks:\n- {name: main, task: maze, markup: true, "
        "draw: {name: names.csv}, items: {file: items.csv, wide: {columns: [one, two]}}}",
        "items.csv": "one,two\nThe baker<br>thanked {name} &amp; left.,The nurse thanked {name} early.\n",
        "names.csv": "name\nMaria\nKim\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert florp("distractors", tmp_path, "--model", model)[0] == 0
    one, two = (texts(each.cells["distractors"]) for each in read_design(tmp_path).stimuli)
    assert (len(one), len(two)) == (6, 5) and one[3] == two[3] and one[3].istitle()
    assert all(word.removesuffix(".").isalpha() for word in one[1:] + two[1:])
    assert "Kept the distractors of 2 rows." in florp("distractors", tmp_path)[2]
