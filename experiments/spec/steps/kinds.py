"""The kinds of step: what each shows, and how it turns a response into judgments.

The server, the preview, simulation, imports and models all reach a trial's questions through `TrialStep`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from experiments.spec.build.drawing import with_drawn
from experiments.spec.build.filling import FilledQuestion, FilledScreen, fill_screens
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import (
    AskingBlock,
    ConsentBlock,
    OneTaskBlock,
    PageBlock,
    QuestionnaireBlock,
    TaskBlock,
)
from experiments.spec.schema.columns import PLAYBACK_FAILED, TIMED_OUT
from experiments.spec.schema.language import direction_of
from experiments.spec.steps.measures import Displays, ScreenReport
from experiments.spec.steps.plan import PlannedStep
from experiments.spec.steps.stored_plan import StoredPlan
from experiments.task_types.base import BadResponse, Cells, Judgment
from experiments.task_types.capabilities import Feedback

ROWS_BEFORE, ROWS_AFTER = 10, 5
NO_RESPONSE = ""
"""Stands for the whole response where there is none, as after a missed deadline."""
NOT_REPORTED = ScreenReport()


@dataclass(frozen=True)
class PageStep:
    html: str | None
    """None for a break that has no page of its own."""
    consent: bool = False

    def show(self) -> dict[str, Any]:
        return {"task": "page", "html": self.html} | ({"consent": True} if self.consent else {})

    def judge(self, response: Any, reports: Sequence[ScreenReport] = ()) -> list[Judgment]:
        raise BadResponse("a page takes no answer", code="page_answered")


@dataclass(frozen=True)
class TrialStep:
    """The screens whose answers are stored at once: a trial, its follow-up, or a questionnaire."""

    script: Script
    stimulus: Stimulus
    planned: PlannedStep
    """This person's order of choices, and the cells that were drawn for them."""
    others: Mapping[int, Stimulus] = field(default_factory=dict)
    """The version's stimuli by number, for the text around an annotated row."""

    @property
    def block(self) -> AskingBlock:
        block = self.script.by_name[self.stimulus.block]
        assert isinstance(block, AskingBlock)
        return block

    @cached_property
    def screens(self) -> list[FilledScreen]:
        block, cells, layout = self.block, self.stimulus.cells, self.planned.layout
        if isinstance(block, TaskBlock):
            cells = with_drawn(block, cells, self.planned.drawn)
        step = int(self.planned.step)
        layouts = (
            layout
            if isinstance(layout, Mapping)
            else {block.steps[step][0].askings[0].name: layout}
            if layout
            else {}
        )
        return fill_screens(block, self.stimulus, cells, self.script.media, step=step, layouts=layouts)

    @cached_property
    def questions(self) -> list[FilledQuestion]:
        return [asked for screen in self.screens for asked in screen.questions]

    @property
    def is_single(self) -> bool:
        """Whether the response is that of its one question. Otherwise it has a key for each question."""
        return isinstance(self.block, OneTaskBlock)

    @property
    def is_questionnaire(self) -> bool:
        return isinstance(self.block, QuestionnaireBlock)

    @property
    def is_annotation(self) -> bool:
        return self.stimulus.block in self.script.annotation_blocks

    @property
    def is_practice(self) -> bool:
        return self.stimulus.kind == "practice"

    @property
    def is_revisable(self) -> bool:
        """Practice trials cannot be revised, since their feedback gives the answer away."""
        return self.is_annotation and not self.is_practice

    def show(self) -> dict[str, Any]:
        block, frames = self.block, [each.frame(self.script.media) for each in self.screens]
        if not isinstance(block, TaskBlock):
            return {"task": "questionnaire", "questions": self._shown_questions(self.screens[0])}
        media = self.media()
        if self.is_single:
            (asked,) = self.questions
            step = {"task": asked.asking.task} | asked.show(is_practice=self.is_practice)
            step |= {} if asked.asking.required else {"required": False}
            step |= {"screen": frames[0]} if frames[0] or media or not asked.asking.required else {}
        else:
            asked_on = map(self._shown_questions, self.screens)
            screens = [one | {"questions": each} for one, each in zip(frames, asked_on, strict=True)]
            step = {"task": "trial", "screens": screens}
        language = block.language or self.script.language
        step |= {"language": language, "direction": direction_of(language)}
        step |= {key: value for key, value in {"media": media, "markup": block.markup}.items() if value}
        if self.is_practice:
            step |= {"practice": True, "feedback": self.gives_feedback}
        if self.is_annotation:
            step |= {"block": block.name, "revisable": self.is_revisable}
        return step | self._neighbouring_texts()

    def _shown_questions(self, screen: FilledScreen) -> list[dict[str, Any]]:
        shown = []
        for asked in screen.questions:
            asking = asked.asking
            own = {"name": asking.name} | ({} if asking.task == "questionnaire" else {"task": asking.task})
            own |= asked.show(is_practice=self.is_practice)
            # A check's `accept` would show that it is one.
            told = asked if self.is_practice else replace(asked, accept=())
            extras: dict[str, Any] = {} if asking.required else {"required": False}
            if screen.screen.feedback and told.has_right_answer:
                extras["right"] = told.right_answers()
                extras |= {"right_ranges": ranges} if (ranges := told.accepted.ranges) else {}
            shown.append(own | extras)
        return shown

    def media(self) -> dict[str, dict[str, Any]]:
        """By digest, each file that the browser must have before the trial starts."""
        files = self.script.media
        # A screen's files are sorted, since the order of the table's columns may tell the right choice.
        by_screen = (
            sorted((files[name] for name, _ in screen.media_names()), key=lambda each: each.digest)
            for screen in (self.screens if files else ())
        )
        return {
            each.digest: {"kind": each.kind, "size": each.size, "seconds": each.seconds}
            for each in chain.from_iterable(by_screen)
        }

    def judge(self, response: Any, reports: Sequence[ScreenReport] = ()) -> list[Judgment]:
        """`reports` has an entry for each screen. Without them, every row has the time of the whole step."""
        if reports and len(reports) != len(self.screens):
            raise BadResponse("this step has {count} screens", code="wrong_screens", count=len(self.screens))
        responses, rows, has_failed = self._by_question(response), list[Judgment](), False
        measured = reports or [NOT_REPORTED] * len(self.screens)
        displays = Displays(self.screens, measured)
        for place, (screen, report) in enumerate(zip(self.screens, measured, strict=True)):
            has_failed = has_failed or (report.playback_failed and bool(self.media()))
            is_late = screen.time("timeout") is not None and (report.timed_out or not reports)
            cells = {**self.planned.drawn, **displays.cells(place)}
            found = []
            for asked in screen.questions:
                name = asked.asking.name
                given = responses.get(name)
                for row in self._judge_question(asked, given, is_late=is_late, has_failed=has_failed):
                    # A task's further question may have had a screen, and so a time, of its own.
                    if (
                        row.question != name
                        and (own := row.question.removeprefix(f"{name}.")) in report.times
                    ):
                        row = row.with_details(rt_ms=report.times[own])
                    elif reports and not self.is_single and "rt_ms" not in (row.details or {}):
                        row = row.with_details(rt_ms=report.times.get(name))
                    found.append(row)
            if not screen.questions and displays.has_own_row(place):
                marks = {PLAYBACK_FAILED.name: has_failed, TIMED_OUT.name: is_late and report.timed_out}
                marked = {mark: 1 for mark, is_so in marks.items() if is_so}
                found.append(Judgment(display_name(screen), details={"rt_ms": report.times.get("")} | marked))
            rows += [row.with_details(**cells) for row in found] if cells else found
        return rows

    def _by_question(self, response: Any) -> Mapping[str, Any]:
        names = [each.asking.name for each in self.questions]
        if self.is_single:
            return {names[0]: response}
        if not isinstance(response, dict) or response.keys() - names:
            raise BadResponse(
                "this step takes an object with the keys {names}",
                code="wrong_keys",
                names=", ".join(name or '""' for name in names),
            )
        return response

    def _judge_question(
        self, asked: FilledQuestion, given: Any, *, is_late: bool, has_failed: bool
    ) -> list[Judgment]:
        if has_failed:
            return [asked.unanswered().with_details(rt_ms=None, **{PLAYBACK_FAILED.name: 1})]
        if given is not None and not (isinstance(given, str) and not given.strip()):
            return asked.judge(given)
        if is_late:
            return [asked.unanswered(is_wrong=True).with_details(rt_ms=None, **{TIMED_OUT.name: 1})]
        if not asked.asking.required:
            return [asked.unanswered()]
        if self.is_single:
            return asked.judge(given)
        raise BadResponse("'{name}' needs an answer", code="no_answer", name=asked.asking.name)

    @property
    def _feedback_text(self) -> str:
        return "" if self.planned.step else self.stimulus.feedback()

    @property
    def gives_feedback(self) -> bool:
        """Whether the server comments on a practice trial. A screen with `feedback` has said enough."""
        untold = (asked for each in self.screens if not each.screen.feedback for asked in each.questions)
        return self.is_practice and bool(self._feedback_text or any(each.has_right_answer for each in untold))

    def feedback(self, response: Any, judgments: Sequence[Judgment]) -> dict[str, Any]:
        marks, texts, responses = list[int | None](), list[str](), self._by_question(response)
        for asked in (each for each in self.questions if each.has_right_answer or self.is_single):
            rows = [row for row in judgments if row.question in asked.asking.question_names()]
            is_whole = asked.scores_any_row and not asked.accept
            rows = rows if asked.task.scale().elements == "chunks" else [*(rows or judgments)[:1]]
            marks += [row.correct for row in (judgments if is_whole else rows)]
            if (given := responses.get(asked.asking.name)) not in (None, NO_RESPONSE):
                texts.append(Feedback(asked.task).explain(asked.cells, given))
        known = [mark for mark in marks if mark is not None]
        text = "\n".join(filter(None, [*texts, self._feedback_text]))
        return {"correct": all(known) if known else None, "text": text}

    def _neighbouring_texts(self) -> dict[str, list[str]]:
        """The texts before and after a row in its document. A table's rows have consecutive numbers."""
        if not (self.is_single and (columns := self.questions[0].task.document_columns)):
            return {}
        (document, text), own, number = columns, self.stimulus, self.planned.stimulus or 0
        if own.kind != "target" and not own.cells.get(document):
            return {}

        def texts(numbers: range) -> Iterator[str]:
            for other in map(self.others.get, numbers):
                is_same_table = other and (other.block, other.kind) == (own.block, own.kind)
                if not (other and is_same_table and other.cells.get(document) == own.cells.get(document)):
                    return
                yield other.cells[text]

        before = list(texts(range(number - 1, number - 1 - ROWS_BEFORE, -1)))[::-1]
        return {"before": before, "after": list(texts(range(number + 1, number + 1 + ROWS_AFTER)))}


