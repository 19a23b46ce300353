import pandas as pd
import pytest

import florp
from analysis.coding.codes import Code, distinct_form
from analysis.coding.suggesting import Suggester
from analysis.coding.tally import Tally
from analysis.design import Blank

BLANK = Blank("The daxes ___ that it is glorping spurply.", "florped", "en-GB")
COMMON = ["think", "know", "want", "said", "told", "believe", "remember"]


def suggested(typed, common=COMMON, blank=BLANK):
    tally = Tally([(typed, blank, 1), *((word, blank, 20) for word in common)])
    return Suggester(tally).suggest(distinct_form(typed))


@pytest.mark.parametrize(
    ("typed", "corrected", "lemma"),
    [
        *((word, "think", "think") for word in ["thnik", "thinl", "tink", "thi nk", "Think.", '"think"']),
        *((word, "know", "know") for word in ["knwo", "kno", "kn0w", "k now"]),
        ("siad", "said", "say"),
        ("rember", "remember", "remember"),
        ("recieve", "receive", "receive"),
        ("writting", "writing", "write"),
        ("stoped", "stopped", "stop"),
        ("dont", "don't", "do"),
        ("cant", "can't", "can"),
        ("won’t", "won't", "will"),
        ("realised", "realised", "realise"),
        ("texted", "texted", "text"),
        ("knowed", "knowed", "know"),
        ("was", "was", "be"),
        ("flop", "flop", "flop"),
    ],
)
def test_a_verb_gets_its_spelling_and_lemma(typed, corrected, lemma):
    assert suggested(typed).code == Code(corrected, lemma)


@pytest.mark.parametrize(
    "typed",
    [
        *("florp", "florps", "florping", "flrop", "dax", "daxed", "glorp", "spurply"),
        *("pick up", "think/know", "asdf", "x", "?", "123", "思う", "a" * 10_000),
    ],
    ids=lambda typed: typed[:10],
)
def test_nonwords(typed):
    assert suggested(typed).code == Code(typed, nonword=True)


@pytest.mark.parametrize("typed", ["the", "happy", "up", "people", "quickly", "during", "it's", "now"])
def test_nonverbs(typed):
    assert suggested(typed).code == Code(typed, nonverb=True)


def test_only_an_undoubted_verb_is_plain_and_a_doubt_offers_the_other_reading():
    assert [
        word for word in ["told", "saw", "thin", "told.", "the", "knowed"] if suggested(word).is_plain
    ] == ["told"]
    assert suggested("saw").others == (Code("saw", "saw"),)
    assert suggested("now").others == (Code("know", "know"),)


def test_what_others_gave_decides_between_near_words():
    assert suggested("wnt", ["want"]).code.corrected == "want"
    assert suggested("wnt", ["went"]).code.corrected == "went"
    assert suggested("wnt", []).code.nonword


def test_a_nonce_word_of_the_sentence_is_not_corrected():
    assert suggested("thonk").code.lemma == "think"
    assert suggested("thonk", blank=BLANK._replace(sentence="A thonk ___ it.")).code.nonword


def test_the_true_word_changes_nothing():
    typed = pd.DataFrame({"response": ["wnt", "went", "went", "want"], "sentence": "They ___ home."})
    sheets = [
        florp.analyze("coding", typed.assign(true_word=word, verb=word, answer=word)).tables["codings"]
        for word in ("want", "went")
    ]
    assert sheets[0].equals(sheets[1])
    assert sheets[0].set_index("response").loc["wnt", "response_corrected"] == "went"


def test_another_language_gets_no_guesses():
    typed = pd.DataFrame({"response": ["denke", "glaube", "war", "Denke"]})
    result = florp.analyze("coding", typed, language="de")
    sheet = result.tables["codings"]
    assert list(sheet["response"]) == ["denke", "glaube", "war"] and set(sheet["state"]) == {"uncoded"}
    assert sheet["response_corrected"].isna().all() and "English only" in result.warnings[0]
    assert "no English words" in florp.analyze("coding", typed).warnings[0]


def test_precision_and_recall_by_type_and_token():
    rows = [
        *[("think", "think", "think", "")] * 5,
        *[("thnik", "think", "think", "")] * 3,
        ("thikn", "thicken", "thicken", ""),
        ("thing", "think", "think", ""),
        ("thin k", "thin k", "", "several words"),
        *[("florp", "florp", "", "not_in_corpus")] * 2,
        ("the", "the", "", ""),
        ("walk", "", "", ""),
    ]
    table = pd.DataFrame(rows, columns=["response", "response_corrected", "response_lemma", "nonword"])
    result = florp.analyze("coding", table)
    scores = result.tables["precision_recall"].set_index(["coding", "by"])[["precision", "recall"]]
    assert scores.T.to_dict("list") == {
        ("correction", "type"): [1 / 3, 1 / 3],
        ("correction", "token"): [3 / 5, 3 / 5],
        ("nonword", "type"): [1, 1 / 2],
        ("nonword", "token"): [1, 2 / 3],
        ("nonverb", "type"): [1 / 2, 1],
        ("nonverb", "token"): [1 / 2, 1],
        ("lemma", "type"): [2 / 4, 2 / 4],
        ("lemma", "token"): [8 / 10, 8 / 10],
    }
    assert (result.summary["distinct"], result.summary["confirmed"]) == (8, 7)
    assert "no column 'nonverb'" in result.warnings[-1]
    without = florp.analyze("coding", table[:5])
    assert without.summary["nonword_precision"] is None
    assert "No nonword was suggested, so its precision is undefined." in without.warnings
