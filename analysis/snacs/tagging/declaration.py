"""The settings of the SNACS taggers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from analysis.base import Analysis, Context, Settings, TableName, Where

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result

Method = Literal["most_frequent", "features", "bilstm", "transformer"]
Syntax = Literal["gold", "auto"]


class SnacsTaggerSettings(Settings):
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
    """Label the corpus's own targets, or find them. By default its own, if it has any."""
    syntax: Syntax | None = None
    """Use the corpus's own lemmas, tags and trees (the default), or the parser's."""
    parser: str | None = Field(default=None, min_length=1, max_length=200)
    """The spaCy pipeline for automatic syntax and named entities. By default en_core_web_sm."""
    model: str | None = Field(default=None, min_length=1, max_length=200)
    """The pretrained model for transformer, or for bilstm's word vectors, by its Hugging Face name."""
    inventory: Literal["2.0", "2.6"] | None = None
    """The version of the hierarchy. By default the study's, or the one that fits the labels best."""
    hierarchy: TableName | None = None
    """A hierarchy of your own in place of an inventory: label, parent and can_be_function."""

    @model_validator(mode="after")
    def _refuse_what_would_be_ignored(self) -> Self:
        training = ["method", "syntax", "parser", "model"]
        for name, others in (
            ("predictions", [*training, "tagger", "targets"]),
            ("tagger", [*training, "inventory", "hierarchy"]),
            ("hierarchy", ["inventory"]),
        ):
            if getattr(self, name) and (clashes := [other for other in others if getattr(self, other)]):
                raise ValueError(f"'{clashes[0]}' has no use beside '{name}'. Leave one of them out.")
        if self.predictions_where and not self.predictions:
            raise ValueError("'predictions_where' chooses rows of 'predictions'. Name that table too.")
        if self.model and self.method not in ("bilstm", "transformer"):
            raise ValueError("'model' is for the methods bilstm and transformer. Choose one of them.")
        return self

    def columns(self) -> list[str]:
        return ["sent_id", "token_ids", "role", "function"]


class SnacsTagger(Analysis[SnacsTaggerSettings]):
    """Train a SNACS supersense tagger and score it, tag with a saved one, or score a file of predictions."""

    settings = SnacsTaggerSettings
    slow = True

    def run(self, table: pd.DataFrame, settings: SnacsTaggerSettings, context: Context) -> Result:
        from analysis.snacs.tagging.report import report

        return report(table, settings, context)
