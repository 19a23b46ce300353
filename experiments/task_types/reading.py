"""Reading a sentence at one's own pace."""

from typing import Any

from analysis.design import Scale
from analysis.language_models.requests import Request, Sentence
from experiments.task_types.base import BadResponse, Cells, Inclination, Judgment, Layout
from experiments.task_types.guesses import Table, texts_in
from experiments.task_types.memory_questions import MEMORY, RememberingTask, memory_column
from experiments.task_types.model_answers.prompted import (
    Conversation,
    Interview,
    Prompted,
    paragraphs,
    unanswered,
)
from experiments.task_types.model_answers.scored import Scored
from experiments.task_types.templates import fill

SECONDS_TO_GO_ON = 1


class Reading(RememberingTask, Scored, Prompted):
    """People read a sentence and go on, and may then be asked which word was in it."""

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        memory = memory_column(table)
        texts = texts_in({name: cells for name, cells in table.items() if name != memory})
        return {name: value for name, value in {"text": texts.get("text"), MEMORY: memory}.items() if value}

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The main row has no response, and holds the reading time."""
        if not self.memory_options(cells):
            if response is not True:
                raise BadResponse(
                    "a sentence that has been read is answered with true", code="wrong_response_shape"
                )
            return [Judgment()]
        if not isinstance(response, dict) or set(response) != {MEMORY}:
            raise BadResponse(
                "this trial takes an object with the key '{memory_key}'",
                code="wrong_response_shape",
                memory_key=MEMORY,
            )
        return [Judgment(), self.judge_memory(cells, layout, response[MEMORY])]

    def read_response(self, cells: Cells, text: str) -> Any:
        if text.strip() not in ("", "NA"):
            raise BadResponse(
                "a reading trial has no answer, except to its question '{memory_key}'",
                code="no_such_question",
                memory_key=MEMORY,
            )
        return {} if self.memory_options(cells) else True

    def read_answer(self, cells: Cells, question: str, text: str) -> tuple[Any, list[Judgment]]:
        if question == MEMORY:
            return self.read_memory(cells, text)
        return self.read_response(cells, text), [Judgment()]

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        return {MEMORY: self.simulate_memory(cells, inclination)} if self.memory_options(cells) else True

    def requests(self, cells: Cells) -> list[Request]:
        return [Sentence(fill(self.text, cells))]

    def converse(self, interview: Interview) -> Conversation:
        """Only the memory question has an answer."""
        cells, layout = interview.cells, interview.layout
        if not (options := self.memory_options(cells)):
            return []
        shown = self.show(cells, layout)
        text = paragraphs(shown["text"], shown["memory_prompt"] or "Which word was in that sentence?")
        heard, choice, scores = yield from interview.choose(text, shown[MEMORY], options)
        row = self.judge_memory(cells, layout, choice) if choice else unanswered(MEMORY, has_key=True)
        return [heard.onto(row._replace(details=scores))]

    def scale(self) -> Scale:
        return Scale("nominal")

    def questions(self) -> dict[str, Scale]:
        return self.memory_question()

    def key_count(self, cells: Cells) -> int:
        return 1

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_TO_GO_ON + super().seconds_to_answer(cells)

    def procedure(self, *, past: bool) -> str:
        return f"read a sentence at their own pace{self.memory_clause(past=past)}"

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["describe"] if self.memory else []
