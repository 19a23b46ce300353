"""Settings of the analyses of the Human Simulation Paradigm (White 2015, chapter 4)."""

from typing import Literal

from pydantic import Field

from analysis.base import PERSON_COLUMNS, Names, Settings, TableName, Where

PARTICIPATIONS = ("participation", "submission")
TRAINING_SETS = ("training_set", "list")
MARKS = ("correct", "accurate")
TRUE_WORDS = ("true_word", "answer")
NORMING_FACTORS = ("lexical", "context")
SPATIAL_FACTORS = ("lexical", "informativity", "training_size", "context")
PAIRS = (("verb", "response_lemma"), ("verb1", "verb2"))
Method = Literal["florp", "white"]


class ChainSettings(Settings):
    """The settings that all HSP analyses share: who answered, about which verb, and in which condition."""

    factors: Names = []
    """The columns that define the conditions. By default the design's factors, or names such as lexical."""
    verb: str | None = None
    """The column of true verbs, as lemmas. By default verb."""
    participant: str | None = None
    """The column that says who answered. By default participant, rater, annotator or subject."""
    value: str = "response"
    """The column of answers."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""
    similarity: TableName | None = None
    """Similarity ratings of pairs of verbs: a second table, or a study."""
    similarity_where: Where = {}
    """The rows to keep in the similarity ratings, as COLUMN=VALUE."""
    similarity_pair: Names = Field(default=[], max_length=2)
    """The two columns of verbs that were rated. By default verb and response_lemma, or verb1 and verb2."""
    similarity_rater: str | None = None
    """The similarity ratings' column of raters. By default participant, rater, annotator or subject."""
    similarity_value: str = "response"
    """The similarity ratings' column of values. A higher value must mean more similar."""
    similarity_order: Names = []
    """If the similarity ratings are words, list them from lowest to highest. By default the same as order."""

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
    """The column of true words, to score the answers by instead of marks. By default true_word or answer."""
    corrected: str | None = None
    """The column of answers with their spelling corrected. By default response_corrected."""
    lemma: str | None = None
    """The column of the answers' lemmas. By default response_lemma."""
    nonword: str | None = None
    """The column that marks a nonword, with 1 or with a reason. By default nonword."""
    nonverb: str | None = None
    """The column in which 1 marks an answer that is not a verb. By default nonverb."""
    block: str | None = None
    """The block to analyse, where a study has several."""

    def columns(self) -> list[str]:
        named = [self.item, self.correct, self.answer, self.corrected, self.lemma, self.nonword, self.nonverb]
        usual = [*MARKS, *TRUE_WORDS, *NORMING_FACTORS, "response_corrected", "nonword", "nonverb"]
        return [name for name in dict.fromkeys([*super().columns(), *named, *usual]) if name]


class NormingModelsSettings(NormingSettings):
    features: Names = []
    """The item columns whose importance is measured. By default all that hold numbers or categories."""
    items: TableName | None = None
    """A table with a row for each item, if the items' features are not in the table of answers."""
    trees: int = Field(default=200, ge=10, le=5000)
    """The number of trees in each random forest."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first."""
    method: Method = "florp"
    """florp includes a random effect for every tested effect, and reports the full model. white fits the
    model of White (2015), whose tests give too many false positives: use it only for replication."""

    def columns(self) -> list[str]:
        return [*super().columns(), *self.features]


class InformativitySettings(NormingSettings):
    similarity: TableName
    """Similarity ratings of each true verb and the verbs offered for it: a second table, or a study."""
    unrated: Literal["typical", "omit", "zero"] | None = None
    """How to score a guess that has no similarity rating: typical uses the mean of the item's rated wrong
    verbs, omit leaves it out, zero gives 0. By default typical, or zero if no column marks nonverbs."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default its first."""
    method: Method = "florp"
    """florp includes a random effect for every tested effect, and reports the full model. white fits the
    model of White (2015), whose tests give too many false positives: use it only for replication."""
