"""The kinds of step: what each shows, and how it turns a response into judgments."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import Asking, ConsentBlock, PageBlock, QuestionnaireBlock, TaskBlock
from experiments.spec.schema.language import direction_of
from experiments.spec.schema.questionnaire import judge_questionnaire
from experiments.spec.steps.plan import PlannedStep
from experiments.spec.steps.stored_plan import StoredPlan
from experiments.task_types.base import BadResponse, Cells, Judgment, Layout
from experiments.task_types.capabilities import Feedback, Importing

ROWS_BEFORE, ROWS_AFTER = 10, 5


@dataclass(frozen=True)
class PageStep:
    html: str | None
    """None for a break that has no page of its own."""
    consent: bool = False

    def show(self) -> dict[str, Any]:
        return {"task": "page", "html": self.html} | ({"consent": True} if self.consent else {})

    def judge(self, response: Any) -> list[Judgment]:
        raise BadResponse("a page takes no answer", code="page_answered")


@dataclass(frozen=True)
class QuestionnaireStep:
    block: QuestionnaireBlock

    def show(self) -> dict[str, Any]:
        return {"task": "questionnaire", "questions": [question.show() for question in self.block.questions]}

    def judge(self, response: Any) -> list[Judgment]:
        return judge_questionnaire(self.block.questions, response)


@dataclass(frozen=True)
class TrialStep:
    """One screen of a trial. `layout` orders its choices, and `neighbours` gives the text around it."""

    asking: Asking
    stimulus: Stimulus
    layout: Layout
    language: str
    neighbours: Callable[[], dict[str, list[str]]] = dict

    @property
    def is_annotation(self) -> bool:
        return isinstance(self.asking, TaskBlock) and self.asking.is_annotation

    @property
    def is_revisable(self) -> bool:
        """Practice trials cannot be revised, since their feedback gives the answer away."""
        return self.is_annotation and self.stimulus.kind != "practice"

    @property
    def is_follow_up(self) -> bool:
        return not isinstance(self.asking, TaskBlock)

    @property
    def accepted(self) -> list[Any]:
        """The responses that pass, where this is a check or a practice trial that names some."""
        texts = [] if self.is_follow_up else self.stimulus.accepted()
        return [Importing(self.asking.task_type).read_response(self.stimulus.cells, text) for text in texts]

    @property
    def _scores_all_questions(self) -> bool:
        """Whether all its questions count towards feedback. True of annotation tasks, even for a crowd."""
        return self.is_annotation or self.asking.task_type.annotates

    @property
    def _feedback_text(self) -> str:
        return "" if self.is_follow_up else self.stimulus.feedback()

    @property
    def gives_feedback(self) -> bool:
        return self.stimulus.kind == "practice" and bool(
            self._feedback_text or self.accepted or self.asking.task_type.answer_key(self.stimulus.cells)
        )

    def show(self) -> dict[str, Any]:
        task, is_practice = self.asking.task_type, self.stimulus.kind == "practice"
        shown = (Feedback(task).show_practice if is_practice else task.show)(self.stimulus.cells, self.layout)
        step = {"task": self.asking.task} | {name: value for name, value in shown.items() if value != ""}
        step |= {"language": self.language, "direction": direction_of(self.language)}
        if is_practice:
            step |= {"practice": True, "feedback": self.gives_feedback}
        if self.is_annotation:
            step |= {"block": self.asking.name, "revisable": self.is_revisable}
        return step | self.neighbours()

    def judge(self, response: Any) -> list[Judgment]:
        judgments = self.asking.task_type.judge(self.stimulus.cells, self.layout, response)
        return self._as_stored(response, judgments)

    def read(self, question: str, text: str, row: Cells | None = None) -> tuple[Any, list[Judgment]]:
        """Read one imported row. Return its share of the response, and its judgments."""
        task = self.asking.task_type
        own = next((name for name in task.questions() if self.asking.question_name(name) == question), "")
        response, judgments = Importing(task).read_row(
            self.stimulus.cells, own, {**(row or {}), "response": text}
        )
        return response, self._as_stored(response, judgments)

    def _as_stored(self, response: Any, judgments: list[Judgment]) -> list[Judgment]:
        first, *others = judgments
        if (self._scores_all_questions or not first.question) and (accepted := self.accepted):
            accepts = Feedback(self.asking.task_type).accepts
            first = first._replace(correct=int(any(accepts(each, response) for each in accepted)))
        return [each._replace(question=self.asking.question_name(each.question)) for each in (first, *others)]

    def feedback(self, response: Any) -> dict[str, Any]:
        judgments = self.judge(response)
        scored = judgments if self._scores_all_questions and not self.accepted else judgments[:1]
        marks = [each.correct for each in scored if each.correct is not None]
        texts = [Feedback(self.asking.task_type).explain(self.stimulus.cells, response), self._feedback_text]
        return {"correct": all(marks) if marks else None, "text": "\n".join(filter(None, texts))}


Step = PageStep | QuestionnaireStep | TrialStep


def step_of(script: Script, planned: PlannedStep, stimuli: Mapping[int, Stimulus]) -> Step:
    block = script.by_name[planned.block]
    if isinstance(block, ConsentBlock):
        return PageStep(script.pages[block.consent], consent=True)
    if isinstance(block, PageBlock):
        return PageStep(script.pages[block.page])
    if isinstance(block, QuestionnaireBlock):
        return QuestionnaireStep(block)
    if planned.stimulus is None:
        return PageStep(script.pages.get(block.order.break_page or ""))
    asking = block.follow_up if planned.follow_up and block.follow_up else block
    language = block.language or script.language
    neighbours = partial(_neighbouring_texts, asking, stimuli, planned.stimulus)
    return TrialStep(asking, stimuli[planned.stimulus], planned.layout, language, neighbours)


def _neighbouring_texts(asking: Asking, stimuli: Mapping[int, Stimulus], number: int) -> dict[str, list[str]]:
    """The texts before and after a row in its document. A table's rows have consecutive numbers."""
    if not (columns := asking.task_type.document_columns):
        return {}
    (document, text), own = columns, stimuli[number]
    if own.kind != "target" and not own.cells.get(document):
        return {}

    def texts(numbers: range) -> Iterator[str]:
        for other in map(stimuli.get, numbers):
            is_same_table = other and (other.block, other.kind) == (own.block, own.kind)
            if not (other and is_same_table and other.cells.get(document) == own.cells.get(document)):
                return
            yield other.cells[text]

    before = list(texts(range(number - 1, number - 1 - ROWS_BEFORE, -1)))[::-1]
    return {"before": before, "after": list(texts(range(number + 1, number + 1 + ROWS_AFTER)))}


def screener_positions(script: Script, plan: StoredPlan) -> list[int]:
    screeners = {each.name for each in script.blocks if isinstance(each, QuestionnaireBlock) and each.screens}
    return plan.positions_in(screeners) if screeners else []
