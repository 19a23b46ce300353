"""A hierarchy of supersenses: one of the published ones, or a study's own."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from analysis.errors import FlorpError, suggestion
from analysis.snacs.supersenses import EARLIER_MEANINGS, MEANINGS, OUTLINES

PREFIX = "p."
DEFAULT_VERSION = "2.6"
SPECIALS = {
    "??": "no supersense fits: the wording is unclear, incomplete or marginal",
    "`$": "a possessive that is a fixed slot of an idiom",
    "`d": "a discourse expression",
    "`c": "a coordinating conjunction",
    "`i": "an infinitive marker that has no supersense",
}
COLUMNS = ("label", "parent", "can_be_function", "definition", "example")
MAX_LABELS = 1000
YES, NO = {"", "1", "1.0", "true", "yes", "y"}, {"0", "0.0", "false", "no", "n"}


@dataclass(frozen=True)
class Label:
    name: str
    parent: str | None = None
    can_be_function: bool = True
    """False for a label that can only be a scene role."""
    definition: str = ""
    example: str = ""


def with_prefix(typed: str) -> str:
    """A label as corpora write it: `p.` before a supersense, and nothing before a special label."""
    bare = re.sub(r"^[pP]\.\s*", "", unicodedata.normalize("NFC", typed.strip()))
    return PREFIX + bare if bare[:1].isalnum() else bare


def _key(typed: str) -> str:
    # Spreadsheets and phones turn a backtick into a quote mark.
    return re.sub(r"^['‘’´]", "`", "".join(with_prefix(typed).split()).casefold().removeprefix(PREFIX))


class Inventory:
    """`name in inventory` holds for its supersenses, in their canonical spelling, but not for specials."""

    def __init__(self, labels: Iterable[Label], name: str = "") -> None:
        """Each label comes after its parent."""
        self.name = name
        self.labels = list(labels)
        self.specials = dict(SPECIALS)
        self._by_name = {label.name: label for label in self.labels}
        self._by_key = {_key(each): each for each in (*self._by_name, *self.specials)}
        self._paths: dict[str, tuple[str, ...]] = {}
        for label in self.labels:
            self._paths[label.name] = (*self._paths.get(label.parent or "", ()), label.name)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Label:
        return self._by_name[name]

    @property
    def title(self) -> str:
        return f"inventory {self.name}" if self.name else "the hierarchy"

    @property
    def max_depth(self) -> int:
        return max(map(len, self._paths.values()))

    def resolve(self, typed: str) -> str | None:
        """The canonical name of a supersense or special label, whatever its prefix, case and spaces."""
        return self._by_key.get(_key(typed))

    def suggest(self, typed: str) -> str | None:
        """The label that was probably meant, if any is near."""
        nearest = get_close_matches(_key(typed), self._by_key, n=1, cutoff=0.7)
        return self._by_key[nearest[0]] if nearest else None

    def path(self, name: str) -> tuple[str, ...]:
        """List the labels from the top down to this one. An unknown label is a path by itself."""
        return self._paths.get(name, (name,))

    def depth(self, name: str) -> int:
        """The top labels have depth 1."""
        return len(self.path(name))

    def at_depth(self, name: str, depth: int) -> str:
        """The label's ancestor at that depth, or the label itself if it lies no deeper."""
        return self.path(name)[:depth][-1]

    def distance(self, a: str, b: str) -> int:
        """The steps from one label to the other. The top labels hang from one root, two steps apart."""
        return len(set(self.path(a)) ^ set(self.path(b)))

    def rows(self) -> list[dict[str, Any]]:
        """Return the hierarchy as JSON rows for `inventory_from_rows`."""
        return [dict(zip(COLUMNS, asdict(label).values(), strict=True)) for label in self.labels]


