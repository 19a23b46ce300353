"""The way in: a scorer for a model's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from analysis.base import Progress, ignore_progress
from analysis.language_models.requests import Answer, Request
from analysis.language_models.settings import ScoringSettings


@dataclass(frozen=True)
class Training:
    """What the baselines need."""

    text: str
    """Running text, or a sentence on each line."""
    store: Path
    """A trained model is saved in a folder inside this one, and found there for the same text again."""


class Scorer(Protocol):
    revision: str
    """A commit or a digest: the same revision and settings give the same answers."""
    facts: dict[str, str | int | None]
    """To record: kind (masked, causal, trigram or lstm), revision, device, the settings that bear on
    this kind of model, and the libraries' versions. Of a baseline, also its training_words."""

    def score(self, requests: Sequence[Request], progress: Progress = ignore_progress) -> list[Answer]:
        """An answer for each, in order: a `Choice` for a `Blank`, a `Score` for a `Sentence`, `Guesses`
        for an `OpenBlank`, or `Unscorable`. Requests are batched by length, so give 100 or more at once.
        `progress` is called for each batch."""
        ...


def load_scorer(
    name: str,
    settings: ScoringSettings | None = None,
    *,
    training: Training | None = None,
    paths: bool = False,
    progress: Progress = ignore_progress,
) -> Scorer:
    """`name` is one of `BASELINES`, which need `training`, or is for `find_model`, as `paths` is.

    The folder of a saved baseline is a model like any other. Whatever is wrong is a `FlorpError`.
    """
    raise NotImplementedError
