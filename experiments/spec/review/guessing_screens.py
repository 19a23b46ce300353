"""Points a trial's screens at the columns of a new table: its texts, files, times and answers."""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from analysis.errors import FlorpError
from analysis.name_matching import fold
from experiments.spec.schema.screens import MEDIA, TIMES, milliseconds
from experiments.task_types.base import TaskType
from experiments.task_types.guesses import (
    Table,
    answer_in,
    choices_in,
    is_aside,
    named,
    named_like_answers,
    sentence_columns,
    texts_in,
)
from experiments.task_types.registry import get_task_type
from experiments.task_types.templates import Input, columns_in

ENDINGS = {
    "picture": "png|jpe?g|gif|webp|avif|svg|bmp|tiff?",
    "audio": "wav|mp3|m4a|flac|aac|ogg|opus|aiff?",
    "video": "mp4|m4v|mov|webm|avi",
}
Keys = dict[str, Any]


def media_columns(table: Table) -> dict[str, str]:
    """The columns that mostly name files, each with the kind of those files."""

    def holds(cells: list[str], endings: str) -> bool:
        return 2 * sum(bool(re.search(rf"(?i)\.({endings})\s*$", cell)) for cell in cells) > len(cells)

    filled = {name: [cell for cell in cells if cell] for name, cells in table.items()}
    return {name: kind for name in table for kind, ends in ENDINGS.items() if holds(filled[name], ends)}


@dataclass
class Slot:
    """A setting that names columns. `holder` is the screen, its `show`, or a question's `options`."""

    holder: Keys
    key: str
    is_template: bool
    is_needed: bool = False
    """Whether the screen makes no sense without it."""
    is_beside_media: bool = False

    @property
    def columns(self) -> list[str]:
        value = self.holder.get(self.key) or []
        if self.is_template:
            return columns_in(str(value))
        return list(map(str, value)) if isinstance(value, list) else [str(value)]

    def name(self, columns: list[str]) -> None:
        """Name these columns in place of the old ones. Any words around them stay."""
        if self.is_template:
            new = dict(zip(self.columns, columns, strict=True))
            self.holder[self.key] = re.sub(
                r"\{\{|\}\}|\{([^{}]+)\}",
                lambda found: f"{{{new[found[1].strip()]}}}" if found[1] else found[0],
                str(self.holder[self.key]),
            )
        else:
            self.holder[self.key] = columns if isinstance(self.holder[self.key], list) else columns[0]


def slots_of(screens: list[Keys]) -> list[Slot]:
    return [slot for screen in screens for slot in _slots(screen) if slot.columns]


def _slots(screen: Keys) -> Iterator[Slot]:
    show = _keys_at(screen, "show")
    has_media = any(map(show.get, MEDIA))
    yield from (Slot(show, key, True, True) for key in MEDIA)
    yield Slot(show, "text", True, not has_media, has_media)
    yield Slot(show, "alt", True)
    yield from (Slot(screen, key, True, True) for key in TIMES)
    yield Slot(screen, "when", False, True)
    for task, options in _questions(screen):
        is_beside = has_media or _choices_are(options) is not None
        for key, field in task.model_fields.items():
            marks = [*field.metadata, *_marks(field.annotation)] if key in options else ()
            if Input("template") in marks or Input("column") in marks:
                is_needed = key == "choices" or (key == "text" and not (show or is_beside))
                yield Slot(options, key, Input("template") in marks, is_needed, is_beside)


def _marks(annotation: Any) -> Iterator[Input]:
    for each in get_args(annotation):
        yield from [each] if isinstance(each, Input) else _marks(each)


def _keys_at(whole: Keys, key: str) -> Keys:
    return whole[key] if isinstance(whole.get(key), dict) else {}


def _questions(screen: Keys) -> Iterator[tuple[type[TaskType], Keys]]:
    several = screen.get("questions")
    for each in several if isinstance(several, list) else [screen]:
        with suppress(FlorpError):
            if isinstance(each, dict):
                yield get_task_type(str(each.get("task"))), _keys_at(each, "options")


