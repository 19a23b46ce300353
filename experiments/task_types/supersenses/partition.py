"""A sentence is adjudicated target by target. A part's name is its span, and its value its two labels."""

from collections.abc import Collection, Mapping
from typing import Any

from analysis.snacs.inventory import PREFIX, Inventory, with_prefix
from analysis.snacs.sentences import Sentence, Target, format_span, parse_span
from experiments.task_types.parts import Partition, Parts
from experiments.task_types.supersenses.responses import as_response, written


def targets_in(parts: Parts) -> list[Target]:
    targets = (Target(parse_span(name), *labels) for name, labels in parts.items())
    return sorted(targets, key=lambda target: target.tokens)


class ByTarget(Partition):
    def __init__(self, sentence: Sentence, inventory: Inventory) -> None:
        self._sentence, self._inventory = sentence, inventory

    def split(self, response: Any) -> Parts:
        return {_name(target): self._labels(target) for target in response["targets"]}

    def _labels(self, target: Mapping[str, Any]) -> list[str]:
        # A later version's hierarchy may lack a label that was valid when it was given.
        role, function = (
            self._inventory.resolve(typed) or with_prefix(typed)
            for typed in (target.get("role", ""), target.get("function") or target.get("role", ""))
        )
        return [role, function if role.startswith(PREFIX) else ""]

    def join(self, parts: Parts) -> Any:
        return as_response(targets_in(parts))

    def given(self) -> Parts:
        return {format_span(each.tokens): [each.role, each.function] for each in self._sentence.targets}

    def cases(self, names: Collection[str]) -> list[list[str]]:
        groups: list[list[tuple[int, ...]]] = []
        for span in map(parse_span, names):
            overlapping = [group for group in groups if any(set(span) & set(other) for other in group)]
            groups = [group for group in groups if group not in overlapping]
            groups.append(sorted([span, *(other for group in overlapping for other in group)]))
        return [list(map(format_span, group)) for group in sorted(groups)]

    def title(self, name: str) -> str:
        return f"{self._sentence.form(parse_span(name))} ({name})"

    def describe(self, value: Any) -> str:
        return written(*value) or "no label"

    def is_blank(self, value: Any) -> bool:
        return not value[0]

    def marks(self, name: str) -> list[int]:
        return list(parse_span(name))

    def remarks(self, response: Any) -> Mapping[str, tuple[bool, str]]:
        return {_name(each): (each.get("flag", False), each.get("note", "")) for each in response["targets"]}


def _name(target: Mapping[str, Any]) -> str:
    return format_span(sorted(target["tokens"]))
