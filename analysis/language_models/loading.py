"""Pretrained language models by name or folder: safetensors only, and never a model's own code."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from analysis.costs import Cost
from analysis.errors import FlorpError
from analysis.pretrained_models import (
    choose_device,
    model_folder,
    own_model,
    require_models,
    without_safetensors,
)

BASELINE_ARRAYS = "baseline.npz"


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str
    """The commit on the Hub, or for a folder "sha256:" and a digest of its files."""

    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            raise FlorpError(
                "The model '{name}' has no readable config.json. Save it again with save_pretrained.",
                code="unreadable_config",
                name=self.name,
            ) from None

    def least_cost(self) -> Cost:
        """Count half of the weights, since some may never be read. On a GPU they take no main memory."""
        weights = [self.folder / "model.safetensors"]
        weights = weights if weights[0].is_file() else list(self.folder.glob("model-*.safetensors"))
        if not weights:
            return Cost()
        require_models(f"The model '{self.name}'")
        size = sum(path.stat().st_size for path in weights)
        return Cost(memory=size / 2 if choose_device().type == "cpu" else 0)


@dataclass(frozen=True)
class Pretrained:
    kind: Literal["masked", "causal", "seq2seq"]
    tokenizer: Any
    model: Any
    """The model with its language head, in evaluation mode, on the GPU if there is one."""


def folder_at(name: str) -> Path | None:
    try:
        return path if name and (path := Path(name).expanduser()).is_dir() else None
    except (OSError, RuntimeError):  # Too long for a path, or ~user names no user.
        return None


def find_model(name: str, revision: str | None = None, *, paths: bool = False) -> ModelFiles:
    """Look in FLORP_MODELS, then on the Hub. `paths` allows any folder: set it only for the operator."""
    folder = folder_at(name) if paths else None
    if paths and not folder and name.startswith(("/", ".", "~")):
        raise FlorpError(
            "There is no folder '{name}'. Name a model's folder, or a model on huggingface.co.",
            code="no_such_folder",
            name=name,
        )
    if folder := folder or own_model(name):
        if revision:
            raise FlorpError(
                "The model '{name}' is a folder, which has no revisions. Leave 'revision' out.",
                code="folder_revision",
                name=name,
            )
        if not any(folder.glob("*.safetensors")) and not (folder / BASELINE_ARRAYS).is_file():
            raise without_safetensors(name, (path.name for path in folder.iterdir()))
        return ModelFiles(name, folder, digest(folder))
    require_models(f"The model '{name}'")
    folder = model_folder(name, revision)
    return ModelFiles(name, folder, folder.name)


def digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in (".safetensors", ".json", ".txt", ".model", ".jinja", ".npz") and path.is_file():
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{whole.hexdigest()[:40]}"


def load_pretrained(files: ModelFiles, dtype: str = "float32") -> Pretrained:
    """`dtype` may be "auto", for the precision that the weights were saved in."""
    require_models(f"The model '{files.name}'")
    import transformers

    # Otherwise transformers draws its own progress bar, and lists the unused heads.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = _kind(files)
    loader = {
        "masked": transformers.AutoModelForMaskedLM,
        "causal": transformers.AutoModelForCausalLM,
        "seq2seq": transformers.AutoModelForSeq2SeqLM,
    }[kind]
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        model, found = loader.from_pretrained(
            files.folder, use_safetensors=True, trust_remote_code=False, dtype=dtype, output_loading_info=True
        )
        model = model.to(choose_device()).eval()
    except Exception as error:  # Damaged files raise whatever the library that reads them does.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise FlorpError(
            "The model '{name}' cannot be loaded: {cause}",
            code="model_not_loaded",
            name=files.name,
            cause=cause,
        ) from None
    if found["missing_keys"]:
        # Missing weights would be drawn at random, which would make the answers random.
        raise FlorpError(
            "The model '{name}' lacks weights for predicting words ({missing_keys}). Name a language model, "
            "such as FacebookAI/roberta-base or openai-community/gpt2.",
            code="weights_missing",
            name=files.name,
            missing_keys=min(found["missing_keys"]),
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise FlorpError(
            "The model '{name}' lacks its tokenizer. Save that in the same folder.",
            code="no_tokenizer",
            name=files.name,
        )
    return Pretrained(kind, tokenizer, model)


def _kind(files: ModelFiles) -> Literal["masked", "causal", "seq2seq"]:
    from transformers.models.auto import configuration_auto, modeling_auto

    config = files.config()
    family = str(config.get("model_type"))
    if family not in configuration_auto.CONFIG_MAPPING_NAMES:
        needs = "needs code of its own, which Florp never runs" if "auto_map" in config else "is unknown"
        raise FlorpError(
            "The kind of the model '{name}' ({family}) {needs}. A newer transformers may know it.",
            code="unknown_architecture",
            name=files.name,
            family=family,
            needs=needs,
        )
    if any("/" in str(value) for key, value in config.items() if "_implementation" in key):
        raise FlorpError(
            "The model '{name}' asks for code from the Hub, which Florp never runs.",
            code="remote_code",
            name=files.name,
        )
    saved_as = config.get("architectures") or []
    causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(family)
    if family in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES and causal not in saved_as:
        return "seq2seq"
    if family in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not (
        config.get("is_decoder") or config.get("causal")
    ):
        return "masked"
    if causal:
        return "causal"
    raise FlorpError(
        "The model '{name}' ({family}) is no language model.",
        code="not_a_language_model",
        name=files.name,
        family=family,
    )
