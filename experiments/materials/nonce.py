"""A sentence's nonce version: its content words are made up, and everything else stays."""

from experiments.materials.inflection import inflect
from experiments.materials.nonwords import Stems
from experiments.materials.sampling import Use
from experiments.materials.words import CLITIC, Word, plain

LONG_WORD = 7
"""A word with at least this many letters gets a stand-in of two syllables."""
RUN_TOGETHER = {"na": " to", "ta": " to", "me": " me"}
"""The endings of gonna, gotta and gimme. After a nonce word they are written out."""


def nonce_sentence(use: Use, stems: Stems) -> str:
    """Make the nonce version, with the verb blanked. A repeated word gets the same stand-in."""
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
    """Whether this is a plural's 's, as in children's. A nonce plural takes only the apostrophe."""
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
