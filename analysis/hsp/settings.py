"""The analyses of the Human Simulation Paradigm (White 2015, chapter 4), and their settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from analysis.base import PERSON_COLUMNS, Analysis, Context, Names, Settings, TableName, Where

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result

SITTINGS = ("participation", "submission")
TRAINING_SETS = ("training_set", "list")
MARKS = ("correct", "accurate")
TRUE_WORDS = ("true_word", "answer")
NORMING_FACTORS = ("lexical", "context")
SPATIAL_FACTORS = ("lexical", "informativity", "training_size", "context")
PAIRS = (("verb", "response_lemma"), ("verb1", "verb2"))
Method = Literal["florp", "white"]


class ChainSettings(Settings):
    """What every link of the chain reads: who answered, about which verb, and in which condition."""

    factors: Names = []
    """The columns that make a condition. By default the design's factors, or usual ones such as lexical."""
    verb: str | None = None
    """The column of true verbs, as lemmas. By default verb."""
    participant: str | None = None
    """The column that says who answered. By default participant, rater, annotator or subject."""
    value: str = "response"
    """The column of answers."""
    order: Names = []
    """Ratings that are words, from lowest to highest."""
    similarity: TableName | None = None
    """Similarity ratings of pairs of verbs: a second table, or a study."""
    similarity_where: Where = {}
    """The rows to keep in the similarity ratings, as COLUMN=VALUE."""
    similarity_pair: Names = Field(default=[], max_length=2)
    """Their two columns of verbs. By default verb and response_lemma, or verb1 and verb2."""
    similarity_rater: str | None = None
    """Their column of raters, by default found as the participants' is."""
    similarity_value: str = "response"
    """Their column of ratings, in which higher is more alike."""
    similarity_order: Names = []
    """Their ratings from lowest to highest. By default the order that is given for all ratings."""

    def columns(self) -> list[str]:
        own = [*self.factors, self.verb, self.participant, self.value, *PERSON_COLUMNS, "condition"]
        rated = [*self.similarity_pair, self.similarity_rater, self.similarity_value, *sum(PAIRS, ())]
        return [name for name in dict.fromkeys([*own, *rated]) if name]


class NormingSettings(ChainSettings):
    item: str = "item"
    """The column that identifies a sentence."""
    correct: str | None = None
    """The column that marks an accurate answer with 1. By default correct or accurate."""
    answer: str | None = None
    """The column of true words, to compare the answers with instead. By default true_word or answer."""
    corrected: str | None = None
    """The column of answers with their spelling corrected. By default response_corrected."""
    lemma: str | None = None
    """The column of the answers' lemmas. By default response_lemma."""
    nonword: str | None = None
    """The column that marks a nonword, with 1 or with a reason. By default nonword."""
    nonverb: str | None = None
    """The column that marks a word that is no verb with 1. By default nonverb."""
    block: str | None = None
    """The block to analyse, where a study has several."""

    def columns(self) -> list[str]:
        named = [self.item, self.correct, self.answer, self.corrected, self.lemma, self.nonword, self.nonverb]
        usual = [*MARKS, *TRUE_WORDS, *NORMING_FACTORS, "response_corrected", "nonword", "nonverb"]
        return [name for name in dict.fromkeys([*super().columns(), *named, *usual]) if name]


class NormingModelsSettings(NormingSettings):
    features: Names = []
    """The items' columns whose importance to measure. By default all that are numbers or categories."""
    items: TableName | None = None
    """A table of the items, where their features are not beside the answers."""
    trees: int = Field(default=200, ge=10, le=5000)
    """The size of each random forest."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first."""
    method: Method = "florp"
    """florp gives every effect its error term, and reports the full model. white is the model of White
    (2015), whose tests reject too often: use it to replicate him."""

    def columns(self) -> list[str]:
        return [*super().columns(), *self.features]


class InformativitySettings(NormingSettings):
    similarity: TableName
    """Similarity ratings of each true verb and the verbs offered for it: a second table, or a study."""
    unrated: Literal["typical", "omit", "zero"] | None = None
    """Whether a verb that nobody rated scores as its item's rated wrong verbs do, is left out, or counts as
    0. By default typical, unless no column marks nonverbs."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first."""
    method: Method = "florp"
    """florp gives every effect its error term, and reports the full model. white is the model of White
    (2015), whose tests reject too often: use it to replicate him."""


class SpatialSettings(ChainSettings):
    participation: str | None = None
    """The column that identifies one sitting. By default participation or submission, or else the person."""
    pair: Names = Field(default=["verb1", "verb2"], min_length=2, max_length=2)
    """The two columns of verbs that were rated. In a novel pair the first is the nonce verb."""
    pair_type: str | None = None
    """The column that says whether a pair is novel or known. By default pair_type."""
    true_similarity: str | None = None
    """Without a second table, the column of the true verb's similarities. By default true_similarity."""
    pool_orders: bool = False
    """Pool the second table's ratings of A against B with those of B against A. By default the true verb
    comes first, and the other order only fills gaps."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default low, small, or else its first."""
    training_set: str | None = None
    """The column that identifies the sentences a sitting learned from. By default training_set or list."""
    method: Method = "florp"
    """florp gives every effect its error term, and reports the full model. white is the model of White
    (2015), whose tests reject too often: use it to replicate him."""

    def columns(self) -> list[str]:
        named = [self.participation, *self.pair, self.pair_type, self.true_similarity, self.training_set]
        usual = [*SITTINGS, *TRAINING_SETS, *SPATIAL_FACTORS, "pair_type", "true_similarity"]
        return [name for name in dict.fromkeys([*super().columns(), *named, *usual]) if name]


class Norming(Analysis[NormingSettings]):
    """Guesses at a missing word: accuracy, nonverbs and commonest answers, by verb, condition and item."""

    settings = NormingSettings
    title = "HSP norming"

    def run(self, table: pd.DataFrame, settings: NormingSettings, context: Context) -> Result:
        from analysis.hsp.norming.run import report

        return report(table, settings, context)


class NormingModels(Analysis[NormingModelsSettings]):
    """What predicts a right guess: logistic mixed models, and item features by random forest."""

    settings = NormingModelsSettings
    title = "HSP norming models"
    hypothesis_test = True
    slow = True

    def run(self, table: pd.DataFrame, settings: NormingModelsSettings, context: Context) -> Result:
        from analysis.hsp.norming_models.run import report

        return report(table, settings, context)


class Informativity(Analysis[InformativitySettings]):
    """How near the guesses for each sentence came to its true verb, by a second study's ratings."""

    settings = InformativitySettings
    title = "Item informativity"
    hypothesis_test = True
    slow = True

    def run(self, table: pd.DataFrame, settings: InformativitySettings, context: Context) -> Result:
        from analysis.hsp.informativity.run import report

        return report(table, settings, context)


class Spatial(Analysis[SpatialSettings]):
    """How closely the ratings of a newly learned verb follow those of the true verb, by condition."""

    settings = SpatialSettings
    title = "Spatial HSP"
    hypothesis_test = True
    slow = True

    def run(self, table: pd.DataFrame, settings: SpatialSettings, context: Context) -> Result:
        from analysis.hsp.spatial.run import report

        return report(table, settings, context)
