"""The feature-rich tagger: linear support vector machines on the words around a target."""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Token
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.classifier import Classifier, Pair, Training, label_numbers, progress_between
from analysis.snacs.tagging.parsing import entity_of
from analysis.snacs.tagging.syntax import attachment, lemma_of, neighbours
from analysis.snacs.tagging.wordnet import HOW_TO_INSTALL, wordnet_features, wordnet_folder

COST = 0.02
OWN_WEIGHT = 3.0
"""The weight of the target's own few features, which its neighbours' many would otherwise outweigh."""
CONTEXT_WEIGHT = 0.5
"""The weight of the neighbours that are found by word order alone."""
AFFIXES = {
    "noun": ((), ("tion", "sion", "ment", "ness", "ity", "ance", "ence", "ship", "hood", "ism")),
    "agent": ((), ("er", "or", "ist", "ian", "ee")),
    "verb": (("en", "re"), ("ize", "ise", "ify", "ate")),
    "adjective": (("un", "non"), ("able", "ible", "ful", "less", "ous", "ive", "al", "ic", "ish")),
    "spatial": (("sub", "inter", "trans", "over", "under", "out"), ("ward", "wards", "side", "where")),
    "temporal": (("pre", "post", "fore", "mid"), ("day", "time", "night")),
    "gerund": ((), ("ing",)),
}


class FeatureRich(Classifier):
    """One SVM scores roles and one scores functions. The known pair with the highest sum wins."""

    plain_every = 1

    @classmethod
    def train(cls, training: Training) -> Self:
        wordnet = wordnet_folder()
        rows = _rows(training.sentences, wordnet, progress_between(training.progress, 0, 0.3))
        columns: dict[str, int] = {}
        matrix = _matrix(rows, columns, grow=True)
        # Past 1,000 targets, features seen once triple the saved tagger's size and do not improve it.
        kept = matrix.getnnz(axis=0) > (1 if matrix.shape[0] > 1000 else 0)
        matrix, names, arrays = matrix[:, kept], list(compress(columns, kept)), {}
        for step, (side, labels) in enumerate(
            zip(("role", "function"), label_numbers(training.pairs), strict=True)
        ):
            training.progress(0.3 + 0.35 * step, f"Learning {side}s")
            arrays[side] = _fit(matrix, labels[training.answers], training.seed).astype(np.float16)
        return cls({"features": names, "wordnet": wordnet is not None}, arrays)

    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        wordnet = wordnet_folder() if self.facts["wordnet"] else None
        if self.facts["wordnet"] and wordnet is None:
            raise FlorpError(
                "This tagger was trained with WordNet, which is not here. {how_to_install}",
                code="no_wordnet",
                how_to_install=HOW_TO_INSTALL,
            )
        columns = {name: column for column, name in enumerate(self.facts["features"])}
        matrix = _matrix(_rows(sentences, wordnet, progress), columns, grow=False)
        roles, functions = label_numbers(pairs)
        margins = {side: matrix @ weights.astype(np.float32) for side, weights in self.arrays.items()}
        return margins["role"][:, roles] + margins["function"][:, functions]


def _fit(matrix: csr_matrix, labels: np.ndarray, seed: int) -> np.ndarray:
    """A column of weights for each label."""
    from sklearn.svm import LinearSVC

    if not labels.any():
        return np.zeros((matrix.shape[1], 1))
    with warnings.catch_warnings():
        # With a handful of targets, scikit-learn suspects that so many labels are a mistake.
        warnings.filterwarnings("ignore", "The number of unique classes")
        machine = LinearSVC(C=COST, dual=True, tol=0.01, fit_intercept=False, random_state=seed % 2**32)
        weights = machine.fit(matrix, labels).coef_.T
    return np.hstack([-weights, weights]) if labels.max() == 1 else weights


def _matrix(rows: Iterable[dict[str, float]], columns: dict[str, int], *, grow: bool) -> csr_matrix:
    """Build the matrix row by row, since all the feature names of a large corpus would fill gigabytes."""
    values, places, starts = array("d"), array("i"), array("i", [0])
    for row in rows:
        for name, value in row.items():
            if grow or name in columns:
                places.append(columns.setdefault(name, len(columns)))
                values.append(value)
        starts.append(len(places))
    return csr_matrix((values, places, starts), shape=(len(starts) - 1, len(columns)))


def _rows(
    sentences: Sequence[Sentence], wordnet: Path | None, progress: Progress
) -> Iterator[dict[str, float]]:
    for number, sentence in enumerate(sentences):
        if number % 200 == 0:
            progress(number / len(sentences), "Gathering features")
        yield from (_features(sentence, target, wordnet) for target in sentence.targets)


def _features(sentence: Sentence, target: Target, wordnet: Path | None) -> dict[str, float]:
    words, first = sentence.words, sentence.words[target.tokens[0] - 1]
    marker = sentence.lemma(target.tokens[-1:]).lower()
    attached = attachment(words, target.tokens)
    own = ["any", f"lemma={sentence.lemma(target.tokens).lower()}", f"last={marker}"]
    features = dict.fromkeys([*own, f"tag={first.upos} {first.xpos}"], OWN_WEIGHT)

    def add(name: str, weight: float) -> None:
        features[name] = features[f"{marker} & {name}"] = weight

    add(f"construction={attached.construction}", 1)
    for side, place in (("before", target.tokens[0] - 2), ("after", target.tokens[-1])):
        if 0 <= place < len(words):
            add(f"{side}={lemma_of(words[place])}", 1)
            add(f"{side} tag={words[place].xpos or words[place].upos}", 1)
    for side, neighbour in neighbours(words, target.tokens).items():
        weight = 1 if side in ("governor", "object") else CONTEXT_WEIGHT
        for name in ["none"] if neighbour is None else _word_features(words[neighbour], wordnet):
            add(f"{side} {name}", weight)
    return features


def _word_features(word: Token, wordnet: Path | None) -> Iterator[str]:
    form = word.form.lower()
    yield from (f"word={form}", f"lemma={lemma_of(word)}", f"capital={word.form[0].isupper()}")
    yield from (f"upos={word.upos}", f"xpos={word.xpos}", f"relation={word.deprel}")
    yield from (f"{size} first={form[:size]}" for size in (2, 3))
    yield from (f"{size} last={form[-size:]}" for size in (2, 3))
    for kind, (prefixes, suffixes) in AFFIXES.items():
        if form.startswith(prefixes) or form.endswith(suffixes):
            yield f"affix={kind}"
    if entity := entity_of(word):
        yield f"entity={entity}"
    if wordnet:
        yield from wordnet_features(wordnet, lemma_of(word).lower(), word.upos)
