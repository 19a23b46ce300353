"""What an edit changes in a study, in the words of the forms, with the old beside the new."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from pydantic import BaseModel

from analysis.formats.text import decode
from analysis.prose import capitalised, counted
from analysis.pydantic_faults import parse
from experiments.models.study import Study
from experiments.operations.display.setting_labels import VALUE_WORDS, label_for
from experiments.operations.version_content import script_of
from experiments.spec.build.design import Design
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.folder import normal_name
from experiments.spec.review.as_screens import as_screens
from experiments.spec.schema.blocks import TABLE_KEYS, OneTaskBlock, TrialBlock
from experiments.spec.schema.recruitment import FOR_THE_LOG
from experiments.spec.schema.screens import TIMES, Screen
from experiments.spec.schema.study import StudySpec
from experiments.spec.schema.task_question import Asking

MOST_ROWS = 20
LONGEST = 600
NOTHING = "(none)"
NAMING_KEYS = ("name", "rule", "analysis")
TAGS = ("design", "platform", "rule", "task", "analysis")


class Edit(NamedTuple):
    what: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.what} was “{self.old}”, and is now “{self.new}”."


def edits_of(study: Study, design: Design) -> list[Edit]:
    before, after = _comparable(study.spec, design.spec)
    return [*_changes([], before, after), *design_texts(study, design)]


def design_edits(study: Study, design: Design) -> list[Edit]:
    """Return the edits that make a new version."""
    before, after = ({"blocks": each["blocks"]} for each in _comparable(study.spec, design.spec))
    return [*_changes([], before, after), *design_texts(study, design)]


def design_texts(study: Study, design: Design) -> Iterator[Edit]:
    """The changes inside pages, tables and media."""
    version = study.version
    for name, html in script_of(version).pages.items():
        if design.script.pages.get(name, html) != html:
            old = bytes(version.files.get(path=normal_name(name)).content)
            yield from _page_edits(name, decode(old, name), decode(design.files[normal_name(name)], name))
    was = script_of(version).media
    replaced = [name for name, new in design.script.media.items() if was.get(name, new).digest != new.digest]
    for name in replaced[:MOST_ROWS]:
        sizes = (f"{each[name].size:,} bytes" for each in (was, design.script.media))
        yield Edit(f"The file {name}", f"a file of {next(sizes)}", f"another, of {next(sizes)}")
    if replaced[MOST_ROWS:]:
        yield Edit("Pictures and sounds", "", counted(len(replaced) - MOST_ROWS, "more replaced file"))
    rows = version.stimuli.exclude(kind="questionnaire").order_by("number")
    before = {row.key: row.as_designed() for row in rows}
    after = {each.key: each for each in design.stimuli if each.kind != "questionnaire"}
    found = [edit for key in before | after for edit in _row_edits(before.get(key), after.get(key))]
    yield from found[:MOST_ROWS]
    if found[MOST_ROWS:]:
        yield Edit("The tables", "", counted(len(found) - MOST_ROWS, "more change"))


def _page_edits(name: str, old: str, new: str) -> Iterator[Edit]:
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    runs = [run for run in SequenceMatcher(None, before, after).get_opcodes() if run[0] != "equal"]
    for _, start, end, new_start, new_end in runs[:MOST_ROWS]:
        lines = before[start:end], after[new_start:new_end]
        yield Edit(f"The page {name}", *(_words("\n".join(each)) for each in lines))
    if not runs:
        yield Edit(f"The page {name}", "its pictures or paragraphs", "other ones")


def _row_edits(old: Stimulus | None, new: Stimulus | None) -> Iterator[Edit]:
    either = old or new
    assert either is not None
    table = label_for(TABLE_KEYS[either.kind])
    item = either.item.removeprefix(f"{either.kind}-")
    where = f"{either.block} › {table} › {item}{f' ({either.condition})' if either.condition else ''}"
    if old and new:
        for column in {**old.cells, **new.cells}:
            if (cells := (old.cells.get(column, ""), new.cells.get(column, "")))[0] != cells[1]:
                yield Edit(f"{where} › {column}", *map(_words, cells))
    else:
        yield Edit(where, *(_words(each and list(each.cells.values())) for each in (old, new)))


def _comparable(*specs: StudySpec) -> Iterator[dict[str, Any]]:
    """A block that has screens in either study is compared as screens."""
    with_screens = {block.name for spec in specs for block in spec.blocks if isinstance(block, TrialBlock)}

    def plain(block: Any) -> dict[str, Any]:
        if isinstance(block, OneTaskBlock) and block.name in with_screens and not block.is_annotation:
            keys = as_screens(block.model_dump(exclude_unset=True))
            return _plain(parse(TrialBlock, keys)) | {"form": "one task"}
        return _plain(block) | ({"form": "screens"} if isinstance(block, TrialBlock) else {})

    return (_plain(spec) | {"blocks": list(map(plain, spec.blocks))} for spec in specs)


def _plain(value: Any) -> Any:
    """Dump a value with its defaults, so that writing a default down counts as no change."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if not isinstance(value, BaseModel):
        return value
    fields = value.model_dump(mode="json", context=FOR_THE_LOG)
    for key in fields:
        inner = getattr(value, key)
        if key == "options" and isinstance(value, Asking | OneTaskBlock):
            inner = value.task_type
        if key == "options" and isinstance(value, Screen) and value.task:
            inner = value.askings[0].task_type
        if isinstance(inner, BaseModel) or (
            isinstance(inner, list) and inner and isinstance(inner[0], BaseModel)
        ):
            fields[key] = _plain(inner)
    return fields


