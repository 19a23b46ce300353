"""Training a tagger, using it, and saving it as a table of JSON and numbers."""

import base64
import hashlib
import io
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import Progress, ignore_progress
from analysis.costs import Expect, allow_any
from analysis.errors import FlorpError, suggestion
from analysis.formats.tables import parse_table
from analysis.pretrained_models import require_models
from analysis.snacs.inventory import Inventory, inventory_from_rows
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.classifier import Classifier, Pair, Training, progress_between
from analysis.snacs.tagging.identification import TargetFinder, learn_finder
from analysis.snacs.tagging.parsing import annotate

METHODS = {
    "most_frequent": "analysis.snacs.tagging.most_frequent:MostFrequent",
    "features": "analysis.snacs.tagging.features:FeatureRich",
    "bilstm": "analysis.snacs.tagging.bilstm:BiLstm",
    "transformer": "analysis.snacs.tagging.transformer:Transformer",
}
NEURAL = ("bilstm", "transformer")
FORMAT = "Florp SNACS tagger 1"
"""Change the number whenever features or networks change, since earlier weights then mean something else."""
LAYERS = ("lemma", "upos", "xpos", "head", "deprel")
SENTENCES_AT_ONCE = 2000


@dataclass(frozen=True)
class Parsing:
    parser: str
    syntax: bool
    """False where the parser only adds named entities."""


@dataclass(frozen=True)
class Tagger:
    method: str
    inventory: Inventory
    pairs: list[Pair]
    """The pairs of role and function that the tagger can propose."""
    finder: TargetFinder
    classifier: Classifier
    layers: list[str]
    """The LAYERS that the training corpus had. Others are blanked, since they would mislead the tagger."""
    parsing: Parsing | None = None

    def find_targets(
        self, sentences: Sequence[Sentence], *, progress: Progress = ignore_progress
    ) -> list[list[Target]]:
        """Find unlabelled targets, ignoring any targets that the sentences already have."""
        if self.parsing and self.parsing.syntax:
            sentences = _prepared(sentences, self.parsing, progress_between(progress, 0, 0.9))
        found = []
        for number, sentence in enumerate(sentences):
            if number % SENTENCES_AT_ONCE == 0:
                progress(0.9 + 0.1 * number / len(sentences), "Finding targets")
            found.append(self.finder.find(_with_only(self.layers, sentence)))
        return found

    def rank(
        self, sentences: Sequence[Sentence], top: int = 5, *, progress: Progress = ignore_progress
    ) -> list[list[list[Pair]]]:
        """For each target of each sentence, the best of the pairs that were seen in training."""
        best: list[list[int]] = []
        asked = [sentence for sentence in sentences if sentence.targets]
        for start in range(0, len(asked), SENTENCES_AT_ONCE):
            some = asked[start : start + SENTENCES_AT_ONCE]
            step = progress_between(progress, start / len(asked), (start + len(some)) / len(asked))
            some = _prepared(some, self.parsing, progress_between(step, 0, 0.3))
            some = [_with_only(self.layers, sentence) for sentence in some]
            scores = self.classifier.scores(some, self.pairs, progress_between(step, 0.3, 1))
            best += np.argsort(-scores, axis=1, kind="stable")[:, :top].tolist()
        rows = iter(best)
        return [[[self.pairs[number] for number in next(rows)] for _ in each.targets] for each in sentences]

    def to_bytes(self) -> bytes:
        """Save as a Parquet table, so that a tagger can be passed wherever an analysis takes a table."""
        facts = {
            "method": self.method,
            "inventory": [self.inventory.name, self.inventory.rows()],
            "pairs": self.pairs,
            "finder": vars(self.finder),
            "classifier": self.classifier.facts,
            "layers": self.layers,
            "parsing": self.parsing and asdict(self.parsing),
        }
        entries = {FORMAT: json.dumps(facts)}
        for name, array in self.classifier.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            entries[name] = base64.b64encode(buffer.getvalue()).decode()
        entries["checksum"] = _checksum(entries)
        table = pd.DataFrame(entries.items(), columns=["part", "content"])
        return table.to_parquet(compression="zstd", index=False)


def can_learn_from(target: Target, inventory: Inventory) -> bool:
    """A label from outside the inventory is learned like any other, but a forbidden function is not."""
    forbidden = target.function in inventory and not inventory[target.function].can_be_function
    return target.has_supersense and bool(target.function) and not forbidden


