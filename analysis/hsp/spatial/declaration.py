from pydantic import Field

from analysis.base import Analysis, Names
from analysis.hsp.settings import SITTINGS, SPATIAL_FACTORS, TRAINING_SETS, ChainSettings, Method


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


class Spatial(Analysis[SpatialSettings]):
    """How closely the ratings of a newly learned verb follow those of the true verb, by condition."""

    settings = SpatialSettings
    title = "Spatial HSP"
    usual_columns = (("verb1", "verb2", "pair_type"),)
    hypothesis_test = True
    slow = True
