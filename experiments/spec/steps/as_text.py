"""A trial as a language model gets it: its texts without tags, and nothing after a picture or a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.chunks import plain_text
from experiments.spec.build.filling import FilledQuestion
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.screens import Screen
from experiments.spec.steps.kinds import TrialStep
from experiments.task_types.base import Cells, Judgment, TaskType
from experiments.task_types.capabilities import DesignHelp
from experiments.task_types.markup import without_markup
from experiments.task_types.model_answers.prompted import paragraphs
from experiments.task_types.model_answers.scored import Scored


@dataclass(frozen=True)
class TextQuestion:
    asked: FilledQuestion
    """The question as people get it."""
    task: TaskType
    cells: Cells
    preface: str
    """What people have read on the trial's screens since the last question that the model took."""
    drawn: Cells

    def as_stored(self, rows: list[Judgment]) -> tuple[Any, list[Judgment]]:
        """Return the response, if the first row holds all of it, and the rows in a person's stored form."""
        asked, response = self.asked, None
        if self.task is not asked.task:
            rows = list(map(self._with_tags, rows))
        if rows and not rows[0].question and not asked.task.scale().elements:
            if rows[0].response:
                response, (judged, *_) = asked.read(asked.asking.name, {"response": rows[0].response})
            if asked.accept and (rows[0].response or rows[0].score is None):
                rows = [rows[0]._replace(correct=judged.correct if rows[0].response else 0), *rows[1:]]
        rows = [row._replace(question=asked.asking.question_name(row.question)) for row in rows]
        return response, [row.with_details(**self.drawn) for row in rows] if self.drawn else rows

    def _with_tags(self, row: Judgment) -> Judgment:
        """A choice is exported as the table writes it, for models as for people."""
        plain = self.task.show(self.cells, ()).get("choices", [])
        if row.question or row.response not in plain or self.task.scale().elements:
            return row
        return row._replace(
            response=self.asked.task.show(self.asked.cells, ())["choices"][plain.index(row.response)]
        )


def _has_media(screen: Screen) -> bool:
    return bool(screen.show and (screen.show.picture or screen.show.is_played))


def _has_no_text(task: TaskType) -> bool:
    return getattr(task, "text", "") is None


def _can_take(task: TaskType, capability: type, *, is_follow_up: bool) -> bool:
    # A score says nothing about a second question on the same text.
    if capability is Scored and (is_follow_up or not (isinstance(task, Scored) and task.can_be_scored)):
        return False
    return isinstance(task, capability) and not task.shows_media


def text_questions(steps: Sequence[TrialStep], capability: type) -> list[TextQuestion]:
    """The questions that a model can take. `capability` is Scored or Prompted."""
    found, unread, latest, block = list[TextQuestion](), list[str](), "", steps[0].block
    plain = without_markup if isinstance(block, TaskBlock) and block.markup else str
    for step in steps:
        for screen in step.screens:
            if screen.showing().keys() - {"text", "alt"}:
                return found
            if text := plain(screen.showing().get("text", "")):
                unread.append(latest := text)
            for asked in screen.questions:
                task, cells = asked.task, asked.cells
                if plain is without_markup:
                    cells = {column: plain(cell) for column, cell in cells.items()}
                    task = task.model_copy(update={key: _plain(value) for key, value in task})
                if not _can_take(task, capability, is_follow_up=bool(step.planned.step)):
                    read = plain_text(DesignHelp(task).chunks(cells))
                    unread += [read or task.show(cells, ()).get("text", "")] if not task.shows_media else []
                    continue
                if capability is Scored and _has_no_text(task):
                    # The question is about the screen's text, or about its own choices or context.
                    if latest:
                        task, cells = (
                            task.model_copy(update={"text": "{shown text}"}),
                            {**cells, "shown text": latest},
                        )
                    elif DesignHelp(task).shows_nothing():
                        continue
                found.append(TextQuestion(asked, task, cells, paragraphs(*unread), step.planned.drawn))
                unread = []
    return found


def _plain(option: Any) -> Any:
    if isinstance(option, list):
        return list(map(_plain, option))
    return without_markup(option) if isinstance(option, str) else option


def skipped_screens(block: TaskBlock, capability: type, *, only_questions: bool = False) -> Iterator[str]:
    """Say of each screen that a model never gets, or gets without its timing, why that is."""
    media, number = 0, 0
    for step, screens in enumerate(block.steps):
        for screen in screens:
            number += 1
            tasks = [each.task_type for each in screen.askings]
            why = ""
            if _has_media(screen) or any(task.shows_media for task in tasks):
                why = "has a picture or a clip"
                media = media or (number if _has_media(screen) and not screen.when else 0)
            elif media and tasks:
                why = f"follows the picture or clip of screen {media}"
            elif tasks and not any(_can_take(task, capability, is_follow_up=bool(step)) for task in tasks):
                why = f"cannot be {'scored' if capability is Scored else 'prompted'}"
            elif screen.show and not tasks and capability is Scored and not _is_rated_next(block, screen):
                why = "only shows a text, which is not part of what is scored"
            if why and (tasks or not only_questions):
                yield f"screen {number} {why}"


def _is_rated_next(block: TaskBlock, screen: Screen) -> bool:
    later = block.screens[next(at for at, each in enumerate(block.screens) if each is screen) + 1 :]
    following = next((each for each in later if each.show or each.askings), None)
    if following is None or following.show:
        return False
    return any(_has_no_text(each.task_type) for each in following.askings)
