"""Scoring by a model that reads from left to right."""

from dataclasses import dataclass, replace

from analysis.language_models.requests import ChunkedText, NextWords, OpenBlank
from analysis.language_models.scoring.chunk_tokens import tokens_by_chunk
from analysis.language_models.scoring.predictions import Query, QueryBuilder, Read
from analysis.language_models.scoring.tokens import (
    CannotScore,
    Filled,
    Ids,
    Token,
    Vocabulary,
    cut_around,
    fill,
    fill_with_any_word,
    ids_of,
)
from analysis.passages import Blank


@dataclass(frozen=True)
class CausalQueryBuilder(QueryBuilder):
    vocabulary: Vocabulary
    limit: int
    start: int | None
    always_start: bool
    whole_passage: bool

    def blank(self, blank: Blank) -> list[Query]:
        if not self.whole_passage:
            return self._after_left(blank.before, blank.choices)
        # The last token is predicted but never read, which leaves room for the start token.
        passages = cut_around(fill(self.vocabulary, blank.before, blank.choices, blank.after), self.limit)
        return [
            Query.of(self._reads(self._start(), each.tokens), each.text, each.tokens, each.cut)
            for each in passages
        ]

    def open_blank(self, blank: OpenBlank) -> list[Query]:
        [around] = self._cut([fill_with_any_word(self.vocabulary, blank.before, "")])
        context = self._context(around)
        true = self._after_left(blank.before, (blank.true_word,)) if blank.true_word else []
        return [Query([Read(context, len(context) - 1, None)], cut=around.cut), *true]

    def whole(self, passage: Filled) -> Query:
        reads = self._in_windows(passage.tokens)
        return Query.of(reads[len(passage.left) :], passage.text, passage.choice, len(reads) > self.limit)

    def chunked_text(self, request: ChunkedText) -> list[Query]:
        text, (context, *chunks) = tokens_by_chunk(self.vocabulary, request.context, request.chunks)
        tokens = [token for own in (context, *chunks) for token in own]
        # The last token comes twice, so that there is a read of what follows the text.
        reads = self._in_windows([*tokens, tokens[-1]])
        starts = self.vocabulary.word_starts if request.word_ends else frozenset()
        spaces = {at for at, token in enumerate(tokens) if at and token.id in starts}
        # In a script without spaces, none is expected after the last word either.
        if starts and (spaces or text.isascii()):
            spaces.add(len(tokens))
        queries, first = [], len(context)
        for own in chunks:
            end = first + len(own)
            begun, ended = ([reads[at]._replace(token=starts)] if at in spaces else [] for at in (first, end))
            query = Query.of(reads[first:end], text, own, end > self.limit)
            queries.append(replace(query, begun=begun, ended=ended))
            first = end
        return queries

    def next_words(self, request: NextWords) -> list[Query]:
        return self.open_blank(OpenBlank(request.before, ""))

    def _in_windows(self, tokens: list[Token]) -> list[Read]:
        """Return a read for each token of a text, however long."""
        reads = self._reads(self._start(), tokens[: self.limit])
        # Further on, each token has at least half a window before it.
        step = self.limit // 2
        for first in range(self.limit, len(tokens), step):
            reads += self._reads(ids_of(tokens[first - step : first]), tokens[first : first + step])
        return reads

    def _after_left(self, before: str, choices: tuple[str, ...]) -> list[Query]:
        return [
            Query.of(self._reads(self._context(each), each.choice), each.text, each.choice, each.cut)
            for each in self._cut(fill(self.vocabulary, before, choices, ""))
        ]

    def _cut(self, passages: list[Filled]) -> list[Filled]:
        return cut_around(passages, self.limit if self.always_start else self.limit + 1)

    def _context(self, passage: Filled) -> Ids:
        return (self._start() if self.always_start or not passage.left else ()) + ids_of(passage.left)

    def _start(self) -> Ids:
        if self.start is None:
            raise CannotScore(
                "The model has no start token, so a text's first word has no probability.",
                code="no_start_token",
            )
        return (self.start,)

    def _reads(self, context: Ids, scored: list[Token]) -> list[Read]:
        ids = context + ids_of(scored[:-1])
        return [Read(ids, at, token.id) for at, token in enumerate(scored, len(context) - 1)]
