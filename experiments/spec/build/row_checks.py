"""Checks that each row of a block's tables makes a trial."""

from collections.abc import Iterable, Iterator, Sequence

from analysis.errors import FlorpError, suggestion
from analysis.pydantic_faults import key_named
from experiments.spec.build.drawing import (
    Decks,
    drawn_columns,
    every_filling,
    misnamed_draws,
    undrawn,
    unlike_draws,
    with_drawn,
)
from experiments.spec.build.filling import FilledQuestion, FilledScreen, fill_screens
from experiments.spec.build.stimuli import ACCEPT, Stimulus
from experiments.spec.files.folder import StudyFolder
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.screens import TIMES, milliseconds
from experiments.task_types.accepting import Accepted
from experiments.task_types.base import BadItem, BadResponse
from experiments.task_types.capabilities import DesignHelp
from experiments.task_types.markup import TAG

ARTICLES = {"picture": "a picture", "audio": "audio", "video": "a video"}


class RowChecker:
    def __init__(self, folder: StudyFolder, block: TaskBlock, decks: Decks) -> None:
        self._folder, self._block, self._decks = folder, block, decks
        self._draws = list(unlike_draws(decks))
        self._sound_media: set[tuple[str, tuple[str, ...]]] = set()

    def screens(self, stimulus: Stimulus) -> list[FilledScreen]:
        return fill_screens(self._block, stimulus, undrawn(stimulus.cells, self._decks), {})

    def warnings(self, screens: Sequence[FilledScreen]) -> Iterator[str]:
        for asked in (asked for each in screens for asked in each.questions):
            yield from DesignHelp(asked.task).item_warnings(asked.cells)

    def check(self, stimulus: Stimulus, screens: Sequence[FilledScreen]) -> None:
        """Raise a FlorpError for the row's first fault."""
        if not screens:
            raise BadItem(
                "no screen comes in this row, since it fills no column of {key when}.", code="no_screens"
            )
        for name in misnamed_draws("\n".join(stimulus.cells.values()), self._decks) if self._decks else ():
            raise BadItem(
                "{{{name}}} would be shown as typed, since nothing of that name is drawn. {hint}",
                code="not_drawn",
                name=name,
                hint=suggestion(name, drawn_columns(self._decks)),
            )
        for each in screens:
            if each.screen.when and (missing := [c for c in each.screen.columns() if c not in each.cells]):
                raise BadItem(
                    "a screen that comes in this row needs a column '{column}'. Add it.",
                    code="no_follow_up_column",
                    column=missing[0],
                )
            for asked in each.questions:
                asked.task.check_item(asked.cells)
                # A drawn name of two words is two chunks.
                for drawn in self._draws if asked.task.scale().elements == "chunks" else ():
                    self._check_drawn(asked, drawn)
                _check_accept(asked)
            self._check_frame(each)
        questions = [asked for each in screens for asked in each.questions]
        if stimulus.accepted() and not questions:
            raise BadItem(
                "'{accept}' is filled, but this trial asks nothing.", code="bad_accept", accept=ACCEPT
            )
        is_scored = any(each.accept or (each.asking.name and each.has_right_answer) for each in questions)
        if stimulus.kind == "check" and not is_scored:
            raise BadItem(
                "'{accept}' is empty. Write the answers that pass, such as 6|7.",
                code="empty_cell",
                accept=ACCEPT,
            )

    def _check_drawn(self, asked: FilledQuestion, drawn: dict[str, str]) -> None:
        try:
            asked.task.check_item(with_drawn(self._block, asked.cells, drawn))
        except BadItem as fault:
            entry = next(iter(drawn.values()))
            raise BadItem(fault.message.within("where '{entry}' is drawn, {message}", entry=entry)) from None

    def _check_frame(self, filled: FilledScreen) -> None:
        screen = filled.screen
        for key in (key for key in TIMES if isinstance(getattr(screen, key), str)):
            for text in every_filling(filled.time_as_written(key), self._decks):
                if milliseconds(text) in (None, 0 if key == "timeout" else None) and (
                    text or key != "timeout"
                ):
                    raise BadItem(
                        "{key} is '{text:.30}' here. Write a time in milliseconds, such as 250.",
                        code="bad_time",
                        key=key_named(key),
                        text=text,
                    )
        if screen.show:
            for option in ("text", "picture", "audio", "video"):
                if (name := getattr(screen.show, option)) in filled.cells:
                    raise BadItem(
                        "{option} would be the word '{name}'. For the cell, write \"{{{name}}}\".",
                        code="missing_braces",
                        option=key_named(option),
                        name=name,
                    )
            has_own_text = any(not DesignHelp(each.task).shows_nothing() for each in filled.questions)
            if not (filled.showing().keys() - {"alt"} or has_own_text):
                raise BadItem(
                    "'{column}' is empty, so there is nothing to show. Fill it, or have the screen come only "
                    "where it is filled, with {key when:{column}}.",
                    code="empty_cell",
                    column=next(iter(screen.show.columns()), "text"),
                )
        for asked in filled.questions if screen.keys else ():
            if not 0 < (count := DesignHelp(asked.task).key_count(asked.cells)) <= len(screen.keys):
                raise BadItem(
                    "{key keys} names {given}, and the task '{task}' takes {count} here.",
                    code="too_few_keys",
                    given=len(screen.keys),
                    task=asked.asking.task,
                    count=count or "none",
                )
        if screen.show or any(each.task.shows_media for each in filled.questions):
            self._check_media(filled)

    def _check_media(self, filled: FilledScreen) -> None:
        for written, kinds in [each for each in filled.media_names() if each not in self._sound_media]:
            for name in every_filling(written, self._decks):
                if (kind := self._folder.medium(name).kind) not in kinds:
                    raise BadItem(
                        "'{name}' is {kind}, where {wanted} is needed.",
                        code="wrong_medium",
                        name=name,
                        kind=ARTICLES[kind],
                        wanted=" or ".join(map(ARTICLES.__getitem__, kinds)),
                    )
            self._sound_media.add((written, kinds))
        for asked in filled.questions:
            seen: dict[str, str] = {}
            for name in (each for each in asked.media_names if each in self._folder.media):
                if (first := seen.setdefault(self._folder.media[name].digest, name)) != name:
                    raise BadItem(
                        "the choices '{one}' and '{other}' are copies of one file. Make them differ.",
                        code="repeated_choice",
                        one=first,
                        other=name,
                    )


def _check_accept(asked: FilledQuestion) -> None:
    for answer in asked.accept:
        try:
            Accepted(asked.task, asked.cells, [answer])
        except BadResponse as fault:
            raise BadItem(
                "'{accept}' holds '{answer}', but {fault}. Separate answers with |.",
                code="bad_accept",
                accept=ACCEPT,
                answer=answer,
                fault=fault,
            ) from None


def refuse_undeclared_markup(block: TaskBlock, where: str, texts: Iterable[str]) -> None:
    """A tag can be meant as formatting or as text, so the block must say which."""
    if block.markup is None and not block.task_type.annotates:
        for text in texts:
            if found := TAG.search(text):
                raise FlorpError(
                    "{file} holds the tag {tag}. To have tags format the text, give the block '{block}' "
                    "{key markup:true}. To show them as typed, give it {key markup:false}.",
                    code="undeclared_markup",
                    file=where,
                    tag=found[0],
                    block=block.name,
                )
