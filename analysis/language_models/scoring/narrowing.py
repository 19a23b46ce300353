"""Computing a model's last layers only at the places that are read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

Places = tuple[list[int], list[int]]
"""Rows of a batch, and positions in them."""


def last_layers(model: Any, may_narrow: Callable[[list[nn.Module]], bool]) -> list[nn.Module]:
    """Collect linear layers from the output backwards, until one's output is needed at unread places."""
    found: list[nn.Module] = []
    for layer in reversed(list(model.modules())):
        if type(layer) in (nn.Linear, Conv1D) and layer is not model.get_output_embeddings():
            if not may_narrow([*found, layer]):
                break
            found.append(layer)
    return found


@contextmanager
def only_at(places: Places, shape: torch.Size, layers: Sequence[nn.Module]) -> Iterator[None]:
    """Run the layers only at `places`. Other outputs are NaN, so a score that depends on one is NaN too."""

    def select(layer: nn.Module, given: tuple[torch.Tensor, ...]) -> torch.Tensor:
        if given[0].shape[:-1] != shape:
            raise ValueError("The layer is not given one state for each token.")
        return given[0][places]

    def spread(layer: nn.Module, given: Any, output: torch.Tensor) -> torch.Tensor:
        whole = output.new_full((*shape, output.shape[-1]), torch.nan)
        whole[places] = output
        return whole

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(select))
            hooks.enter_context(layer.register_forward_hook(spread))
        yield