@cache
def built_in(version: str = DEFAULT_VERSION) -> Inventory:
    if version not in OUTLINES:
        raise FlorpError(
            "There is no inventory '{version}'. Choose from: {outlines}.",
            code="no_such_inventory",
            version=version,
            outlines=", ".join(OUTLINES),
        )
    meanings = MEANINGS | EARLIER_MEANINGS.get(version, {})
    labels, path = [], list[str]()
    for line in OUTLINES[version].splitlines():
        name = line.strip(" *")
        path[line.count(" ") :] = [PREFIX + name]
        labels.append(Label(path[-1], path[-2] if path[1:] else None, "*" not in line, *meanings[name]))
    return Inventory(labels, version)


def inventory_from_rows(rows: Iterable[Mapping[str, Any]]) -> Inventory:
    """Build a hierarchy from rows with `label` and `parent`, in any order. Siblings stay in row order."""
    cells = [{key: _text(row.get(key)) for key in COLUMNS} for row in rows]
    cells = [row for row in cells if any(row.values())]
    if not any(row["label"] for row in cells):
        raise FlorpError(
            "The hierarchy has no labels. Give it the columns label and parent.", code="empty_hierarchy"
        )
    if len(cells) > MAX_LABELS:
        raise FlorpError(
            "The hierarchy has {count:,} labels, and the limit is {max_labels:,}.",
            code="too_many_labels",
            count=len(cells),
            max_labels=MAX_LABELS,
        )
    names = _names(cells)
    children: dict[str | None, list[Label]] = {}
    for row in cells:
        label = _label(row, names)
        children.setdefault(label.parent, []).append(label)
    ordered, waiting = [], children.pop(None, [])[::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += children.pop(ordered[-1].name, [])[::-1]
    if children:
        raise _cycle({label.name: label.parent or "" for each in children.values() for label in each})
    return Inventory(ordered)


def _text(cell: object) -> str:
    missing = cell is None or (isinstance(cell, float) and cell != cell) or str(cell) == "<NA>"
    return "" if missing else str(cell).strip()


def _names(cells: list[dict[str, str]]) -> dict[str, str]:
    names: dict[str, str] = {}
    for row in cells:
        name = with_prefix(row["label"])
        if not name:
            filled = next(filter(None, row.values()))
            raise FlorpError(
                "In the hierarchy, the row with '{filled:.40}' has no label. Fill it in.",
                code="row_without_label",
                filled=filled,
            )
        if not name.startswith(PREFIX) or re.search(r"[;>=|%\t\r\n]", name):
            raise FlorpError(
                "In the hierarchy, '{label:.40}' cannot be a label. Begin it with a letter, and use none of "
                "; > = | %. The special labels are always there.",
                code="bad_label",
                label=row["label"],
            )
        if _key(name) in names:
            raise FlorpError(
                "The hierarchy lists '{label}' twice. Keep one row, with one parent.",
                code="label_twice",
                label=row["label"],
            )
        names[_key(name)] = name
    return names


def _label(row: dict[str, str], names: dict[str, str]) -> Label:
    parent = names.get(_key(row["parent"]))
    if parent is None and row["parent"] not in ("", "_", "-", "NA"):
        raise FlorpError(
            "In the hierarchy, the parent '{parent:.40}' of '{label}' has no row of its own. {hint}",
            code="no_such_parent",
            parent=row["parent"],
            label=row["label"],
            hint=suggestion(with_prefix(row["parent"]), names.values()),
        )
    allowed = row["can_be_function"].lower()
    if allowed not in YES | NO:
        raise FlorpError(
            "In the hierarchy, can_be_function of '{label}' is '{allowed:.40}'. Write yes or no.",
            code="not_yes_or_no",
            label=row["label"],
            allowed=allowed,
        )
    return Label(names[_key(row["label"])], parent, allowed in YES, row["definition"], row["example"])


def _cycle(parents: dict[str, str]) -> FlorpError:
    path = [next(iter(parents))]
    while path.count(path[-1]) < 2:
        path.append(parents[path[-1]])
    circle = " under ".join(path[path.index(path[-1]) :])
    return FlorpError(
        "The hierarchy runs in a circle: {circle}. Change or empty one of these parents.",
        code="circular_hierarchy",
        circle=circle,
    )
