"""What ratings on a numbered scale and on a line have in common."""

from typing import Any

from experiments.task_types.base import Cells, Layout, check_filled
from experiments.task_types.guesses import Table, texts_in
from experiments.task_types.model_answers.prompted import Prompted
from experiments.task_types.model_answers.scored import Scored
from experiments.task_types.templates import Template, columns_in, fill


class RatingTask(Scored, Prompted):
    text: Template | None = None
    """What is rated, such as "{sentence}". Leave it out to have people rate what the screen shows."""
    context: Template | None = None
    """A sentence that is shown above the text and is not rated."""
    low: Template | None = None
    """The label of the scale's lower end."""
    high: Template | None = None
    """The label of the scale's upper end."""

    shares_screen = True

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        return texts_in(table)

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt, self.low, self.high)

    def optional_columns(self) -> list[str]:
        return columns_in(self.context)

    def shows_nothing(self) -> bool:
        return self.text is None and not (self.columns() or self.optional_columns())

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context", "prompt")
        check_filled(cells, columns_in(self.text), "rate")

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        texts = {name: fill(getattr(self, name), cells) for name in ("text", "context", "low", "high")}
        return super().show(cells, layout) | texts

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return super().default_analyses(has_factors=has_factors) + (["mixed"] if has_factors else [])
