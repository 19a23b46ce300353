"""A word-level LSTM language model, with its input and output embeddings tied."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from analysis.base import Progress
from analysis.language_models.baselines.words import BOUNDARY, RESERVED, UNKNOWN
from analysis.language_models.scoring.batches import batches, shared_rows
from analysis.language_models.scoring.predictions import Read
from analysis.pretrained_models import choose_device

MAX_WORDS = 20_000
WIDTH = 256
STEPS = 35
HELD_OUT = 0.05


class Layers(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(size, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.bias = nn.Parameter(torch.zeros(size))
        self.opening: torch.Tensor = nn.Buffer(torch.zeros(2, 1, 1, WIDTH))
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    def forward(self, ids: torch.Tensor, memory: Any = None) -> tuple[torch.Tensor, Any]:
        memory = memory or tuple(self.opening.repeat(1, 1, len(ids), 1))
        states, memory = self.lstm(self.dropout(self.embedding(ids)), memory)
        return self.dropout(states), tuple(each.detach() for each in memory)

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return nn.functional.linear(states, self.embedding.weight, self.bias)


def vocabulary_size(stream: np.ndarray) -> int:
    """Leave out the words seen once, so that the model learns a probability for unknown words."""
    return len(RESERVED) + min(MAX_WORDS, int((np.bincount(stream)[len(RESERVED) :] > 1).sum()))


def train(stream: np.ndarray, size: int, epochs: int, seed: int, progress: Progress) -> dict[str, np.ndarray]:
    """Return the weights of the epoch that best predicts the held-out end of the text."""
    rare_words = max(1, int(stream.max()) + 1 - size)
    device = choose_device()
    ids = torch.tensor(np.where(stream < size, stream, UNKNOWN), device=device)
    split = len(ids) - max(2, round(len(ids) * HELD_OUT))
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        layers = Layers(size).to(device)
        # Starting from the words' frequencies saves a pass.
        layers.bias.data = (ids[:split].bincount(minlength=size) + 1).div(split).log()
        optimizer = torch.optim.Adam(layers.parameters(), lr=4e-3)
        best, lowest = layers, math.inf
        for epoch in range(epochs):
            for fraction, loss in _losses(layers.train(), ids[:split]):
                progress((epoch + fraction) / epochs, f"Training the LSTM, pass {epoch + 1}")
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(layers.parameters(), 1)
                optimizer.step()
            with torch.no_grad():
                held_out = sum(loss.item() for _, loss in _losses(layers.eval(), ids[split:]))
            if held_out < lowest:
                best, lowest = copy.deepcopy(layers), held_out
            else:
                optimizer.param_groups[0]["lr"] /= 4
    best.opening = _mean_state_at_line_ends(best.eval(), ids)
    weights = {name: each.cpu().numpy() for name, each in best.state_dict().items()}
    return weights | {"rare_words": np.array(rare_words)}


@torch.no_grad()
def _mean_state_at_line_ends(layers: Layers, ids: torch.Tensor) -> torch.Tensor:
    """Return the state to start a passage from. In training, a line hardly ever began with an empty state."""
    ends = (ids == BOUNDARY).nonzero()
    windows = ends[:: 1 + len(ends) // 200] + torch.arange(-STEPS, 0, device=ids.device)
    return torch.stack(layers(ids[:-1][windows % (len(ids) - 1)])[1]).mean(dim=2, keepdim=True)


def _losses(layers: Layers, ids: torch.Tensor) -> Iterator[tuple[float, torch.Tensor]]:
    """Split the text into parallel lanes. A short text gets fewer, since it needs more updates."""
    lanes = min(32, 1 + len(ids) // 4000)
    length = (len(ids) - 1) // lanes
    given, wanted = (ids[first : first + lanes * length].view(lanes, length) for first in (0, 1))
    memory = None
    for at in range(0, length, STEPS):
        states, memory = layers(given[:, at : at + STEPS], memory)
        logits = layers.logits(states.flatten(0, 1))
        total = nn.functional.cross_entropy(logits, wanted[:, at : at + STEPS].flatten(), reduction="sum")
        yield at / length, total / (lanes * STEPS)


class Lstm:
    def __init__(self, arrays: Mapping[str, np.ndarray], size: int) -> None:
        self.device = choose_device().type
        self.rare_words = int(arrays["rare_words"])
        layers = Layers(size)
        layers.load_state_dict({name: torch.tensor(arrays[name]) for name in layers.state_dict()})
        self.layers = layers.to(self.device).eval()

    @torch.inference_mode()
    def read(self, reads: Sequence[Read], progress: Progress) -> dict[Read, Any]:
        found: dict[Read, Any] = {}
        for batch in batches(shared_rows(reads, 0), 8192, 1024, padded=True):
            progress(len(found) / len(reads), "Scoring")
            ids = nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in batch], batch_first=True)
            for row, states in zip(batch, self.layers(ids.to(self.device))[0], strict=True):
                outputs = self.layers.logits(states[list(row.reads)]).log_softmax(dim=-1).cpu().numpy()
                # Otherwise an unknown word, as likely as all the rare ones together, would beat most others.
                outputs[:, UNKNOWN] -= math.log(self.rare_words)
                for own, logs in zip(row.reads.values(), outputs, strict=True):
                    found |= {read: logs if read.token is None else float(logs[read.token]) for read in own}
        return found
