"""Small networks over a pretrained transformer's vectors for a target, its governor and its object."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import nn

from analysis.base import Progress
from analysis.costs import steady
from analysis.pretrained_models import choose_device
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.classifier import Classifier, Pair, Training, progress_between
from analysis.snacs.tagging.encoder import encode
from analysis.snacs.tagging.networks import PairScorer, fit, restore, seeded, weights_of
from analysis.snacs.tagging.syntax import attachment

DEFAULT_MODEL = "FacebookAI/roberta-base"
MEMBERS, HIDDEN, DROPOUT = 3, 256, 0.3
EPOCHS, RATE, BATCH_TARGETS = 12, 1e-3, 128


class Committee(nn.Module):
    """Networks that are trained apart, and whose mean depends less on the seed than any one does."""

    def __init__(self, width: int, pairs: Sequence[Pair]) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.members = nn.ModuleList(PairScorer(width, HIDDEN, pairs, DROPOUT) for _ in range(MEMBERS))

    def standardised(self, inputs: torch.Tensor) -> torch.Tensor:
        return (inputs.to(self.centre.device) - self.centre) / self.spread

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = self.standardised(inputs)
        return torch.stack([member(inputs).softmax(dim=1) for member in self.members]).mean(dim=0)


class Transformer(Classifier):
    @classmethod
    def train(cls, training: Training) -> Self:
        model = training.model or DEFAULT_MODEL
        inputs = _target_vectors(model, training.sentences, progress_between(training.progress, 0, 0.7))
        answers = torch.from_numpy(training.answers)
        with seeded(training.seed):
            committee = Committee(inputs.shape[1], training.pairs)
            committee.centre.copy_(inputs.mean(dim=0))
            # Among few targets, a dimension may hardly vary by chance.
            committee.spread.copy_(inputs.std(dim=0, correction=0).clamp(min=0.05))
            inputs = committee.to(choose_device()).standardised(inputs)
            learning = steady(progress_between(training.progress, 0.7, 1), training.expect)
            for number, member in enumerate(committee.members):
                fit(
                    member,
                    lambda: [
                        (inputs[at], answers[at]) for at in torch.randperm(len(inputs)).split(BATCH_TARGETS)
                    ],
                    epochs=EPOCHS,
                    rate=RATE,
                    progress=progress_between(learning, number / MEMBERS, (number + 1) / MEMBERS),
                )
        return cls({"model": model}, weights_of(committee))

    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        inputs = _target_vectors(self.facts["model"], sentences, progress)
        committee = Committee(inputs.shape[1], pairs).to(choose_device())
        restore(committee, self.arrays)
        with torch.no_grad():
            return committee(inputs).cpu().numpy()


def _target_vectors(model: str, sentences: Sequence[Sentence], progress: Progress) -> torch.Tensor:
    forms = [[word.form for word in sentence.words] for sentence in sentences]
    rows = {
        number: [_row(states, sentences[number], target) for target in sentences[number].targets]
        for number, states in encode(model, forms, progress)
    }
    return torch.stack([row for number in range(len(sentences)) for row in rows[number]])


def _row(states: torch.Tensor, sentence: Sentence, target: Target) -> torch.Tensor:
    """Average bands of layers separately: low layers identify the word, and high layers show its use."""

    def bands(layers: torch.Tensor, count: int) -> list[torch.Tensor]:
        return [band.mean(dim=0) for band in layers.tensor_split(min(count, len(layers)))]

    row = bands(states[[token - 1 for token in target.tokens]].mean(dim=0), 4)
    for place in attachment(sentence.words, target.tokens)[:2]:
        row += bands(torch.zeros_like(states[0]) if place is None else states[place], 2)
    return torch.cat(row)
