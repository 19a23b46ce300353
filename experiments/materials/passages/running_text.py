"""A corpus that may also be plain English prose, with no tags."""

import re
import unicodedata
from collections.abc import Iterator

from analysis.formats.conllu.sentences import Sentence, Token
from analysis.formats.conllu.tagged_table import EXPECTED, is_tagged
from analysis.formats.corpus import BEGINS_AS_CONLLU, parse_corpus
from analysis.formats.tables import unpack
from analysis.formats.text import decode
from analysis.snacs.tokenising import ABBREVIATION, tokenise

UNTAGGED = "tags = none"
NAMED_TEXT = re.compile(r"\.(txt|text|md)(\.gz)?$", re.IGNORECASE)
SENTENCE_END = re.compile(r"""(?<=[.!?…])["'”’)\]]*(?= ["'“‘(\[]*[A-Z])""")
LONGEST_ABBREVIATION = 12


def read_corpus(
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    max_bytes: int | None = None,
) -> Iterator[Sentence]:
    if NAMED_TEXT.search(name):
        text = decode(unpack(content, name, max_bytes), name, encoding)
        if not _has_tags(text):
            return _sentences(unicodedata.normalize("NFC", text))
    return parse_corpus(content, name, encoding=encoding, sheet=sheet, max_bytes=max_bytes)


def _has_tags(text: str) -> bool:
    header = re.split(r"[\t,;]", text.lstrip()[:500].partition("\n")[0].lower())
    is_table = sum(name.strip('" \r') in EXPECTED for name in header) > 1
    return is_table or is_tagged(text[:2000]) or bool(BEGINS_AS_CONLLU.match(text))


def _sentences(text: str) -> Iterator[Sentence]:
    for lines in _paragraphs(text):
        whole = " ".join(line for _, line in lines)
        # A transcript has no full stops, and a line for each turn.
        ends = _ends(whole) if re.search(r"[.!?…]", whole) else _line_ends(lines)
        starts = iter(zip(_line_ends(lines), lines, strict=True))
        start, (line_end, (number, _)) = 0, next(starts)
        for end in ends:
            while line_end <= start:
                line_end, (number, _) = next(starts)
            words = [Token(str(n), form, upos="X") for n, form in enumerate(tokenise(whole[start:end]), 1)]
            yield Sentence(number, [f"text = {whole[start:end]}", UNTAGGED], words)
            start = end + 1


def _paragraphs(text: str) -> Iterator[list[tuple[int, str]]]:
    """Yield each paragraph's numbered lines, with single spaces."""
    lines = []
    for number, line in enumerate([*re.split(r"\r*\n|\r", text), ""], 1):
        if words := line.split():
            lines.append((number, " ".join(words)))
        elif lines:
            yield lines
            lines = []


def _line_ends(lines: list[tuple[int, str]]) -> Iterator[int]:
    end = -1
    for _, line in lines:
        yield (end := end + len(line) + 1)


def _ends(paragraph: str) -> Iterator[int]:
    for found in SENTENCE_END.finditer(paragraph):
        last = paragraph[max(found.start() - LONGEST_ABBREVIATION, 0) : found.start()].split()[-1]
        if not ABBREVIATION.fullmatch(last.lstrip("\"'“‘([")) and not re.fullmatch(r"[A-HJ-Z]\.", last):
            yield found.end()
    yield len(paragraph)
