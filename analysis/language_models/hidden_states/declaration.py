from typing import Self

from pydantic import Field, model_validator

from analysis.base import Analysis, Settings, TableName, Where
from analysis.errors import InvalidValue


class HiddenStatesSettings(Settings):
    model: str = Field(default="FacebookAI/roberta-base", min_length=1, max_length=200)
    """A masked language model, by its Hugging Face name or its folder's name in FLORP_MODELS."""
    text: str | None = None
    """The column of passages with ___. By default the study's, prefix and suffix, or any column with ___."""
    choices: list[str] = []
    """The columns of the words for the blank. By default form_…, the study's, or target and competitor."""
    answer: str | None = None
    """The column of the right word. By default the study's, or else target or answer."""
    fit_on: TableName | None = None
    """The passages to fit the components on, with the same columns. By default SOURCE."""
    fit_on_where: Where = {}
    """Which rows of the `fit_on` table to use."""
    fit_passages: int = Field(default=200, ge=2, le=5000)
    """The most passages to fit on, drawn at random. The model reads each once for every choice."""
    layer: int | None = Field(default=None, ge=1)
    """The layer whose hidden states are analysed, counted from 1. By default the last."""

    @model_validator(mode="after")
    def _refuse_what_would_be_ignored(self) -> Self:
        if self.fit_on_where and not self.fit_on:
            raise InvalidValue(
                "'fit_on_where' chooses rows of 'fit_on'. Name that table too.", code="filter_without_table"
            )
        if len(set(self.choices)) == 1:
            raise InvalidValue("'choices' needs two columns or more.", code="too_few_choices")
        return self

    def columns(self) -> list[str]:
        usual = ["prefix", "suffix", "target", "answer", "stimulus", "item", "item_id"]
        return [name for name in (self.text, *self.choices, self.answer, *usual) if name]


class HiddenStates(Analysis[HiddenStatesSettings]):
    """Principal components of a masked model's states for each choice, with the blanks projected in."""

    settings = HiddenStatesSettings
    reads_corpus = True
    slow = True
    needs_judgments = False
    further_sources = ("model",)
