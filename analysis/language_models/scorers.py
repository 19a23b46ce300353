"""The entry point for scoring: load a scorer by a model's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from analysis.base import Progress, ignore_progress
from analysis.errors import FlorpError
from analysis.language_models.loading import find_model
from analysis.language_models.requests import Answer, Request
from analysis.language_models.settings import BASELINES, ScoringSettings
from analysis.pretrained_models import require_models


@dataclass(frozen=True)
class Training:
    """What the baselines need."""

    text: str
    """Running text, or a sentence on each line."""
    store: Path
    """The folder in which trained baselines are saved, to be reused for the same text."""


class Scorer(Protocol):
    revision: str
    """A commit or a digest: the same revision and settings give the same answers."""
    facts: dict[str, str | int | None]
    """What to record: kind (masked, causal, trigram or lstm), revision, device, the settings that affect
    this kind of model, and the libraries' versions. A baseline adds training_words."""

    def score(self, requests: Sequence[Request], progress: Progress = ignore_progress) -> list[Answer]:
        """An answer for each, in order: a `Choice` for a `Blank`, a `Score` for a `Sentence`, `Guesses`
        for an `OpenBlank`, `ChunkScores` for a `ChunkedText`, `FirstTokens` for `NextWords`, or `Unscorable`.
        Requests are batched by length, so give 100 or more at once. `progress` is called for each batch."""
        ...


def load_scorer(
    name: str,
    settings: ScoringSettings | None = None,
    *,
    training: Training | None = None,
    paths: bool = False,
    progress: Progress = ignore_progress,
) -> Scorer:
    """`name` is one of `BASELINES`, which need `training`. Any other goes to `find_model`, with `paths`.

    The folder of a saved baseline is a model like any other. Every failure raises a `FlorpError`.
    """
    from analysis.language_models.baselines import saving

    settings = settings or ScoringSettings()
    if name in BASELINES:
        if training is None:
            raise FlorpError(
                "The baseline '{name}' is trained on a text of yours. Give it one to train on.",
                code="no_training_text",
                name=name,
            )
        if settings.revision:
            raise FlorpError(
                "The baseline '{name}' has no revisions. Leave 'revision' out.",
                code="baseline_revision",
                name=name,
            )
        files = saving.trained(name, training.text, training.store, settings, progress)
    elif training is not None:
        raise FlorpError(
            "Only {baselines} are trained on a text. Leave it out for '{name}'.",
            code="training_text_unused",
            baselines=" and ".join(BASELINES),
            name=name,
        )
    else:
        progress(0, f"Loading {name}")
        files = find_model(name, settings.revision, paths=paths)
    if saving.is_baseline(files):
        return saving.open_baseline(files, settings)
    require_models(f"The model '{name}'")
    from analysis.language_models.scoring.pretrained import open_pretrained

    return open_pretrained(files, settings)
