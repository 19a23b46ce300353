"""Words as a pretrained transformer represents them. Its weights are never changed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.pretrained_models import choose_device, model_folder

BATCH_WORDS = 600


def encode(
    name: str, sentences: Sequence[list[str]], progress: Progress
) -> Iterator[tuple[int, torch.Tensor]]:
    """Yield each sentence's index, shortest sentence first, with a vector for each word in each layer."""
    progress(0, f"Loading {name}")
    tokenizer, model = _load(name)
    # RoBERTa keeps two positions for itself.
    longest = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 514) - 2)
    done, total = 0, sum(map(len, sentences))
    for batch in _batches(sentences):
        progress(done / total, f"Reading with {name}")
        done += sum(len(sentences[number]) for number in batch)
        # A sentence that is too long for the model is read in pieces.
        pieces = tokenizer(
            [sentences[number] for number in batch],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=longest,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        with torch.no_grad():
            inputs = {key: pieces[key].to(model.device) for key in ("input_ids", "attention_mask")}
            states = torch.stack(model(**inputs, output_hidden_states=True).hidden_states, dim=2).cpu()
        for place, number in enumerate(batch):
            rows = (pieces["overflow_to_sample_mapping"] == place).nonzero().flatten().tolist()
            owners = [-1 if word is None else word for row in rows for word in pieces.word_ids(row)]
            shares = (torch.arange(len(sentences[number]))[:, None] == torch.tensor(owners)).float()
            shares /= shares.sum(dim=1, keepdim=True).clamp(min=1)
            yield number, torch.tensordot(shares, states[rows].flatten(0, 1), dims=1)


def _batches(sentences: Sequence[list[str]]) -> Iterator[list[int]]:
    """Sentences of like length go together, since padding costs as much as words do."""
    batch: list[int] = []
    for number in sorted(
        range(len(sentences)), key=lambda at: (len(sentences[at]), len("".join(sentences[at])))
    ):
        if batch and (len(batch) + 1) * (len(sentences[number]) + 2) > BATCH_WORDS:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    folder = model_folder(name)
    # Otherwise transformers draws its own progress bar, and lists the pretraining head as unexpected.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True, trust_remote_code=False)
        model = AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise FlorpError(
            "The model '{name}' cannot be loaded: {error}",
            code="model_not_loaded",
            name=name,
            error=str(error).splitlines()[0],
        ) from None
    if model.config.is_encoder_decoder or not tokenizer.is_fast or tokenizer.pad_token is None:
        raise FlorpError(
            "The model '{name}' is no text encoder. Name one such as FacebookAI/roberta-base.",
            code="not_an_encoder",
            name=name,
        )
    return tokenizer, model.to(choose_device()).eval()
