"""The analyses of the Human Simulation Paradigm (White 2015, chapter 4), and their settings."""

from typing import Literal

from pydantic import Field

from analysis.base import PERSON_COLUMNS, Names, Settings, TableName, Where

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
