"""What becomes of one sentence."""

import random
import re

import pytest

from analysis.coding.lexicon import is_in_lexicon
from analysis.formats.corpus import parse_corpus
from experiments.materials.inflection import inflect
from experiments.materials.nonce import nonce_sentence
from experiments.materials.nonwords import Stems
from experiments.materials.sampling import Use
from experiments.materials.words import words_of


class Numbered:
    """Stems that can be recognised."""

    def __init__(self):
        self.left = iter(["blick", "dax", "wug", "tulp", "zib"])

    def new(self, *, long, vowel_first):
        return "o" * vowel_first + next(self.left)


def use_in(text, verb, name="t.tsv"):
    [sentence] = parse_corpus((f"sentence\n{text}\n" if name == "t.tsv" else text).encode(), name)
    words = words_of(sentence, name)
    return Use(words, next(word for word in words if word.lemma == verb), sentence, name)


@pytest.mark.parametrize(
    ("tagged", "real", "nonce"),
    [
        (
            "Mice/NNS think/VBP an/DT owl/NN ate/VBD the/DT biggest/JJS mouse/NN quickly/RB ./.",
            "Mice ___ an owl ate the biggest mouse quickly.",
            "Blicks ___ an odax wugged the tulpest blick zibly.",
        ),
        (
            "I/PRP do/VBP n't/RB think/VB Ann/NNP 's/POS CAT/NN has/VBZ been/VBN here/RB too/RB ./.",
            "I don't ___ Ann's CAT has been here too.",
            "I don't ___ Blick's DAX has been here too.",
        ),
        (
            "Did/VBD he/PRP think/VB we/PRP have/VBP to/TO do/VB everything/NN now/RB ?/.",
            "Did he ___ we have to do everything now?",
            "Did he ___ we blick to dax everything now?",
        ),
        (
            "We/PRP think/VBP she/PRP had/VBD it/PRP fixed/VBN",
            "We ___ she had it fixed",
            "We ___ she blicked it daxed",
        ),
        (
            'Think/VERB ,/PUNCT "/PUNCT dog\'s/NOUN gon/VERB na/PART sing/VERB "/PUNCT !/PUNCT',
            '___, "dog\'s gonna sing"!',
            '___, "blick\'s daxing to wug"!',
        ),
        (
            "I/PRON think/VERB children/NOUN went/VERB singing/VERB",
            "I ___ children went singing",
            "I ___ blicks daxed wugging",
        ),
        (
            "I/PRP think/VBP children/NNS 's/POS hats/NNS are/VBP men's/NNS",
            "I ___ children's hats are men's",
            "I ___ blicks' daxes are wugs'",
        ),
    ],
)
def test_content_words_are_replaced_and_the_rest_stays(tagged, real, nonce):
    use = use_in(tagged, "think")
    assert use.blanked(word.text for word in use.words) == real
    assert nonce_sentence(use, Numbered()) == nonce


@pytest.mark.parametrize(
    ("tagged", "verb", "placeholder"),
    [
        ("thought/VERB", "think", "florped"),
        ("thinks/VERB", "think", "florps"),
        ("known/VERB", "know", "florped"),
        ("need/VERB", "need", "florp"),
        ("saying/VBG", "say", "florping"),
        ("bet/VBD", "bet", "florped"),
        ("bet/VBP", "bet", "florp"),
        ("found/VBD", "find", "florped"),
        ("found/VB", "found", "florp"),
    ],
)
def test_the_placeholder_is_inflected_like_the_verb(tagged, verb, placeholder):
    assert inflect("florp", use_in(f"X/PRP {tagged}", verb).verb.tag) == placeholder


def test_features_tell_the_inflection_and_a_fused_token_stays_whole():
    rows = [
        "1 We we PRON _ _ _ _ _ _",
        "2 bet bet VERB _ Tense=Past|VerbForm=Fin _ _ _ _",
        "3 sheep sheep NOUN _ Number=Plur _ _ _ _",
        "4-5 won't _ _ _ _ _ _ _ _",
        "4 will will AUX _ _ _ _ _ _",
        "5 not not PART _ _ _ _ _ _",
        "6 . . PUNCT _ _ _ _ _ _",
    ]
    use = use_in("\n".join(rows), "bet", "c.conllu")
    assert (use.verb.tag, nonce_sentence(use, Numbered())) == ("VBD", "We ___ blicks won't.")


def test_stems_are_new_pronounceable_and_no_words():
    stems = Stems(random.Random(1), [])
    drawn = [stems.new(long=False, vowel_first=number % 2 == 0) for number in range(600)]
    assert len(set(drawn)) == 600
    assert not [
        stem for stem in drawn for tag in ("VB", "VBZ", "VBD", "VBG") if is_in_lexicon(inflect(stem, tag))
    ]
    assert all(re.fullmatch("([^aeiou]{0,3}[aeiou]{1,2})+[^aeiou]{0,3}", stem) for stem in drawn)
    assert all(stem[0] in "aeiou" for stem in drawn[::2])
