"""The settings of the two models that find binary features behind a table."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Context, Names, Settings, Where
from analysis.costs import Cost
from analysis.errors import InvalidValue

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result

MOST_FEATURES = 40
# White, Hacquard and Lidz's (2017) tables: a frame's columns, the main clauses, and their frame.
WHITE_FRAME = ("obj", "prep1", "comp", "embtense", "embsubj")
WHITE_MAIN = {"matrix": "True", "subj": "True"}
WHITE_MAIN_FRAME = {"subj": "True", "embtense": "TENSED", "embsubj": "True"}
SPAN = re.compile(r"([0-9]{1,6})(?:\s*(?:-|–|:|\.\.|to)\s*([0-9]{1,6}))?")


def feature_counts(text: str) -> list[int]:
    """The numbers that `14`, `1-15` or `2,4,8` stands for."""
    counts: set[int] = set()
    for piece in text.split(","):
        if not (span := SPAN.fullmatch(piece.strip())):
            raise InvalidValue(
                "give a number such as 14, a range such as 1-15, or a list such as 2,4,8.", code="not_a_range"
            )
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= MOST_FEATURES:
            raise InvalidValue(
                "give numbers from 1 to {most_features}, and a range's smaller end first.",
                code="not_a_range",
                most_features=MOST_FEATURES,
            )
        counts.update(range(first, last + 1))
    return sorted(counts)


class LatentSettings(Settings):
    quickest_sweep_seconds: ClassVar[float] = 0.0001
    features: str = "1-6"
    """How many features: a number, a range such as 1-15, or a list such as 2,4,8. WAIC chooses among them."""
    choose: Literal["fewest", "lowest"] = "fewest"
    """The fewest features whose WAIC is within two standard errors of the lowest, or the lowest itself."""
    disputed: Literal["omit", "keep"] = "omit"
    """Whether to give estimates for the features on which unconverged chains disagree."""
    chains: int = Field(default=4, ge=1, le=32)
    """Independent runs of the sampler for each number of features."""
    sweeps: int | None = Field(default=None, ge=40, le=1_000_000)
    """The length of each chain, warm-up included. By default it grows with the number of features."""

    @field_validator("features", mode="before")
    @classmethod
    def _read_features(cls, given: object) -> str:
        text = ",".join(map(str, given)) if isinstance(given, list | tuple | range) else str(given)
        feature_counts(text)
        return text

    def least_cost(self) -> Cost:
        chain = (self.sweeps or 0) * self.quickest_sweep_seconds
        return Cost(seconds=chain, shared_seconds=len(feature_counts(self.features)) * self.chains * chain)


class ProjectionSettings(LatentSettings):
    quickest_sweep_seconds: ClassVar[float] = 0.0004
    row: str = "verb"
    """The column that names what has the features."""
    column: str = "frame"
    """The column that names what the features project onto."""
    rater: str | None = None
    """The column that says who judged. By default participant, rater, annotator or subject."""
    value: str = "response"
    """The column of ratings."""
    order: Names = []
    """Ratings that are words, from lowest to highest."""

    def columns(self) -> list[str]:
        return [self.row, self.column, *([self.rater] if self.rater else PERSON_COLUMNS), self.value]


class Projection(Analysis[ProjectionSettings]):
    """Binary features of rows that explain their ratings in each column: White's projection model."""

    settings = ProjectionSettings
    title = "Projection model"
    slow = True

    def run(self, table: pd.DataFrame, settings: ProjectionSettings, context: Context) -> Result:
        from analysis.structure.latent.projection.run import project

        return project(table, settings, context)


class BootstrappingSettings(LatentSettings):
    features: str = "1-4"
    """How many features: a number, a range such as 1-15, or a list such as 2,4,8. WAIC chooses among them."""
    verb: str = "verb"
    """In a table of counts, the column of verbs."""
    frame: Names = []
    """What makes up a frame: headings of the table, or parts of a corpus's frames. By default frame."""
    count: str | None = None
    """The column of counts. By default count; a table without one has a line for each occurrence."""
    verbs: Names = []
    """Model only these verbs. Unlike a filter, it leaves the other verbs' main clauses to count."""
    min_count: int = Field(default=10, ge=1)
    """Verbs and frames that occur less often are left out."""
    main_clauses: bool = False
    """Count main clauses as complements of the pseudo-verb ASSERT, which has feature 1 and no other."""
    main_where: Where = {}
    """In a table of counts, the lines that are declarative main clauses, such as matrix=True."""
    main_frame: dict[str, str] = {}
    """In a table of counts, the frame of a complement that looks like a main clause, such as frame=S."""
    curve: int = Field(default=4, ge=0, le=10)
    """Smaller samples for the learning curve, each a third of the next; 0 for no curve."""

    def columns(self) -> list[str]:
        frame = self.frame or ["frame", *WHITE_FRAME]
        return [self.verb, self.count or "count", *frame, *(self.main_where or WHITE_MAIN), *self.main_frame]


class Bootstrapping(Analysis[BootstrappingSettings]):
    """Binary features of verbs, learned from how often each occurs in each frame of a corpus."""

    settings = BootstrappingSettings
    title = "Syntactic bootstrapping"
    reads_corpus = True
    slow = True

    def run(self, table: pd.DataFrame, settings: BootstrappingSettings, context: Context) -> Result:
        from analysis.structure.latent.bootstrapping.run import bootstrap

        return bootstrap(table, settings, context)
