"""What a model must predict to answer a request, worked out before it runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from analysis.base import Progress
from analysis.language_models.requests import ChunkedText, NextWords, OpenBlank, Sentence
from analysis.language_models.scoring.tokens import CannotScore, Filled, Ids, Token, Vocabulary, fill
from analysis.passages import Blank


class Read(NamedTuple):
    """The log-probability that the output at one position of a sequence gives a token."""

    ids: Ids
    position: int
    token: int | frozenset[int] | None
    """A set asks for the log-probability that any of its tokens comes, and None for that of each token."""


class Network(Protocol):
    def read(self, reads: Sequence[Read], progress: Progress) -> dict[Read, Any]:
        """Return a float for each read, or an array over the vocabulary where the read names no token."""
        ...


@dataclass(frozen=True)
class Query:
    """The reads that add up to one score."""

    reads: list[Read]
    words: int = 1
    cut: bool = False
    ended: list[Read] = field(default_factory=list)
    """The read of the space after a word, which is added."""
    begun: list[Read] = field(default_factory=list)
    """The read of the space before it, which the previous word has, and so is subtracted."""

    @property
    def all_reads(self) -> list[Read]:
        return [*self.reads, *self.ended, *self.begun]

    @classmethod
    def of(cls, reads: list[Read], text: str, scored: Sequence[Token], cut: bool) -> Query:
        pieces = text[scored[0].start : scored[-1].end].split()
        return cls(reads, max(1, sum(any(map(str.isalnum, piece)) for piece in pieces)), cut)


class QueryBuilder(ABC):
    """Each method may raise `CannotScore`."""

    vocabulary: Vocabulary

    @abstractmethod
    def blank(self, blank: Blank) -> list[Query]:
        """Return a query for each choice."""

    @abstractmethod
    def open_blank(self, blank: OpenBlank) -> list[Query]:
        """Return a query that reads all tokens, and then a query for the true word if there is one."""

    @abstractmethod
    def whole(self, passage: Filled) -> Query:
        """Return the query that scores the passage's `choice`, however long, after its `left`."""

    @abstractmethod
    def chunked_text(self, request: ChunkedText) -> list[Query]:
        """Return a query for each chunk."""

    @abstractmethod
    def next_words(self, request: NextWords) -> list[Query]:
        """Return one query, which reads all tokens."""

    def sentence(self, sentence: Sentence) -> Query:
        if not self.vocabulary.encode(sentence.text.strip()):
            raise CannotScore("The text is empty.", code="empty_text")
        [passage] = fill(self.vocabulary, f"{sentence.context.strip()} ", [sentence.text], "")
        return self.whole(passage)