def _changes(place: list[str], old: Any, new: Any, key: str = "") -> Iterator[Edit]:
    if old == new:
        return
    where = " › ".join(place)
    if key == "trial" and old and new:
        yield from _screen_changes(place[:-1], old, new)
    elif key == "show" and (old is None or new is None):
        yield from _changes(place, old or {}, new or {})
    elif (before := _by_name(old)) is not None and (after := _by_name(new)) is not None:
        for name in before | after:
            inside = [name] if key == "blocks" else [*place, name]
            yield from _changes(inside, before.get(name), after.get(name))
        if [name for name in before if name in after] != [name for name in after if name in before]:
            yield Edit(f"{where} › Order", ", ".join(before), ", ".join(after))
    elif isinstance(old, dict) and isinstance(new, dict):
        owner = "ListDesign" if key == "lists" else ""
        for name in old | new:
            inside = place if name == "options" else [*place, label_for(name, owner)]
            yield from _changes(inside, old.get(name), new.get(name), name)
    elif _words(old, key) != _words(new, key) or max(len(str(old)), len(str(new))) > LONGEST:
        yield Edit(where, _words(old, key), _words(new, key))


def _screen_changes(place: list[str], old: list[Any], new: list[Any]) -> Iterator[Edit]:
    """Screens need no names, so they are paired by their contents, and go by their new numbers."""
    pairs: dict[int, int] = {}
    for run in SequenceMatcher(None, [*map(str, old)], [*map(str, new)], False).get_matching_blocks():
        pairs |= {run.b + offset: run.a + offset for offset in range(run.size)}
    likeness = {(n, o): _likeness(new[n], old[o]) for n in range(len(new)) for o in range(len(old))}
    for n, o in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0] - pair[1]))):
        if likeness[n, o] and n not in pairs and o not in pairs.values():
            pairs[n] = o
    for o in sorted(set(range(len(old))) - set(pairs.values())):
        yield Edit(" › ".join([*place, f"Former screen {o + 1}"]), _screen_words(old[o]), NOTHING)
    for n, screen in enumerate(new):
        where = [*place, f"Screen {n + 1}"]
        if n in pairs:
            yield from _changes(where, old[pairs[n]], screen)
        else:
            yield Edit(" › ".join(where), NOTHING, _screen_words(screen))
    if (order := [pairs[n] + 1 for n in sorted(pairs)]) != sorted(order):
        yield Edit(" › ".join([*place, "Order of the screens"]), _words(sorted(order)), _words(order))


def _likeness(one: dict[str, Any], other: dict[str, Any]) -> int:
    """How many keys two screens agree in, or 0 if they are of different kinds."""
    kinds = [
        [each[key] in (None, []) for key in ("fixation", "pause", "task", "questions")]
        for each in (one, other)
    ]
    return sum(one[key] == other[key] for key in one) if kinds[0] == kinds[1] else 0


def _screen_words(screen: dict[str, Any]) -> str:
    return _words({key: each for key, each in screen.items() if each != Screen.model_fields[key].default})


def _by_name(entries: Any) -> dict[str, Any] | None:
    """Key a list of blocks, questions, rules or analyses by the name that a researcher sees."""
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        return None
    named: dict[str, Any] = {}
    for entry in entries:
        key = next((key for key in NAMING_KEYS if entry.get(key)), None)
        name = "Entry" if key is None else entry[key] if key == "name" else label_for(entry[key], key)
        named[name if name not in named else f"{name} {len(named) + 1}"] = entry
    return named


def _words(value: Any, key: str = "") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or value in ("", [], {}):
        return NOTHING
    if isinstance(value, Mapping):
        given = {name: each for name, each in value.items() if each not in (None, False, "", [], {})}
        text = "; ".join(f"{label_for(name)}: {_words(each, name)}" for name, each in given.items())
    elif isinstance(value, list):
        text = ", ".join(_words(each) for each in value)
    elif key in TIMES and isinstance(value, float):
        text = f"{value:,.10g} ms"
    elif key == "respond":
        text = VALUE_WORDS.get(value, value)
    else:
        text = capitalised(label_for(value, key)) if key in TAGS else str(value)
        text = text.removesuffix(".0") if isinstance(value, float) else text
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}…"
