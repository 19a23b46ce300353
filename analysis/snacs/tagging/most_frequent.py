"""The baseline: the pair that the first word's lemma has most often."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np

from analysis.base import Progress
from analysis.snacs.sentences import Sentence
from analysis.snacs.tagging.classifier import Classifier, Pair, Training


class MostFrequent(Classifier):
    @classmethod
    def train(cls, training: Training) -> Self:
        answers: list[int] = training.answers.tolist()
        by_lemma: dict[str, list[int]] = {}
        for lemma, answer in zip(_lemmas(training.sentences), answers, strict=True):
            by_lemma.setdefault(lemma, []).append(answer)
        return cls({"overall": _ranked(answers), "lemmas": {key: _ranked(by_lemma[key]) for key in by_lemma}})

    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        lemmas = _lemmas(sentences)
        scores = np.zeros((len(lemmas), len(pairs)))
        scores[:, self.facts["overall"]] = -np.arange(len(pairs))
        for row, lemma in zip(scores, lemmas, strict=True):
            own = self.facts["lemmas"].get(lemma, [])
            row[own] = np.arange(len(own), 0, -1)
        return scores


def _lemmas(sentences: Sequence[Sentence]) -> list[str]:
    return [sentence.lemma(target.tokens[:1]) for sentence in sentences for target in sentence.targets]


def _ranked(answers: list[int]) -> list[int]:
    """A tie goes to the one seen first."""
    return [answer for answer, _ in Counter(answers).most_common()]
