"""What is said to an instruction-tuned model and what it replies, wherever it runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from analysis.errors import FlorpError

ALTERNATIVES = 20
Ending = Literal["finished", "cut_off", "refused", "too_long"]


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Prompt:
    """The input of one call to a model."""

    messages: tuple[Message, ...]
    most_tokens: int
    labels: tuple[str, ...] = ()
    """The one-token answers whose log-probabilities are wanted."""
    temperature: float = 0
    seed: int = 1


@dataclass(frozen=True)
class Reply:
    text: str
    """The reply, unchanged."""
    ending: Ending = "finished"
    """`too_long` means that the prompt was too long. The text is then empty."""
    scored: str = ""
    """The first of the prompt's labels that the reply wrote."""
    scores: dict[str, float] = field(default_factory=dict)
    """Each label's log-probability at the position of `scored`. A missing one is unknown, not impossible."""
    revision: str = ""
    """The version of the model that answered, as exactly as it is known."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The parameters that were used, and whatever else a server said."""


class Token(NamedTuple):
    """A token that a model wrote, with the texts and log-probabilities of its alternatives."""

    text: str
    alternatives: Sequence[tuple[str, float]]


class Overloaded(FlorpError):
    """The endpoint is busy or unreachable. The same call may work after `seconds`."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(
            f"{reason}. The answers so far are kept. Ask again in {seconds:,.0f} seconds to go on."
        )
        self.reason, self.seconds = reason, seconds


class Chat(Protocol):
    at_once: int
    """How many threads may wait for `reply` together."""
    warnings: list[str]

    def reply(self, prompt: Prompt) -> Reply: ...

    def close(self) -> None:
        """Cancel the calls that are waiting to be retried."""


def label_scores(tokens: Iterable[Token], labels: Sequence[str]) -> tuple[str, dict[str, float]]:
    """Return a Reply's `scored` and `scores`. Spellings that differ in case or spacing are added up."""
    by_spelling = {label.casefold(): label for label in labels}
    for token in tokens:
        if written := by_spelling.get(token.text.strip().casefold()):
            found: dict[str, list[float]] = {}
            for text, score in token.alternatives:
                if label := by_spelling.get(text.strip().casefold()):
                    found.setdefault(label, []).append(score)
            # The token 1 may be the start of 10.
            sure = [each for each in found if not any(o != each and o.startswith(each) for o in labels)]
            return written, {label: _log_sum(found[label]) for label in sure}
    return "", {}


def _log_sum(scores: list[float]) -> float:
    top = max(scores)
    return top + math.log(sum(math.exp(score - top) for score in scores))
