"""Running a pretrained transformer, with its last layers only at the places that are read."""

import copy
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import torch

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.language_models.scoring.batches import Row, batches, separate_rows, shared_rows
from analysis.language_models.scoring.lanes import copy_sharing_weights, run_in_lanes, two_lanes_are_faster
from analysis.language_models.scoring.narrowing import last_layers, only_at
from analysis.language_models.scoring.predictions import Read

MAX_TOKENS = 4096
BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
BATCH_LOGITS = 2**25


class Transformer:
    def __init__(self, model: Any, tokenizer: Any, *, causal: bool) -> None:
        self.model, self.causal = model, causal
        self.config = model.config.get_text_config()
        self.pad = tokenizer.pad_token_id or 0
        positions = getattr(self.config, "max_position_embeddings", None) or MAX_TOKENS
        table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
        # RoBERTa's family counts positions from just after the padding's.
        if (reserved := getattr(table, "padding_idx", None)) is not None:
            positions -= reserved + 1
        self.limit: int = min(
            size for size in (MAX_TOKENS, tokenizer.model_max_length, positions) if size > 0
        )

    def read(self, reads: Sequence[Read], progress: Progress) -> dict[Read, Any]:
        rows = shared_rows(reads, self._largest_tree) if self.causal else separate_rows(reads)
        sizes = BATCH_TOKENS[self.model.device.type], BATCH_LOGITS // self.config.vocab_size
        work = list(batches(rows, *sizes, padded=self.causal or self._ignores_padding))
        networks = [self, self._second_lane()] if two_lanes_are_faster(self.model, len(work)) else [self]
        found: dict[Read, Any] = {}
        done, total = 0, sum(len(row.ids) for row in rows)
        with run_in_lanes([network._read_batch for network in networks], work) as results:
            for batch in work:
                progress(done / total, "Scoring")
                found |= next(results)
                done += sum(len(row.ids) for row in batch)
        return found

    def _second_lane(self) -> Self:
        second = copy.copy(self)
        second.model = copy_sharing_weights(self.model)
        copies = dict(zip(self.model.modules(), second.model.modules(), strict=True))
        second._last_layers = [copies[layer] for layer in self._last_layers]
        return second

    def _read_batch(self, batch: list[Row]) -> dict[Read, Any]:
        outputs = self._log_probabilities(batch, self._last_layers)
        asked = list(enumerate(own for row in batch for own in row.reads.values()))
        named = {read: at for at, own in asked for read in own if isinstance(read.token, int)}
        values = outputs[list(named.values()), [read.token for read in named]]
        found: dict[Read, Any] = dict(zip(named, values.tolist(), strict=True))
        for at, own in asked:
            found |= {read: outputs[at].cpu().numpy().copy() for read in own if read.token is None}
            for read in own:
                if isinstance(read.token, frozenset):
                    found[read] = outputs[at, _as_index(read.token)].logsumexp(0).item()
        return found

    def run(self, batch: list[Row], last: Sequence[Any], **options: bool) -> tuple[torch.Tensor, Any]:
        """Return the logits at the read places, and the model's output. The `last` layers run only there."""
        places = (
            [number for number, row in enumerate(batch) for _ in row.reads],
            [place for row in batch for place in row.reads],
        )
        narrowed = False

        def narrow(layer: Any, given: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor]:
            nonlocal narrowed
            narrowed = True
            return (given[0][places][None],)

        # The model's own forward pass still runs, with whatever it does to the logits afterwards.
        head = self.model.get_output_embeddings() or torch.nn.Identity()
        try:
            inputs = self._inputs(batch)
            only_there = only_at(places, inputs["input_ids"].shape, last)
            with head.register_forward_pre_hook(narrow), only_there, torch.inference_mode():
                output = self.model(**inputs, **options)
        except torch.OutOfMemoryError:
            raise FlorpError(
                "The GPU's memory is too small for this model. Set CUDA_VISIBLE_DEVICES to nothing, to use "
                "the CPU.",
                code="gpu_memory",
            ) from None
        return output.logits[0] if narrowed else output.logits[places], output

    def _log_probabilities(self, batch: list[Row], last: Sequence[Any] = ()) -> torch.Tensor:
        return self.run(batch, last)[0].float().log_softmax(dim=-1)

    def _inputs(self, batch: list[Row]) -> dict[str, Any]:
        width = max(len(row.ids) for row in batch)
        ids = torch.tensor([row.ids + [self.pad] * (width - len(row.ids)) for row in batch])
        inputs = {"input_ids": ids}
        if batch[0].is_tree:
            inputs |= _tree_inputs(batch, width, self.model.dtype)
        elif not self.causal:  # No token sees the padding to its right in a causal model.
            inputs["attention_mask"] = torch.tensor(
                [[at < len(row.ids) for at in range(width)] for row in batch]
            ).long()
        placed = {name: each.to(self.model.device) for name, each in inputs.items()}
        return placed | {"use_cache": False} if self.causal else placed

    @cached_property
    def _largest_tree(self) -> int:
        """The most tokens in a tree. 0 if a test shows that branches see each other (ALiBi, recurrence)."""
        reads = [Read((11, 12, *range(first, first + 4)), 5, None) for first in (13, 23)]
        try:
            together = self._log_probabilities(shared_rows(reads, MAX_TOKENS))
        except Exception:  # Each family refuses a mask of this shape in its own way.
            return 0
        # A window counts places in the row, or is part of the mask that is replaced.
        windows = (
            getattr(self.config, name, 0)
            for name in ("sliding_window", "window_size", "attention_chunk_size")
        )
        largest = min([self.limit, *(size for size in windows if isinstance(size, int) and size > 0)])
        return largest if _alike(together, self._log_probabilities(separate_rows(reads))) else 0

    @cached_property
    def _last_layers(self) -> list[Any]:
        """Find the layers after the last attention by test runs, since each family names them differently."""
        rows = separate_rows([Read(tuple(range(11, 18)), 4, None)])
        plain = self._log_probabilities(rows)

        def may_narrow(layers: list[Any]) -> bool:
            ran = []
            try:
                with layers[-1].register_forward_hook(lambda *_: ran.append(True)):
                    return _alike(self._log_probabilities(rows, layers), plain) and bool(ran)
            except ValueError:
                return False

        return last_layers(self.model, may_narrow)

    @cached_property
    def _ignores_padding(self) -> bool:
        """Convolutions and Fourier transforms read the padding, whatever the mask says."""
        rows = separate_rows([Read(tuple(range(11, end)), 4, None) for end in (17, 22)])
        return _alike(self._log_probabilities(rows)[:1], self._log_probabilities(rows[:1]))


@lru_cache(maxsize=4)
def _as_index(tokens: frozenset[int]) -> torch.Tensor:
    return torch.tensor(sorted(tokens))


def _tree_inputs(batch: list[Row], width: int, dtype: torch.dtype) -> dict[str, torch.Tensor]:
    """Each token sees only those on its own path, and is numbered along it."""
    seen = torch.eye(width, dtype=torch.bool).repeat(len(batch), 1, 1)
    positions = torch.zeros(len(batch), width, dtype=torch.long)
    for number, row in enumerate(batch):
        for path in map(torch.tensor, row.paths):
            seen[number, path[:, None], path] = True
            positions[number, path] = torch.arange(len(path))
    mask = torch.zeros(seen.shape, dtype=dtype).masked_fill(~seen.tril(), torch.finfo(dtype).min)
    return {"attention_mask": mask[:, None], "position_ids": positions}


def _alike(one: torch.Tensor, other: torch.Tensor) -> bool:
    return torch.allclose(one, other, atol=5e-4, rtol=0)
