"""A corpus as a block's table of items: a row for each sentence."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from analysis.errors import FlorpError
from analysis.fault_locations import in_file
from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import COLUMNS, Sentence, candidate_targets, format_targets
from experiments.task_types.base import MAX_FILE_BYTES, File

if TYPE_CHECKING:
    import pandas as pd

    from analysis.snacs.corpus_files.parsing import Corpus

CANDIDATES = "candidates"
"""The column with the targets that annotators start from, where those are not the corpus's own."""
NO_CANDIDATES = (
    "no word is a candidate, so annotators must add every target. Florp goes by part-of-speech tags, and "
    "where the block's `language` is English also by a list of words."
)


def corpus_in(file: File) -> Corpus:
    from analysis.snacs.corpus_files.parsing import read_corpus

    return read_corpus(
        file.content, file.name, encoding=file.encoding, sheet=file.sheet, max_bytes=MAX_FILE_BYTES
    )


class CachedCorpus:
    """A worker keeps this between rounds of proposals. It is compressed, as a round needs few sentences."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.is_marked = is_marked(sentences)
        self._packed = [zlib.compress(pickle.dumps(each), 1) for each in sentences]

    def __getitem__(self, row: int) -> Sentence:
        return pickle.loads(zlib.decompress(self._packed[row]))

    def sentences(self) -> list[Sentence]:
        return [self[row] for row in range(len(self._packed))]


@lru_cache(maxsize=4)
def cached_corpus(file: File) -> CachedCorpus:
    return CachedCorpus(corpus_in(file).sentences)


def rows_of(file: File, inventory: Inventory, targets: str, language: str) -> pd.DataFrame:
    import pandas as pd

    from analysis.snacs.corpus_files.parsing import label_warnings

    corpus = corpus_in(file)
    sentences = corpus.sentences
    lines = [sentence.words[0].line for sentence in sentences]
    frame = pd.DataFrame(
        [each.cells() for each in sentences], index=lines, columns=list(COLUMNS), dtype="str"
    )
    warnings = label_warnings(sentences, inventory)
    if targets == "none":
        frame[CANDIDATES] = ""
    elif targets == "candidates" or not is_marked(sentences):
        frame[CANDIDATES] = [format_targets(candidate_targets(each, language)) for each in sentences]
        if frame[CANDIDATES].eq("").all():
            warnings.append(NO_CANDIDATES)
    if corpus.format == "table":
        frame = _with_other_columns(frame, file)
    if "item" not in frame and frame["sent_id"].is_unique and frame["sent_id"].ne("").all():
        frame["item"] = frame["sent_id"]
    frame.attrs["warnings"] = [*corpus.warnings, *(in_file(file.name, warning) for warning in warnings)]
    return frame


def is_marked(sentences: Sequence[Sentence]) -> bool:
    return any(sentence.targets for sentence in sentences)


def _with_other_columns(frame: pd.DataFrame, file: File) -> pd.DataFrame:
    """Add the table's other columns, such as `feedback` or the one that assigns lists."""
    from analysis.columns import fold
    from analysis.formats.tables import parse_table

    table = parse_table(file.content, file.name, expected=COLUMNS, encoding=file.encoding, sheet=file.sheet)
    if len(table) != len(frame):
        return frame
    if clash := next((name for name in table if fold(name) == CANDIDATES), None):
        raise FlorpError(
            "{name}: Florp fills a column '{candidates}' itself. Rename your '{clash}'.",
            code="reserved_column",
            name=file.name,
            candidates=CANDIDATES,
            clash=clash,
        )
    return frame.assign(**{name: table[name].to_numpy() for name in table if fold(name) not in frame})
