"""Choosing a maze's distractors by their surprisal, after Boyce, Futrell and Levy (2020)."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from analysis.base import Progress, ignore_progress
from analysis.chunks import Chunk, write_chunks
from analysis.distractors.lexicon import Lexicon
from analysis.distractors.settings import DistractorSettings
from analysis.distractors.slots import WordInSentence, slots_of, split_word
from analysis.errors import FlorpError
from analysis.language_models.requests import NextWords, Request, Unscorable
from analysis.language_models.scorers import Scorer
from analysis.language_models.scoring.engine import share_of
from analysis.passages import Blank
from analysis.word_frequencies import zipf

FIRST = "x-x-x"
"""What stands beside a sentence's first chunk, where any word could be right."""
SLOTS_AT_ONCE = 300
ENOUGH_PASSING, SCORED_IN_FULL = 3, 6
"""If fewer than ENOUGH_PASSING pass on their first token, SCORED_IN_FULL longer ones are scored in full."""
REUSE_DISTANCE, REUSE_BITS = 0.5, 1.5
"""What each earlier use costs a candidate, so that readers cannot learn which words are always wrong."""
JITTER = 0.3
CONTEXTS_FOR_NAMES, NAME_LOG_ODDS = 12, -1.5
"""A word is a name if its capitalised form's mean log odds, over that many contexts, exceed the limit."""


class Sentence(NamedTuple):
    chunks: Sequence[Chunk]
    bars: bool
    """Whether its distractors are to be divided by bars."""
    kept: Sequence[Chunk] = ()
    """The distractors that it has already, which the item's other conditions then share."""


class Distractors(NamedTuple):
    text: str
    weak: dict[int, str]
    """The distractors that fall short of the thresholds, by their chunk's number from 1."""


@dataclass
class Slot:
    item: int
    places: list[WordInSentence]
    distances: dict[str, float]
    """The candidates, with how unlike the true words each is."""
    needed: list[float] = field(default_factory=list)
    """For each place, the bits that a distractor needs there."""
    bits: np.ndarray = field(default_factory=lambda: np.empty(0))
    """By place and candidate, the surprisal or a lower bound of it. NaN for a word unknown to the model."""

    @property
    def margins(self) -> np.ndarray:
        """By how many bits each candidate passes, in the place where it does worst."""
        return np.nan_to_num((self.bits - np.array(self.needed)[:, None]).min(axis=0), nan=-math.inf)


def choose_distractors(
    items: Sequence[Sequence[Sentence]],
    scorer: Scorer,
    language: str,
    settings: DistractorSettings,
    progress: Progress = ignore_progress,
) -> list[list[Distractors]]:
    """For each item, the distractors of each of its conditions' sentences."""
    lexicon, chance = Lexicon(language, settings.avoid), random.Random(settings.seed)
    progress(0, "Choosing distractors")
    lexicon.drop(_are_names(lexicon.words, items, scorer))
    uses = Counter[str]()
    results: list[list[Distractors]] = []
    while len(results) < len(items):
        first, slots = len(results), list[Slot]()
        end = first
        while end < len(items) and len(slots) < SLOTS_AT_ONCE:
            slots += _slots(end, items[end], lexicon, language)
            end += 1
        _score(slots, scorer, settings, share_of(progress, first / len(items), (end - first) / len(items)))
        for number in range(first, end):
            own = [slot for slot in slots if slot.item == number]
            results.append(_written(items[number], own, _pick(own, uses, chance)))
        progress(end / len(items), "Choosing distractors")
    return results


