"""The bodies of the participant protocol."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool

MOST_ANSWERS = 1000
Milliseconds = Annotated[float, Field(strict=True, ge=0, le=1e12, allow_inf_nan=False)]
EditName = Annotated[str, Field(pattern=r"^[A-Za-z0-9 _-]{1,64}$")]


class Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, coerce_numbers_to_str=True)


class Start(Body):
    params: dict[str, str] = Field(default={}, max_length=100)
    """The query of the study's link."""
    key: str | None = Field(default=None, max_length=200)
    """A random string that the browser keeps. Starting again with it resumes."""


class GivenAnswer(Body):
    position: int = Field(strict=True, ge=1, le=10_000_000)
    response: Any = None
    """An integer for a rating, the text for a choice, or an object keyed by question."""
    rt_ms: Milliseconds | None = None
    memory_rt_ms: Milliseconds | None = None
    """The time to answer the trial's memory question."""
    away_ms: Milliseconds | None = None
    """How long the page was hidden since the last answer."""
    revision: int | None = Field(default=None, strict=True, ge=0, lt=2**31)
    """In an annotation block the highest stands. In an experiment the first answer does, whatever this is."""
    edit: EditName | None = None
    """In an annotation block, instead of `revision`: a random name for this change."""
    builds_on: list[EditName] = Field(default=[], max_length=200)
    """The `edit` that was on screen, and this client's own since. If another stands, it is a conflict."""
    draft: Any = None
    """With `edit`, half-finished work. The item is then unfinished, and needs no `response` yet."""


class Answers(Body):
    answers: list[GivenAnswer] = Field(max_length=MOST_ANSWERS)
    """An empty list only renews the hold."""
    since: int | None = Field(default=None, strict=True, ge=0, lt=2**31)
    """The last `serial` that this client was given. The reply's `responses` has every later edit."""
    answered_count: int | None = Field(default=None, strict=True, ge=0)
    """How many steps this client knows to be answered. If the server has more, the reply lists them."""


class Finish(Body):
    declined: StrictBool = False


class ParticipationState(Body):
    token: str
    status: str
    steps: list[dict[str, Any]]
    """Each has `position`, `task` and what is shown. Those behind a screener come once it is passed."""
    answered: list[int]
    total: int
    """The number of steps, including any that are still held back."""
    batch_size: int | None = None
    """In a study with annotation, `steps` is one batch of so many. `?batch=N` asks for another."""
    responses: dict[str, dict[str, Any]] = {}
    """By position in this batch, what stands where it can be revised: its `edit` and `serial`, and any
    `response`, `revision` and `draft`. Without `?batch=N`, also every other position with a draft."""
    serial: int | None = None
    """Counts an annotator's edits. Not given with `?batch=N`."""
    pages: list[int] = []
    """With batches, the positions that need no answer. Not given with `?batch=N`."""
    instructions: list[int] = []
    """Those of `pages` that are neither consent nor a break."""
    references: dict[str, dict[str, Any]] = {}
    """By annotation block, what all of its steps share, such as the labels. Not given with `?batch=N`."""


class Saved(Body):
    status: str
    saved: list[int]
    conflicts: list[int]
    """Positions at which a different answer stands already."""
    feedback: dict[str, dict[str, Any]] = {}
    """By position, `correct` and `text` for practice trials."""
    steps: list[dict[str, Any]] = []
    """Those behind a screener that was just passed, or the next batch."""
    responses: dict[str, dict[str, Any]] = {}
    """What stands in that batch, and wherever another revision stands than the one that was sent. With
    `edit` or `since`, also what stands wherever something was edited."""
    serial: int | None = None
    """The next `since`."""
    answered: list[int] = []


class Finished(Body):
    status: str
    code: str | None
    redirect: str | None
    next: str | None = None
    """The link to another list, given only where this person may take one."""
