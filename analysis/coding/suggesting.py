"""Suggesting a coding for each distinct answer. Nothing here knows an item's true word."""

import re
import string
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from analysis.base import Progress
from analysis.coding import lexicon
from analysis.coding.codes import Code, distinct_form
from analysis.coding.tally import Tally
from analysis.coding.typos import EASY, WordIndex, ease, english_index, is_one_slip
from analysis.design import Blank
from analysis.messages import Message

LONGEST_WORD = 40
MOST_OTHERS = 3
MANY_MORE = 10
BLANKS_CONSULTED = 20
PUNCTUATION = string.punctuation + "“”„«»…–— "
APOSTROPHES = str.maketrans("’‘`ʼ", "''''")
WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
SEVERAL_WORDS = re.compile(r"[\s,;/|&+]+")
NOT_ENGLISH = Message(
    "Florp suggests codings for English only, so these answers are to be coded by hand.", code="not_english"
)


class Suggestion(NamedTuple):
    code: Code
    reason: str
    is_plain: bool = False
    """Whether the answer is a correctly spelled form of just one common verb."""
    others: tuple[Code, ...] = ()
    """Less likely codings, to offer as alternatives."""


class Suggester:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally

    def suggest_all(self, answers: Sequence[str], progress: Progress) -> dict[str, Suggestion | None]:
        suggestions = {}
        for done, answer in enumerate(answers):
            if done % 500 == 0:
                progress(done / len(answers), "Suggesting codings")
            suggestions[answer] = self.suggest(answer)
        return suggestions

    def is_plain(self, answer: str) -> bool:
        """Like `suggest(answer).is_plain`, but quicker, because unfamiliar words are not looked up."""
        suggestion = self.suggest(answer) if lexicon.is_familiar(answer) else None
        return bool(suggestion and suggestion.is_plain)

    def suggest(self, answer: str) -> Suggestion | None:
        """Suggest a coding, or return None if the answer was given in a language other than English."""
        if not all(lexicon.is_english(blank.language) for blank in self.tally.blanks_of[answer]):
            return None
        nonword = Code(answer, nonword=True)
        word = answer.translate(APOSTROPHES).strip(PUNCTUATION)
        if not 0 < len(word) <= LONGEST_WORD:
            return Suggestion(nonword, "This is no word.")
        if lexicon.is_familiar(word):
            return self._familiar(word, answer)
        if reason := self._why_made_up(word, answer):
            return Suggestion(nonword, reason)
        words = SEVERAL_WORDS.split(word)
        if len(words) > 1 and all(map(lexicon.is_familiar, words)) and "".join(words) not in self._given:
            verbs = [each for each in words if lexicon.verb_lemmas(each)]
            return Suggestion(nonword, "Several words are no single verb.", others=_codes(verbs))
        return self._unfamiliar(word, answer)

    def _familiar(self, word: str, answer: str) -> Suggestion:
        """A familiar word is not respelled, though it may be a slip for a verb that many more gave."""
        if word.endswith("nt") and (contraction := f"{word[:-1]}'t") in lexicon.CONTRACTIONS:
            return Suggestion(
                likeliest_code(contraction), "This lacks an apostrophe.", others=possible_codes(word)
            )
        (code, *others), counts = possible_codes(word), self.tally.counts
        slips = [
            each
            for each in self._given_index.near(word, 1)
            if counts[each] >= MANY_MORE * counts[answer]
            and ease(each, word) == EASY
            and likeliest_code(each).lemma not in ("", code.lemma)
        ]
        if code.nonverb:
            reason = "This is seldom a verb." if others else "This is not listed as a verb."
        else:
            reason = "This is a form of several verbs." if others else "This is a form of a verb."
        if slips := self._likeliest(slips, word, answer):
            reason += f" It may be a slip for “{slips[0]}”."
        others += _codes(slips)
        is_plain = word == answer and not others and bool(lexicon.verb_lemmas(word))
        return Suggestion(code, reason, is_plain, tuple(others[:MOST_OTHERS]))

    def _why_made_up(self, word: str, answer: str) -> str:
        if word in self._placeholders:
            return "This is the placeholder."
        forms = {word, *lexicon.possible_stems(word)}
        if any(forms & _nonce_words(blank.sentence) for blank in self.tally.blanks_of[answer]):
            return "This is copied from the sentence, and is not in the dictionary."
        return ""

    def _unfamiliar(self, word: str, answer: str) -> Suggestion:
        nonword, is_listed = Code(answer, nonword=True), len(word) > 3 and lexicon.is_in_lexicon(word)
        code = likeliest_code(word)
        if code.lemma and (is_listed or not _is_wrongly_doubled(word)):
            return Suggestion(code, "This looks like a regular form of a verb.")
        given = self._given_index.near(word, 2 if len(word) >= 6 else 1) if len(word) > 2 else set()
        if not is_listed and any(is_one_slip(form, word) for form in self._placeholders):
            return Suggestion(nonword, "This is a slip for the placeholder.", others=_codes(sorted(given)))
        if is_listed:
            given = {each for each in given if ease(each, word) == EASY}
        found = given if is_listed else given | _slips_of_english(word)
        close = {each for each in found if is_one_slip(each, word)}
        # Prefer a verb that is one slip away: `recieve` means `receive`, however many gave `believe`.
        found = close if any(likeliest_code(each).lemma for each in close) else found
        if near := self._likeliest(found, word, answer):
            whose = "which others gave" if near[0] in self._given else "which is in the dictionary"
            return Suggestion(
                likeliest_code(near[0]), f"This is near “{near[0]}”, {whose}.", others=_codes(near[1:])
            )
        if is_listed:
            return Suggestion(code, "This is a rare word, and is not listed as a verb.")
        return Suggestion(nonword, "This is not in the dictionary, and is no likely slip for a word.")

    def _likeliest(self, words: Iterable[str], typed: str, answer: str) -> list[str]:
        """By Bayes's rule: how much each word was to be expected here, times the ease of the slip."""
        words, tally = sorted(words), self.tally
        blanks = tally.commonest_blanks(answer, BLANKS_CONSULTED) if len(words) > 1 else []
        others_here = [(tally.answers_to[blank], self._totals[blank]) for blank in blanks]

        def expected(word: str) -> float:
            here = sum(answers[word] / total for answers, total in others_here) / max(len(others_here), 1)
            in_speech = lexicon.share_of_speech(word) * (1 if likeliest_code(word).lemma else 0.1)
            return here + tally.counts.get(word, 0) / tally.total + in_speech

        return sorted(words, key=lambda word: -expected(word) * ease(word, typed))

    @cached_property
    def _totals(self) -> dict[Blank, int]:
        return {blank: answers.total() for blank, answers in self.tally.answers_to.items()}

    @cached_property
    def _given(self) -> set[str]:
        """The familiar words among the answers."""
        counts = lexicon.frequencies()
        return {each for each in self.tally.counts if each in counts and lexicon.is_familiar(each)}

    @cached_property
    def _given_index(self) -> WordIndex:
        return WordIndex(self._given)

    @cached_property
    def _placeholders(self) -> set[str]:
        shown = {distinct_form(blank.placeholder) for blank in self.tally.answers_to}
        stems = {
            stem for word in shown if WORD.fullmatch(word) for stem in lexicon.possible_stems(word) or [word]
        }
        return {form for stem in stems for form in lexicon.regular_forms(stem)} | shown - {""}


