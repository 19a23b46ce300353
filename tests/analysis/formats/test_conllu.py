import gzip

import pytest

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import parse_conllu
from analysis.formats.corpus import parse_corpus
from tests.paths import SHARED, needs_shared

TEXT = """\
# newdoc
# sent_id = a=1
# text = Zoë won't, "ever".
1 Zoë Zoë PROPN NNP Number=Sing 2 nsubj _ _
2-3 won't _ _ _ _ _ _ _ SpaceAfter=No
2 will will AUX MD _ 0 root _ _
3 not not PART RB _ 2 advmod _ _
3.1 go go VERB VB _ _ _ 0:root _
4 , , PUNCT , _ 2 punct _ _
5 " " PUNCT `` _ 6 punct _ SpaceAfter=No
6 ever ever ADV RB _ 2 advmod _ Gloss=a=b|SpaceAfter=No
7 " " PUNCT '' _ 6 punct _ SpaceAfter=No
8 . . PUNCT . _ 2 punct _ _

1 _ _ SYM NFP _ 0 root _ _
2 # # SYM # _ 1 dep _ _

"""
TABBED = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in TEXT.splitlines(True))


def read(text, name="c.conllu", **options):
    return list(parse_corpus(text.encode() if isinstance(text, str) else text, name, **options))


def without_lines(sentences):
    return [(each.comments, [token[:-1] for token in each.words + each.surface]) for each in sentences]


def test_everything_in_a_sentence_is_kept():
    first, second = read(TABBED)
    assert first.comments[0] == "newdoc"
    assert first.metadata == {"sent_id": "a=1", "text": 'Zoë won\'t, "ever".'}
    assert first.text == first.metadata["text"]
    assert [word.form for word in first.words[:3]] == ["Zoë", "will", "not"]
    assert [(token.form, token.span) for token in first.multiword_tokens] == [("won't", range(1, 3))]
    assert [(node.id, node.deps) for node in first.empty_nodes] == [("3.1", "0:root")]
    assert (first.words[0].features, first.words[0].line) == ({"Number": "Sing"}, 4)
    assert first.words[5].notes == {"Gloss": "a=b", "SpaceAfter": "No"}
    assert (second.line, second.text, second.words[0].lemma, second.words[0].feats) == (15, "_ #", "_", "")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TABBED.replace("\n", "\r\n").encode("utf-8-sig"),
        TABBED.replace("\n", "\r"),
        TABBED.encode("utf-16"),
        TABBED.encode("cp1252"),
        TABBED.replace("ë", "e\u0308"),
        TABBED.replace("\n", "\t\t\n"),
        TABBED.replace("\n\n", "\n").rstrip(),
        TABBED.replace('\t"\t"', '\t""""\t""""'),
        gzip.compress(TABBED.encode()),
    ],
    ids=lambda saved: "",
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert without_lines(read(saved)) == without_lines(read(TABBED))


def test_it_is_known_by_its_content_too():
    assert without_lines(read(TABBED, "corpus.txt")) == without_lines(read(TABBED))


def test_further_columns_are_kept():
    [lex] = read("1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\t_\tv.motion\n")
    assert lex.words[0].extra == ("", "v.motion")
    _, plus = read("# global.columns = ID ROLE FORM UPOS\n1\tx\tHi\tINTJ\n\n1\tagent\tWe\tPRON\n")
    word = plus.words[0]
    assert (plus.extra_columns, word.extra, word.form, word.upos) == (("ROLE",), ("agent",), "We", "PRON")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("MD\t_", "MD", "line 6: a word's line needs 10 columns"),
        ("2-3", "02-Mar", "line 5: '02-Mar' is no id"),
        ("2-3", "2-9", "line 5: the multiword token 2-9 runs past"),
        ("4\t,", "5\t,", "line 9: the id 5 is out of order, since word 4"),
        ("3.1", "5.1", "line 8: the id 5.1 is out of order"),
        ("2\tnsubj", "12\tnsubj", "line 4: the head '12'"),
        ("\tever\tever", "\t\tever\tever", "line 11: the word's form is empty"),
        ("# newdoc", "# global.columns = ID UPOS", "line 1: global.columns needs"),
        (TABBED, "# only a comment\n", "there is no sentence"),
    ],
    ids=lambda each: each[:12],
)
def test_a_fault_names_its_line(old, new, fault):
    with pytest.raises(FlorpError, match=rf"c\.conllu[,:] {fault}"):
        read(TABBED.replace(old, new))


def test_a_packed_file_is_held_to_the_limit():
    with pytest.raises(FlorpError, match="limit"):
        read(gzip.compress(TABBED.encode() * 100), max_bytes=10_000)


@needs_shared
def test_streusle_s_tokens_spell_its_sentences():
    path = SHARED / "data/streusle/v4.7.1/streusle.ud_dev.conllulex"
    sentences = list(parse_conllu(path.read_bytes(), path.name))
    assert len(sentences) == path.read_text(encoding="utf-8").count("# sent_id")
    assert [each.text for each in sentences] == [each.metadata["text"] for each in sentences]
    assert {len(word.extra) for each in sentences for word in each.words} == {9}


@pytest.mark.parametrize(
    "table",
    [
        "sentence_id,word,tag\n1,NA,NNP\n1,and/or,CC\n2,Go,VB\n",
        "Sent_ID; Token; POS\n1; NA; nnp\n; and/or; cc\n\n2; Go; vb\n",
        "doc_id\tsentence_id\ttoken\tpos\ttag\na\t1\tNA\tPROPN\tNNP\na\t1\tand/or\tCCONJ\tCC\nb\t1\tGo\tVERB\tVB\n",
        "sentence\nNA/NNP and/or/CC\nGo/VB\n",
        "text,Parsed\nNA and/or,NA_NNP and\\/or_CC\nGo,Go_VB\n",
    ],
)
def test_a_table_has_a_row_for_each_token_or_sentence(table):
    tagged = [[(word.form, word.xpos) for word in each.words] for each in read(table, "t.csv")]
    assert tagged == [[("NA", "NNP"), ("and/or", "CC")], [("Go", "VB")]]


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ("word,tag\nGo,VB\n", "add a column sentence_id"),
        ("sentence_id,word,tag\n1,Go,VB\n1,on,AVP\n", "row 3: 'on' has the tag 'AVP'"),
        ("sentence_id,word,tag\n1,Go,VB\n2,Sit,VB\n1,on,RP\n", "row 4: the sentence '1' began earlier"),
        ("sentence\nI/PRP think/VBP so\n", "row 2: 'so' has no tag"),
        ("I/PRP think/VBP\nWe/PRP know/VBP\n", "the first sentence stands as the header"),
        ("sentence\nI think so.\n", "neither CoNLL-U nor a table of tagged sentences"),
        ("sentence_id,word,tag\n", "there is no sentence"),
    ],
)
def test_a_table_s_fault_is_named(table, fault):
    with pytest.raises(FlorpError, match=fault):
        read(table, "t.csv")
