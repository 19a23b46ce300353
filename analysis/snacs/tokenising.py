"""Splitting running text into words, much as the Universal Dependencies treebanks do."""

import re
import unicodedata

CLITIC = re.compile(r"(.+?)(n['’]t|['’](?:s|m|d|re|ve|ll))", re.IGNORECASE)
ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){2,}|(?:Mrs?|Ms|Dr|Prof|St|vs|etc)\.")
# Without a dictionary, each character of a script that has no spaces is a word, which annotators can join.
ALWAYS_APART = re.compile(
    r"([\u3001-\u30ff\u3400-\u9fff！，：；？（）—…]|-{2,}|\.{2,}|(?<=[^\W\d]),(?=[^\W\d]))"
)


def tokenise(text: str) -> list[str]:
    return [word for chunk in ALWAYS_APART.sub(r" \1 ", text).split() for word in _split(chunk)]


def _split(chunk: str) -> list[str]:
    if chunk.isalnum() or len(set(chunk)) == 1 or (CLITIC.fullmatch(f"x{chunk}") and len(chunk) < 4):
        return [chunk]
    start, end = 0, len(chunk)
    while start < end and _is_mark(chunk[start]):
        start += 1
    while start < end and _is_mark(chunk[end - 1]) and not ABBREVIATION.fullmatch(chunk, start, end):
        end -= 1
    word = chunk[start:end]
    pieces = clitic.groups() if (clitic := CLITIC.fullmatch(word)) else [word]
    return [*chunk[:start], *filter(None, pieces), *chunk[end:]]


def _is_mark(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] == "P" or category == "Sc"
