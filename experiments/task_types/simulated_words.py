"""What a simulated participant types in the place of an English verb."""

import random
import re
from statistics import NormalDist

from experiments.task_types.base import Inclination

_VERBS = [
    forms.split()
    for forms in (
        "think thinks thinking thought thought",
        "know knows knowing knew known",
        "say says saying said said",
        "tell tells telling told told",
        "want wants wanting wanted wanted",
        "need needs needing needed needed",
        "like likes liking liked liked",
        "see sees seeing saw seen",
        "hear hears hearing heard heard",
        "hope hopes hoping hoped hoped",
        "believe believes believing believed believed",
        "remember remembers remembering remembered remembered",
        "ask asks asking asked asked",
        "love loves loving loved loved",
        "find finds finding found found",
        "get gets getting got got",
        "make makes making made made",
        "take takes taking took taken",
        "show shows showing showed shown",
        "forget forgets forgetting forgot forgotten",
    )
]
_NONVERBS = ("really", "also", "never", "always", "maybe", "only", "often", "happy")
_AFTER_AUXILIARY = re.compile(r"(\b(ha(ve|s|d)|w(as|ere)|is|are|been|be)(n't)?|'ve)( \w+ly| not| never)? ___")
# An item is guessed where people's inclination passes this, which is about two times in five.
_HARD = 0.25
_PLACEHOLDER, _NONVERB, _TYPO = 0.01, 0.02, 0.025
_ALTERNATIVES = 6


def simulated_word(sentence: str, placeholder: str, true_word: str, inclination: Inclination) -> str:
    chance = random.Random(inclination("slips"))
    if placeholder and chance.random() < _PLACEHOLDER:
        return placeholder
    if chance.random() < _NONVERB:
        return chance.choice(_NONVERBS)
    word = true_word
    if not word or inclination("the true word") < _HARD:
        word = _other_verb(_form(sentence, placeholder, true_word), true_word.lower(), inclination)
    if len(word) > 3 and chance.random() < _TYPO:
        place = chance.randrange(1, len(word) - 1)
        word = word[:place] + word[place + 1] + word[place] + word[place + 2 :]
    return word


def _form(sentence: str, placeholder: str, true_word: str) -> int:
    """Which of a verb's five forms the blank takes."""
    shape = (placeholder or true_word).lower()
    if shape.endswith("ed"):
        return 4 if _AFTER_AUXILIARY.search(sentence.lower()) else 3
    return 2 if shape.endswith("ing") else 1 if shape.endswith("s") else 0


def _other_verb(form: int, true_word: str, inclination: Inclination) -> str:
    """Each verb has a few fixed alternatives, and each item favours some of them."""
    own = next((forms for forms in _VERBS if true_word in forms), [true_word])
    alternatives = random.Random(own[0]).sample(
        [forms for forms in _VERBS if forms is not own], _ALTERNATIVES
    )
    return alternatives[
        min(int(NormalDist().cdf(inclination("another word")) * _ALTERNATIVES), _ALTERNATIVES - 1)
    ][form]