def _is_wrongly_doubled(typed: str) -> bool:
    """Whether a letter is wrongly doubled or single, as in `writting`, which could be a form of `writ`."""
    return any(set(word) == set(typed) for word in english_index().near(typed, 1) if len(word) != len(typed))


def _slips_of_english(typed: str) -> set[str]:
    """Dictionary words near the string. Shorter strings must be nearer, since they often match by chance."""
    if len(typed) < 4:
        return set()
    near = english_index().near(typed, 2 if len(typed) >= 8 else 1)
    if len(typed) >= 6:
        return near
    return {
        word for word in near if ease(word, typed) == EASY and ("'" in word or likeliest_code(word).lemma)
    }


@lru_cache(maxsize=10_000)
def _nonce_words(sentence: str) -> frozenset[str]:
    words = [word for word in WORD.findall(distinct_form(sentence)) if not lexicon.is_familiar(word)]
    return frozenset(words).union(*map(lexicon.possible_stems, words))


@lru_cache(maxsize=20_000)
def possible_codes(word: str) -> tuple[Code, ...]:
    """The ways to code a word that is spelled rightly, likeliest first."""
    nonverb = Code(word, nonverb=True)
    if verbs := lexicon.verb_lemmas(word):
        codes = tuple(Code(word, lemma) for lemma in verbs)
        return (
            (nonverb, *codes) if lexicon.is_seldom_a_verb(verbs[0]) and _could_be_a_nonverb(word) else codes
        )
    if stem := _unlisted_verb(word):
        return (Code(word, stem),)
    return (nonverb,)


def _could_be_a_nonverb(word: str) -> bool:
    """False for a form that only a verb has, such as `tabled`."""
    return set(lexicon.lemmas(word)) != {"VERB"}


def _unlisted_verb(word: str) -> str:
    """The stem of a new verb such as `texted`, or of a regular form such as `thinked`."""
    if lexicon.lemmas(word) or not word.isalpha():
        return ""
    counts = lexicon.frequencies()
    if word.endswith(("ed", "ing")):
        stems = [stem for stem in lexicon.possible_stems(word) if _is_a_stem(stem)]
        return max(stems, key=lambda stem: counts.get(stem, 0), default="")
    return word if _has_every_form(word) else ""


def _is_a_stem(word: str) -> bool:
    is_a_lemma = any(word in each for each in lexicon.lemmas(word).values())
    return (is_a_lemma and word in lexicon.frequencies()) or _has_every_form(word)


def _has_every_form(stem: str) -> bool:
    counts = lexicon.frequencies()
    return stem in counts and all(form in counts for form in lexicon.regular_forms(stem))


def likeliest_code(word: str) -> Code:
    return possible_codes(word)[0]


def _codes(words: Iterable[str]) -> tuple[Code, ...]:
    return tuple(map(likeliest_code, dict.fromkeys(words)))[:MOST_OTHERS]
