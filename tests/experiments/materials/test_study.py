"""From a corpus to a study, by the command and by the form."""

import csv
import io
import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.coding.lexicon import is_in_lexicon
from experiments.materials.study import EXAMPLE_CORPUS
from experiments.models.draft import Draft
from experiments.operations.studies.drafts import files_in
from experiments.spec.build.design import read_design

pytestmark = pytest.mark.any_database
VERBS = ("think", "know", "want", "say")
SENTENCES = EXAMPLE_CORPUS.read_text(encoding="utf-8").strip().split("\n\n")
FORM = {
    "verbs": "Think, know",
    "sentences": 4,
    "min_words": 3,
    "max_words": 25,
    "placeholder": "dax",
    "seed": 1,
}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def make(florp, tmp_path):
    def make(*arguments, out="study"):
        status, _, err = florp("materials", *arguments, "--out", tmp_path / out)
        assert status == 0, err
        assert not read_design(tmp_path / out).warnings
        return rows_of((tmp_path / out / "items.csv").read_text(encoding="utf-8-sig"))

    return make


@pytest.fixture
def halves(tmp_path):
    for name, half in (("dinner", SENTENCES[::2]), ("play", SENTENCES[1::2])):
        (tmp_path / f"{name}.conllu").write_text("\n\n".join(half), encoding="utf-8")
    return tmp_path / "dinner.conllu", tmp_path / "play.conllu"


@pytest.fixture
def table(tmp_path):
    def table(*lines):
        (tmp_path / "t.tsv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "t.tsv"

    return table


def test_the_example_gives_back_its_sentences(make):
    rows = make("--example")
    assert Counter((row["verb"], row["lexical"]) for row in rows) == {
        (verb, lexical): 20 for verb in VERBS for lexical in ("real", "nonce")
    }
    assert "context" not in rows[0]
    texts = {re.search("# text = (.*)", each)[1].lower() for each in SENTENCES}
    assert {row["sentence"].replace("___", row["true_word"]).lower() for row in rows[::2]} == texts
    for real, nonce in zip(rows[::2], rows[1::2], strict=True):
        pairs = zip(*(re.findall(r"\w+|\W", row["sentence"]) for row in (real, nonce)), strict=True)
        changed = [new for old, new in pairs if old != new]
        assert changed and not any(map(is_in_lexicon, changed))


@pytest.mark.parametrize(
    ("sentence", "features"),
    [
        ("What do you ___ the goat ate?", "florp,7,base,bare clause,caseless,no,no"),
        ("I don't ___ if the torch works.", "florp,7,base,polar question,caseless,no,no"),
        ("I ___ what this plant needs.", "florp,6,base,wh question,caseless,no,no"),
        ("The coach ___ us to carry the nets.", "florped,8,past,infinitive,none,yes,no"),
        ("He ___ nothing to the waiter.", "florped,6,past,noun phrase,none,yes,yes"),
        ("The baker ___ that he will save a loaf.", "florps,9,third singular,that clause,nominative,no,no"),
    ],
)
def test_an_item_has_its_features(make, sentence, features):
    [row] = [row for row in make("--example") if row["sentence"] == sentence]
    names = "placeholder length inflection complement embedded_subject has_object has_oblique"
    assert ",".join(row[name] for name in names.split()) == features


def test_each_list_has_each_combination_once_and_no_sentence_twice(make, halves, florp, tmp_path):
    items = {row["item"]: row for row in make(*halves, "--verbs", ",".join(VERBS), "--sentences", 10)}
    trials = rows_of(florp("lists", tmp_path / "study")[1])
    assert {row["context"] for row in items.values()} == {"dinner", "play"}
    for number in range(1, 11):
        rows = [items[trial["item"]] for trial in trials if trial["list"] == str(number)]
        assert len(rows) == len({row["sentence_id"] for row in rows}) == 16
        assert len({(row["verb"], row["context"], row["lexical"]) for row in rows}) == 16
        assert [row["lexical"] for row in rows if row["memory_options"]] == ["real"] * 4


def test_only_the_first_memory_option_is_in_the_sentence_and_none_is_a_verb_of_the_study(make):
    asked = [row for row in make("--example") if row["memory_options"]]
    assert Counter(row["verb"] for row in asked) == dict.fromkeys(VERBS, 10)
    for row in asked:
        options, words = row["memory_options"].split("|"), re.findall(r"\w+", row["sentence"].lower())
        assert [option in words for option in dict.fromkeys(options)] == [True, False, False, False, False]
        assert not re.search(r"\b(think|thought|kn[oe]w|want|say|said)", row["memory_options"])


def test_the_seed_alone_decides_the_sample(make, halves):
    def drawn(out, *arguments):
        rows = make(*arguments, "--verbs", "think", "--sentences", 5, out=out)
        return [(row["sentence"], row["list"], row["memory_options"]) for row in rows]

    first = drawn("a", "--example")
    assert drawn("b", *reversed(halves), "--pool") == first
    assert {each[0] for each in drawn("c", "--example", "--seed", 2)[::2]} != {each[0] for each in first[::2]}


def test_a_table_names_its_contexts_and_a_shared_sentence_is_drawn_once(make, table):
    lines = [
        f"{context}\tI/PRP {verb}/VBP {noun}/NNS {end}"
        for context, nouns in (("play", "cats dogs"), ("Dinner", "peas beans"))
        for noun in nouns.split()
        for verb, end in (("think", "know/VBP"), ("think", "jump/VBP"))
    ]
    rows = make(table("context\tsentence", *lines), "--verbs", "think know", "--sentences", 2)
    assert {row["context"] for row in rows} == {"play", "Dinner"}
    assert {row["sentence"].split()[-1] for row in rows[::2] if row["verb"] == "think"} == {"jump"}
    assert "complement" not in rows[0]


def test_too_few_sentences_are_accounted_for(florp, table, tmp_path):
    corpus = table(
        "sentence",
        "I/PRP want/VBP tea/NN",
        "i/PRP want/VBP tea/NN !/.",
        "Want/VB it/PRP",
        "I/PRP want/VBP what/WP he/PRP wanted/VBD",
        "I/PRP wan/VBP na/TO go/VB",
        "I/PRP want/VBP {tea}/NN now/RB",
        "For/IN want/NN of/IN tea/NN",
    )
    status, _, err = florp("materials", corpus, "--verbs", "want,knew", "--out", tmp_path / "study")
    assert status == 1 and not (tmp_path / "study").exists()
    assert (
        "'want' has 1 usable sentence, besides 1 repeated, 1 under 3 words, 1 with the verb twice and "
        "1 with marks that would be misread."
    ) in err
    assert "'knew' has 0 usable sentences: name it by its bare form, 'know'." in err


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["--verbs", "think"], "Name a corpus file"),
        ([EXAMPLE_CORPUS, EXAMPLE_CORPUS, "--verbs", "say"], "would make the context 'example'"),
        ([EXAMPLE_CORPUS], "--verbs: name 1 to 200 verbs"),
        (["--example", "--sentences", 1], "--sentences: should be greater than or equal to 2"),
        (["--example", "--placeholder", "walk"], "--placeholder: 'walk' will not do"),
        (["--example", "--min-words", 30], "at least 30 words and at most 25"),
        (["--example", "--max-words", 5], "over 5 words"),
        (["--example", "--verbs", "a b c d e f g h i j k", "--sentences", 1000], "the limit is 10,000"),
    ],
)
def test_a_bad_choice_is_named(florp, tmp_path, arguments, fault):
    status, _, err = florp("materials", *arguments, "--out", tmp_path / "study")
    assert status and fault in err