def _choices_are(options: Keys) -> tuple[str, ...] | None:
    kinds = {"pictures": ("picture",), "clips": ("audio", "video")}
    return next((kinds[key] for key in kinds if str(options.get(key)).lower() == "true"), None)


def fit_screens(screens: list[Keys], table: Table, spare: Table) -> tuple[list[Keys], set[str]]:
    """Return the screens for this table, and the columns whose role is in doubt.

    `spare` is the table without the design's columns.
    """
    screens = copy.deepcopy(screens)
    fitting = _Fitting(table, spare)
    fitting.fit(screens)
    return screens, fitting.doubts


class _Fitting:
    def __init__(self, table: Table, spare: Table) -> None:
        self._table = {name: cells for name, cells in table.items() if any(cells) and not set(name) & {*"{}"}}
        self._spare, self._media = spare, media_columns(self._table)
        self._new = {fold(name): name for name in table}
        """By an old column's folded name, the column that takes its place."""
        self._taken: set[str] = set()
        self.doubts: set[str] = set()

    def fit(self, screens: list[Keys]) -> None:
        slots = slots_of(screens)
        self._taken = {self._new[fold(old)] for slot in slots for old in slot.columns if self._is_found(old)}
        choices = [slot for slot in slots if slot.key == "choices"]
        answers = [slot for slot in slots if slot.key == "answer"]
        others = [slot for slot in slots if slot.key not in ("choices", "answer")]
        for slot in choices:
            self._fit_choices(slot)
        # Names are surer than cells, so each slot gets its chance by name first.
        for slot in others:
            self._find(slot, self._by_name)
        for slot in answers:
            self._fit_answer(slot)
        for slot in others:
            self._find(slot, self._by_cells)
            if all(map(self._is_found, slot.columns)):
                slot.name([self._new[fold(old)] for old in slot.columns])
            elif not slot.is_needed:
                del slot.holder[slot.key]
        self._show_other_media(screens)
        self.doubts.update(self._free(*MEDIA), filter(_may_be_seen, sentence_columns(self._free())))

    def _is_found(self, old: str) -> bool:
        return fold(old) in self._new

    def _free(self, *kinds: str, among: Table | None = None) -> Table:
        """The unused columns of these kinds of file, or else those that name no files."""
        return {
            name: cells
            for name, cells in self._table.items()
            if name in (among or self._spare)
            and name not in self._taken
            and self._media.get(name) in (kinds or [None])
        }

    def _find(self, slot: Slot, finder: Callable[[Slot, str], str | None]) -> None:
        for old in slot.columns:
            if not self._is_found(old) and (new := finder(slot, old)):
                self._new[fold(old)] = new
                self._taken.add(new)

    def _by_name(self, slot: Slot, old: str) -> str | None:
        """Find the new column that is named like `old`. Of several, take the one with most distinct cells."""
        free = self._free(*{slot.key}.intersection(MEDIA), among=self._table)
        alike = named(free, f"{re.escape(old.lower())}s?")
        return self._first(
            [name for name in alike if self._varies(name) or name in self._spare], by_size=True
        )

    def _varies(self, name: str) -> bool:
        return 4 * len(set(self._table[name])) > len(self._table[name]) and len(set(self._table[name])) > 2

    def _first(self, names: list[str], *, by_size: bool = False) -> str | None:
        names = sorted(names, key=lambda name: -len(set(self._table[name]))) if by_size else names
        if rivals := [name for name in names[1:] if self._varies(name)]:
            self.doubts.update([names[0], *rivals])
        return next(iter(names), None)

    def _by_cells(self, slot: Slot, old: str) -> str | None:
        if slot.key in MEDIA:
            return self._first(list(self._free(slot.key)))
        free = {name: cells for name, cells in self._free().items() if _may_be_seen(name)}
        if slot.key in TIMES:
            found = [name for name in free if all(milliseconds(c) is not None for c in free[name] if c)]
        elif slot.key == "context":
            found = columns_in(texts_in(free).get("context"))
        elif slot.key == "when" or (slot.key == "text" and slot.is_beside_media):
            found = sentence_columns(free)
        elif slot.key == "text" or slot.is_needed:
            worded = [name for name in free if not "".join(free[name]).isdecimal()]
            found = sentence_columns(free) or sorted(worded, key=lambda name: not self._varies(name))
        else:
            found = []
        self.doubts.update(found[:1])
        return next(iter(found), None)

    def _fit_choices(self, slot: Slot) -> None:
        if all(map(self._is_found, slot.columns)):
            found = [self._new[fold(old)] for old in slot.columns]
            # A table may have more choices than the example had.
            self.doubts.update(name for name in choices_in(self._spare) if name not in self._taken)
        else:
            self._taken -= {self._new.get(fold(old), "") for old in slot.columns}
            kinds = _choices_are(slot.holder)
            free = self._free(*kinds or ())
            # A column that always repeats another's cell is the right answer, and no further choice.
            files = [name for name in free if kinds and not _repeats_another(free, name)]
            found = choices_in({name: free[name] for name in files or free}) or files
            self.doubts.update(name for name in files if name not in found)
        if len(found) > 1:
            slot.holder["choices"] = found
            self._taken.update(found)

    def _fit_answer(self, slot: Slot) -> None:
        options, old = slot.holder, slot.columns[0]
        choices = [name for name in options.get("choices") or () if name in self._table]
        labels = list(map(str, options.get("labels") or ()))
        open_to = {
            name: self._table[name] for name in self._table if name in choices or name not in self._taken
        }
        found = answer_in(open_to, choices, labels) if choices or labels else None
        if self._is_found(old) and found not in named_like_answers(open_to):
            found = self._new[fold(old)]
        elif not found:
            # Such a column may give the answer in other words, which the labels could then take.
            two_ways = [
                name for name, cells in self._free().items() if len({*cells} - {""}) == len(labels) > 0
            ]
            self.doubts.update(two_ways, named_like_answers(self._free()))
        elif found not in named_like_answers(open_to):
            self.doubts.add(found)
        if not found:
            del options["answer"]
            return
        options["answer"] = found
        self._taken.add(found)
        if labels:
            options["labels"] = _spelt_like(labels, {cell.strip() for cell in self._table.get(found, ())})

    def _show_other_media(self, screens: list[Keys]) -> None:
        """Propose a column of files that nothing names yet, above the first question."""
        asking = next((screen for screen in screens if screen.get("task") or screen.get("questions")), None)
        if asking is None:
            return
        for kind in MEDIA:
            show, free = _keys_at(asking, "show"), list(self._free(kind))
            clashes = ("picture",) if kind == "picture" else ("audio", "video")
            if len(free) == 1 and not any(map(show.get, clashes)):
                asking["show"] = show | {kind: f"{{{free[0]}}}"}
                self._taken.update(free)
                self.doubts.update(free)


def _may_be_seen(name: str) -> bool:
    """Whether a column may be shown to participants. Notes and transcripts may not."""
    return not (is_aside(name) or named({name: ()}, "transcript(ion)?s?"))


def _spelt_like(labels: list[str], answers: set[str]) -> list[str]:
    """Give the labels the capitals that the table's answers have."""
    spellings = ([spell(label) for label in labels] for spell in (str, str.lower, str.capitalize, str.upper))
    return max(spellings, key=lambda spelt: len(answers.intersection(spelt)))


def _repeats_another(table: Table, name: str) -> bool:
    """Of two columns that are the same throughout, the later one is the repeat."""
    names = list(table)
    earlier = names[: names.index(name)]
    others = [table[each] for each in names if each in earlier or list(table[each]) != list(table[name])]
    rows = zip(table[name], *others, strict=True)
    return len(others) > 1 and all(cell in rest for cell, *rest in rows if cell)
