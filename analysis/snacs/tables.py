"""The sentences and targets in whichever table an analysis is handed."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.columns import match_headers
from analysis.errors import FlorpError
from analysis.snacs.annotations import EXPECTED, is_snacs_export, read_annotations, snacs_rows
from analysis.snacs.corpus_files.parsing import sentences_in_rows
from analysis.snacs.sentences import COLUMNS, Sentence, Target, check_targets, parse_span
from analysis.snacs.units import spelled


def sentences_in(
    table: pd.DataFrame, decided: Mapping[str, Mapping[str, Any]] | None = None
) -> list[Sentence]:
    """Read a corpus's words, a table of sentences, or a study's judgments.

    Judgments give each sentence once, with the targets that at least half of its annotators marked, and
    their commonest labels. A tie goes to the earlier row. The adjudicator's decisions (`decided`, by
    stimulus and span) override all of that.
    """
    table = match_headers(table, (*EXPECTED, *COLUMNS))
    if not is_snacs_export(table):
        return sentences_in_rows(table)
    annotations = read_annotations(table)
    items = snacs_rows(table).drop_duplicates("item")
    cells = items[
        [name for name in ("item", "sent_id", "document", "text", "tokens", "lemmas") if name in items]
    ]
    sentences = dict(zip(items["item"], sentences_in_rows(cells), strict=True))
    votes: dict[tuple[str, str], Counter[tuple[str, str]]] = {}
    for item, span, role, function in annotations.labels[["sentence", "span", "role", "function"]].to_numpy():
        votes.setdefault((item, span), Counter())[spelled(role), spelled(function)] += 1
    readers = Counter(annotations.read["sentence"])
    for (item, span), labels in sorted(votes.items(), key=lambda vote: -vote[1].total()):
        sentence = sentences[item]
        try:
            target = Target(parse_span(span), *labels.most_common(1)[0][0])
            check_targets([target], len(sentence.words))
        except FlorpError as error:
            raise FlorpError(
                error.message.within("In sentence '{id:.40}', {message}", id=sentence.id)
            ) from None
        is_free = all(set(target.tokens).isdisjoint(other.tokens) for other in sentence.targets)
        if is_free and 2 * labels.total() >= readers[item]:
            sentence.targets = sorted([*sentence.targets, target], key=lambda each: each.tokens)
    if decided:
        for item, stimulus in zip(items["item"], items["stimulus"], strict=True):
            _apply_decisions(sentences[item], decided.get(stimulus, {}))
    return list(sentences.values())


def _apply_decisions(sentence: Sentence, decided: Mapping[str, Any]) -> None:
    spans = {parse_span(span): labels for span, labels in decided.items()}
    ruled_on = {token for span in spans for token in span}
    targets = [each for each in sentence.targets if ruled_on.isdisjoint(each.tokens)]
    targets += [Target(span, *labels) for span, labels in spans.items() if labels]
    sentence.targets = sorted(targets, key=lambda each: each.tokens)
