import io
import json

import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.formats.tables import parse_table
from analysis.snacs.corpus_files.parsing import label_warnings, read_corpus
from analysis.snacs.corpus_files.writing import write_corpus
from analysis.snacs.inventory import built_in, inventory_from_rows
from analysis.snacs.sentences import candidate_targets, parse_targets, sentence_from_cells
from analysis.snacs.tables import sentences_in
from tests.analysis.snacs.corpora import LEX, LEX_TARGETS, MISC, STREUSLE, tabbed, targets
from tests.paths import needs_shared

NOTHING = " _" * 8


def test_lexical_columns_give_targets_documents_and_other_units():
    corpus = read_corpus(LEX, "anything.txt")
    first, second = corpus.sentences
    assert (corpus.format, corpus.warnings, targets(LEX)) == ("conllulex", [], LEX_TARGETS)
    assert (second.id, second.document, second.other_units) == ("yard-2", "yard", [(5, 6)])
    assert [word.form for word in first.words][5:] == ["Ana", "'s", "shed", "."]
    assert [target.lexcat for target in second.targets] == ["PP", "PRON.POSS", "P"]


def test_misc_gives_gapped_targets_and_both_labels():
    assert read_corpus(MISC, "a.conllu").format == "conllu"
    assert targets(MISC) == ["2 4=p.Manner; 3=`$; 5=p.Locus>p.Goal"]


def test_a_special_label_on_a_noun_is_no_target():
    assert targets(MISC.replace(b"n.LOCATION", b"`d")) == targets(MISC)


@pytest.mark.parametrize("content", [LEX, MISC])
def test_the_word_table_holds_the_same_targets(content):
    table = parse_table(content, "a.conllulex")
    assert [each.cells()["targets"] for each in sentences_in(table.mask(table == ""))] == targets(content)


OTHER_TEAMS = {
    "labels alone, some outside the inventory": (
        f"1 घर {NOTHING} _ _ _ _ _ _ _ _ _\n2 भी {NOTHING} _ _ _ p.Focus p.Focus _ _ _ _",
        ["2=p.Focus"],
        "",
    ),
    "numbered from 0": (
        f"0 ઘરમાં {NOTHING} _ _ માં p.Locus p.Locus _ _ _ _\n1 છે {NOTHING} _ _ _ _ _ _ _ _ _",
        ["1=p.Locus"],
        "numbered from 0",
    ),
    "no blank lines": (
        f"1 家 {NOTHING} _ _ _ _ _ _ _ _ O-X\n2 で {NOTHING} _ _ de p.Locus p.Locus _ _ _ O-P-p.Locus\n"
        f"1 へ {NOTHING} _ _ e p.Goal _ _ _ _ O-P-p.Goal",
        ["2=p.Locus", "1=p.Goal"],
        "",
    ),
    "small letters on empty nodes": (
        f"1 집에 {NOTHING} _ _ _ _ _ _ _ _ _\n1.1 에 {NOTHING} _ _ _ locus goal _ _ _ _\n"
        f"2 가 {NOTHING} _ _ _ _ _ _ _ _ _",
        ["2=p.Locus>p.Goal"],
        "empty nodes",
    ),
    "labelled on the last word": (
        f"1 के {NOTHING} 1:1 _ _ _ _ _ _ _ _\n2 लिए {NOTHING} 1:2 P _ p.Purpose p.Purpose _ _ _ _",
        ["1 2=p.Purpose"],
        "",
    ),
    "a head that leads nowhere": (
        "1 im in ADP _ _ 9 case _ _ _ P in p.Time p.Time _ _ _ _",
        ["1=p.Time"],
        "line 1: the head",
    ),
    "declared columns": ("# global.columns = ID FORM SS2 SS\n1 bei p.Locus p.Org", ["1=p.Org>p.Locus"], ""),
}


