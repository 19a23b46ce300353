"""How a language model scores text. Flags and forms derive from these fields."""

from typing import Literal

from pydantic import Field

from analysis.base import Declaration

BASELINES = ("trigram", "lstm")
"""The names of the models that are trained on the user's text."""


class ScoringSettings(Declaration):
    revision: str | None = Field(default=None, pattern=r"^\w[\w-]*([./][\w-]+)*$", max_length=100)
    """The branch, tag or commit of a model on the Hugging Face Hub. By default main, as first fetched."""
    context: Literal["left", "sentence"] = "left"
    """What a causal model or baseline scores: the choice given its left context, or the whole passage."""
    start_token: bool | None = None
    """Put a causal model's start token before the left context. By default only if its tokenizer does."""
    top_words: int = Field(default=10, ge=2, le=100)
    """How many of the likeliest words to keep for a blank without choices."""
    epochs: int = Field(default=6, ge=1, le=100)
    """The most passes that the lstm baseline makes over its training text."""
    seed: int = Field(default=1, ge=0, lt=2**63)
    """Seed for training the lstm baseline."""
