"""Writes a block in the short form as a block of screens."""

from typing import Any

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.spec.schema.blocks import OneTaskBlock

KEYS_OF_THE_SCREEN = ("show", "task", "options", "keys", "timeout")


def as_screens(block: dict[str, Any]) -> dict[str, Any]:
    """The block may have faults, unless it has a follow-up: its valid options say when that comes."""
    trial = [{key: block[key] for key in KEYS_OF_THE_SCREEN if key in block}]
    if block.get("follow_up") or block.get("annotation"):
        keys = {key: block[key] for key in (*trial[0], "follow_up", "annotation", "draw") if key in block}
        try:
            whole = parse(OneTaskBlock, keys | {"name": "block", "items": "items.csv"})
        except FlorpError:
            raise FlorpError("Mend the faults of this task's questions first.", code="invalid") from None
        if whole.is_annotation:
            raise FlorpError("An annotation block has one screen.", code="not_for_annotation")
        if whole.follow_up:
            when = whole.steps[1][0].when
            trial.append(
                {"name": whole.follow_up.name} | block["follow_up"] | ({"when": when} if when else {})
            )
    moved = (*KEYS_OF_THE_SCREEN, "follow_up", "annotation")
    return {key: value for key, value in block.items() if key not in moved} | {"trial": trial}
