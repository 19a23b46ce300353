"""A text as the chunks in which it is read, one at a time.

A chunk is a word. Where the text holds `|`, the bars divide the chunks instead. `[verb: sent]` names a
region, which may span several chunks. A backslash before a bar or a bracket makes it part of the text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from analysis.errors import InvalidValue

# Input methods for Chinese and Japanese type the full-width bar and colon. No-break spaces join words.
_PIECE = re.compile(
    r"\\(?P<escaped>[\[\]|｜\\])"
    r"|(?P<open>\[(?:\s*(?P<name>[^\[\]|｜:：\s][^\[\]|｜:：]{0,59})[:：]\s*)?)"
    r"|(?P<close>\])|(?P<bar>[|｜])|(?P<space>[^\S\xa0\u202f]+)|(?P<text>.)"
)
_CHINESE_OR_JAPANESE = "\u2e80-\u312f\u31c0-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_NEVER_SPACED = re.compile(f"[{_CHINESE_OR_JAPANESE}]")
# Thai, Lao, Tibetan, Burmese and Khmer have spaces between clauses, but none between words.
_WORDS_UNSPACED = re.compile(f"[{_CHINESE_OR_JAPANESE}\u0e00-\u109f\u1780-\u17ff]")


@dataclass(frozen=True)
class Chunk:
    text: str
    region: str = ""
    """The name of the region that the chunk holds or is part of. Empty if there is none."""
    space_before: bool = False
    """Whether a space stands between this chunk and the one before it."""


def parse_chunks(text: str) -> list[Chunk]:
    """The text's chunks in order, or an `InvalidValue` that says what is wrong with its brackets."""
    pieces = list(_pieces(text))
    divider = "bar" if has_bars(text) else "space"
    chunks: list[Chunk] = []
    spaced = False
    for is_divider, group in groupby(pieces, lambda piece: piece[0] == divider):
        own = list(group)
        spaced = spaced or own[0][0] == "space"
        if not is_divider and (words := re.sub(" +", " ", "".join(each for _, each, _ in own)).strip(" ")):
            regions = list(dict.fromkeys(region for kind, _, region in own if kind == "text" and region))
            if len(regions) > 1:
                raise InvalidValue(
                    "The chunk '{chunk}' is in two regions, '{one}' and '{other}'. Divide it between them.",
                    code="chunk_in_two_regions",
                    chunk=words,
                    one=regions[0],
                    other=regions[1],
                )
            chunks.append(Chunk(words, "".join(regions), spaced and bool(chunks)))
            spaced = own[-1][0] == "space"
    _refuse_divided_regions(chunks)
    return _with_spaces_at_bars(chunks) if divider == "bar" else chunks


def plain_text(chunks: Iterable[Chunk]) -> str:
    """The text as it is read, without bars or brackets."""
    return "".join((" " if chunk.space_before else "") + chunk.text for chunk in chunks)


def write_chunks(texts: Sequence[str], *, bars: bool = False) -> str:
    """A text whose chunks are `texts`. It has bars if they are asked for, or if a chunk holds a space."""
    escaped = [re.sub(r"[\[\]|｜\\]", r"\\\g<0>", text) for text in texts]
    if bars or any(" " in text for text in texts):
        return " | ".join(escaped) + (" |" if len(texts) == 1 else "")
    return " ".join(escaped)


def has_bars(text: str) -> bool:
    return any(found["bar"] for found in _PIECE.finditer(text))


def _pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Each character, run of spaces or bar: its kind, what it shows, and the region that it is in."""
    region, is_empty = "", False
    for found in _PIECE.finditer(text):
        if found["open"]:
            if region:
                raise _unclosed(region)
            if not found["name"]:
                raise InvalidValue(
                    "The bracket at '{near}' names no region. Write [name: words], or \\[ to show a bracket.",
                    code="unnamed_region",
                    near=text[found.start() : found.start() + 20],
                )
            region, is_empty = " ".join(found["name"].split()), True
        elif found["close"]:
            if not region:
                raise InvalidValue(
                    "The bracket at '{near}' closes no region. Remove it, or write \\] to show it.",
                    code="unopened_region",
                    near=text[max(found.end() - 20, 0) : found.end()],
                )
            if is_empty:
                raise InvalidValue(
                    "The region '{region}' holds no text. Fill it or remove it.",
                    code="empty_region",
                    region=region,
                )
            region = ""
        elif found["bar"] or found["space"]:
            yield ("bar", "", region) if found["bar"] else ("space", " ", region)
        else:
            is_empty = False
            yield "text", found["escaped"] or found["text"], region
    if region:
        raise _unclosed(region)


def _unclosed(region: str) -> InvalidValue:
    return InvalidValue(
        "The region '{region}' is not closed. Put ] after its last word, before any other region.",
        code="unclosed_region",
        region=region,
    )


def _refuse_divided_regions(chunks: list[Chunk]) -> None:
    seen = set()
    for region, _ in groupby(chunk.region for chunk in chunks):
        if region and region in seen:
            raise InvalidValue(
                "The region '{region}' comes in two places. Give each its own name.",
                code="repeated_region",
                region=region,
            )
        seen.add(region)


def _with_spaces_at_bars(chunks: list[Chunk]) -> list[Chunk]:
    """Decide what each bar stands for, since people write both `a|b` and `a | b` in every script.

    A text with both kinds of bar is taken as typed, which allows `The | un|happy | cat`. Otherwise a bar
    stands for a space in scripts that have spaces, and for none in Chinese and Japanese.
    """
    if len({chunk.space_before for chunk in chunks[1:]}) != 1:
        return chunks
    decided = chunks[:1]
    for chunk in chunks[1:]:
        unspaced = _NEVER_SPACED if chunk.space_before else _WORDS_UNSPACED
        is_joined = unspaced.search(decided[-1].text[-1] + chunk.text[0])
        decided.append(replace(chunk, space_before=not is_joined))
    return decided
