"""A corpus in whichever form it comes: CoNLL-U, or a table of tagged sentences."""

import re
from collections.abc import Iterator

from analysis.formats.conllu.sentences import Sentence, parse_conllu
from analysis.formats.conllu.tagged_table import EXPECTED, tagged_sentences
from analysis.formats.tables import OTHER_FORMATS, PARQUET, ZIP, parse_table, unpack
from analysis.formats.text import decode

NAMED_CONLLU = re.compile(r"\.conll\w*(\.gz)?$", re.IGNORECASE)
BEGINS_AS_CONLLU = re.compile(
    r"\s*(?:#\s*(?:sent_id|text|newdoc|global\.columns)\b|1(?:-\d+)?(?:\t[^\t\n]*){9})"
)


def parse_corpus(
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    max_bytes: int | None = None,
) -> Iterator[Sentence]:
    content = unpack(content, name, max_bytes)
    if not content.startswith((ZIP, PARQUET, *OTHER_FORMATS)) and (
        NAMED_CONLLU.search(name) or BEGINS_AS_CONLLU.match(decode(content, name, encoding))
    ):
        return parse_conllu(content, name, encoding=encoding, max_bytes=max_bytes)
    table = parse_table(content, name, expected=EXPECTED, encoding=encoding, sheet=sheet, max_bytes=max_bytes)
    return tagged_sentences(table, name)
