"""From requests to answers, for any kind of model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis.base import Progress, ignore_progress
from analysis.language_models.requests import (
    TIE,
    Answer,
    Choice,
    ChunkedText,
    ChunkScores,
    FirstTokens,
    Guesses,
    NextWords,
    OpenBlank,
    Request,
    Score,
    Sentence,
    Unscorable,
)
from analysis.language_models.scoring.predictions import Network, Query, QueryBuilder, Read
from analysis.language_models.scoring.tokens import CannotScore, Ids, ids_of, split_space
from analysis.passages import Blank

# These bound the memory: an open blank keeps a number for each word, and a masked text a copy for each token.
ROUND_REQUESTS = 600
ROUND_TOKENS = 2_000_000


@dataclass
class Engine:
    builder: QueryBuilder
    network: Network
    top_words: int
    revision: str
    facts: dict[str, str | int | None]
    _spellings: dict[tuple[str, str], Ids] = field(default_factory=dict, repr=False)

    def score(self, requests: Sequence[Request], progress: Progress = ignore_progress) -> list[Answer]:
        answers: list[Answer] = []
        while len(answers) < len(requests):
            waiting = requests[len(answers) : len(answers) + ROUND_REQUESTS]
            built, reads = self._build_round(waiting)
            share = share_of(progress, len(answers) / len(requests), len(built) / len(requests))
            found = self.network.read(reads, share)
            for request, queries in zip(waiting, built, strict=False):
                answers.append(
                    self._answer(request, queries, found) if isinstance(queries, list) else queries
                )
        return answers

    def _build_round(self, requests: Sequence[Request]) -> tuple[list[list[Query] | Unscorable], list[Read]]:
        """Return the queries of as many requests as fit in one round, and their distinct reads."""
        built, reads, tokens = [], [], 0
        for queries in map(self._build_queries, requests):
            built.append(queries)
            own = [read for query in queries for read in query.all_reads] if isinstance(queries, list) else []
            reads += own
            if (tokens := tokens + sum(len(read.ids) for read in own)) > ROUND_TOKENS:
                break
        return built, list(dict.fromkeys(reads))

    def _build_queries(self, request: Request) -> list[Query] | Unscorable:
        try:
            if isinstance(request, Sentence):
                return [self.builder.sentence(request)]
            if isinstance(request, Blank):
                return self.builder.blank(request)
            if isinstance(request, ChunkedText):
                return self.builder.chunked_text(request)
            if isinstance(request, NextWords):
                return self.builder.next_words(request)
            return self.builder.open_blank(replace(request, true_word=request.true_word.strip()))
        except CannotScore as error:
            return Unscorable(str(error))

    def _answer(self, request: Request, queries: list[Query], found: dict[Read, Any]) -> Answer:
        if not all(math.isfinite(np.max(found[read])) for query in queries for read in query.all_reads):
            return Unscorable("The model gave no finite probability.")
        if isinstance(request, OpenBlank):
            return self._guesses(request, queries, found)
        if isinstance(request, NextWords):
            return self._first_tokens(request, queries[0], found)
        scores = tuple(self._sum(query, found) for query in queries)
        if isinstance(request, ChunkedText):
            return ChunkScores(scores)
        return scores[0] if isinstance(request, Sentence) else Choice(scores)

    def _sum(self, query: Query, found: dict[Read, Any]) -> Score:
        unknown = any(read.token == self.builder.vocabulary.unknown for read in query.reads)
        total = math.fsum(found[read] for read in (*query.reads, *query.ended))
        total -= math.fsum(found[read] for read in query.begun)
        return Score(total, len(query.reads), query.words, query.cut, unknown)

    def _first_tokens(self, request: NextWords, query: Query, found: dict[Read, Any]) -> FirstTokens:
        lead, every = _equivalent_context(request.before), found[query.reads[0]]
        spelt = [self._spelling(lead, word) for word in request.words]
        unknown = self.builder.vocabulary.unknown
        logs = (float(every[ids[0]]) if ids and unknown not in ids else math.nan for ids in spelt)
        return FirstTokens(tuple(logs), tuple(len(ids) == 1 for ids in spelt), query.cut)

    def _spelling(self, lead: str, word: str) -> Ids:
        if (lead, word) not in self._spellings:
            tokens = self.builder.vocabulary.encode(lead + word)
            own = [token for token in tokens if token.end > len(lead.rstrip(" "))]
            self._spellings[lead, word] = ids_of(own)
        return self._spellings[lead, word]

    def _guesses(self, blank: OpenBlank, queries: list[Query], found: dict[Read, Any]) -> Answer:
        words = self.builder.vocabulary.words(_equivalent_context(blank.before))
        ids = np.fromiter(words, int, len(words))
        true = self._sum(queries[1], found) if queries[1:] else None
        if true and true.tokens == 1:
            ids = ids[ids != queries[1].reads[0].token]
        scores = found[queries[0].reads[0]][ids]
        order = np.argsort(-scores, kind="stable")
        above = int((scores >= true.log_probability - TIE).sum()) if true else 0
        ranked = [(words[ids[at]], float(scores[at])) for at in order[: max(above, self.top_words)]]
        rank = None
        if true and not true.unknown:
            word = blank.true_word.strip()
            ranked.insert(above, (word, true.log_probability))
            # People's answers are right in any case, so the likeliest spelling counts.
            rank = next(at for at, each in enumerate(ranked, 1) if each[0].casefold() == word.casefold())
        if not ranked:
            return Unscorable("None of the model's tokens is a whole word.")
        return Guesses(tuple(ranked[: self.top_words]), true, rank, any(query.cut for query in queries))


def share_of(progress: Progress, start: float, size: float) -> Progress:
    return lambda fraction, message: progress(start + size * fraction, message)


def _equivalent_context(before: str) -> str:
    """Return a short text after which words are tokenised as they are at this blank."""
    context, space = split_space(before)
    return "a " if space else "a\n" if context[-1:].isspace() else "(" if context else ""
