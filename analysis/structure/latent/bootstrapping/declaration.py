from pydantic import Field

from analysis.base import Analysis, Names, Where
from analysis.structure.latent.settings import WHITE_FRAME, WHITE_MAIN, LatentSettings


class BootstrappingSettings(LatentSettings):
    features: str = "1-4"
    """How many features: a number, a range such as 1-15, or a list such as 2,4,8. WAIC chooses among them."""
    verb: str = "verb"
    """In a table of counts, the column of verbs."""
    frame: Names = []
    """What defines a frame: headings of the table, or properties of a corpus's frames. By default frame."""
    count: str | None = None
    """The column of counts. By default count. If there is none, each line counts as one occurrence."""
    verbs: Names = []
    """Model only these verbs. Unlike a filter, this still counts the main clauses of other verbs."""
    min_count: int = Field(default=10, ge=1)
    """Verbs and frames with fewer occurrences than this are left out."""
    main_clauses: bool = False
    """Count main clauses as complements of the pseudo-verb ASSERT, which has feature 1 and no other."""
    main_where: Where = {}
    """In a table of counts, the lines that are declarative main clauses, such as matrix=True."""
    main_frame: dict[str, str] = {}
    """In a table of counts, the frame of a complement that looks like a main clause, such as frame=S."""
    curve: int = Field(default=4, ge=0, le=10)
    """The number of smaller samples in the learning curve, each a third of the next. 0 gives no curve."""

    def columns(self) -> list[str]:
        frame = self.frame or ["frame", *WHITE_FRAME]
        return [self.verb, self.count or "count", *frame, *(self.main_where or WHITE_MAIN), *self.main_frame]


class Bootstrapping(Analysis[BootstrappingSettings]):
    """Binary features of verbs, learned from how often each occurs in each frame of a corpus."""

    settings = BootstrappingSettings
    title = "Syntactic bootstrapping"
    usual_columns = (("verb", "frame", "count"),)
    reads_corpus = True
    slow = True
    works = ("white2015",)