def train_tagger(
    method: str,
    sentences: Sequence[Sentence],
    inventory: Inventory,
    *,
    seed: int = 1,
    progress: Progress = ignore_progress,
    expect: Expect = allow_any,
    model: str | None = None,
    parsing: Parsing | None = None,
) -> Tagger:
    """Unmarked words are learned as non-targets, so leave out the sentences that nobody has annotated."""
    kind = _classifier(method)
    if not any(can_learn_from(target, inventory) for each in sentences for target in each.targets):
        raise FlorpError(
            "No target has a role and a function to learn from. Label some first.", code="nothing_to_learn"
        )
    start = 0.2 if parsing else 0
    sentences = _prepared(sentences, parsing, progress_between(progress, 0, start))
    labelled = [
        replace(sentence, targets=targets)
        for sentence in sentences
        if (targets := [target for target in sentence.targets if can_learn_from(target, inventory)])
    ]
    pairs = list(dict.fromkeys((each.role, each.function) for s in labelled for each in s.targets))
    layers = [name for name in LAYERS if any(getattr(word, name) for each in labelled for word in each.words)]
    if kind.plain_every:
        # A tagger that is trained only on parsed sentences does badly on plain text.
        parsed = [sentence for sentence in labelled if sentence.words[0].head]
        labelled += [_with_only((), sentence) for sentence in parsed[:: kind.plain_every]]
    classifier = kind.train(
        Training(labelled, pairs, seed, model, progress_between(progress, start, 1), expect)
    )
    return Tagger(method, inventory, pairs, learn_finder(sentences), classifier, layers, parsing)


def load_tagger(content: bytes) -> Tagger:
    return tagger_in(parse_table(content, "The saved tagger"))


def saved_pairs(content: bytes) -> list[Pair]:
    """What a saved tagger can propose, read without loading its model."""
    with _verified_entries(parse_table(content, "The saved tagger")) as entries:
        return [(role, function) for role, function in json.loads(entries[FORMAT])["pairs"]]


def tagger_in(table: pd.DataFrame) -> Tagger:
    with _verified_entries(table) as entries:
        facts = json.loads(entries.pop(FORMAT))
        arrays = {
            name: np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
            for name, text in entries.items()
        }
        name, rows = facts["inventory"]
        return Tagger(
            facts["method"],
            Inventory(inventory_from_rows(rows).labels, name),
            [(role, function) for role, function in facts["pairs"]],
            TargetFinder(**facts["finder"]),
            _classifier(facts["method"])(facts["classifier"], arrays),
            facts["layers"],
            facts["parsing"] and Parsing(**facts["parsing"]),
        )


@contextmanager
def _verified_entries(table: pd.DataFrame) -> Iterator[dict[str, str]]:
    try:
        entries = dict(zip(table["part"], table["content"], strict=True))
        if entries.pop("checksum") != _checksum(entries):
            raise ValueError("changed since it was saved")
        yield entries
    except (KeyError, TypeError, ValueError, EOFError):
        raise FlorpError(
            "The tagger is damaged, or is none that this version of Florp saved. Name the file "
            "tagger.parquet from an earlier result, or train it again.",
            code="damaged_tagger",
        ) from None


def _checksum(entries: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(entries, sort_keys=True).encode()).hexdigest()


def _with_only(layers: Collection[str], sentence: Sentence) -> Sentence:
    blank: dict[str, Any] = {name: "" for name in LAYERS if name not in layers}
    return replace(sentence, words=[word._replace(**blank) for word in sentence.words]) if blank else sentence


def _classifier(method: str) -> type[Classifier]:
    if method not in METHODS:
        raise FlorpError(
            "There is no tagger '{method}'. {hint}",
            code="no_such_tagger",
            method=method,
            hint=suggestion(method, METHODS),
        )
    if method in NEURAL:
        require_models(f"The method {method}")
    return resolve_name(METHODS[method])


def _prepared(sentences: Sequence[Sentence], parsing: Parsing | None, progress: Progress) -> list[Sentence]:
    if parsing is None:
        return list(sentences)
    return annotate(sentences, parsing.parser, syntax=parsing.syntax, progress=progress)
