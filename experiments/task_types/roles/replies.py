"""What a model's reply says of roles and properties. Each reader gives None for one that is malformed."""

import re
from collections.abc import Sequence
from typing import Any

from analysis.language_models.prompting.parsing_replies import find_answer, read_json, read_label
from analysis.roles.frames import Roleset, allows
from analysis.roles.predicates import NONE, Predicate, Span, occurrences, spelled_role
from analysis.roles.properties import FALSE, INAPPLICABLE, TRUE

MOST_ARGUMENTS = 8
_ROLE = re.compile(r"(?i)\b(?:[RC]-)?ARG(?: ?\d|M-[A-Z]{3})\b")
_SPELLINGS = {"yes": TRUE, "no": FALSE, "na": INAPPLICABLE, "not applicable": INAPPLICABLE}
_BULLET = re.compile(r"^\s*(?:[-•*]|\d{1,2}[.)])\s+")
_QUOTES = " \t\"“”'‘’`*[]"


def read_role(text: str, roleset: Roleset) -> str | None:
    """Return the one role that the reply mentions, or else the role whose description it gives."""
    mentioned = {spelled_role(each) for each in _ROLE.findall(text)}
    role = mentioned.pop() if len(mentioned) == 1 else read_label(text, roleset.roles)
    return role if role and allows(roleset, role) else None


def read_value(said: Any, values: Sequence[str]) -> str | None:
    def match(piece: str) -> str | None:
        value = _SPELLINGS.get(piece.lower(), piece.lower())
        return value if value in (TRUE, FALSE, INAPPLICABLE) else None

    value = find_answer(str(said), match) if isinstance(said, str | bool) else None
    return value if value in values else None


def read_sense(text: str, senses: Sequence[Roleset]) -> str | None:
    ids = [each.id for each in senses if each.id != NONE]
    mentioned = [id for id in ids if re.search(rf"(?i)(?<![\w-]){re.escape(id)}\b", text)]
    return mentioned[0] if len(mentioned) == 1 else read_label(text, {each.id: each.name for each in senses})


def read_object(text: str) -> dict[str, Any] | None:
    return with_snake_case_keys(read_json(text)) or None


def with_snake_case_keys(found: Any) -> dict[str, Any]:
    """Normalise an object's keys to lower case with underscores. Anything but an object gives {}."""
    pairs = found.items() if isinstance(found, dict) else ()
    return {"_".join(key.lower().split()): value for key, value in pairs}


def read_predicates(text: str, tokens: Sequence[str]) -> list[int] | None:
    """A word that occurs twice is found in both places."""
    found = (span for piece in _pieces(text, r"[,;\n]") for span in _places(piece, tokens))
    return sorted({span.first for span in found if span.first == span.last}) or None


def read_spans(text: str, predicate: Predicate) -> list[Span] | None:
    """Read a span from each line found in the sentence. Of two matches, take that nearer the predicate."""

    def distance(span: Span) -> int:
        return min(abs(end - predicate.position) for end in span)

    if text.strip(_QUOTES + ".").lower() in (NONE, ""):
        return []
    found = filter(None, (_places(piece, predicate.tokens) for piece in _pieces(text, r"\n")))
    spans = dict.fromkeys(min(places, key=distance) for places in found)
    return sorted(list(spans)[:MOST_ARGUMENTS]) or None


def _pieces(text: str, between: str) -> list[str]:
    listed = read_json(text) if text.lstrip("`json\n").startswith("[") else None
    return list(map(str, listed)) if isinstance(listed, list) else re.split(between, text)


def _places(piece: str, tokens: Sequence[str]) -> list[Span]:
    bare = _BULLET.sub("", piece)
    tries = (
        bare,
        bare.strip(_QUOTES),
        bare.strip(_QUOTES + ".,"),
        bare.partition(":")[2].strip(_QUOTES + ".,"),
    )
    return next(filter(None, (occurrences(each, tokens) for each in tries)), [])
