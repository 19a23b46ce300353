"""A block's screens and questions, filled in from one row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Any

from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.media import Medium
from experiments.spec.schema.blocks import AskingBlock, QuestionnaireBlock, TaskBlock
from experiments.spec.schema.questionnaire import TaskQuestion
from experiments.spec.schema.screens import MEDIA, TIMES, Screen, milliseconds
from experiments.spec.schema.task_question import Asking
from experiments.task_types.accepting import Accepted
from experiments.task_types.base import BadResponse, Cells, Judgment, Layout, MediaName, TaskType
from experiments.task_types.capabilities import DesignHelp, Feedback, Importing
from experiments.task_types.templates import fill

Media = Mapping[str, Medium]


@dataclass(frozen=True)
class FilledQuestion:
    """One question about one row. `accept` has the answers that pass, as the researcher typed them."""

    asking: Asking
    """The question as the study file has it."""
    cells: Cells
    layout: Layout = ()
    """The order of its choices."""
    accept: Sequence[str] = ()
    media: Media = field(default_factory=dict)
    scores_any_row: bool = False
    """Whether `accept` is about the whole response, even where every row has a question's name."""

    @property
    def task(self) -> TaskType:
        return self.asking.task_type

    @cached_property
    def accepted(self) -> Accepted:
        return Accepted(self.task, self.cells, self.accept)

    @property
    def has_right_answer(self) -> bool:
        return bool(self.accept or self.task.answer_key(self.cells))

    def show(self, *, is_practice: bool = False) -> dict[str, Any]:
        shown = (Feedback(self.task).show_practice if is_practice else self.task.show)(
            self.cells, self.layout
        )
        if self.task.shows_media:
            shown = {name: self._sent(value) for name, value in shown.items()}
        return {name: value for name, value in shown.items() if value != ""}

    @cached_property
    def media_names(self) -> list[MediaName]:
        values = self.task.show(self.cells, ()).values() if self.task.shows_media else ()
        flat = (each for value in values for each in (value if isinstance(value, list) else [value]))
        return [each for each in flat if isinstance(each, MediaName)]

    def _sent(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._sent, value))
        return self.media[value].digest if isinstance(value, MediaName) and value in self.media else value

    def right_answers(self) -> list[Any]:
        """The responses that are right, as the browser would send them."""
        if not (right := self.accepted.responses) and (key := self.task.answer_key(self.cells)):
            right = [Importing(self.task).read_response(self.cells, key)]
        names = self.media_names
        return [self._sent(names[names.index(each)]) if each in names else each for each in right]

    def judge(self, response: Any) -> list[Judgment]:
        """The browser knows a file only by its digest, and a refusal must not give its name away."""
        if not (names := self.media_names):
            return self.as_stored(response, self.task.judge(self.cells, self.layout, response))
        response = next((str(name) for name in names if self._sent(name) == response), response)
        try:
            return self.as_stored(response, self.task.judge(self.cells, self.layout, response))
        except BadResponse:
            raise BadResponse("that is none of the choices", code="not_a_choice") from None

    def unanswered(self, *, is_wrong: bool = False) -> Judgment:
        return Judgment(self.asking.name, correct=0 if is_wrong and self.has_right_answer else None)

    def read(self, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        """Read one imported row. Return its share of the response, and its judgments."""
        own = self.asking.question_names().get(question, "")
        response, judgments = Importing(self.task).read_row(self.cells, own, row)
        if self.task.scale().elements and self.accept:
            # One row cannot tell whether the whole answer passed, so the file's own mark stands.
            mark = {"1": 1, "0": 0}.get(row.get("correct", "").strip()[:1])
            name = self.asking.name
            return response, [each._replace(question=name, correct=mark) for each in judgments]
        return response, self.as_stored(response, judgments)

    def as_stored(self, response: Any, judgments: list[Judgment]) -> list[Judgment]:
        first, *others = judgments
        if self.accept and (self.scores_any_row or not first.question):
            first = first._replace(correct=int(self.accepted.passes(response, first)))
        return [each._replace(question=self.asking.question_name(each.question)) for each in (first, *others)]


@dataclass(frozen=True)
class FilledScreen:
    screen: Screen
    number: int
    """Its place among the block's screens, from 1."""
    cells: Cells
    questions: list[FilledQuestion]

    def time_as_written(self, key: str) -> str:
        time = getattr(self.screen, key)
        return (
            fill(time, self.cells).strip() if isinstance(time, str) else "" if time is None else f"{time:f}"
        )

    def time(self, key: str) -> float | None:
        """One of the screen's times in milliseconds, if it has that time in this row."""
        return milliseconds(self.time_as_written(key))

    def showing(self) -> dict[str, str]:
        """The texts and file names of `show`. An empty cell shows nothing."""
        keys = ("text", "alt", *MEDIA) if self.screen.show else ()
        return {
            key: text for key in keys if (text := fill(getattr(self.screen.show, key), self.cells).strip())
        }

    def media_names(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each file that the screen needs, and the kinds of medium that it may be."""
        yield from ((name, (key,)) for key, name in self.showing().items() if key in MEDIA)
        yield from ((str(name), name.kind) for each in self.questions for name in each.media_names)

    @property
    def is_played(self) -> bool:
        return any("picture" not in kinds for _, kinds in self.media_names())

    def frame(self, media: Media) -> dict[str, Any]:
        """What the browser needs to know of the screen, apart from its questions."""
        screen, showing = self.screen, dict[str, Any](self.showing())
        showing |= {key: media[showing[key]].digest for key in MEDIA if showing.get(key) in media}
        if screen.show and screen.show.plays:
            showing["plays"] = screen.show.plays
        frame = {key: time for key in TIMES if (time := self.time(key)) is not None}
        flags = {
            "show": showing,
            "keys": screen.keys,
            "waits": screen.respond == "after_playback",
            "feedback": screen.feedback,
        }
        return frame | {key: value for key, value in flags.items() if value}


def fill_screens(
    block: AskingBlock,
    stimulus: Stimulus,
    cells: Cells,
    media: Media,
    *,
    step: int | None = None,
    layouts: Mapping[str, Layout] = {},
) -> list[FilledScreen]:
    """The screens that come in this row: those of one step, or of the whole trial."""
    accepts = _accepts(block, stimulus)
    is_annotation = isinstance(block, TaskBlock) and block.is_annotation
    screens = block.screens if step is None else block.steps[step]

    unmarked = {each.name: DesignHelp(each.task_type).as_whole(cells) for each in block.chunked_askings}
    whole = reduce(or_, unmarked.values(), dict(cells)) if unmarked else cells

    def asked(each: Asking) -> FilledQuestion:
        scores_any_row = is_annotation or each.task_type.annotates
        marked = {column: cells[column] for column in unmarked.get(each.name, ())}
        own = {**whole, **marked} if marked else whole
        return FilledQuestion(
            each, own, layouts.get(each.name, ()), accepts.get(each.name, ()), media, scores_any_row
        )

    return [
        FilledScreen(screen, number, whole, list(map(asked, screen.askings)))
        for number, screen in enumerate(screens, 1)
        if screen.comes_in(stimulus.cells)
    ]


def _accepts(block: AskingBlock, stimulus: Stimulus) -> dict[str, list[str]]:
    """By question, the answers that pass. `accept` is about the main one, and `accept_NAME` about another."""
    if isinstance(block, QuestionnaireBlock):
        return {each.name: each.accept for each in block.questions if isinstance(each, TaskQuestion)}
    if stimulus.kind not in ("check", "practice"):
        return {}
    askings = [
        each for screen in block.steps[0] if screen.comes_in(stimulus.cells) for each in screen.askings
    ]
    # Reading takes no answer, so `accept` is then about the question that follows it.
    askings.sort(key=lambda each: (not _takes_an_answer(each.task_type), bool(each.name)))
    accepts = {each.name: stimulus.accepted(each.name) for each in askings if each.name}
    return accepts | ({askings[0].name: texts} if askings and (texts := stimulus.accepted()) else {})


def _takes_an_answer(task: TaskType) -> bool:
    return "" in task.questions() and task.scale().elements != "chunks"
