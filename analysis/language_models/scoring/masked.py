"""Scoring by a model that sees both sides, with the masking of Kauf and Ivanova (2023)."""

from dataclasses import dataclass

from analysis.language_models.requests import ChunkedText, NextWords, OpenBlank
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

# Each token of a whole text takes a pass of its own.
MAX_SCORED_TOKENS = 2000


@dataclass(frozen=True)
class MaskedQueryBuilder(QueryBuilder):
    vocabulary: Vocabulary
    limit: int
    mask: int
    opening: Ids
    closing: Ids

    @property
    def room(self) -> int:
        return self.limit - len(self.opening) - len(self.closing)

    def fit(self, blank: Blank) -> list[Filled]:
        return cut_around(fill(self.vocabulary, blank.before, blank.choices, blank.after), self.room)

    def blank(self, blank: Blank) -> list[Query]:
        queries = []
        for each in self.fit(blank):
            left, right = ids_of(each.left), ids_of(each.right)
            reads = [self._read(left, each.choice, right, at) for at in range(len(each.choice))]
            queries.append(Query.of(reads, each.text, each.choice, each.cut))
        return queries

    def open_blank(self, blank: OpenBlank) -> list[Query]:
        [around] = cut_around([fill_with_any_word(self.vocabulary, blank.before, blank.after)], self.room)
        left = self.opening + ids_of(around.left)
        every = Read((*left, self.mask, *ids_of(around.right), *self.closing), len(left), None)
        true = self.blank(Blank(blank.before, blank.after, (blank.true_word,))) if blank.true_word else []
        return [Query([every], cut=around.cut), *true]

    def whole(self, passage: Filled) -> Query:
        if (count := len(passage.choice)) > MAX_SCORED_TOKENS:
            raise CannotScore(
                "The text has {count:,} tokens, and a masked model's limit is {max_scored_tokens:,}.",
                code="text_too_long",
                count=count,
                max_scored_tokens=MAX_SCORED_TOKENS,
            )
        tokens, reads = passage.tokens, []
        for at in range(len(passage.left), len(tokens)):
            first = max(0, min(at - self.room // 2, len(tokens) - self.room))
            reads.append(self._read((), tokens[first : first + self.room], (), at - first))
        return Query.of(reads, passage.text, passage.choice, len(tokens) > self.room)

    def chunked_text(self, request: ChunkedText) -> list[Query]:
        raise _not_causal()

    def next_words(self, request: NextWords) -> list[Query]:
        raise _not_causal()

    def _read(self, left: Ids, scored: list[Token], right: Ids, at: int) -> Read:
        """Mask the token and the rest of its word, since the rest would reveal the token."""
        shown = [
            self.mask if place >= at and token.word == scored[at].word else token.id
            for place, token in enumerate(scored)
        ]
        ids = (*self.opening, *left, *shown, *right, *self.closing)
        return Read(ids, len(self.opening) + len(left) + at, scored[at].id)


def _not_causal() -> CannotScore:
    return CannotScore(
        "A masked model sees the words that follow, so it gives no surprisal. Name a causal model, such as "
        "openai-community/gpt2.",
        code="not_causal",
    )
