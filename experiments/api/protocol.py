"""The bodies of the participant protocol."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from experiments.api.base import ApiModel
from experiments.spec.schema.blocks import MOST_SCREENS
from experiments.spec.schema.study import Device
from experiments.spec.steps.measures import Milliseconds, ScreenReport
from experiments.task_types.memory_questions import MEMORY

MOST_ANSWERS = 1000
EditName = Annotated[str, Field(pattern=r"^[A-Za-z0-9 _-]{1,64}$")]


class Body(ApiModel, coerce_numbers_to_str=True):
    """Accepts a number where text is expected, as in a link's parameters."""


class Start(Body):
    params: dict[str, str] = Field(default={}, max_length=100)
    """The query of the study's link."""
    key: str | None = Field(default=None, max_length=200)
    """A random string that the browser keeps. Starting again with it resumes."""
    device: Device | None = None
    """What the browser takes itself to be on. A study that names its `devices` refuses others."""


class GivenAnswer(Body):
    position: int = Field(strict=True, ge=1, le=10_000_000)
    """The step that is answered, from 1."""
    response: Any = None
    """An integer for a rating, the text for a choice, or an object keyed by question."""
    rt_ms: Milliseconds | None = None
    memory_rt_ms: Milliseconds | None = None
    """The time to answer the trial's memory question."""
    screens: list[ScreenReport] = Field(default=[], max_length=MOST_SCREENS)
    """What happened on each screen, for a step that has `screens`, `screen` or `questions`."""
    times_shown: int = Field(default=1, strict=True, ge=1, le=1_000_000)
    """How often the trial was begun: more than 1 after a reload."""
    away_ms: Milliseconds | None = None
    """How long the page was hidden since the last answer."""
    revision: int | None = Field(default=None, strict=True, ge=0, lt=2**31)
    """In an annotation block, the highest revision counts. In an experiment, the first answer always does."""
    edit: EditName | None = None
    """In an annotation block, instead of `revision`: a random name for this change."""
    builds_on: list[EditName] = Field(default=[], max_length=200)
    """The `edit` that was shown, and this client's later ones. Any other stored edit is a conflict."""
    draft: Any = None
    """With `edit`: half-finished work. The item is then unfinished, and needs no `response` yet."""

    @property
    def reports(self) -> list[ScreenReport]:
        """`memory_rt_ms` is the short form of a report on the step's one screen."""
        if self.screens or self.memory_rt_ms is None:
            return self.screens
        return [ScreenReport(times={MEMORY: self.memory_rt_ms})]


class Answers(Body):
    answers: list[GivenAnswer] = Field(max_length=MOST_ANSWERS)
    """The answers to store. An empty list only keeps the participant's place on the list."""
    since: int | None = Field(default=None, strict=True, ge=0, lt=2**31)
    """The last `serial` that this client was given. The reply's `responses` has every later edit."""
    answered_count: int | None = Field(default=None, strict=True, ge=0)
    """How many steps this client knows to be answered. If the server has more, the reply lists them."""


class Finish(Body):
    declined: StrictBool = False
    """True if the person did not consent."""


class ParticipationState(Body):
    token: str
    """The credential for all later requests of this participation."""
    status: str
    steps: list[dict[str, Any]]
    """Each has `position`, `task` and what is shown. Steps after a screener are sent once it is passed."""
    answered: list[int]
    """The positions that have an answer."""
    total: int
    """The number of steps, including any that are still held back."""
    batch_size: int | None = None
    """In a study with annotation, the number of steps in a batch. `?batch=N` asks for another batch."""
    responses: dict[str, dict[str, Any]] = {}
    """The current state of each revisable step in this batch, by position: its `edit` and `serial`, and any
    `response`, `revision` and `draft`. Without `?batch=N`, also every other position with a draft."""
    serial: int | None = None
    """Counts an annotator's edits. Not given with `?batch=N`."""
    pages: list[int] = []
    """With batches, the positions that need no answer. Not given with `?batch=N`."""
    instructions: list[int] = []
    """Those of `pages` that are neither consent nor a break."""
    references: dict[str, dict[str, Any]] = {}
    """By annotation block, what all of its steps share, such as the labels. Not given with `?batch=N`."""


class AnswerReceipt(Body):
    status: str
    saved: list[int]
    """The positions whose answers are now stored."""
    conflicts: list[int]
    """The positions that already had a different answer."""
    feedback: dict[str, dict[str, Any]] = {}
    """By position, `correct` and `text` for practice trials."""
    steps: list[dict[str, Any]] = []
    """The steps after a screener that was just passed, or the next batch."""
    responses: dict[str, dict[str, Any]] = {}
    """By position, the current state of that batch, and of any step whose stored revision differs from the
    one sent. With `edit` or `since`, also of every step that was edited."""
    serial: int | None = None
    """The value to send as `since` next time."""
    answered: list[int] = []
    """All answered positions, if there are more than `answered_count`."""


class FinishReply(Body):
    status: str
    code: str | None
    """The completion code to show, if any."""
    redirect: str | None
    """The address to send the person to, if any."""
    next: str | None = None
    """The link to another list, given only where this person may take one."""
