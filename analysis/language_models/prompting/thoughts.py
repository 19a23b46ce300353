"""Telling a reasoning model's thoughts from its answer."""

import re
from collections.abc import Sequence

from analysis.language_models.prompting.chat import Token

_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning)"
# The tags of DeepSeek, Qwen and their like; Mistral's; Kimi's; and the channels of gpt-oss.
OPENING = re.compile(rf"(?i)<{_TAG}>|\[THINK]|◁think▷|<\|channel\|>\s*analysis")
_CLOSING = re.compile(rf"(?i)</{_TAG}>|\[/THINK]|◁/think▷|<\|channel\|>\s*final\s*<\|message\|>")
_CHANNEL_TOKENS = ("<|channel|>", "<|message|>")
_END_OF_TURN = re.compile(r"(?:\s|<[^<>\s]+>)*")


def is_marker(token: str) -> bool:
    """Whether a special token shows where thoughts begin or end, and so must stay in a reply's text."""
    return token in _CHANNEL_TOKENS or bool(OPENING.fullmatch(token) or _CLOSING.fullmatch(token))


def thoughts_ended(text: str) -> int:
    return len(_CLOSING.findall(text))


def without_thoughts(text: str) -> str:
    """What follows the last thought. Its opening tag may have been in the prompt, or its end be missing."""
    return OPENING.split(_CLOSING.split(text)[-1])[0].strip()


def answer_tokens(tokens: Sequence[Token], text: str) -> Sequence[Token]:
    """Return the tokens of the reply's answer, or none if they cannot be told from its thoughts.

    Some servers take the thoughts out of the text, but leave the thoughts' tokens in the list.
    """
    answer, spelt = without_thoughts(text), "".join(token.text for token in tokens)
    if not answer:
        return []
    if ends := [found.end() for found in _CLOSING.finditer(spelt)]:
        start = ends[-1]
    elif (last := spelt.rfind(answer)) >= 0 and _END_OF_TURN.fullmatch(spelt, last + len(answer)):
        start = last
    else:
        # A token that holds part of a character is spelt otherwise, so only the beginning can be compared.
        plain = re.match(r"[ -\[\]-~]*", spelt.lstrip())
        is_answer = answer == text.strip() and plain and plain[0] and answer.startswith(plain[0].rstrip())
        return tokens if is_answer else []
    for place, token in enumerate(tokens):
        if (start := start - len(token.text)) < 0:
            return tokens[place:]
    return []
