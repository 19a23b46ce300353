"""A sentence's nonce version: its content words are made up, and everything else stays."""

from experiments.materials.inflection import inflect
from experiments.materials.nonwords import Stems
from experiments.materials.sampling import Use
from experiments.materials.words import CLITIC, Word, plain

LONG_WORD = 7
"""From this many letters, a word's stand-in has two syllables."""
RUN_TOGETHER = {"na": " to", "ta": " to", "me": " me"}
"""The ends of gonna, gotta and gimme, which only a real word can carry."""


def nonce_sentence(use: Use, stems: Stems) -> str:
    """With the verb blanked. A word that comes twice has the same stand-in twice."""
    words = use.words
    pairs = list(zip([None, *words], words, strict=False))
    after_an = {word.lemma for before, word in pairs if before and plain(before.text) == "an"}
    chosen: dict[str, str] = {}
    texts = []
    for before, word in pairs:
        if word.is_content and word is not use.verb:
            if word.lemma not in chosen:
                long = len(word.lemma) >= LONG_WORD
                chosen[word.lemma] = stems.new(long=long, vowel_first=word.lemma in after_an)
            texts.append(_stand_in(word, chosen[word.lemma]))
        elif before and before.is_content and not before.space_after and _is_plural_s(before, word.text):
            texts.append(word.text[0])
        elif before and before.is_content and not before.space_after:
            texts.append(RUN_TOGETHER.get(plain(word.text), word.text))
        else:
            texts.append(word.text)
    return use.blanked(texts)


def _is_plural_s(noun: Word, ending: str) -> bool:
    """As in children's. A stand-in's plural is regular, and takes the apostrophe alone."""
    return noun.tag in ("NNS", "NNPS") and plain(ending) == "'s"


def _stand_in(word: Word, stem: str) -> str:
    clitic = found[0] if (found := CLITIC.search(word.text)) else ""
    clitic = clitic[0] if _is_plural_s(word, clitic) else clitic
    text = inflect(stem, word.tag)
    if word.tag == "RB" and plain(word.text).endswith("ly"):
        text += "y" if text.endswith("ll") else "ly"
    if len(word.text) > 1 and word.text.isupper():
        return text.upper() + clitic
    return (text.capitalize() if word.text[0].isupper() else text) + clitic
