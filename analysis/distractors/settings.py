"""How a maze's distractors are chosen. Flags and forms derive from these fields."""

from pydantic import Field

from analysis.base import Declaration, Names

ENGLISH_MODEL = "openai-community/gpt2"


class DistractorSettings(Declaration):
    model: str | None = None
    """A causal language model, by its Hugging Face name or its folder. For English, by default GPT-2."""
    language: str | None = None
    """The sentences' language, such as de. By default the study's, or else English."""
    bits: float = Field(default=25, ge=0, le=200)
    """The least surprisal of a distractor, in bits."""
    more_bits: float = Field(default=10, ge=0, le=200)
    """How many bits more surprising than the true word a distractor must be."""
    avoid: Names = []
    """Words never to use, beside the offensive ones that Florp knows."""
    replace: bool = False
    """Choose again for the rows that have distractors. Otherwise those stay as they are."""
    seed: int = Field(default=1, ge=0)
    """Another seed gives other distractors."""
