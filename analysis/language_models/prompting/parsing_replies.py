"""Finding the answer in a reply. An ambiguous reply counts as no answer."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from analysis.language_models.prompting.chat import Reply
from analysis.language_models.prompting.thoughts import thoughts_ended, without_thoughts

T = TypeVar("T")
Match = Callable[[str], T | None]

_FINISHED = re.compile(r"(?s).*(\n|[.!?]\s)")
_FIRST_SENTENCE = re.compile(r".*?(?=\n|(?<=[.!?])\s)")
# How thoughts begin: with a word to oneself, a heading, or a numbered plan.
_START_OF_THOUGHT = re.compile(
    r"(?i)\W*(?:ok(?:ay)?|hm+|al(?:l )?right|so|well|wait|first|let|we|i|the user|thinking|thoughts?)\b"
    r"|[^\n]*:\W*\n|1\.\s+(?:\*|(?s:.*)\n\s*2\.)"
)
_MOST_WORDS_OF_AN_ANSWER = 3
_REFUSAL = re.compile(
    r"(?i)^[^\n]{0,80}?\bI(?: can ?not| can['’]t| won['’]t| will not| must decline| refuse"
    r"|(?: am|['’]m) (?:not able|unable))(?: to)? "
    r"(?:help|assist|comply|provide|answer|rate|judge|do (?:that|this)|fulfil|engage|participate|complete)"
)
_LEAD_IN = re.compile(r"(?i)^[\W_]*(?:(?:final |my )?answer|rating|word|choice|option|label)[*_]*\s*:")
_TRIMMED = " \t\r*_\"'“”‘’«»[]().,;:!"
_MARKED = re.compile(
    r"\*+([^*\n]+)\*|[\"“]([^\"”\n]+)[\"”]|(?<!\w)['‘`]([^'’`\n]+)['’`](?!\w)"
    r"|\\boxed\{([^}\n]+)}|<answer>([^<\n]+)</"
)
_STATED = re.compile(
    r"(?m)(?:\bis\b:?|\bwould be\b|:|\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|go with))"
    r"\s+(?=([^.,!\n]+)(?:[.,!](?!\d)|$))"
)
_OPENING = re.compile(r"[.,:;!)](?!\d)|\s[(–—-]\s*(?!\d)")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_WORD = r"[^\W\d_](?:[\w'’-]|[^\x00-\x7f\s“”«»…])*"


def usable_text(reply: Reply) -> str:
    """Remove a reasoning model's thoughts, and an unfinished last sentence, where 1 may be a cut-off 10."""
    text = without_thoughts(reply.text)
    if reply.ending != "cut_off":
        return text
    # A line break at the very end shows that the last line was finished.
    text += "\n" if reply.text.rstrip(" ").endswith("\n") else ""
    if thoughts_ended(reply.text) or text.startswith(("{", "[", "```")):
        return finished[0].strip() if (finished := _FINISHED.match(text)) else ""
    # This may be a thought whose opening tag was in the prompt, unless it begins with a bare answer.
    first = _FIRST_SENTENCE.match(text)
    if not first or _START_OF_THOUGHT.match(text):
        return ""
    return first[0].strip() if len(_LEAD_IN.sub("", first[0]).split()) <= _MOST_WORDS_OF_AN_ANSWER else ""


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.match(text))


def find_answer(text: str, match: Match[T], *, opening: bool = True) -> T | None:
    """Try `match` on whole lines, then the opening, emphasised text, and what follows "is" or "I pick".

    `match` gives what a bare piece of text means, or None. The first kind of place with a match decides.
    """
    text = _LEAD_IN.sub("", text).strip()
    places: list[Iterable[str]] = [
        (_LEAD_IN.sub("", line) for line in text.splitlines()),
        _openings(text, match) if opening else (),
        (found[found.lastindex or 0] for found in _MARKED.finditer(text)),
        (found[1] for found in _STATED.finditer(text)),
    ]
    for pieces in places:
        meanings = [meaning for piece in pieces if (meaning := match(piece.strip(_TRIMMED))) is not None]
        if meanings:
            return meanings[0] if all(each == meanings[0] for each in meanings) else None
    return None


def _openings(text: str, match: Match[T]) -> list[str]:
    """Return the opening phrase if it is an answer, with the phrases that would show it to start a list."""
    first, *others = (_OPENING.split(line) for line in text.splitlines() or [""])
    is_answer = match(first[0].strip(_TRIMMED)) is not None
    return [*first[:2], *(pieces[0] for pieces in others)] if is_answer else []


def read_label(text: str, choices: Mapping[str, str]) -> str | None:
    """`choices` has each label's text, and a reply may give either, or both if they agree."""
    meanings: dict[str, set[str]] = {}
    for label, choice in choices.items():
        meanings.setdefault(_plain(choice), set()).add(label)
    meanings |= {_plain(label): {label} for label in choices}

    def match(piece: str) -> frozenset[str] | None:
        piece = re.sub(r"^(option|number|choice|sentence) (?=\w{1,2}\b)", "", _plain(piece))
        if piece in meanings:
            return frozenset(meanings[piece])
        both = [_plain(half) for half in re.split(r"[.):]\s+|\s+[(–—-]\s*", piece, maxsplit=1)]
        # If the label and the text contradict each other, the empty set makes the reply ambiguous.
        are_known = len(both) == 2 and all(half in meanings for half in both)
        return frozenset(meanings[both[0]] & meanings[both[1]]) if are_known else None

    found = find_answer(text, match)
    return next(iter(found)) if found and len(found) == 1 else None


def read_number(text: str, lowest: int, highest: int) -> int | None:
    """Find a point of a scale. Ignore quoted sentences and mentions of the scale, as in "5 out of 7"."""
    scale = rf"\b{lowest}\s*(?:\([^)]*\)\s*)?(?:to|and|[–-])\s*{highest}\b"
    text = re.sub(rf"{scale}|\s*(?:out of|/)\s*{highest}\b|\b{highest}-point", "", text)
    text = re.sub(r'(?<!\S)["“]\w[^"”\n]* [^"”\n]*["”]', "…", text)
    found = find_answer(text, lambda piece: piece if _NUMBER.fullmatch(piece) else None)
    if found is None and len(numbers := set(_NUMBER.findall(text))) == 1:
        found = numbers.pop()
    whole = re.fullmatch(r"(\d{1,4})([.,]0+)?", found or "")
    return int(whole[1]) if whole and lowest <= int(whole[1]) <= highest else None


def read_word(text: str, before: str = "", after: str = "") -> str | None:
    """One word: given alone, or in the sentence whose blank lies between `before` and `after`."""
    left, right = (r"\s+".join(map(re.escape, side.strip(_TRIMMED).split())) for side in (before, after))
    if (left or right) and (
        filled := re.search(rf"(?im)(?:\A|:)\W*{left}\W*\b({_WORD})\b\W*{right}\W*$", text)
    ):
        return filled[1]
    return find_answer(text, lambda piece: piece if re.fullmatch(_WORD, piece) else None, opening=False)


def read_json(text: str) -> Any:
    """The reply's first object or array, which may stand in a code fence or among words."""
    if start := re.search(r"[{\[]", text):
        try:
            return json.JSONDecoder().raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            pass
    return None


def _plain(text: str) -> str:
    folded = " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
    return folded.strip(_TRIMMED) or folded