@pytest.mark.parametrize("shape", OTHER_TEAMS)
def test_other_teams_corpora_are_read_kept_and_relabelled(shape):
    text, expected, warning = OTHER_TEAMS[shape]
    content, name = tabbed(text), "a.conllulex"
    corpus = read_corpus(content, name)
    assert targets(content) == expected
    assert [warning in each for each in corpus.warnings] == [True] * bool(warning)
    assert [each.cells()["targets"] for each in sentences_in(parse_table(content, name))] == expected
    own = {place: each.targets for place, each in enumerate(corpus.sentences)}
    assert write_corpus(content, name, "conllulex", own) == content
    changed = expected[0].partition("=")[0] + "=p.Theme>p.Source"
    for format in ("conllulex", "conllu"):
        written = write_corpus(content, name, format, {0: parse_targets(changed)})
        assert targets(written, f"a.{format}") == [changed, *expected[1:]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (MISC.replace(b"MWELen=3", b"MWELen=9"), "a.conllu", "a.conllu, line 4: MWELen"),
        (MISC.replace(b"on <1> own", b"on your own"), "a.conllu", "line 5: this word's unit overlaps"),
        (LEX[:-70], "a.conllulex", "line 26: this word has 16 columns where the others have 19"),
        (b"", "a.conllulex", "no sentence"),
        (b"colour,size\nred,3\n", "a.csv", "a.csv: This is neither CoNLL-U nor a table of sentences"),
        (b"text,targets\nGo to bed,2\nGo in,7=Goal\n", "a.csv", "a.csv, row 3: a target names word 7"),
        (b"text\n" + b"to " * 2001, "a.csv", "the limit is 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(content, name, message):
    with pytest.raises(FlorpError, match=message):
        read_corpus(content, name)


def test_a_table_of_sentences_is_split_into_words():
    content = b"Doc ID;Sentence;Targets\nA;It's in Ana's bag.;3=Locus\n"
    corpus = read_corpus(content, "a.csv")
    (sentence,) = corpus.sentences
    assert (corpus.format, sentence.id, sentence.document) == ("table", "1", "A")
    assert sentence.cells()["tokens"] == "It 's in Ana 's bag ."
    assert [target.tokens for target in candidate_targets(sentence)] == [(3,), (5,)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_tokens_may_be_a_list(name):
    words = ["'", "to", "New York", 'say "hi"', "\\", "Zoë's", "]"]
    if name == "a.jsonl":
        content = json.dumps({"tokens": words}).encode()
    else:
        pd.DataFrame({"tokens": [words]}).to_parquet(file := io.BytesIO())
        content = file.getvalue()
    (sentence,) = read_corpus(content, name).sentences
    assert [word.form for word in sentence.words] == words
    assert [word.form for word in sentence_from_cells(sentence.cells()).words] == words


def test_labels_outside_the_inventory_are_kept_with_a_warning():
    content = b"text,targets\nto a to b,1=Gaol; 3=Recipient\nto c,1=Gaol\n"
    misspelt, misused = label_warnings(read_corpus(content, "a.csv").sentences, built_in())
    assert "'p.Gaol' is not in inventory 2.6" in misspelt
    assert "2 targets" in misspelt and "Did you mean 'p.Goal'?" in misspelt
    assert "'p.Recipient' cannot be a function" in misused


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("A", "B"), ("B", "A")], "circle"),
        ([("Place", ""), ("In", "Plcae")], "Did you mean 'p.Place'"),
        ([("A", ""), ("a", "")], "twice"),
        ([], "no labels"),
    ],
)
def test_a_broken_hierarchy_is_refused(rows, message):
    with pytest.raises(FlorpError, match=message):
        inventory_from_rows({"label": label, "parent": parent} for label, parent in rows)


@needs_shared
@pytest.mark.parametrize("version", ["2.0", "2.6"])
def test_the_built_in_inventories_are_the_published_ones(version):
    published = json.loads((STREUSLE / f"snacs_v{version}.json").read_text())
    inventory = built_in(version)
    own = {(e.name, e.parent, inventory.depth(e.name), e.can_be_function) for e in inventory.labels}
    keys = ("label", "parent", "depth", "can_be_function")
    assert own == {tuple(label[key] for key in keys) for label in published["labels"]}
