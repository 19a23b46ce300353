"""A scorer from a pretrained model's files."""

from importlib.metadata import version
from typing import TypeVar

from analysis.errors import FlorpError
from analysis.language_models.loading import ModelFiles, load_pretrained
from analysis.language_models.scoring.causal import CausalQueryBuilder
from analysis.language_models.scoring.engine import Engine
from analysis.language_models.scoring.masked import MaskedQueryBuilder
from analysis.language_models.scoring.subwords import Subwords
from analysis.language_models.scoring.transformer import Transformer
from analysis.language_models.settings import ScoringSettings

T = TypeVar("T", bound=Transformer)


def open_pretrained(files: ModelFiles, settings: ScoringSettings) -> Engine:
    builder, network = builder_and_network(files, settings, Transformer)
    of_causal: dict[str, str | bool] = {}
    if isinstance(builder, CausalQueryBuilder):
        of_causal = {"context": settings.context, "start_token": builder.always_start}
    facts: dict[str, str | int | None] = {
        "kind": "causal" if network.causal else "masked",
        "revision": files.revision,
        "device": network.model.device.type,
        **of_causal,
        **{library: version(library) for library in ("torch", "transformers")},
    }
    return Engine(builder, network, settings.top_words, files.revision, facts)


def builder_and_network(
    files: ModelFiles, settings: ScoringSettings, network_type: type[T]
) -> tuple[CausalQueryBuilder | MaskedQueryBuilder, T]:
    loaded = load_pretrained(files)
    tokenizer, about = loaded.tokenizer, f"The model '{files.name}'"
    if loaded.kind == "seq2seq":
        raise FlorpError(
            "{about} is an encoder with a decoder, which can be prompted but does not score text. Name a "
            "masked model such as FacebookAI/roberta-base, or a causal one such as openai-community/gpt2.",
            code="encoder_decoder",
            about=about,
        )
    if not tokenizer.is_fast:
        raise FlorpError(
            "{about} has no tokenizer.json, without which a blank cannot be found in its tokens.",
            code="no_fast_tokenizer",
            about=about,
        )
    vocabulary = Subwords(tokenizer)
    network = network_type(loaded.model, tokenizer, causal=loaded.kind == "causal")
    if network.causal:
        own = vocabulary.frame()[0]
        starts = (*own, tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.cls_token_id)
        start = next((token for token in starts if token is not None), None)
        whole = settings.context == "sentence"
        always = bool(own) if settings.start_token is None else settings.start_token
        return CausalQueryBuilder(vocabulary, network.limit, start, always, whole), network
    if tokenizer.mask_token_id is None:
        raise FlorpError(
            "{about} has no mask token, and so cannot fill a blank.", code="no_mask_token", about=about
        )
    return MaskedQueryBuilder(
        vocabulary, network.limit, tokenizer.mask_token_id, *vocabulary.frame()
    ), network
