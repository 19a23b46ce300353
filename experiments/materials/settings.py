import re
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from analysis.coding.lexicon import is_in_lexicon

MOST_VERBS = 200
MOST_SENTENCES = 1000
FEWEST_FOR_TRAINING = 4
"""The spatial study trains people on a quarter of a verb's sentences."""


class MaterialsSettings(BaseModel, extra="forbid", frozen=True):
    verbs: tuple[str, ...]
    sentences: int = Field(20, ge=2, le=MOST_SENTENCES)
    """For each verb in each context. At least two, to keep a sentence's versions on different lists."""
    min_words: int = Field(3, ge=2)
    max_words: int = Field(25, ge=2)
    placeholder: str = "florp"
    pool: bool = False
    seed: int = 1

    @field_validator("verbs", mode="before")
    @classmethod
    def _as_typed(cls, typed: Any) -> tuple[str, ...]:
        text = typed if isinstance(typed, str) else " ".join(typed)
        verbs = tuple(dict.fromkeys(re.findall(r"[^\s,;\"“”'‘’]+", text.lower())))
        if not 1 <= len(verbs) <= MOST_VERBS:
            raise ValueError(f"name 1 to {MOST_VERBS} verbs, such as think, know, want.")
        return verbs

    @field_validator("placeholder")
    @classmethod
    def _is_made_up(cls, word: str) -> str:
        word = word.strip().lower()
        if not re.fullmatch("[a-z]{2,20}", word) or is_in_lexicon(word):
            raise ValueError(
                f"'{word:.40}' will not do. Make up a word of the letters a to z, such as florp."
            )
        return word

    @model_validator(mode="after")
    def _leaves_a_length(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError(
                f"No sentence has at least {self.min_words} words and at most {self.max_words}. Change one."
            )
        return self
