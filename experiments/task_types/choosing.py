"""What every task that offers choices has in common."""

from abc import abstractmethod
from typing import Any

from analysis.design import Scale
from analysis.errors import InvalidValue
from experiments.task_types.base import BadItem, BadResponse, Cells, Inclination, Judgment, Layout, Shuffle
from experiments.task_types.model_answers.prompted import (
    Conversation,
    Interview,
    Prompted,
    paragraphs,
    unanswered,
)


def check_choices(columns: list[str], labels: list[str]) -> None:
    """Check a task's options `choices` and `labels`."""
    if bool(columns) == bool(labels):
        raise InvalidValue(
            "give either {key choices} (columns of the table) or {key labels} (such as [Yes, No]).",
            code="no_choices",
        )
    if len({name.strip() for name in columns or labels} - {""}) < max(2, len(columns or labels)):
        raise InvalidValue("give two or more choices, all different.", code="too_few_choices")


class ChoiceTask(Prompted):
    shares_screen = True

    @abstractmethod
    def offered(self, cells: Cells) -> list[str]:
        """The item's choices as written, with an empty text for one that this item lacks."""

    def _present(self, cells: Cells) -> list[str]:
        return [choice for choice in self.offered(cells) if choice]

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "prompt")
        choices = self._present(cells)
        if len(choices) < 2:
            raise BadItem(
                "there are fewer than two choices. Fill the empty cells, or delete the row.",
                code="too_few_choices",
            )
        for choice in choices:
            if choices.count(choice) > 1:
                raise BadItem(
                    "the choice '{choice}' is there twice. Make the choices differ.",
                    code="repeated_choice",
                    choice=choice,
                )
        if (right := self.answer_key(cells)) and right not in choices:
            raise BadItem(
                "the answer '{right}' is none of the choices ({choices}). Correct it.",
                code="answer_not_offered",
                right=right,
                choices=", ".join(choices),
            )

    def shuffle(self, cells: Cells) -> Shuffle | None:
        choices, right = self._present(cells), self.answer_key(cells)
        return Shuffle(len(choices), choices.index(right) if right else 0)

    def _on_screen(self, cells: Cells, layout: Layout) -> list[str]:
        choices = self._present(cells)
        return [choices[offset] for offset in layout] if layout else choices

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        return super().show(cells, layout) | {"choices": self._on_screen(cells, layout)}

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        shown, right = self._on_screen(cells, layout), self.answer_key(cells)
        if response not in shown:
            raise BadResponse(
                "the choices are {choices}", code="not_a_choice", choices=", ".join(map(repr, shown))
            )
        judgment = Judgment(
            response=response,
            option=self.offered(cells).index(response) + 1,
            response_position=shown.index(response) + 1,
            correct=int(response == right) if right else None,
        )
        return [judgment]

    def read_response(self, cells: Cells, text: str) -> str:
        choices, text = self._present(cells), text.strip()
        alike = [choice for choice in choices if choice.casefold() == text.casefold()]
        return self.judge(cells, (), alike[0] if len(alike) == 1 else text)[0].response

    def simulate(self, cells: Cells, inclination: Inclination) -> str:
        choices, right = self._present(cells), self.answer_key(cells)
        appeal = [
            inclination(f"option {n}") + (1.5 if choice == right else 0) for n, choice in enumerate(choices)
        ]
        return choices[appeal.index(max(appeal))]

    def usual_question(self, cells: Cells) -> str:
        """What a model is asked where the block has no `prompt`."""
        return "Which do you choose?"

    def converse(self, interview: Interview) -> Conversation:
        cells, layout = interview.cells, interview.layout
        shown = self.show(cells, layout)
        question = shown["prompt"] or self.usual_question(cells)
        text = paragraphs(shown.get("context", ""), shown.get("text", ""), question)
        heard, choice, scores = yield from interview.choose(text, shown["choices"], self.offered(cells))
        has_key = bool(self.answer_key(cells))
        row = self.judge(cells, layout, choice)[0] if choice else unanswered(has_key=has_key)
        return [heard.onto(row._replace(details=scores))]

    def scale(self) -> Scale:
        return Scale("nominal", value="option")
