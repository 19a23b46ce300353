"""What a language model can be asked, and what it answers. Every score is a natural logarithm."""

import math
import re
from dataclasses import dataclass

from analysis.chunks import Chunk
from analysis.passages import Blank

BLANK = re.compile("_{3,}")
TIE = 1e-5
"""Scores this close are equal: single precision cannot tell them apart."""


@dataclass(frozen=True)
class Sentence:
    """A whole text. To choose among sentences, ask for each and hand the answers to `Choice`."""

    text: str
    context: str = ""
    """Text before the sentence, which the model reads but does not score."""


@dataclass(frozen=True)
class OpenBlank:
    """A passage with a gap that any word may fill."""

    before: str
    after: str
    true_word: str = ""


@dataclass(frozen=True)
class ChunkedText:
    """A text of any length, in which each chunk is scored after those before it. Needs a causal model."""

    chunks: tuple[Chunk, ...]
    context: str = ""
    """Text before the first chunk, which the model reads but does not score."""
    word_ends: bool = True
    """Tokenizers join a space to the word after it, although it shows that the word before it has ended. If
    true, its probability goes to that earlier word (Pimentel and Meister 2024; Oh and Schuler 2024)."""


@dataclass(frozen=True)
class NextWords:
    """Many words, each as the next one after a text. This costs one pass of a causal model in all."""

    before: str
    """As written, with the space that precedes the word, if there is one."""
    words: tuple[str, ...]


@dataclass(frozen=True)
class Score:
    """The answer to a `Sentence`, and the score of one choice or word."""

    log_probability: float
    """The sum over the scored tokens. For a masked model, this is the pseudo-log-likelihood."""
    tokens: int
    words: int
    cut: bool = False
    """The text was too long for the model, which read only as much around each token as it could."""
    unknown: bool = False
    """Some of the scored text is not in the model's vocabulary, and was scored as an unknown word."""

    @property
    def per_token(self) -> float:
        return self.log_probability / self.tokens

    @property
    def per_word(self) -> float:
        return self.log_probability / self.words

    @property
    def surprisal(self) -> float:
        """In bits."""
        return -self.log_probability / math.log(2)


@dataclass(frozen=True)
class ChunkScores:
    """The answer to a `ChunkedText`."""

    scores: tuple[Score, ...]
    """One for each chunk, in their order."""

    @property
    def cut(self) -> bool:
        return any(score.cut for score in self.scores)


@dataclass(frozen=True)
class FirstTokens:
    """The answer to `NextWords`, in the order of the words."""

    log_probabilities: tuple[float, ...]
    """Of each word's first token, which the whole word's cannot exceed. NaN for an unknown word."""
    whole: tuple[bool, ...]
    """Whether that token is the whole word."""
    cut: bool = False


@dataclass(frozen=True)
class Choice:
    """The answer to a `Blank`."""

    scores: tuple[Score, ...]
    """One for each choice, in their order."""

    @property
    def best(self) -> tuple[int, ...]:
        """The places, from 0, of the choices with the highest log-probability."""
        top = max(score.log_probability for score in self.scores)
        return tuple(at for at, score in enumerate(self.scores) if score.log_probability >= top - TIE)

    @property
    def tie(self) -> bool:
        """A tie is no correct answer, even if the right choice is among the best."""
        return len(self.best) > 1

    @property
    def cut(self) -> bool:
        return any(score.cut for score in self.scores)


@dataclass(frozen=True)
class Guesses:
    """The answer to an `OpenBlank`."""

    words: tuple[tuple[str, float], ...]
    """The likeliest words with their log-probabilities, best first: those of one token, and the true one."""
    true_score: Score | None = None
    true_rank: int | None = None
    """The true word's rank from 1, below any word that ties with it. None if it is missing or unknown."""
    cut: bool = False

    @property
    def tie(self) -> bool:
        return len(self.words) > 1 and self.words[1][1] >= self.words[0][1] - TIE


@dataclass(frozen=True)
class Unscorable:
    """The answer to any request that this model cannot score, such as an empty choice."""

    reason: str


Request = Blank | Sentence | OpenBlank | ChunkedText | NextWords
Answer = Choice | Score | Guesses | ChunkScores | FirstTokens | Unscorable


def around_blank(text: str) -> tuple[str, str] | None:
    """What stands before and after the ___ of a text, or None unless there is exactly one."""
    sides = BLANK.split(text)
    return (sides[0], sides[1]) if len(sides) == 2 else None
