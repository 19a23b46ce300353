"""English words: how common they are in subtitles, from pyspellchecker, and their forms, from LemmInflect."""

from collections.abc import Mapping
from functools import cache

RAREST = 50
"""The count that pyspellchecker gives to every listed word that its subtitles hardly use."""
SELDOM_INFLECTED = 500
"""A word that is this many times commoner than its participles is mostly no verb, as with `up` or `well`."""
CONTRACTIONS = {
    **{"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall", "ain't": "be", "let's": "let"},
    **{"gonna": "go", "wanna": "want", "gotta": "get", "gimme": "give", "lemme": "let", "dunno": "know"},
}


def is_english(language: str) -> bool:
    return language.lower().replace("_", "-").split("-")[0] in ("en", "eng")


@cache
def frequencies() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return dict(SpellChecker(language="en").word_frequency.dictionary)


@cache
def _corpus_size() -> int:
    return sum(frequencies().values())


def share_of_speech(word: str) -> float:
    return frequencies().get(word, RAREST) / _corpus_size()


def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """The word's lemmas, by universal part of speech. Function words and names have none."""
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


def is_in_lexicon(word: str) -> bool:
    """Whether either library lists it, however rare it is."""
    return word.lower() in frequencies() or bool(lemmas(word.lower()))


def is_familiar(word: str) -> bool:
    """Whether it is a word in use, and not one of the list's rarities and abbreviations."""
    if len(word) == 1:
        return word in "ai"
    is_used = frequencies().get(word, 0) > RAREST or word in CONTRACTIONS
    return is_used or (len(word) > 2 and bool(lemmas(word)))


def regular_forms(stem: str) -> set[str]:
    from lemminflect import getAllInflectionsOOV

    return {stem}.union(*getAllInflectionsOOV(stem, "VERB").values())


def possible_stems(word: str) -> list[str]:
    """The stems that give this word with a regular ending, longest first."""
    bare = [word.removesuffix(ending) for ending in ("s", "es", "ed", "ing") if word.endswith(ending)]
    stems = [stem for each in bare for stem in (f"{each}e", each, each[:-1], f"{each[:-1]}y")]
    return [stem for stem in dict.fromkeys(stems) if len(stem) > 2 and word in regular_forms(stem)]


def verb_lemmas(word: str) -> tuple[str, ...]:
    """The verbs of which this is a listed form, likeliest first. Auxiliaries count."""
    if word in CONTRACTIONS:
        return (CONTRACTIONS[word],)
    found = lemmas(word.removesuffix("n't"))
    return found.get("VERB") or found.get("AUX") or ()


def is_seldom_a_verb(lemma: str) -> bool:
    from lemminflect import getAllInflections

    if set(lemmas(lemma)) <= {"VERB"} or "AUX" in lemmas(lemma):
        return False
    forms, counts = getAllInflections(lemma, "VERB"), frequencies()
    participles = {form for tag in ("VBD", "VBN", "VBG") for form in forms.get(tag, ())}
    return counts.get(lemma, 0) > SELDOM_INFLECTED * sum(counts.get(form, RAREST) for form in participles)
