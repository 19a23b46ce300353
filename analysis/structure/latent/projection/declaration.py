from typing import ClassVar

from analysis.base import PERSON_COLUMNS, Analysis, Names
from analysis.structure.latent.settings import LatentSettings


class ProjectionSettings(LatentSettings):
    quickest_sweep_seconds: ClassVar[float] = 0.0001
    row: str = "verb"
    """The column of the words whose features are to be found, such as verbs."""
    column: str = "frame"
    """The column of the contexts in which the words were rated, such as frames."""
    rater: str | None = None
    """The column that says who judged. By default participant, rater, annotator or subject."""
    value: str = "response"
    """The column of ratings."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""

    def columns(self) -> list[str]:
        return [self.row, self.column, *([self.rater] if self.rater else PERSON_COLUMNS), self.value]


class Projection(Analysis[ProjectionSettings]):
    """Binary features of words that explain their ratings in each frame: White's projection model."""

    settings = ProjectionSettings
    title = "Projection model"
    usual_columns = (("verb", "frame", "response"),)
    slow = True
    works = ("white2015",)
