"""Training a tagger, using it, and saving it as a table of JSON and numbers."""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from analysis.base import Progress, ignore_progress
from analysis.devices import require_models
from analysis.errors import FlorpError, suggestion
from analysis.formats.tables import parse_table
from analysis.snacs.inventory import Inventory, inventory_from_rows
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.classifier import Classifier, Pair, Training, part_of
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
    """All that it can propose."""
    finder: TargetFinder
    classifier: Classifier
    parsing: Parsing | None = None

    def find_targets(self, sentences: Sequence[Sentence]) -> list[list[Target]]:
        """Unlabelled, and with no regard to the targets that the sentences have."""
        if self.parsing and self.parsing.syntax:
            sentences = _prepared(sentences, self.parsing, ignore_progress)
        return [self.finder.find(sentence) for sentence in sentences]

    def rank(
        self, sentences: Sequence[Sentence], top: int = 5, *, progress: Progress = ignore_progress
    ) -> list[list[list[Pair]]]:
        """For each target of each sentence, the best of the pairs that were seen in training."""
        best: list[list[int]] = []
        if asked := [sentence for sentence in sentences if sentence.targets]:
            asked = _prepared(asked, self.parsing, part_of(progress, 0, 0.3))
            scores = self.classifier.scores(asked, self.pairs, part_of(progress, 0.3, 1))
            best = np.argsort(-scores, axis=1, kind="stable")[:, :top].tolist()
        rows = iter(best)
        return [[[self.pairs[number] for number in next(rows)] for _ in each.targets] for each in sentences]

    def to_bytes(self) -> bytes:
        """A Parquet table, so that it can go wherever an analysis takes a table."""
        facts = {
            "method": self.method,
            "inventory": [self.inventory.name, self.inventory.rows()],
            "pairs": self.pairs,
            "finder": vars(self.finder),
            "classifier": self.classifier.facts,
            "parsing": self.parsing and asdict(self.parsing),
        }
        parts = {FORMAT: json.dumps(facts)}
        for name, array in self.classifier.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            parts[name] = base64.b64encode(buffer.getvalue()).decode()
        table = pd.DataFrame(parts.items(), columns=["part", "content"])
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
    model: str | None = None,
    parsing: Parsing | None = None,
) -> Tagger:
    """Whatever in these sentences is no target is learned as such, so leave out those that nobody has read."""
    kind = _classifier(method)
    if not any(can_learn_from(target, inventory) for each in sentences for target in each.targets):
        raise FlorpError("No target has a role and a function to learn from. Label some first.")
    start = 0.2 if parsing else 0
    sentences = _prepared(sentences, parsing, part_of(progress, 0, start))
    labelled = [
        replace(sentence, targets=targets)
        for sentence in sentences
        if (targets := [target for target in sentence.targets if can_learn_from(target, inventory)])
    ]
    pairs = list(dict.fromkeys((each.role, each.function) for s in labelled for each in s.targets))
    classifier = kind.train(Training(labelled, pairs, seed, model, part_of(progress, start, 1)))
    return Tagger(method, inventory, pairs, learn_finder(sentences), classifier, parsing)


def load_tagger(content: bytes) -> Tagger:
    return tagger_in(parse_table(content, "The saved tagger"))


def tagger_in(table: pd.DataFrame) -> Tagger:
    try:
        parts = dict(zip(table["part"], table["content"], strict=True))
        facts = json.loads(parts.pop(FORMAT))
        arrays = {
            name: np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
            for name, text in parts.items()
        }
        name, rows = facts["inventory"]
        return Tagger(
            facts["method"],
            Inventory(inventory_from_rows(rows).labels, name),
            [(role, function) for role, function in facts["pairs"]],
            TargetFinder(**facts["finder"]),
            _classifier(facts["method"])(facts["classifier"], arrays),
            facts["parsing"] and Parsing(**facts["parsing"]),
        )
    except (KeyError, TypeError, ValueError, EOFError):
        raise FlorpError(
            "The tagger is damaged, or is none that this version of Florp saved. Name the file "
            "tagger.parquet from an earlier result, or train it again."
        ) from None


def _classifier(method: str) -> type[Classifier]:
    if method not in METHODS:
        raise FlorpError(f"There is no tagger '{method}'. {suggestion(method, METHODS)}")
    if method in NEURAL:
        require_models(f"The method {method}")
    return resolve_name(METHODS[method])


def _prepared(sentences: Sequence[Sentence], parsing: Parsing | None, progress: Progress) -> list[Sentence]:
    if parsing is None:
        return list(sentences)
    return annotate(sentences, parsing.parser, syntax=parsing.syntax, progress=progress)
