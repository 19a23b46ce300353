"""What pretrained models need: their libraries, a processor to run on, and their files."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import FlorpError

if TYPE_CHECKING:
    import torch

PART = r"\w[\w.-]*"
# Weights in safetensors, a tokenizer's tables and its chat template: no pickle, and no code.
MODEL_FILES = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]


def require_models(purpose: str, libraries: tuple[str, ...] = ("torch", "transformers")) -> None:
    """Call this before importing any of them. `purpose` begins a sentence, as "The method bilstm" does."""
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise FlorpError(
            f"{purpose} needs {missing[0]}, which is not installed. Install Florp with its extra `models`, "
            "as in: pip install '.[models]'"
        )


def choose_device() -> torch.device:
    """An NVIDIA GPU if there is one. An empty CUDA_VISIBLE_DEVICES keeps the work on the CPU."""
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def own_model(name: str) -> Path | None:
    """The folder of that name in FLORP_MODELS. Names come from web users too, so a path is refused."""
    if not re.fullmatch(f"{PART}(/{PART})?", name):
        raise FlorpError(
            f"'{name}' is no model's name. To use a folder of your own, set FLORP_MODELS to the folder "
            "that holds it, and give its name alone."
        )
    root = os.environ.get("FLORP_MODELS")
    return folder if root and (folder := Path(root).expanduser() / name).is_dir() else None


def model_folder(name: str, revision: str | None = None) -> Path:
    """A model's files, from FLORP_MODELS, else from the Hugging Face Hub, which is asked only once."""
    if folder := own_model(name):
        return folder
    from huggingface_hub import snapshot_download

    failure = None
    for cached in (True, False):
        try:
            folder = Path(
                snapshot_download(
                    name,
                    revision=revision,
                    allow_patterns=MODEL_FILES,
                    ignore_patterns="*/*",
                    local_files_only=cached,
                )
            )
        except Exception as error:  # The client passes on those of its HTTP library too.
            failure = error
            continue
        if any(folder.glob("*.safetensors")) and (not cached or (folder / "config.json").exists()):
            return folder
    raise FlorpError(
        f"The model '{name}' could not be fetched from huggingface.co with weights in safetensors. Check "
        f"its name{', the revision' if revision else ''} and the connection, or put its folder in the one "
        "that FLORP_MODELS names."
    ) from failure
