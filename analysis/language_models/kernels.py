"""Quicker ways to compute the same layers, in the same precision."""

from functools import partial
from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def use_quick_kernels(model: nn.Module) -> None:
    """PyTorch multiplies by MKL, which is slow on AMD's processors. oneDNN, which it also has, is not."""
    on_cpu = next(model.parameters()).device.type == "cpu"
    one_dnn = on_cpu and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    layers: list[Any] = list(model.modules())
    for layer in layers:
        kind = type(layer)
        if kind is NewGELUActivation:  # GPT-2's, written out as eight steps.
            layer.forward = partial(nn.functional.gelu, approximate="tanh")
        elif one_dnn and kind is nn.Linear:
            layer.forward = partial(_linear, layer.weight, layer.bias)
        elif one_dnn and kind is Conv1D:
            layer.forward = partial(_linear, layer.weight.T, layer.bias)


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, states: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
