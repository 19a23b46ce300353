"""Finding the stimulus that a row of outside judgments is about."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import nh3

from analysis.errors import InvalidValue
from experiments.spec.build.filling import fill_screens
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.base import Cells

TEXT_COLUMNS = ("sentence", "text")
IBEX_NUMBER = "ibex_number"
"""An item's place in an Ibex script, counting its instructions and practice. It is only a guess at `item`."""
REGION_NAME = re.compile(r"\[[^\[\]|:：]{1,60}[:：]")
Words = tuple[str, ...]


class Match(NamedTuple):
    stimulus: int
    guessed: bool = False
    """Whether the match relies on Ibex's item number alone."""


class Unmatched(InvalidValue):
    """No single stimulus fits the row. The message says why."""


def _words(text: str) -> Words:
    """Reduce a text to its words, since other programs add their own markup, quotes and spacing."""
    text = REGION_NAME.sub("", text)
    plain = html.unescape(nh3.clean(text.replace("<", " <"), tags=set()) if "<" in text else text)
    return tuple(re.findall(r"\w+", unicodedata.normalize("NFKC", plain).casefold()))


class Matcher:
    """Matches a row by its `stimulus`, or else by the text that was shown, or else by its `item`."""

    def __init__(
        self,
        script: Script,
        stimuli: Mapping[int, Stimulus],
        lists: Mapping[str, Collection[int]],
        columns: Collection[str],
    ) -> None:
        self._script, self._stimuli, self._lists = script, stimuli, lists
        self._names = {stimulus.key: number for number, stimulus in stimuli.items()}
        self._text_column = next((name for name in TEXT_COLUMNS if name in columns), None)
        self._item_columns = ["item", *(block.lists.item for block in script.task_blocks if block.lists.item)]
        self._guesses = not set(self._item_columns) & set(columns) and IBEX_NUMBER in columns
        if self._guesses:
            self._item_columns.append(IBEX_NUMBER)
        known = [
            *("stimulus", "block", "kind", *self._item_columns, "condition", "list"),
            *(*script.own_columns(), *TEXT_COLUMNS, *(["prompt", "type"] if IBEX_NUMBER in columns else [])),
        ]
        self.columns = [name for name in dict.fromkeys(known) if name in columns]
        self._shown = {
            block.name: [name for name in block.columns() if name in self.columns]
            for block in script.task_blocks
        }
        self._by_item: dict[str, list[int]] = defaultdict(list)
        self._by_text: dict[tuple[str, Words], list[int]] = defaultdict(list)
        self._by_prompt: dict[Words, list[int]] = defaultdict(list)
        for number, stimulus in stimuli.items():
            if stimulus.block in self._shown:
                if (
                    IBEX_NUMBER in columns
                    and "prompt" in columns
                    and (words := _words(self._screen(stimulus)))
                ):
                    self._by_prompt[words].append(number)
                for item in {stimulus.item, stimulus.item.removeprefix(f"{stimulus.kind}-")}:
                    self._by_item[item].append(number)
                self._by_text[stimulus.block, _words(self._text_of(stimulus))].append(number)
        self._found: dict[tuple[str, ...], Match] = {}

    def find(self, row: Cells) -> Match:
        key = tuple(row[name] for name in self.columns)
        if key not in self._found:
            self._found[key] = self._find(row)
        return self._found[key]

    def _screen(self, stimulus: Stimulus) -> str:
        block = self._script.by_name[stimulus.block]
        assert isinstance(block, TaskBlock)
        screens = fill_screens(block, stimulus, stimulus.cells, {})
        shown = (one for each in screens for one in (*(q.show() for q in each.questions), each.showing()))
        return next(filter(None, (each.get("text") for each in shown)), "")

    def _text_of(self, stimulus: Stimulus) -> str:
        if columns := self._shown[stimulus.block]:
            return " ".join(stimulus.cells[name] for name in columns)
        return self._screen(stimulus) if self._text_column else ""

    def _text_in(self, row: Cells, block: str) -> Words:
        return _words(" ".join(row[name] for name in self._shown[block] or filter(None, [self._text_column])))

    def _find(self, row: Cells) -> Match:
        if row.get("stimulus") in self._names:
            return Match(self._names[row["stimulus"]])
        item = next((row[name].strip() for name in self._item_columns if row.get(name)), "")
        texts = [(block, words) for block in self._shown if (words := self._text_in(row, block))]
        candidates = [number for text in texts for number in self._by_text.get(text, ())]
        if candidates := candidates or self._by_prompt.get(_words(row.get("prompt", "")), []):
            return Match(self._narrow(candidates, row, item))
        if item not in self._by_item:
            what = f"the item '{item}'" if item else "this row's text" if texts else "an empty item"
            raise Unmatched("the study has no stimulus with {what}", code="no_such_stimulus", what=what)
        candidates = [number for number in self._by_item[item] if self._agrees(row, self._stimuli[number])]
        if not (candidates := self._of_type(candidates, row)):
            raise Unmatched(
                "the study has the item '{item}', but not with this text or condition",
                code="no_such_condition",
                item=item,
            )
        return Match(self._narrow(candidates, row, item), guessed=self._guesses and not texts)

    def _of_type(self, candidates: list[int], row: Cells) -> list[int]:
        """Narrow by Ibex's type, since authors also number their practice items and fillers from 1."""
        label = row.get("type", "").lower() if IBEX_NUMBER in row else ""
        kind = "practice" if re.search("practi[cs]e", label) else "filler" if "fill" in label else None
        if kind is None:
            return candidates
        alike = [number for number in candidates if self._stimuli[number].kind == kind]
        # A study can keep its fillers among its items.
        return alike if kind == "practice" else alike or candidates

    def _agrees(self, row: Cells, stimulus: Stimulus) -> bool:
        block = self._script.by_name[stimulus.block]
        assert isinstance(block, TaskBlock)
        own = {word for text in (self._text_of(stimulus), *stimulus.cells.values()) for word in _words(text)}
        fields = self._fields(stimulus)
        levels = [name for name in block.lists.all_factors if row.get(name)]
        return own.issuperset(self._text_in(row, block.name)) and all(
            _words(row[name]) == _words(fields.get(name, "")) for name in levels
        )

    def _fields(self, stimulus: Stimulus) -> dict[str, str]:
        fixed = {"block": stimulus.block, "kind": stimulus.kind, "condition": stimulus.condition}
        return self._script.own_cells(stimulus) | fixed

    def _narrow(self, candidates: Sequence[int], row: Cells, item: str) -> int:
        """Narrow the candidates by each further column. A column that fits none of them is ignored."""
        for name in self.columns:
            if len(candidates) > 1 and name not in ("item", "list", "prompt", IBEX_NUMBER):
                fitting = [
                    n for n in candidates if self._fields(self._stimuli[n]).get(name, "") == row[name].strip()
                ]
                candidates = fitting or candidates
        on_list = self._lists.get(row.get("list", ""), ())
        candidates = [number for number in candidates if number in on_list] or candidates
        candidates = [number for number in candidates if self._stimuli[number].item == item] or candidates
        if len(candidates) > 1:
            first, second, *_ = (self._stimuli[number].key for number in candidates)
            raise Unmatched(
                "this fits both '{first}' and '{second}', and no column says which",
                code="several_stimuli",
                first=first,
                second=second,
            )
        return candidates[0]