Step = PageStep | TrialStep


def display_name(screen: FilledScreen) -> str:
    """The `question` of the row that records a screen which asks nothing."""
    return screen.screen.name or f"screen_{screen.number}"


def step_of(script: Script, planned: PlannedStep, stimuli: Mapping[int, Stimulus]) -> Step:
    block = script.by_name[planned.block]
    if isinstance(block, ConsentBlock):
        return PageStep(script.pages[block.consent], consent=True)
    if isinstance(block, PageBlock):
        return PageStep(script.pages[block.page])
    if planned.stimulus is None:
        assert isinstance(block, TaskBlock)
        return PageStep(script.pages.get(block.order.break_page or ""))
    return TrialStep(script, stimuli[planned.stimulus], planned, stimuli)


def steps_about(script: Script, stimulus: Stimulus, drawn: Cells | None = None) -> list[TrialStep]:
    """A stimulus's steps outside anyone's plan, with its choices as written."""
    block = script.by_name[stimulus.block]
    assert isinstance(block, AskingBlock)
    planned = (PlannedStep(block.name, step=step, drawn=drawn or {}) for step in range(len(block.steps)))
    return [step for each in planned if (step := TrialStep(script, stimulus, each)).screens]


def screener_positions(script: Script, plan: StoredPlan) -> list[int]:
    names = {each.name for each in script.blocks if isinstance(each, QuestionnaireBlock) and each.screens_out}
    return plan.positions_in(names) if names else []
