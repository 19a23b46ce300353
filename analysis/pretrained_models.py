"""What pretrained models need: their libraries, a processor to run on, and their files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import FlorpError

if TYPE_CHECKING:
    import torch

NAME_SEGMENT = r"\w[\w.-]*"
CONFIG = "config.json"
# Only what transformers reads: no pickle, no code, and no logs of the training.
MODEL_FILES = [
    *(CONFIG, "generation_config.json", "*.safetensors", "*.safetensors.index.json", "chat_template.j*"),
    *("*token*.json", "*vocab*.json", "*vocab*.txt", "merges.txt", "dict.txt", "tekken.json", "*.model"),
]


def require_models(purpose: str, libraries: tuple[str, ...] = ("torch", "transformers")) -> None:
    """Call this before importing the libraries. `purpose` begins the error, as in "The method bilstm"."""
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise FlorpError(
            "{purpose} needs {missing}, which is not installed. Install Florp with its extra `models`, as "
            "in: pip install '.[models]'",
            code="package_missing",
            purpose=purpose,
            missing=missing[0],
        )


def choose_device() -> torch.device:
    """An NVIDIA GPU if there is one. An empty CUDA_VISIBLE_DEVICES keeps the work on the CPU."""
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def own_model(name: str) -> Path | None:
    """The folder of that name in FLORP_MODELS. Names come from web users too, so a path is refused."""
    if not re.fullmatch(f"{NAME_SEGMENT}(/{NAME_SEGMENT})?", name):
        raise FlorpError(
            "'{name}' is no model's name. To use a folder of your own, set FLORP_MODELS to the folder that "
            "holds it, and give its name alone.",
            code="bad_model_name",
            name=name,
        )
    root = os.environ.get("FLORP_MODELS")
    return folder if root and (folder := Path(root).expanduser() / name).is_dir() else None


def model_folder(name: str, revision: str | None = None) -> Path:
    """A model's files, from FLORP_MODELS, else from the Hugging Face Hub, which is asked only once."""
    if folder := own_model(name):
        return folder
    from huggingface_hub.errors import GatedRepoError

    try:
        return _cached(name, revision) or _downloaded(name, revision)
    except FlorpError:
        raise
    except GatedRepoError as error:
        raise FlorpError(
            "The model '{model}' is gated. Ask for access at https://huggingface.co/{model}, then set "
            "HF_TOKEN to a token of that account, for the command or for the server and its workers.",
            code="model_gated",
            model=name,
        ) from error
    except Exception as error:  # The Hub's client also raises the errors of its HTTP library.
        raise FlorpError(
            "The model '{model}' could not be fetched from huggingface.co. Check its name{revision} and the "
            "connection, or put its folder in the one that FLORP_MODELS names.",
            code="model_not_fetched",
            model=name,
            revision=", the revision" if revision else "",
        ) from error


def without_safetensors(name: str, files: Iterable[str]) -> FlorpError:
    """The error for a model that has these files, and no weights that are safe to open."""
    if any(file.endswith((".bin", ".pt", ".pth")) for file in files):
        return FlorpError(
            "The model '{model}' has its weights only as a pickle (such as pytorch_model.bin), which can run "
            "code when it is opened. Florp needs a model with weights in safetensors. If you trust this one, "
            "load it in transformers, save it with save_pretrained, and name that folder.",
            code="model_only_pickled",
            model=name,
        )
    return FlorpError(
        "The model '{model}' has no weights in safetensors. Name one that was saved with save_pretrained.",
        code="model_without_weights",
        model=name,
    )


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    # Another program may have fetched only the weights, or only the tokenizer.
    folder = Path(config).parent
    return folder if any(folder.glob("*.safetensors")) and any(folder.glob("tokenizer*")) else None


def _downloaded(name: str, revision: str | None) -> Path:
    """Download file by file, because `snapshot_download` needs a listing that some mirrors lack."""
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.utils import filter_repo_objects

    offered = [each.rfilename for each in model_info(name, revision=revision).siblings or ()]
    files = list(filter_repo_objects(offered, allow_patterns=MODEL_FILES, ignore_patterns="*/*"))
    if not any(file.endswith(".safetensors") for file in files):
        raise without_safetensors(name, offered)
    # The configuration comes last, so that an interrupted download is not mistaken for a complete one.
    for file in sorted(files, key=lambda file: file == CONFIG):
        path = hf_hub_download(name, file, revision=revision)
    return Path(path).parent
