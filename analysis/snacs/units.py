"""A sentence's lexical units as STREUSLE analyses them, and which of them are targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from analysis.formats.conllu.lex import OF_NOUN_OR_VERB
from analysis.formats.conllu.sentences import Token
from analysis.snacs.candidates import is_possessive
from analysis.snacs.inventory import PREFIX, built_in, with_prefix
from analysis.snacs.sentences import Target
from analysis.snacs.supersenses import OUTLINES

ADPOSITIONAL = ("P", "PP", "INF.P", "POSS", "PRON.POSS")
CATEGORY_OF_SPECIAL = {"`d": "DISC", "`c": "CCONJ", "`i": "INF", "`j": "ADJ"}
CATEGORY_OF_TAG = {"NOUN": "N", "PROPN": "N", "VERB": "V", "ADP": "P", "PART": "ADV", "": "X"}


class Unit(NamedTuple):
    tokens: tuple[int, ...]
    category: str = ""
    """The lexical category (LEXCAT), such as P or V."""
    lemma: str = ""
    role: str = ""
    """The label as the file spells it. This field also holds a noun's or a verb's supersense."""
    function: str = ""


@dataclass
class Units:
    strong: list[Unit] = field(default_factory=list)
    """Strong units, including single words. They do not overlap. A word with no annotation is in none."""
    weak: list[Unit] = field(default_factory=list)
    """Weak multiword expressions, each made of two or more strong units."""


def as_target(unit: Unit, words: Sequence[Token]) -> Target | None:
    role = unit.role or unit.function
    if not role:
        is_adposition = unit.lemma and unit.category in ADPOSITIONAL
        return Target(unit.tokens, lexcat=unit.category) if is_adposition else None
    if role.startswith(OF_NOUN_OR_VERB) or role == "`j":
        return None
    role = spelled(role)
    if role.startswith(PREFIX):
        return Target(unit.tokens, role, spelled(unit.function) or role, unit.category)
    # STREUSLE puts the special labels on nouns and verbs as well.
    lexical = unit.category or category_by_tags(words[unit.tokens[0] - 1])
    return None if lexical.partition(".")[0] in ("N", "V") else Target(unit.tokens, role, "", unit.category)


@lru_cache(maxsize=4096)
def spelled(label: str) -> str:
    """Give a label its prefix, and the published capitals if it is a published label."""
    return next(filter(None, (built_in(version).resolve(label) for version in OUTLINES)), with_prefix(label))


def category_by_tags(word: Token) -> str:
    if is_possessive(word):
        return "PRON.POSS" if word.upos in ("PRON", "DET") else "POSS"
    return "INF" if word.xpos == "TO" and word.upos != "ADP" else CATEGORY_OF_TAG.get(word.upos, word.upos)


def target_category(tokens: Sequence[int], role: str, words: Sequence[Token]) -> str:
    if role in CATEGORY_OF_SPECIAL:
        return CATEGORY_OF_SPECIAL[role]
    first, last = (category_by_tags(words[token - 1]) for token in (tokens[0], tokens[-1]))
    if first == "INF":
        return "INF.P"
    if len(tokens) == 1:
        return first if first in ADPOSITIONAL else "P"
    # An idiom such as "at least" holds its own object.
    return "PP" if first == "P" and last not in ("P", "SCONJ", "INF", "X") else "P"


def joined_lemma(tokens: Sequence[int], words: Sequence[Token]) -> str:
    """The second half of a word that was split by mistake has no lemma."""
    own = (words[token - 1] for token in tokens)
    return " ".join(word.lemma or word.form for word in own if word.lemma or word.deprel != "goeswith")
