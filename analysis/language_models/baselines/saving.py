"""A baseline's folder: JSON and plain arrays, so that opening one runs no code."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import numpy as np

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.language_models.baselines import trigram
from analysis.language_models.baselines.words import BOUNDARY, Words, number_words
from analysis.language_models.loading import BASELINE_ARRAYS, ModelFiles, digest
from analysis.language_models.scoring.causal import CausalQueryBuilder
from analysis.language_models.scoring.engine import Engine
from analysis.language_models.settings import ScoringSettings
from analysis.pretrained_models import require_models

FORMAT = 1
MAX_CHARACTERS = 100_000_000
MIN_TOKENS = 20
LONGEST_PASSAGE = 4096


def is_baseline(files: ModelFiles) -> bool:
    return (files.folder / BASELINE_ARRAYS).is_file()


def trained(kind: str, text: str, store: Path, settings: ScoringSettings, progress: Progress) -> ModelFiles:
    """Train a baseline, unless the store already has one from the same words and settings."""
    if kind == "lstm":
        require_models("The baseline lstm", ("torch",))
    if len(text) > MAX_CHARACTERS:
        raise FlorpError(
            "The training text has over {max_characters:,} characters. Give a part of it.",
            code="text_too_long",
            max_characters=MAX_CHARACTERS,
        )
    progress(0, "Reading the training text")
    listed, stream = number_words(text)
    if (tokens := int((stream != BOUNDARY).sum())) < MIN_TOKENS:
        raise FlorpError(
            "The training text has fewer than {min_tokens} words. Give a longer one.",
            code="text_too_short",
            min_tokens=MIN_TOKENS,
        )
    if kind == "trigram" and len(listed) > trigram.MAX_WORDS:
        raise FlorpError(
            "The training text has over {MAX_WORDS:,} different words. Give a part of it.",
            code="too_many_words",
            MAX_WORDS=trigram.MAX_WORDS,
        )
    config = {"format": FORMAT, "kind": kind, "training_words": tokens}
    config |= settings.model_dump(include={"epochs", "seed"}) if kind == "lstm" else {}
    key = hashlib.sha256(json.dumps([config, listed]).encode() + stream.tobytes()).hexdigest()
    folder = store / f"{kind}-{key[:12]}"
    if not folder.is_dir():
        if kind == "lstm":
            from analysis.language_models.baselines import lstm

            listed = listed[: lstm.vocabulary_size(stream)]
            arrays = lstm.train(stream, len(listed), settings.epochs, settings.seed, progress)
        else:
            arrays = trigram.train(stream, len(listed))
        _save(folder, config | {"vocabulary": listed}, arrays)
    return ModelFiles(kind, folder, digest(folder))


def open_baseline(files: ModelFiles, settings: ScoringSettings) -> Engine:
    config = files.config()
    if config.get("format") != FORMAT:
        raise FlorpError(
            "The baseline in {folder} was saved by another Florp. Train it again.",
            code="other_baseline_version",
            folder=files.folder,
        )
    network: Any = trigram.Trigram
    if config.get("kind") == "lstm":
        require_models("The baseline lstm", ("torch",))
        from analysis.language_models.baselines.lstm import Lstm

        network = Lstm
    try:
        words = Words(config.pop("vocabulary"))
        with np.load(files.folder / BASELINE_ARRAYS, allow_pickle=False) as arrays:
            network = network(arrays, len(words.listed))
    except (OSError, ValueError, TypeError, KeyError, EOFError, RuntimeError, BadZipFile):
        raise FlorpError(
            "The baseline in {folder} is damaged. Delete it and train it again.",
            code="damaged_baseline",
            folder=files.folder,
        ) from None
    facts = {
        name: each for name, each in config.items() if name in ("kind", "training_words", "epochs", "seed")
    }
    facts |= {"revision": files.revision, "device": network.device, "context": settings.context}
    builder = CausalQueryBuilder(words, LONGEST_PASSAGE, BOUNDARY, True, settings.context == "sentence")
    return Engine(builder, network, settings.top_words, files.revision, facts)


def _save(folder: Path, config: dict[str, Any], arrays: dict[str, Any]) -> None:
    """The folder appears whole or not at all, even if two jobs train at once."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (temporary := Path(scratch, "model")).mkdir()
            (temporary / "config.json").write_text(json.dumps(config))
            np.savez(temporary / BASELINE_ARRAYS, allow_pickle=False, **arrays)
            temporary.rename(folder)
    except OSError as error:
        if not folder.is_dir():
            raise FlorpError(
                "The baseline cannot be saved in {parent}: {strerror}.",
                code="baseline_not_saved",
                parent=folder.parent,
                strerror=error.strerror,
            ) from None
