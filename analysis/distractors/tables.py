"""Adding a column of distractors to tables of sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from analysis.base import Progress, ignore_progress
from analysis.chunks import has_bars, parse_chunks, plain_text
from analysis.columns import need_column, require
from analysis.distractors.choosing import Sentence, choose_distractors
from analysis.distractors.settings import ENGLISH_MODEL, DistractorSettings
from analysis.errors import FlorpError, fault_message, faulty_rows
from analysis.fault_locations import in_file
from analysis.language_models.scorers import load_scorer
from analysis.language_models.settings import ScoringSettings
from analysis.prose import counted
from analysis.word_frequencies import language_of

TEXT_COLUMNS = ("sentence", "text")
MAX_CHUNKS, MAX_CHUNKS_IN_TEXT = 100_000, 300


@dataclass(frozen=True)
class SentenceTable:
    name: str
    """The table's name in messages."""
    rows: pd.DataFrame
    """All text, with "" in empty cells, as `parse_table` gives it."""
    text: str | None = None
    """The column of sentences. By default `sentence` or `text`."""
    item: str | None = None
    """The column that an item's conditions share. By default `item`, or else each row is an item."""
    into: str = "distractors"

    @property
    def weak(self) -> str:
        return f"weak_{self.into}"


@dataclass
class Filled:
    columns: list[pd.DataFrame] = field(default_factory=list)
    """For each table, its column of distractors and the column that marks the weak ones."""
    chosen: int = 0
    weak: int = 0
    kept_rows: int = 0

    def in_words(self) -> str:
        kept = f" Kept the distractors of {counted(self.kept_rows, 'row')}." if self.kept_rows else ""
        weak = f", and marked {self.weak:,} as weak" if self.chosen else ""
        return f"Chose {counted(self.chosen, 'distractor')}{weak}.{kept}"


def fill_distractors(
    tables: Sequence[SentenceTable],
    settings: DistractorSettings,
    progress: Progress = ignore_progress,
    *,
    paths: bool = False,
) -> Filled:
    """Choose distractors for the rows that lack them. `paths` lets the model be any folder."""
    filled = Filled([table.rows.reindex(columns=[table.into, table.weak], fill_value="") for table in tables])
    items = [(number, item) for number, table in enumerate(tables) for item in _items(table, settings)]
    filled.kept_rows = sum(bool(each.kept) for _, item in items for each in item.values())
    items = [(number, item) for number, item in items if not all(each.kept for each in item.values())]
    sentences = [each for _, item in items for each in item.values()]
    if not sentences:
        return filled
    if (count := sum(len(each.chunks) for each in sentences)) > MAX_CHUNKS:
        raise FlorpError(
            "The sentences have {count:,} chunks, and the limit is {limit:,}. Split the table.",
            code="too_many_chunks",
            count=count,
            limit=MAX_CHUNKS,
        )
    language = language_of((plain_text(each.chunks) for each in sentences), settings.language)
    if language != "en" and not settings.model:
        raise FlorpError(
            "The usual model knows only English. Name a causal model for '{language}' with {--model}.",
            code="no_model_for_language",
            language=language,
        )
    scoring = ScoringSettings(start_token=True)
    scorer = load_scorer(settings.model or ENGLISH_MODEL, scoring, paths=paths, progress=progress)
    results = choose_distractors(
        [list(item.values()) for _, item in items], scorer, language, settings, progress
    )
    for (number, item), result in zip(items, results, strict=True):
        for (offset, sentence), found in zip(item.items(), result, strict=True):
            if not sentence.kept:
                weak = "; ".join(f"{place}: {word}" for place, word in found.weak.items())
                filled.columns[number].iloc[offset] = [found.text, weak]
                filled.chosen += len(sentence.chunks) - 1
                filled.weak += len(found.weak)
    return filled


def _items(table: SentenceTable, settings: DistractorSettings) -> list[dict[int, Sentence]]:
    """Each item's sentences, by the offsets of their rows."""
    rows = table.rows
    try:
        text = need_column(rows, table.text, TEXT_COLUMNS, "the sentences", "text")
        require(rows, *filter(None, [table.item]))
    except FlorpError as error:
        raise FlorpError(in_file(table.name, error.message)) from None
    if {table.into, table.weak} & {text, table.item or "item"}:
        raise FlorpError(
            "The distractors would overwrite the column '{column}'. Name another with {--into}.",
            code="column_twice",
            column=table.into,
        )
    cells = rows.reindex(columns=[text, table.item or "item", table.into], fill_value="")
    items: dict[object, dict[int, Sentence]] = defaultdict(dict)
    faults = []
    for offset, (row, sentence, item, present) in enumerate(cells.itertuples(name=None)):
        try:
            if (each := _sentence(sentence, "" if settings.replace else present)).chunks:
                items[item.strip() or row][offset] = each
        except FlorpError as error:
            faults.append(in_file(table.name, error.message, row=row))
    if faults:
        raise faulty_rows(faults)
    return list(items.values())


def _sentence(text: str, distractors: str) -> Sentence:
    chunks, kept = parse_chunks(text), parse_chunks(distractors)
    if len(chunks) > MAX_CHUNKS_IN_TEXT:
        raise FlorpError(
            "the text has {count:,} chunks, and the limit is {limit}. Divide it among several rows.",
            code="text_too_long",
            count=len(chunks),
            limit=MAX_CHUNKS_IN_TEXT,
        )
    if kept and len(kept) != len(chunks):
        template = "there are {kept} for {chunks}. Correct them, or empty their cell to have new ones chosen."
        values = {"kept": counted(len(kept), "distractor"), "chunks": counted(len(chunks), "chunk")}
        raise FlorpError(fault_message(template, code="distractor_count", **values))
    return Sentence(chunks, has_bars(text), kept)
