"""The screens that a trial is made of."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from analysis.base import Names
from analysis.errors import InvalidValue
from analysis.pydantic_faults import key_named, parse
from experiments.spec.schema.task_question import Asking, Lenient, refuse_unless_it_shares
from experiments.task_types.base import Cells
from experiments.task_types.templates import Input, Template, columns_in

LONGEST_MS = 3_600_000
MOST_QUESTIONS = 100
NAMED_KEYS = ("space", "enter", "left", "right", "up", "down")
TIMES = ("fixation", "pause", "duration", "timeout")
MEDIA = ("picture", "audio", "video")


def milliseconds(text: str) -> float | None:
    """Read a time as people type it, such as 250 or 16,7 ms. Return None if it is no time."""
    found = re.fullmatch(r"(\d{1,7}(?:\.\d*|,\d{1,2})?) ?(?:ms)?", text.strip())
    time = float(found[1].replace(",", ".")) if found else -1
    return time if time == 0 or 1 <= time <= LONGEST_MS else None


def _time(value: Any) -> Any:
    text = str(value).strip()
    if re.fullmatch(r"\{[^{}]+\}", text) and isinstance(value, str):
        return text
    if (time := milliseconds(text)) is None:
        raise InvalidValue(
            'should be milliseconds from 1 to {most:,}, or a column in quotes and braces, as in "{{soa}}".',
            code="bad_time",
            most=LONGEST_MS,
        )
    return time


Time = Annotated[float | str, BeforeValidator(_time)]


class Show(Lenient):
    """What a screen shows, above any questions."""

    text: Template | None = None
    """A word or a passage, such as "{prime}"."""
    picture: Template | None = None
    """An image file, such as "{scene}"."""
    alt: Template | None = None
    """A description of the picture, for people who use a screen reader."""
    audio: Template | None = None
    """A sound file, such as "{recording}". It plays by itself."""
    video: Template | None = None
    """A video file. It plays by itself."""
    plays: int | None = Field(default=None, ge=1, le=1000)
    """How often the audio or video may be played in all. By default as often as people like."""

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        if not (self.text or self.picture or self.is_played):
            raise InvalidValue(
                "give a {key text}, a {key picture}, {key audio} or a {key video}.", code="nothing_shown"
            )
        if self.audio and self.video:
            raise InvalidValue("give {key audio} and {key video} a screen each.", code="two_clips")
        if self.plays and not self.is_played:
            raise InvalidValue("{key plays} needs {key audio} or a {key video}.", code="nothing_played")
        if self.alt and not self.picture:
            raise InvalidValue("{key alt} describes a {key picture}. Add one.", code="alt_without_picture")
        return self

    @property
    def is_played(self) -> bool:
        return bool(self.audio or self.video)

    def columns(self) -> list[str]:
        return columns_in(self.text, self.picture, self.alt, self.audio, self.video)


class Responding(Lenient):
    """The keys that a screen shares with a block that has a single `task`."""

    show: Show | None = None
    """A text, a picture, audio or a video."""
    keys: Names = []
    """The keys for the choices, in the order of the screen, such as [f, j]. Touch always works too."""
    timeout: Time | None = None
    """The deadline in milliseconds. A miss is a row with no `response`, and `timed_out` = 1."""

    @field_validator("keys")
    @classmethod
    def _keys_exist(cls, keys: list[str]) -> list[str]:
        keys = ["space" if key == " " else key.strip().lower().removeprefix("arrow") for key in keys]
        for key in keys:
            if key not in NAMED_KEYS and not re.fullmatch(r"[a-z0-9]", key):
                raise InvalidValue(
                    "'{name}' is no key that every keyboard has. Use a letter, a digit, or {names}.",
                    code="no_such_key",
                    name=key,
                    names=", ".join(NAMED_KEYS),
                )
            if keys.count(key) > 1:
                raise InvalidValue("the key '{name}' is there twice. Change one.", code="key_twice", name=key)
        return keys


class Screen(Responding):
    """One screen of a trial. It shows things, and asks any number of questions."""

    name: str = Field(default="", max_length=100)
    """The question's name, which exports show as `question`. A named screen that asks nothing gets a row."""
    fixation: Time | None = None
    """Show a cross for so many milliseconds."""
    pause: Time | None = None
    """Show a blank screen for so many milliseconds."""
    duration: Time | None = None
    """For how many milliseconds `show` stays. Any time can come from a column, as "{soa}"."""
    task: str | None = None
    """The task of the screen's one question, such as `likert` or `forced_choice`."""
    options: dict[str, Any] = {}
    """That task's settings."""
    required: bool = True
    """Whether that question must be answered."""
    questions: list[Asking] = Field(default=[], max_length=MOST_QUESTIONS)
    """Instead of `task`: several questions, each with its `name`, `task` and `options`."""
    when: Annotated[Names, Input("column")] = []
    """A column. The screen comes only in the rows that fill it."""
    respond: Literal["at_once", "after_playback"] = "at_once"
    """Whether people can answer at once, or only when the clip or the `duration` is over."""
    feedback: bool = False
    """Whether to say at once if the answer was right. The right answer is then sent to the browser."""

    @cached_property
    def askings(self) -> list[Asking]:
        if self.task is None:
            return self.questions
        return [parse(Asking, {key: getattr(self, key) for key in Asking.model_fields})]

    @property
    def is_form(self) -> bool:
        """Whether its answers can be changed until Continue is pressed."""
        return len(self.askings) > 1 or not all(each.required for each in self.askings)

    @property
    def is_timed(self) -> bool:
        return any(time is not None for time in (self.fixation, self.pause, self.duration))

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True)) - {"name", "when"}
        if (blank := given & {"fixation", "pause"}) and len(given) > 1:
            raise InvalidValue(
                "{one} makes a screen by itself. Move {other} to a screen of its own.",
                code="two_screens_in_one",
                one=key_named(min(blank)),
                other=key_named(min(given - {min(blank)})),
            )
        if self.questions and (strays := given & {"task", "options", "required"} or (self.name and {"name"})):
            raise InvalidValue(
                "beside {key questions}, {key} belongs to one of them. Move it there.",
                code="task_beside_questions",
                key=key_named(min(strays)),
            )
        if not (blank or self.show or self.askings):
            raise InvalidValue(
                "this screen is empty. Give it {key show}, {key task}, {key fixation} or {key pause}.",
                code="empty_screen",
            )
        if not self.askings and (strays := given & {"options", "required", "respond", "feedback"}):
            raise InvalidValue("{key} needs a {key task}.", code="no_task", key=key_named(min(strays)))
        return self

    @model_validator(mode="after")
    def _timing_fits(self) -> Self:
        is_played = self.show and self.show.is_played
        if self.duration is not None and (not self.show or is_played):
            raise InvalidValue(
                "{key duration} is how long the text or picture of {key show} stays. A clip plays to its "
                "end, and the deadline for an answer is {key timeout}.",
                code="duration_without_show",
            )
        if self.duration is not None and not self.askings and (self.keys or self.timeout):
            raise InvalidValue(
                "a screen with a {key duration} and no {key task} goes on by itself, and takes no "
                "{key keys} or {key timeout}.",
                code="no_task",
            )
        if self.respond == "after_playback" and not is_played and self.duration is None:
            raise InvalidValue(
                "{key respond:after_playback} needs {key audio}, a {key video} or a {key duration}.",
                code="nothing_played",
            )
        if self.timeout == 0:
            raise InvalidValue("with {key timeout:0} nobody could answer. Remove it.", code="bad_time")
        return self

    @model_validator(mode="after")
    def _questions_fit(self) -> Self:
        if self.is_form:
            for asking in self.askings:
                refuse_unless_it_shares(asking)
            if self.keys or self.feedback:
                raise InvalidValue(
                    "{key} is for a screen with one question, which is required.",
                    code="keys_on_form",
                    key=key_named("keys" if self.keys else "feedback"),
                )
        return self

    def comes_in(self, cells: Cells) -> bool:
        return not self.when or any(cells.get(column, "").strip() for column in self.when)

    def columns(self) -> list[str]:
        """The columns that a row must have if this screen comes in it."""
        times = (time for key in TIMES if isinstance(time := getattr(self, key), str))
        asked = (column for each in self.askings for column in each.task_type.columns())
        return list(dict.fromkeys([*(self.show.columns() if self.show else ()), *asked, *columns_in(*times)]))

    def optional_columns(self) -> list[str]:
        return [column for each in self.askings for column in each.task_type.optional_columns()]


def screen_of(askings: list[Asking], **keys: Any) -> Screen:
    """Make the screen that a short form stands for. Its questions have been checked already."""
    return Screen.model_construct(questions=askings, **keys)
