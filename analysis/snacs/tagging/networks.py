"""What the two neural taggers share: their last layers, their training, and their weights as arrays."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.snacs.tagging.classifier import Pair, label_numbers

FEWEST_STEPS = 60
"""A handful of targets needs more passes than a corpus does."""


class PairScorer(nn.Module):
    """Adds up scores for the role, the function and the pair, so that rare pairs learn from common ones."""

    def __init__(self, inputs: int, hidden: int, pairs: Sequence[Pair], dropout: float) -> None:
        super().__init__()
        roles, functions = map(nn.functional.one_hot, torch.from_numpy(label_numbers(pairs)))
        pair_terms = torch.cat([roles, functions, torch.eye(len(pairs))], dim=1)
        self.pair_terms = nn.Buffer(pair_terms, persistent=False)
        self.layers = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(inputs, hidden),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(hidden, pair_terms.shape[1]),
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layers(inputs) @ self.pair_terms.T


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng():
        torch.manual_seed(seed % 2**63)
        yield


def fit(
    network: nn.Module,
    batches: Callable[[], Sequence[tuple[object, torch.Tensor]]],
    *,
    epochs: int,
    rate: float,
    progress: Progress,
) -> None:
    """`batches` gives one pass of inputs and right answers, in a new order each time."""
    count = len(batches())
    epochs = max(epochs, math.ceil(FEWEST_STEPS / count))
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=epochs * count, pct_start=0.1)
    network.train()
    for epoch in range(epochs):
        for step, (inputs, answers) in enumerate(batches()):
            if step % 20 == 0:
                progress((epoch + step / count) / epochs, "Training")
            optimizer.zero_grad()
            scores = network(inputs)
            nn.functional.cross_entropy(scores, answers.to(scores.device), label_smoothing=0.05).backward()
            optimizer.step()
            schedule.step()


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: weights.cpu().half().numpy() for name, weights in network.state_dict().items()}


def restore(network: nn.Module, arrays: Mapping[str, np.ndarray]) -> None:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    except RuntimeError:
        raise FlorpError(
            "The tagger does not fit the pretrained model of that name here. Train it again.",
            code="tagger_does_not_fit",
        ) from None
    network.eval()
