from typing import Literal, Self

from pydantic import Field, model_validator

from analysis.base import Analysis, TableName, Where
from analysis.errors import InvalidValue
from analysis.snacs.settings import InventorySettings

Method = Literal["most_frequent", "features", "bilstm", "transformer"]
WITH_ENTITIES = ("features", "bilstm")


class SnacsTaggerSettings(InventorySettings):
    test: TableName | None = None
    """The corpus to tag and score. With a saved tagger or predictions, SOURCE by default."""
    method: Method | None = None
    """The tagger to train on SOURCE. By default features."""
    tagger: TableName | None = None
    """A tagger.parquet that was saved earlier, to use in place of training one."""
    predictions: TableName | None = None
    """Labels to score in place of a tagger's: a corpus, or sent_id, token_ids, role and function."""
    predictions_where: Where = {}
    """The rows of the predictions to score, such as system=neural."""
    targets: Literal["gold", "auto"] | None = None
    """Label the targets that the corpus marks (gold), or find them (auto). By default gold, if possible."""
    syntax: Literal["gold", "auto"] | None = None
    """gold uses the corpus's own lemmas, tags and trees (the default), and auto uses the parser's."""
    parser: str | None = Field(default=None, min_length=1, max_length=200)
    """The spaCy pipeline for automatic syntax and named entities. By default en_core_web_sm."""
    model: str | None = Field(default=None, min_length=1, max_length=200)
    """The pretrained model for transformer, or for bilstm's word vectors, by its Hugging Face name."""

    @model_validator(mode="after")
    def _refuse_what_would_be_ignored(self) -> Self:
        for name, others in (
            ("predictions", ["method", "model", "syntax", "parser", "tagger", "targets"]),
            ("tagger", ["method", "model"]),
        ):
            if getattr(self, name) and (clashes := [other for other in others if getattr(self, other)]):
                raise InvalidValue(
                    "'{unused}' has no use beside '{name}'. Leave one of them out.",
                    code="unused_setting",
                    unused=clashes[0],
                    name=name,
                )
        if self.predictions_where and not self.predictions:
            raise InvalidValue(
                "'predictions_where' chooses rows of 'predictions'. Name that table too.",
                code="filter_without_table",
            )
        if self.model and self.method not in ("bilstm", "transformer"):
            raise InvalidValue(
                "'model' is for the methods bilstm and transformer. Choose one of them.",
                code="unused_setting",
            )
        if self.parser and self.syntax != "auto" and self.method not in (None, *WITH_ENTITIES):
            raise InvalidValue(
                "The method {method} uses 'parser' only with 'syntax' set to auto.",
                code="unused_setting",
                method=self.method,
            )
        return self

    def columns(self) -> list[str]:
        return [*super().columns(), "token_ids"]


class SnacsTagger(Analysis[SnacsTaggerSettings]):
    """Train a SNACS supersense tagger and score it, tag with a saved one, or score a file of predictions."""

    settings = SnacsTaggerSettings
    title = "SNACS tagger"
    reads_corpus = True
    slow = True
    works = ("schneider2018",)
