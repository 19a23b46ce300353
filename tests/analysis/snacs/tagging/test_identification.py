"""Finding targets, and their governors and objects."""

import pytest

from analysis.snacs.tagging.identification import learn_finder
from analysis.snacs.tagging.syntax import attachment
from tests.analysis.snacs.tagging.corpora import parsed, plain


def found(lessons, sentence):
    return [target.tokens for target in learn_finder(lessons).find(sentence)]


def test_listed_units_come_before_single_words():
    idiom = plain("take care of it")
    idiom.other_units = [(1, 2, 3)]
    lessons = [idiom, plain("out of town", "1 2=Source"), *[plain("a cup of tea", "3=Stuff")] * 2]
    assert found(lessons, plain("Take care of most of us out of love")) == [(5,), (7, 8)]


def test_a_run_of_words_that_is_seldom_a_unit_is_not_listed():
    lessons = [plain("not at all", "2 3=Extent"), *[plain("at all hotels", "1=Locus")] * 2]
    assert found(lessons, plain("at all stations")) == [(1,)]


def test_a_special_label_is_no_target_and_an_unclear_one_teaches_nothing():
    lessons = [plain("like , wow", "1=`d"), plain("by car", "1=Means"), *[plain("by and", "1=??")] * 3]
    assert found(lessons, plain("like by bus")) == [(2,)]


def test_a_new_word_is_found_by_its_part_of_speech():
    lessons = [parsed("sat/VERB/0/root on/ADP/3/case it/PRON/1/obl", "2=Locus")]
    assert found(lessons, parsed("hid/VERB/0/root beneath/ADP/3/case us/PRON/1/obl")) == [(2,)]


def test_an_infinitive_of_purpose_is_a_target_and_a_complement_is_none():
    def clause(verb, relation, targets=""):
        return parsed(f"{verb}/VERB/0/root to/PART/3/mark eat/VERB/1/{relation}", targets)

    lessons = [clause("came", "advcl", "2=Purpose"), clause("want", "xcomp"), clause("like", "xcomp")] * 2
    assert found(lessons, clause("stopped", "advcl")) == [(2,)]
    assert found(lessons, clause("hoped", "xcomp")) == []


@pytest.mark.parametrize(
    ("words", "tokens", "expected"),
    [
        ("sat/_/0/root on/_/4/case the/_/4/det mat/_/1/obl", [2], (0, 3, "case")),
        ("my/_/2/nmod:poss cat/_/0/root", [1], (1, 0, "possessive")),
        ("Kim/_/3/nmod:poss 's/_/1/case cat/_/0/root", [2], (2, 0, "stranded")),
        ("Kim/_/4/nsubj is/_/4/cop in/_/4/case bed/_/0/root", [3], (0, 3, "predicative")),
        ("ran/_/0/root out/_/4/case of/_/2/fixed town/_/1/obl", [2, 3], (0, 3, "case")),
        ("ran/_/0/root away/_/1/advmod", [2], (0, None, "intransitive")),
        ("ran/_/0/root in/_/3/case rain/_/1/obl in/_/5/case snow/_/3/conj", [4], (0, 4, "case")),
        ("ran/// in/// rain///", [2], (0, 2, "unparsed")),
    ],
)
def test_governor_and_object(words, tokens, expected):
    assert attachment(parsed(words).words, tokens) == expected
