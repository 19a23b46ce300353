"""The tagger of Schneider et al. (2018): a BiLSTM's states at a target, its governor and its object."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn

from analysis.base import Progress
from analysis.costs import steady
from analysis.formats.conllu.sentences import Token
from analysis.pretrained_models import choose_device
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.classifier import Classifier, Pair, Training, progress_between
from analysis.snacs.tagging.encoder import encode
from analysis.snacs.tagging.networks import PairScorer, fit, restore, seeded, weights_of
from analysis.snacs.tagging.parsing import entity_of
from analysis.snacs.tagging.syntax import attachment, lemma_of

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS, RATE, BATCH_SENTENCES = 16, 4e-3, 32
HIDDEN, EMBEDDED, DROPOUT = 100, 16, 0.4
WORD_SYMBOLS, TARGET_SYMBOLS = 4, 3


class Batch(NamedTuple):
    vectors: torch.Tensor
    symbols: torch.Tensor
    """`vectors` and `symbols` are indexed by sentence and word."""
    sentences: torch.Tensor
    places: torch.Tensor
    """The positions of each target's first word, governor and object. -1 means that there is none."""
    target_symbols: torch.Tensor


class Network(nn.Module):
    def __init__(self, width: int, symbols: int, pairs: Sequence[Pair]) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols + 1, EMBEDDED, padding_idx=0)
        width += WORD_SYMBOLS * EMBEDDED
        self.lstm = nn.LSTM(width, HIDDEN, 2, batch_first=True, bidirectional=True, dropout=DROPOUT)
        self.dropout = nn.Dropout(DROPOUT)
        self.scorer = PairScorer(3 * (2 * HIDDEN + width) + TARGET_SYMBOLS * EMBEDDED, 200, pairs, DROPOUT)

    def forward(self, batch: Batch) -> torch.Tensor:
        batch = Batch(*(tensor.to(self.embedding.weight.device) for tensor in batch))
        words = torch.cat([batch.vectors, self.embedding(batch.symbols).flatten(2)], dim=2)
        states = torch.cat([self.lstm(self.dropout(words))[0], words], dim=2)
        chosen = states[batch.sentences[:, None], batch.places] * (batch.places >= 0)[..., None]
        return self.scorer(
            torch.cat([chosen.flatten(1), self.embedding(batch.target_symbols).flatten(1)], dim=1)
        )


class BiLstm(Classifier):
    plain_every = 3

    @classmethod
    def train(cls, training: Training) -> Self:
        sentences = training.sentences
        counts = Counter(name for each in sentences for word in each.words for name in _word_symbols(word))
        counts.update(
            name for each in sentences for target in each.targets for name in _symbols(each, target)
        )
        symbols = [name for name, count in counts.items() if count > 1]
        tagger = cls({"model": training.model or DEFAULT_MODEL, "symbols": symbols})
        batches, order = tagger._batches(sentences, progress_between(training.progress, 0, 0.2))
        answers = torch.from_numpy(training.answers[order]).split([len(batch.places) for batch in batches])
        with seeded(training.seed):
            network = Network(batches[0].vectors.shape[2], len(symbols), training.pairs).to(choose_device())
            fit(
                network,
                lambda: [(batches[number], answers[number]) for number in torch.randperm(len(batches))],
                epochs=EPOCHS,
                rate=RATE,
                progress=steady(progress_between(training.progress, 0.2, 1), training.expect),
            )
        return cls(tagger.facts, weights_of(network))

    def scores(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], progress: Progress) -> np.ndarray:
        batches, order = self._batches(sentences, progress)
        network = Network(batches[0].vectors.shape[2], len(self.facts["symbols"]), pairs).to(choose_device())
        restore(network, self.arrays)
        with torch.no_grad():
            return torch.cat([network(batch) for batch in batches]).cpu().numpy()[np.argsort(order)]

    def _batches(self, sentences: Sequence[Sentence], progress: Progress) -> tuple[list[Batch], list[int]]:
        """Return batches, each of one sentence length to avoid padding, and the targets' new order."""
        vectors = _word_vectors(self.facts["model"], sentences, progress)
        numbers = {name: number for number, name in enumerate(self.facts["symbols"], 1)}
        starts = np.cumsum([0, *(len(sentence.targets) for sentence in sentences)])
        by_length: dict[int, list[int]] = {}
        for number, sentence in enumerate(sentences):
            by_length.setdefault(len(sentence.words), []).append(number)
        batches, order = [], []
        for alike in by_length.values():
            for chosen in np.array_split(alike, -(-len(alike) // BATCH_SENTENCES)):
                batches.append(_batch([sentences[number] for number in chosen], vectors, numbers))
                order += [target for number in chosen for target in range(starts[number], starts[number + 1])]
        return batches, order


def _batch(sentences: list[Sentence], vectors: dict[str, torch.Tensor], numbers: dict[str, int]) -> Batch:
    def numbered(names: list[str]) -> list[int]:
        return [numbers.get(name, 0) for name in names]

    targets = [(row, each, target) for row, each in enumerate(sentences) for target in each.targets]
    places = [
        (target.tokens[0] - 1, *attachment(each.words, target.tokens)[:2]) for _, each, target in targets
    ]
    return Batch(
        torch.stack([torch.stack([vectors[lemma_of(word)] for word in each.words]) for each in sentences]),
        torch.tensor([[numbered(_word_symbols(word)) for word in each.words] for each in sentences]),
        torch.tensor([row for row, _, _ in targets]),
        torch.tensor([[-1 if place is None else place for place in each] for each in places]),
        torch.tensor([numbered(_symbols(each, target)) for _, each, target in targets]),
    )


def _word_vectors(model: str, sentences: Sequence[Sentence], progress: Progress) -> dict[str, torch.Tensor]:
    """The model reads each lemma alone, so that all knowledge of context is the BiLSTM's."""
    lemmas = sorted({lemma_of(word) for sentence in sentences for word in sentence.words})
    return {
        lemmas[number]: nn.functional.layer_norm(states[0, -1], states.shape[2:])
        for number, states in encode(model, [[lemma] for lemma in lemmas], progress)
    }


def _word_symbols(word: Token) -> list[str]:
    tag = word.xpos or word.upos
    return [f"word={word.form.lower()}", f"tag={tag}", f"relation={word.deprel}", f"entity={entity_of(word)}"]


def _symbols(sentence: Sentence, target: Target) -> list[str]:
    following = sentence.words[target.tokens[-1] :][:2]
    return [
        f"target={sentence.lemma(target.tokens).lower()}",
        f"construction={attachment(sentence.words, target.tokens).construction}",
        f"capital={any(word.form[0].isupper() for word in following)}",
    ]