def _are_names(words: list[str], items: Sequence[Sequence[Sentence]], scorer: Scorer) -> np.ndarray:
    """Mark words such as `mike` and `china`, which surprise the model only for lack of their capital."""
    places = [slot[0] for item in items[:CONTEXTS_FOR_NAMES] for slot in slots_of([item[0].chunks])]
    befores = [place.before for place in places if place.word.islower() and place.before.endswith(" ")]
    forms = (*words, *map(str.capitalize, words))
    requests: list[Request] = [
        NextWords(each, forms) for each in befores[:: len(befores) // CONTEXTS_FOR_NAMES + 1]
    ]
    if not (answers := list(_answers(scorer, requests, ignore_progress))):
        return np.zeros(len(words), dtype=bool)
    small, capital = np.mean([each.log_probabilities for each in answers], axis=0).reshape(2, -1)
    is_small_whole, is_capital_whole = np.reshape(answers[0].whole, (2, -1))
    # A model that ignores case gives both forms the same probability.
    is_likelier = (capital - small > NAME_LOG_ODDS) & (capital != small)
    return is_capital_whole & (is_likelier | ~is_small_whole)


def _slots(number: int, item: Sequence[Sentence], lexicon: Lexicon, language: str) -> Iterator[Slot]:
    def words(chunks: Sequence[Chunk]) -> list[list[str]]:
        return [[split_word(text)[1].lower() for text in chunk.text.split(" ")] for chunk in chunks]

    taken = {word for each in item for chunk in words([*each.chunks, *each.kept]) for word in chunk}
    kept = [words(each.kept) for each in item]
    for places in slots_of([each.chunks for each in item]):
        theirs = [
            word
            for place in places
            if kept[place.sentence]
            for word in kept[place.sentence][place.chunk][place.offset :][:1]
        ]
        if not (places := [place for place in places if not kept[place.sentence]]):
            continue
        if theirs and all(place.word.lower() != theirs[0] for place in places):
            yield Slot(number, places, {theirs[0]: 0})
            continue
        zipfs = [np.nan_to_num(zipf(place.word, language), nan=6) for place in places]
        alike = lexicon.alike([len(place.word) for place in places], zipfs)
        yield Slot(number, places, {word: far for word, far in alike.items() if word not in taken})


def _score(slots: list[Slot], scorer: Scorer, settings: DistractorSettings, progress: Progress) -> None:
    """One pass over a sentence scores every candidate's first token, which is enough for most words."""
    requests: list[Request] = []
    for slot in slots:
        for place in slot.places:
            requests.append(NextWords(place.before, tuple(map(place.cased, slot.distances))))
            requests.append(Blank(place.before, "", (place.word,)))
    answers = _answers(scorer, requests, share_of(progress, 0, 0.6))
    longer: list[tuple[Slot, np.ndarray]] = []
    for slot in slots:
        firsts, trues = zip(*((next(answers), next(answers)) for _ in slot.places), strict=True)
        slot.needed = [max(settings.bits, each.scores[0].surprisal + settings.more_bits) for each in trues]
        slot.bits = -np.array([each.log_probabilities for each in firsts]) / math.log(2)
        margins, is_whole = slot.margins, np.all([each.whole for each in firsts], axis=0)
        unsure = np.flatnonzero(~is_whole & (margins < 0) & np.isfinite(margins))
        if (margins >= 0).sum() < ENOUGH_PASSING and len(unsure):
            longer.append((slot, unsure[np.argsort(-margins[unsure], kind="stable")[:SCORED_IN_FULL]]))
    requests = [
        Blank(place.before, "", tuple(map(place.cased, np.array(list(slot.distances))[chosen].tolist())))
        for slot, chosen in longer
        for place in slot.places
    ]
    answers = _answers(scorer, requests, share_of(progress, 0.6, 0.4))
    for slot, chosen in longer:
        slot.bits[:, chosen] = [[score.surprisal for score in next(answers).scores] for _ in slot.places]


def _answers(scorer: Scorer, requests: list[Request], progress: Progress) -> Iterator[Any]:
    for answer in scorer.score(requests, lambda done, _: progress(done, "Choosing distractors")):
        if isinstance(answer, Unscorable):
            raise FlorpError(
                "No distractors can be chosen. {reason}", code="not_scored", reason=answer.reason
            )
        yield answer


def _pick(slots: list[Slot], uses: Counter[str], chance: random.Random) -> list[int]:
    """Each slot's closest candidate that passes, or else its most surprising. No word repeats in an item."""
    picks, used = [0] * len(slots), set[str]()
    # The slots with the fewest good candidates choose first.
    for number in sorted(range(len(slots)), key=lambda number: (slots[number].margins >= 0).sum()):
        slot = slots[number]
        words, margins = list(slot.distances), slot.margins
        # A lone candidate is one that the researcher gave another condition.
        free = np.array([word not in used or len(words) == 1 for word in words], dtype=bool)
        earlier = np.array([uses[word] for word in words])
        if not free.any() or (len(words) > 1 and not np.isfinite(margins[free]).any()):
            raise FlorpError(
                "No word is left to stand beside '{word}' after '{before}'. Name a model that knows more of "
                "the language's words, or divide the text.",
                code="no_candidate",
                word=slot.places[0].word,
                before=slot.places[0].before[-60:].strip(),
            )
        if (passing := free & (margins >= 0)).any():
            jitter = np.array([chance.uniform(0, JITTER) for _ in words])
            costs = np.array(list(slot.distances.values())) + REUSE_DISTANCE * earlier + jitter
            picks[number] = int(np.argmin(np.where(passing, costs, math.inf)))
        else:
            picks[number] = int(np.argmax(np.where(free, margins - REUSE_BITS * earlier, -math.inf)))
        used.add(words[picks[number]])
    uses.update(used)
    return picks


def _written(item: Sequence[Sentence], slots: list[Slot], picks: list[int]) -> list[Distractors]:
    parts: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    weak = set()
    for slot, pick in zip(slots, picks, strict=True):
        word = list(slot.distances)[pick]
        for place, bits, needed in zip(slot.places, slot.bits[:, pick], slot.needed, strict=True):
            parts[place.sentence, place.chunk][place.offset] = place.dressed(word)
            # A phrase is ruled out by its first word.
            if not (bits >= needed or place.offset):
                weak.add((place.sentence, place.chunk))
    written = []
    for number, sentence in enumerate(item):
        later = range(1, len(sentence.chunks))
        texts = [FIRST, *(" ".join(text for _, text in sorted(parts[number, at].items())) for at in later)]
        texts = [chunk.text for chunk in sentence.kept] or texts
        marked = {at + 1: texts[at] for at in later if (number, at) in weak}
        written.append(Distractors(write_chunks(texts, bars=sentence.bars), marked))
    return written
