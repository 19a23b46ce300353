"""The bodies of the participant protocol."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool

MOST_ANSWERS = 1000
Milliseconds = Annotated[float, Field(strict=True, ge=0, le=1e12, allow_inf_nan=False)]


class Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, coerce_numbers_to_str=True)


class Start(Body):
    params: dict[str, str] = Field(default={}, max_length=100)
    """The query of the study's link."""
    key: str | None = Field(default=None, max_length=200)
    """A random string that the browser keeps. Starting again with it resumes."""


class GivenAnswer(Body):
    position: int = Field(strict=True, ge=1, le=10_000_000)
    response: Any
    """An integer for a rating, the text for a choice, or an object keyed by question."""
    rt_ms: Milliseconds | None = None
    away_ms: Milliseconds | None = None
    """How long the page was hidden since the last answer."""
    revision: int | None = Field(default=None, strict=True, ge=0, lt=2**31)
    """In an annotation block the highest stands. In an experiment the first answer does, whatever this is."""


class Answers(Body):
    answers: list[GivenAnswer] = Field(max_length=MOST_ANSWERS)
    """An empty list only renews the hold."""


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
    """By position in this batch, the `response` and `revision` that stand, where they can be revised."""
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
    """What stands in that batch, and wherever another revision stands than the one that was sent."""


class Finished(Body):
    status: str
    code: str | None
    redirect: str | None
    next: str | None = None
    """The link to another list, given only where this person may take one."""
