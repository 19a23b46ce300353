from typing import ClassVar

from analysis.base import PERSON_COLUMNS, Analysis, Names
from analysis.structure.latent.settings import LatentSettings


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
    usual_columns = (("verb", "frame", "response"),)
    slow = True
