"""A sentence's words as they are written, each with whether a space follows."""

import re
from itertools import pairwise
from typing import NamedTuple

from analysis.formats.conllu.sentences import Sentence, Token

PENN_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": "“", "''": "”", "`": "‘"}
LEANS_LEFT = re.compile(r"[.,;:!?…%)\]”’]+|n['’]t|['’](s|m|d|ll|re|ve)?", re.IGNORECASE)
LEANS_RIGHT = re.compile(r"[(\[“‘$£€]")
SPLIT_WORDS = {("gon", "na"), ("wan", "na"), ("got", "ta"), ("can", "not"), ("gim", "me"), ("lem", "me")}


class Written(NamedTuple):
    text: str
    tokens: list[Token]
    """Several if the spelling fuses them, as with `will` and `not` in won't."""
    space_after: bool


def as_written(sentence: Sentence) -> list[Written]:
    surface, written = sentence.surface, []
    spaces = _spaces_in_text(surface, sentence.metadata.get("text", ""))
    if spaces is None and any("SpaceAfter" in token.misc for token in surface):
        spaces = [token.space_after for token in surface]
    if spaces is None:
        surface = [token._replace(form=PENN_SPELLINGS.get(token.form, token.form)) for token in surface]
        spaces = _usual_spaces(surface)
    for token, space in zip(surface, spaces, strict=True):
        words = [sentence.words[place] for place in token.span]
        if len(words) > 1 and "".join(word.form for word in words) == token.form:
            written += [Written(word.form, [word], space and word is words[-1]) for word in words]
        else:
            written.append(Written(token.form, words, space))
    return written


def _spaces_in_text(tokens: list[Token], text: str) -> list[bool] | None:
    """Read the spacing from the text. Return None unless the tokens spell it."""
    spaces = []
    for token in tokens:
        if not text.startswith(token.form):
            return None
        rest = text[len(token.form) :]
        text = rest.lstrip()
        spaces.append(text != rest)
    return spaces


def _usual_spaces(tokens: list[Token]) -> list[bool]:
    spaces, is_quoting = [], False
    for token, following in pairwise(tokens):
        is_quoting ^= token.form == '"'
        joined = (
            LEANS_RIGHT.fullmatch(token.form)
            or LEANS_LEFT.fullmatch(following.form)
            or (is_quoting and '"' in (token.form, following.form))
            or "HYPH" in (token.xpos, following.xpos)
            or (token.form.lower(), following.form.lower()) in SPLIT_WORDS
        )
        spaces.append(not joined)
    return [*spaces, False]
