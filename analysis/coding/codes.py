"""What a coding is, and which typed answers count as the same."""

import re
import unicodedata
from typing import NamedTuple

from analysis.errors import FlorpError
from analysis.formats.writers import Column

COLUMNS = (
    Column("response_corrected", "text", typed=True, meaning="A coded answer, with its spelling corrected."),
    Column("response_lemma", "text", typed=True, meaning="Its lemma, if it is a verb."),
    Column("nonword", "integer", meaning="1 if it is coded as no word, else 0."),
    Column("nonverb", "integer", meaning="1 if it is coded as a word that is no verb, else 0."),
)
NAMES = tuple(column.name for column in COLUMNS)
LONGEST_SPELLING = 200
_SPACES = re.compile(r"[\s\ufeff\u200b]+")


def distinct_form(text: str) -> str:
    """The same for answers that differ only in case, spacing, a phone's curly apostrophe or Unicode form."""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower())
    return _SPACES.sub(" ", plain).strip().replace("’", "'")


class Code(NamedTuple):
    """An answer is a verb, which has a lemma, or a nonword, or a nonverb: always exactly one."""

    corrected: str
    lemma: str = ""
    nonword: bool = False
    nonverb: bool = False

    def cells(self) -> tuple[str, str | None, int, int]:
        return self.corrected, self.lemma or None, int(self.nonword), int(self.nonverb)


class BadCode(FlorpError):
    """The message says what is wrong, and how to mend it."""


def checked_code(answer: str, corrected: str, lemma: str, nonword: bool, nonverb: bool) -> Code:
    """A coding as a person gave it. An empty spelling leaves the answer as it is."""
    corrected, lemma = distinct_form(corrected) or answer, distinct_form(lemma)
    if any(text != answer and (len(text) > LONGEST_SPELLING or "\0" in text) for text in (corrected, lemma)):
        raise BadCode(
            "a spelling or lemma is plain text of at most {most} characters",
            code="bad_spelling",
            most=LONGEST_SPELLING,
        )
    if lemma and (nonword or nonverb):
        mark = "nonword" if nonword else "nonverb"
        raise BadCode(
            "it has a lemma, but is marked as a {mark}. Empty the lemma, or set {mark} to 0",
            code="lemma_and_mark",
            mark=mark,
        )
    if not (lemma or nonword or nonverb):
        raise BadCode("it has no lemma. Give one, or set nonword or nonverb to 1", code="no_lemma")
    return Code(corrected, lemma, nonword, nonverb and not nonword)


class Confirmed(NamedTuple):
    """A coding that stands, with what is known of its making."""

    code: Code
    state: str = "confirmed"
    by: str = ""
    at: str = ""
    revision: int | None = None
