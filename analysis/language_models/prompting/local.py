"""An instruction-tuned model on this machine."""

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, takewhile
from operator import eq
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import DynamicCache, GenerationConfig

from analysis import messages as wording
from analysis.errors import FlorpError
from analysis.language_models.loading import ModelFiles, Pretrained, load_pretrained
from analysis.language_models.prompting.chat import ALTERNATIVES, Message, Prompt, Reply, Token, label_scores
from analysis.language_models.prompting.thoughts import OPENING, is_marker, thoughts_ended, without_thoughts

NO_LIMIT = 10**9
LONGEST_TAG = 12
"""In tokens."""


class LocalChat:
    """Keeps the last prompt's states for reuse, since prompts often begin with the same text."""

    at_once = 1

    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.warnings: list[str] = []
        self._cache: Any = None
        self._cached: list[int] = []

    def close(self) -> None:
        self._cache = None

    @cached_property
    def _loaded(self) -> Pretrained:
        # Most CPUs are slow at half precision, and most GPUs are too small for full precision.
        loaded = load_pretrained(self.files, "auto" if torch.cuda.is_available() else "float32")
        if loaded.kind == "masked":
            raise FlorpError(
                "'{name}' is a masked model, which fills blanks but cannot be prompted. Name an "
                "instruction-tuned one, such as HuggingFaceTB/SmolLM2-360M-Instruct.",
                code="masked_model_prompted",
                name=self.files.name,
            )
        if loaded.kind == "causal" and not loaded.tokenizer.chat_template:
            self.warnings.append(
                wording.Message(
                    "'{name}' has no chat template, so it may not be tuned to follow instructions.",
                    code="no_chat_template",
                    name=self.files.name,
                )
            )
        # Drop the model's other generation settings, such as a penalty on repeats, which would bias it.
        own, tokenizer = loaded.model.generation_config, loaded.tokenizer
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        ends = [each for each in dict.fromkeys([*ends, tokenizer.eos_token_id]) if each is not None]
        loaded.model.generation_config = GenerationConfig(
            eos_token_id=ends or None,
            pad_token_id=next(iter(ends), 0),
            decoder_start_token_id=own.decoder_start_token_id,
        )
        return loaded

    def reply(self, prompt: Prompt) -> Reply:
        model = self._loaded.model
        ids, is_causal = self._encode(prompt.messages), self._loaded.kind == "causal"
        room = getattr(model.config.get_text_config(), "max_position_embeddings", None) or NO_LIMIT
        if len(ids) >= room:
            return Reply("", "too_long", revision=self.files.revision)
        room_for_reply = room - len(ids) if is_causal else room
        parameters: dict[str, Any] = {"max_new_tokens": min(prompt.most_tokens, room_for_reply)}
        if prompt.temperature:
            parameters |= {"do_sample": True, "temperature": prompt.temperature, "top_k": 0}
            # The seed includes the prompt, so that a reply does not depend on what was asked before it.
            torch.manual_seed(zlib.crc32(repr((prompt.seed, ids)).encode()))
        inputs = torch.tensor([ids], device=model.device)
        try:
            with torch.inference_mode():
                output = model.generate(
                    inputs,
                    attention_mask=torch.ones_like(inputs),
                    return_dict_in_generate=True,
                    output_logits=bool(prompt.labels),
                    **parameters | self._reusable_cache(ids),
                )
        except torch.OutOfMemoryError:
            raise FlorpError(
                "The GPU has too little memory for '{name}'.", code="gpu_memory", name=self.files.name
            ) from None
        sequence = output.sequences[0].tolist()
        if is_causal:
            self._cache, self._cached = output.cache, sequence[:-1]
        written = sequence[len(ids) if is_causal else 1 :]
        text = self._open_thought(ids) + self._decode(written)
        # The thoughts may be thousands of tokens, whose alternatives are not needed.
        skipped = self._thought_length(written) if without_thoughts(text) else len(written)
        tokens = (
            self._token(each, logits[0], prompt.labels)
            for each, logits in islice(zip(written, output.logits or (), strict=False), skipped, None)
        )
        return Reply(
            text,
            "finished" if written[-1] in (model.generation_config.eos_token_id or ()) else "cut_off",
            *label_scores(tokens, prompt.labels),
            revision=self.files.revision,
            facts={"parameters": parameters, "device": model.device.type, "dtype": str(model.dtype)},
        )

    @cached_property
    def _hidden_tokens(self) -> set[int]:
        """The special tokens, apart from those that mark thoughts."""
        tokenizer = self._loaded.tokenizer
        added = {place for place, token in tokenizer.added_tokens_decoder.items() if token.special}
        return {
            each for each in {*added, *tokenizer.all_special_ids} if not is_marker(tokenizer.decode([each]))
        }

    def _decode(self, ids: Sequence[int]) -> str:
        kept = [each for each in ids if each not in self._hidden_tokens]
        return str(self._loaded.tokenizer.decode(kept)).replace("\0", "\ufffd")

    def _thought_length(self, written: list[int]) -> int:
        """How many tokens it takes to reach the end of the last thought."""
        total = thoughts_ended(self._decode(written))
        return bisect_left(
            range(len(written)), total, key=lambda end: thoughts_ended(self._decode(written[:end]))
        )

    def _open_thought(self, prompt: list[int]) -> str:
        """Return the opening tag if the chat template starts the reply with a thought, or else ""."""
        ending = self._decode(prompt[-LONGEST_TAG:]).rstrip()
        return next((found[0] for found in OPENING.finditer(ending) if found.end() == len(ending)), "")

    def _reusable_cache(self, ids: list[int]) -> dict[str, Any]:
        """Cut the cache back to the shared tokens. That is impossible for a sliding window or recurrence."""
        shared = sum(takewhile(bool, map(eq, self._cached, ids[:-1])))
        cache, self._cache = self._cache, None
        if not (shared and type(cache) is DynamicCache):
            return {}
        if any(type(layer).__name__ != "DynamicLayer" for layer in cache.layers):
            return {}
        if surplus := cache.get_seq_length() - shared:
            cache.crop(-surplus)
        return {"cache": cache}

    def _encode(self, messages: Sequence[Message]) -> list[int]:
        tokenizer = self._loaded.tokenizer
        if not tokenizer.chat_template:
            turns = (
                f"{text}\nAnswer:" if role == "user" else text for role, text in _without_system(messages)
            )
            text = "".join(f" {turn}\n\n" if place % 2 else turn for place, turn in enumerate(turns))
            return tokenizer.encode(text)
        for tried in (messages, _without_system(messages)):
            try:
                said = [message._asdict() for message in tried]
                text = tokenizer.apply_chat_template(said, add_generation_prompt=True, tokenize=False)
                return tokenizer.encode(text, add_special_tokens=False)
            except TemplateError as error:
                fault = error
        raise FlorpError(
            "The chat template of '{name}' refuses the prompt: {fault}",
            code="prompt_refused",
            name=self.files.name,
            fault=fault,
        )

    def _token(self, written: int, logits: torch.Tensor, labels: Sequence[str]) -> Token:
        """Give the token its likeliest alternatives, as a server does, and also every label."""
        tokenizer, scores = self._loaded.tokenizer, logits.float().log_softmax(-1)
        spellings = {
            f"{space}{case}"
            for label in labels
            for case in (label, label.capitalize())
            for space in ("", " ")
        }
        others = {each for text in spellings for each in tokenizer.encode(text, add_special_tokens=False)}
        others |= {written, *scores.topk(min(ALTERNATIVES, len(scores))).indices.tolist()}
        alternatives = [(tokenizer.decode([each]), scores[each].item()) for each in sorted(others)]
        return Token(tokenizer.decode([written]), alternatives)


def _without_system(messages: Sequence[Message]) -> list[Message]:
    """Move the system prompt into the first question, for a model that takes no system prompt."""
    first, *rest = messages
    if first.role != "system":
        return list(messages)
    return [Message("user", f"{first.content}\n\n{rest[0].content}"), *rest[1:]]
