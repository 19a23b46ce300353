"""Quicker ways to compute the same layers, in the same precision."""

from functools import partial
from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def use_quick_kernels(model: nn.Module) -> None:
    one_dnn = next(model.parameters()).device.type == "cpu" and _one_dnn_is_quicker()
    layers: list[Any] = list(model.modules())
    for layer in layers:
        kind = type(layer)
        if kind is NewGELUActivation:  # GPT-2's, written out as eight steps.
            layer.forward = partial(nn.functional.gelu, approximate="tanh")
        elif one_dnn and kind is nn.Linear:
            layer.forward = partial(_linear, layer)
        elif one_dnn and kind is Conv1D:
            # oneDNN loses a fifth of its speed unless each output's weights lie together.
            layer.weight.data = layer.weight.data.T.contiguous().T
            layer.forward = partial(_linear, layer)


def _one_dnn_is_quicker() -> bool:
    """PyTorch multiplies by MKL, which leaves AVX-512 unused on AMD's processors. Elsewhere, MKL wins."""
    has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    by_intel = "intel" in str(torch.cpu.get_capabilities().get("cpu_name")).lower()
    return has_both and not by_intel and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _linear(layer: Any, states: torch.Tensor) -> torch.Tensor:
    weight = layer.weight.T if type(layer) is Conv1D else layer.weight
    return torch.ops.mkldnn._linear_pointwise(states, weight, layer.bias, "none", [], "")
