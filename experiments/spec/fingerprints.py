"""Digests that say whether a stimulus, a list or a whole design is still the same.

They are stored, and decide whether a list keeps its completions, so what goes into them must not change.
"""

import hashlib
import json
from typing import Any

from experiments.spec.blocks import Asking, TaskBlock
from experiments.spec.script import ListContents, Script
from experiments.spec.stimuli import Stimulus, is_followed_up


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def stimulus_fingerprints(script: Script, stimuli: list[Stimulus]) -> list[str]:
    """Of the cells that are shown or scored, and of the scale. Rewording a prompt changes no stimulus."""
    mains = {block.name: _asked(block) for block in script.task_blocks}
    follow_ups = {block.name: _asked(block.follow_up) for block in script.task_blocks if block.follow_up}
    fingerprints = []
    for stimulus in stimuli:
        block, parts = script.by_name[stimulus.block], []
        if isinstance(block, TaskBlock):
            parts = [
                mains[block.name],
                *([follow_ups[block.name]] if is_followed_up(block, stimulus.cells) else []),
            ]
        shown = [(scale, [stimulus.cells.get(name, "") for name in columns]) for scale, columns in parts]
        fingerprints.append(digest([stimulus.key, shown, stimulus.accepted()]))
    return fingerprints


def _asked(asking: Asking) -> tuple[list[Any], list[str]]:
    task = asking.task_type
    return [asking.task, task.scale().categories], [*task.columns(), *task.optional_columns()]


def list_fingerprint(script: Script, number: int, contents: ListContents, stimuli: list[str]) -> str:
    """Of the list's number and its trials, block by block. `stimuli` holds their fingerprints."""
    blocks = []
    for name, numbers in contents:
        if isinstance(block := script.by_name[name], TaskBlock):
            trials = [stimuli[each] for each in numbers]
            blocks.append(trials if block.order.fixed else sorted(trials))
    return digest([number, blocks])
