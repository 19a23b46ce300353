"""Moves a fault of a screen to the control that can mend it."""

from collections.abc import Iterator
from typing import Any

from analysis.fault_locations import without_place
from analysis.messages import Names
from analysis.name_matching import fold
from analysis.pydantic_faults import Fault, KeyPath
from experiments.spec.review.guessing_screens import slots_of
from experiments.spec.review.table_views import blocks_of


class _KeysNamed(Names):
    def __init__(self) -> None:
        self.keys: list[str] = []

    def key(self, name: str, value: str) -> str:
        self.keys.append(name)
        return name


def at_controls(faults: list[Fault], definition: dict[str, Any]) -> list[Fault]:
    """Rows that fail for one setting become one fault of that setting."""
    placed = list(dict.fromkeys(_at_control(fault, blocks_of(definition)) for fault in faults))
    with_rows = {fault.path for fault in placed if fault.message.code != "more_rows"}
    return [fault for fault in placed if fault.path in with_rows]


def _at_control(fault: Fault, blocks: list[dict[str, Any]]) -> Fault:
    path, message = fault.path, fault.message
    if path[:1] != ("blocks",) or len(path) < 2 or not isinstance(path[1], int):
        return fault
    block, bare = blocks[path[1]], without_place(message)
    places = dict(_mappings(block, path[:2]))
    if message.code == "too_few_keys":
        for at, keys in places.items():
            if isinstance(keys.get("keys"), list) and _is_meant(keys, bare.values):
                return Fault((*at, "keys"), bare)
    if message.code == "no_such_column" and path[2:] in ((), ("items",)) and "trial" in block:
        for slot in slots_of([keys for at, keys in places.items() if at[2:3] == ("trial",) and len(at) == 4]):
            if fold(message.values.get("column")) in map(fold, slot.columns):
                return Fault((*next(at for at in places if places[at] is slot.holder), slot.key), message)
    if path in places and {"trial", "show"}.intersection(path):
        message.worded(named := _KeysNamed())
        if key := next((key for key in named.keys if key in places[path]), None):
            return Fault((*path, key), message)
    return fault


def _is_meant(screen: dict[str, Any], values: dict[str, Any]) -> bool:
    return (screen.get("task"), len(screen["keys"])) == (values.get("task"), values.get("given"))


def _mappings(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    if isinstance(value, dict):
        yield path, value
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield from _mappings(each, (*path, key))