def test_a_folder_is_never_overwritten(florp, tmp_path):
    (tmp_path / "items.csv").write_text("mine")
    assert "exists already" in florp("materials", "--example", "--out", tmp_path)[2]
    assert (tmp_path / "items.csv").read_text() == "mine"


@pytest.mark.slow
def test_the_form_ends_in_a_draft(admin_client, halves):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in halves]
    reply = admin_client.post("/admin/new/corpus/", FORM | {"file": files})
    draft = Draft.objects.get()
    assert reply.url == f"/admin/drafts/{draft.pk}/"
    files = files_in(draft)
    assert not read_design(files).warnings and b"*dax*" in files["instructions.md"]
    rows = rows_of(files["items.csv"].decode())
    assert len(rows) == 2 * 2 * 4 * 2
    assert {"dax"} < {row["placeholder"] for row in rows} <= {"dax", "daxes", "daxed", "daxing"}


@pytest.mark.parametrize(
    ("content", "typed", "fault"),
    [
        (b"1\t<b>\n", {}, "c.conllu, line 1: a word&#x27;s line needs 10 columns"),
        (EXAMPLE_CORPUS.read_bytes(), {"sentences": 21}, "Ask for 20 sentences"),
        (b"x", {"placeholder": "walk"}, "will not do"),
    ],
    ids=["file", "too few", "field"],
)
def test_the_form_names_a_fault_and_keeps_what_was_typed(admin_client, content, typed, fault):
    reply = admin_client.post(
        "/admin/new/corpus/", FORM | typed | {"file": SimpleUploadedFile("c.conllu", content)}
    )
    assert reply.status_code == 400 and not Draft.objects.exists()
    assert fault in reply.text and 'value="Think, know"' in reply.text and "<b>" not in reply.text
