"""The places in an item's sentences that share one distractor."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from analysis.chunks import Chunk, plain_text

_TAG = r"</?(?:b|i|u|mark|sub|sup|br)/?>"


@dataclass(frozen=True)
class WordInSentence:
    """One word of one sentence, which reads `opening + word + closing`."""

    sentence: int
    chunk: int
    """From 0."""
    offset: int
    """Its place in a chunk of several words, from 0."""
    before: str
    """The sentence up to the word, as a model reads it."""
    opening: str
    word: str
    closing: str

    def cased(self, other: str) -> str:
        if len(self.word) > 1 and self.word.isupper():
            return other.upper()
        return other.capitalize() if self.word[:1].isupper() else other

    def dressed(self, other: str) -> str:
        """Another word with this one's case, punctuation and markup."""
        return self.opening + self.cased(other) + self.closing


def slots_of(sentences: Sequence[Sequence[Chunk]]) -> list[list[WordInSentence]]:
    """Group the words of an item's conditions. The first chunk of a sentence has no distractor."""
    slots: dict[Hashable, list[WordInSentence]] = defaultdict(list)
    for number, keys in enumerate(_aligned(sentences)):
        for place in _places(number, sentences[number]):
            slots[keys[place.chunk], place.offset].append(place)
    return list(slots.values())


def split_word(text: str) -> tuple[str, str, str]:
    """The punctuation and tags before a word, the word, and those after it."""
    hidden = re.sub(_TAG, lambda tag: " " * len(tag[0]), text)
    inner = [at for at, each in enumerate(hidden) if unicodedata.category(each)[0] in "LMN"]
    if not inner:
        return "", text, ""
    opening, word, closing = text[: inner[0]], text[inner[0] : inner[-1] + 1], text[inner[-1] + 1 :]
    # The braces of a drawn {name} are never shown.
    return opening.replace("{", ""), re.sub(_TAG, "", word), closing.replace("}", "")


def _places(number: int, chunks: Sequence[Chunk]) -> Iterator[WordInSentence]:
    for at, chunk in enumerate(chunks[1:], 1):
        before = plain_text(chunks[:at]) + (" " if chunk.space_before else "")
        for part, text in enumerate(chunk.text.split(" ")):
            opening, word, closing = split_word(text)
            yield WordInSentence(number, at, part, re.sub(_TAG, "", before + opening), opening, word, closing)
            before += f"{text} "


def _aligned(sentences: Sequence[Sequence[Chunk]]) -> list[list[Hashable]]:
    """A key for each chunk. Regions line up by name, and other chunks with the closest earlier sentence's."""
    aligned: list[list[Hashable]] = []
    earlier: list[tuple[list[str], list[Hashable]]] = []
    for number, chunks in enumerate(sentences):
        words = [split_word(chunk.text)[1].casefold() for chunk in chunks if not chunk.region]
        keys: list[Hashable] = [(number, at) for at in range(len(words))]
        if equally_long := [theirs for _, theirs in earlier if len(theirs) == len(words)]:
            keys = equally_long[0]
        elif earlier:
            matchers = [(SequenceMatcher(None, other, words, autojunk=False), own) for other, own in earlier]
            matcher, theirs = max(matchers, key=lambda pair: pair[0].ratio())
            for _, start, end, own_start, own_end in matcher.get_opcodes():
                count = min(end - start, own_end - own_start)
                keys[own_start : own_start + count] = theirs[start : start + count]
        earlier.append((words, keys))
        unnamed, seen = iter(keys), Counter[str]()
        aligned.append([])
        for chunk in chunks:
            seen[chunk.region] += 1
            aligned[-1].append((chunk.region, seen[chunk.region]) if chunk.region else next(unnamed))
    return aligned
