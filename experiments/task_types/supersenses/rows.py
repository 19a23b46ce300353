"""A corpus as a block's table of items: a row for each sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import COLUMNS, Sentence, candidate_targets, format_targets
from experiments.task_types.base import MAX_FILE_BYTES, File

if TYPE_CHECKING:
    import pandas as pd

    from analysis.snacs.corpus import Corpus

CANDIDATES = "candidates"
"""The column with the targets that annotators start from, where those are not the corpus's own."""


def corpus_in(file: File) -> Corpus:
    from analysis.snacs.corpus import read_corpus

    return read_corpus(
        file.content, file.name, encoding=file.encoding, sheet=file.sheet, max_bytes=MAX_FILE_BYTES
    )


def rows_of(file: File, inventory: Inventory, targets: str) -> pd.DataFrame:
    import pandas as pd

    from analysis.snacs.corpus import label_warnings

    corpus = corpus_in(file)
    sentences = corpus.sentences
    lines = [sentence.words[0].line for sentence in sentences]
    frame = pd.DataFrame(
        [each.cells() for each in sentences], index=lines, columns=list(COLUMNS), dtype="str"
    )
    if targets != "marked" or not is_marked(sentences):
        frame[CANDIDATES] = [
            format_targets(candidate_targets(s)) if targets != "none" else "" for s in sentences
        ]
    if corpus.format == "table":
        frame = _with_other_columns(frame, file)
    if "item" not in frame and frame["sent_id"].is_unique and frame["sent_id"].ne("").all():
        frame["item"] = frame["sent_id"]
    frame.attrs["warnings"] = [
        *corpus.warnings,
        *(f"{file.name}: {warning}" for warning in label_warnings(sentences, inventory)),
    ]
    return frame


def is_marked(sentences: Sequence[Sentence]) -> bool:
    return any(sentence.targets for sentence in sentences)


def _with_other_columns(frame: pd.DataFrame, file: File) -> pd.DataFrame:
    """Such as `feedback`, or the one that assigns lists."""
    from analysis.columns import fold
    from analysis.formats.tables import parse_table

    table = parse_table(file.content, file.name, expected=COLUMNS, encoding=file.encoding, sheet=file.sheet)
    if len(table) != len(frame):
        return frame
    return frame.assign(**{name: table[name].to_numpy() for name in table if fold(name) not in frame})
