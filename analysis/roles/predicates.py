"""A predicate in its sentence, with its arguments, and how a table's cells spell it.

Florp numbers words from 1 and includes both ends of a span. The readers convert whatever does not.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from analysis.errors import FlorpError
from analysis.roles.properties import Ratings, format_ratings, parse_ratings

SENSE, ROLE, PREDICATE, SPANS = "sense", "role", "predicate", "spans"
"""The questions other than the properties."""
NONE = "none"
"""The sense where no roleset fits, and the role of words that are no argument."""
CORE = r"ARG\d"
COLUMNS = ("sent_id", "tokens", "predicate", "lemma", "roleset", "arguments", "argument", "role", "ratings")
_PUNCTUATION = ".,;:!?\"'()[]“”„‘’«»…¿¡।،؟。，"
_SPAN = re.compile(r"([0-9]{1,6})(?:\s*[-–]\s*([0-9]{1,6}))?")


class Span(NamedTuple):
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}..{self.last}" if self.last > self.first else str(self.first)

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


@dataclass(frozen=True)
class Argument:
    span: Span
    role: str = ""
    ratings: Ratings = field(default_factory=dict)

    @property
    def is_core(self) -> bool:
        return bool(re.fullmatch(CORE, self.role))


@dataclass(frozen=True)
class Predicate:
    tokens: Sequence[str]
    position: int
    """The number of the predicate's word, from 1."""
    roleset: str = ""
    """The gold sense, such as eat.01. Empty if it is not known."""
    arguments: Sequence[Argument] = ()
    lemma: str = ""

    @property
    def word(self) -> str:
        return self.tokens[self.position - 1]

    def words(self, span: Span) -> str:
        return " ".join(self.tokens[span.first - 1 : span.last])

    def cells(self) -> dict[str, str]:
        """Return the predicate as a table row with all of its arguments."""
        rated = (each for each in self.arguments if each.ratings)
        return self._cells() | {
            "arguments": "; ".join(f"{each.span}={each.role}".rstrip("=") for each in self.arguments),
            "ratings": " | ".join(f"{each.span}: {format_ratings(each.ratings)}" for each in rated),
        }

    def argument_cells(self, argument: Argument) -> dict[str, str]:
        """Return the predicate as a table row about one argument."""
        own = {
            "argument": str(argument.span),
            "argument_text": self.words(argument.span),
            "role": argument.role,
        }
        return self._cells() | own | {"ratings": format_ratings(argument.ratings)}

    def _cells(self) -> dict[str, str]:
        return {
            "tokens": " ".join(self.tokens),
            "predicate": str(self.position),
            "predicate_text": self.word,
            "roleset": self.roleset,
        }


def predicate_from_cells(cells: Mapping[str, str]) -> Predicate:
    if not (tokens := cells.get("tokens", "").split()):
        raise FlorpError(
            "'tokens' is empty. Write the sentence, with a space between its words.", code="no_tokens"
        )
    if not cells.get("predicate", "").strip():
        raise FlorpError("'predicate' is empty. Write the word, or its number.", code="no_predicate")
    first, last = locate(cells["predicate"], tokens)
    if last > first:
        raise FlorpError(
            "the predicate '{predicate:.40}' is several words. Give its head alone.",
            code="predicate_of_several_words",
            predicate=cells["predicate"],
        )
    if cells.get("argument", "").strip():
        span, ratings = locate(cells["argument"], tokens), parse_ratings(cells.get("ratings", ""))
        arguments = [Argument(span, spelled_role(cells.get("role", "")), ratings)]
    else:
        arguments = _rated_arguments(
            parse_roles(cells.get("arguments", ""), tokens), cells.get("ratings", ""), tokens
        )
    return Predicate(
        tokens, first, cells.get("roleset", "").strip(), arguments, cells.get("lemma", "").strip()
    )


def _rated_arguments(roles: Mapping[Span, str], text: str, tokens: Sequence[str]) -> list[Argument]:
    ratings = {}
    for entry in filter(str.strip, text.split("|")):
        words, _, given = entry.rpartition(":")
        if not words.strip() or (span := locate(words, tokens)) not in roles:
            raise FlorpError(
                "the ratings '{part:.40}' name no argument. Begin them as in 1..2:.",
                code="ratings_without_argument",
                part=entry.strip(),
            )
        ratings[span] = parse_ratings(given)
    return [Argument(span, role, ratings.get(span, {})) for span, role in roles.items()]


def parse_roles(text: str, tokens: Sequence[str]) -> dict[Span, str]:
    """Parse `1..2=ARG0; the door=ARG1` into the order of the sentence. A role may be left out."""
    entries = (entry.rsplit("=", 1) for entry in text.split(";") if entry.strip())
    roles = sorted((locate(words, tokens), spelled_role("".join(role))) for words, *role in entries)
    check_apart([span for span, _ in roles])
    return dict(roles)


def check_apart(spans: Sequence[Span]) -> None:
    for one, other in pairwise(sorted(spans)):
        if one.overlaps(other):
            raise FlorpError(
                "the arguments {one} and {other} share a word. Give each word to one of them.",
                code="overlapping_arguments",
                one=one,
                other=other,
            )


def spelled_role(text: str) -> str:
    """Arg0, A0 and 0 are ARG0, and AM-TMP is ARGM-TMP."""
    role = re.sub(
        r"^((?:[RC]-)?)(?:ARG ?|A)?(\d|M-\w+)$", r"\1ARG\2", text.strip().upper().removesuffix(".0")
    )
    return NONE if role == NONE.upper() else role


def parse_span(text: str) -> Span | None:
    """Florp writes 3..5, since a spreadsheet would make a date of 3-5. Both are read."""
    found = _SPAN.fullmatch(text.strip().removesuffix(".0").replace("..", "-").replace("…", "-"))
    return Span(int(found[1]), int(found[2] or found[1])) if found else None


def locate(text: str, tokens: Sequence[str]) -> Span:
    """Find a span from word numbers, or from the words themselves."""
    if span := parse_span(text):
        if not 1 <= span.first <= span.last <= len(tokens):
            raise FlorpError(
                "'{text}' is read as word numbers, and the sentence's run from 1 to {count}.",
                code="word_out_of_range",
                text=text.strip(),
                count=len(tokens),
            )
        return span
    if len(found := occurrences(text, tokens)) != 1:
        where = "more than once in the sentence" if found else "nowhere among the sentence's words"
        raise FlorpError(
            "'{text:.40}' is {where}. Give word numbers, as in 3 or 3..5.",
            code="word_not_found",
            text=text.strip(),
            where=where,
        )
    return found[0]


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold()


def occurrences(text: str, tokens: Sequence[str]) -> list[Span]:
    """Find the runs of tokens that spell the text, ignoring case, spacing and punctuation at their ends."""
    wanted, words, found = "".join(_folded(text).split()), list(map(_folded, tokens)), []
    for first, word in enumerate(words if wanted else (), 1):
        spelt, last = word if wanted.startswith(word[:1]) else word.lstrip(_PUNCTUATION), first
        while last < len(words) and 0 < len(spelt) < len(wanted) and wanted.startswith(spelt):
            spelt, last = spelt + words[last], last + 1
        if spelt.startswith(wanted) and not spelt.removeprefix(wanted).strip(_PUNCTUATION):
            found.append(Span(first, last))
    return found
