"""Another system's labels for a corpus, from a corpus file or from a table with a row for each target."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.columns import as_text, require
from analysis.errors import FlorpError
from analysis.snacs.annotations import is_snacs_export
from analysis.snacs.inventory import PREFIX
from analysis.snacs.sentences import Sentence, Target, check_targets, format_span, parse_span
from analysis.snacs.spelling import NOTHING
from analysis.snacs.tables import sentences_in
from analysis.snacs.units import spelled

COLUMNS = ("sent_id", "token_ids", "role", "function")


def predictions_in(table: pd.DataFrame, sentences: Sequence[Sentence]) -> list[list[Target]]:
    """For each of the sentences, the targets that have a predicted label."""
    if {"token_ids", "role"}.isdisjoint(table.columns) or is_snacs_export(table):
        return _from_corpus(sentences_in(table), sentences)
    numbers = _SentenceIndex(sentences)
    predicted: list[dict[tuple[int, ...], Target]] = [{} for _ in sentences]
    for row, sent_id, span, role, function in _rows(table):
        try:
            number = numbers.of(sent_id)
            target = Target(parse_span(span), role, function)
            check_targets([target], len(sentences[number].words))
        except FlorpError as error:
            raise FlorpError(error.message.within("row {row}: {message}", row=row)) from None
        if target.tokens in predicted[number]:
            raise FlorpError(
                "row {row}: the target {format_span} of sentence '{sent_id:.40}' is labelled again. If the "
                "table holds several systems, choose one with {--predictions-where:COLUMN=VALUE}.",
                code="target_twice",
                row=row,
                format_span=format_span(target.tokens),
                sent_id=sent_id,
            )
        predicted[number][target.tokens] = target
    return [list(targets.values()) for targets in predicted]


def _rows(table: pd.DataFrame) -> Iterator[tuple[int, str, str, str, str]]:
    require(table, *COLUMNS)
    columns = [as_text(table[name]).fillna("").str.strip().tolist() for name in COLUMNS]
    for row, sent_id, span, role, function in zip(table.index, *columns, strict=True):
        if role not in NOTHING:
            role = spelled(role)
            implied = role if role.startswith(PREFIX) else ""
            yield row, sent_id, span, role, implied if function in NOTHING else spelled(function)


def _from_corpus(tagged: list[Sentence], sentences: Sequence[Sentence]) -> list[list[Target]]:
    in_step = [each.id for each in tagged] == [each.id for each in sentences]
    numbers, done = _SentenceIndex(sentences), set[int]()
    predicted: list[list[Target]] = [[] for _ in sentences]
    for place, each in enumerate(tagged):
        number = place if in_step else numbers.of(each.id)
        if number in done:
            raise FlorpError(
                "the sentence '{id:.40}' is there twice. Keep it once.", code="sentence_twice", id=each.id
            )
        if len(each.words) != len(sentences[number].words):
            raise FlorpError(
                "the sentence '{id:.40}' has {count} words, but {expected} in the corpus. Tag the "
                "corpus's own words.",
                code="different_words",
                id=each.id,
                count=len(each.words),
                expected=len(sentences[number].words),
            )
        done.add(number)
        predicted[number] = [target for target in each.targets if target.role]
    return predicted


class _SentenceIndex:
    """Finds a sentence's position in the corpus by its id."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._numbers = {sentence.id: number for number, sentence in enumerate(sentences)}
        self._counts = Counter(sentence.id for sentence in sentences)

    def of(self, sent_id: str) -> int:
        if not self._counts[sent_id]:
            raise FlorpError(
                "the corpus has no sentence '{sent_id:.40}'. Score them against the corpus that was tagged.",
                code="no_such_sentence",
                sent_id=sent_id,
            )
        if self._counts[sent_id] > 1:
            raise FlorpError(
                "the corpus has several sentences '{sent_id:.40}'. Give each its own id.",
                code="sentence_twice",
                sent_id=sent_id,
            )
        return self._numbers[sent_id]
