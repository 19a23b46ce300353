from pydantic import Field

from analysis.base import Analysis, Names
from analysis.hsp.settings import PARTICIPATIONS, SPATIAL_FACTORS, TRAINING_SETS, ChainSettings, Method


class SpatialSettings(ChainSettings):
    participation: str | None = None
    """The column that identifies a participation: `participation`, `submission` or else the person's."""
    pair: Names = Field(default=["verb1", "verb2"], min_length=2, max_length=2)
    """The two columns of verbs that were rated. In a novel pair the first is the nonce verb."""
    pair_type: str | None = None
    """The column that says whether a pair is novel or known. By default pair_type."""
    true_similarity: str | None = None
    """The column of similarities to the true verb, without a second table. By default true_similarity."""
    pool_orders: bool = False
    """In the similarity ratings, pool A against B with B against A. By default the ratings with the true verb
    first are used, and the other order only fills gaps."""
    reference: dict[str, str] = {}
    """A factor's reference level, as FACTOR=LEVEL. By default low, small, or else its first."""
    training_set: str | None = None
    """The column that identifies the set of training sentences. By default training_set or list."""
    method: Method = "florp"
    """florp includes a random effect for every tested effect, and reports the full model. white fits the
    model of White (2015), whose tests give too many false positives: use it only for replication."""

    def columns(self) -> list[str]:
        named = [self.participation, *self.pair, self.pair_type, self.true_similarity, self.training_set]
        usual = [*PARTICIPATIONS, *TRAINING_SETS, *SPATIAL_FACTORS, "pair_type", "true_similarity"]
        return [name for name in dict.fromkeys([*super().columns(), *named, *usual]) if name]


class Spatial(Analysis[SpatialSettings]):
    """How closely the ratings of a newly learned verb follow those of the true verb, by condition."""

    settings = SpatialSettings
    title = "Spatial HSP"
    usual_columns = (("verb1", "verb2", "pair_type"),)
    hypothesis_test = True
    slow = True
