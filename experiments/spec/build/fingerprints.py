"""Digests that say whether a stimulus, a list or a whole design is still the same.

Fingerprints are stored, and decide whether a list keeps its completions. A stimulus that is shown and asked
as before inherits its stored fingerprint, so only the inputs of a list's fingerprint must never change.
"""

import hashlib
import json
from typing import Any

from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus, is_followed_up
from experiments.spec.schema.blocks import Asking, QuestionnaireBlock, TaskBlock


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


AIDS = ("proposal", "senses")
"""The keys of a step that only help an annotator. Changing them does not change the question."""


class Comparison:
    """Compares the stimuli of one version with those of another."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._blocks = {
            block.name: digest([block.model_dump(mode="json"), script.resources.get(block.name)])
            for block in script.blocks
        }

    def fingerprint(self, stimulus: Stimulus) -> str:
        """Digest everything that could affect the stimulus. This is much quicker than `shown`."""
        return digest([stimulus.key, stimulus.kind, self._blocks[stimulus.block], dict(stimulus.cells)])

    def is_same(self, stimulus: Stimulus, other: "Comparison", theirs: Stimulus) -> bool:
        """Whether people see and are asked the same, and the same answers are right."""
        return self.fingerprint(stimulus) == other.fingerprint(theirs) or (
            self.shown(stimulus) == other.shown(theirs) and self.form(stimulus) == other.form(theirs)
        )

    def shown(self, stimulus: Stimulus) -> list[dict[str, Any]]:
        if isinstance(block := self._script.by_name[stimulus.block], QuestionnaireBlock):
            return [question.show() for question in block.questions]
        screens = (asking.task_type.show(stimulus.cells, ()) for asking in self._askings(stimulus))
        return [{key: value for key, value in each.items() if key not in AIDS} for each in screens]

    def form(self, stimulus: Stimulus) -> list[Any]:
        """Return what a correction may not change, because stored answers and scores depend on it."""
        if isinstance(block := self._script.by_name[stimulus.block], QuestionnaireBlock):
            return [(each.name, each.type, len(each.choices)) for each in block.questions]
        form: list[Any] = [stimulus.accepted()]
        for asking, shown in zip(self._askings(stimulus), self.shown(stimulus), strict=True):
            task, choices = asking.task_type, shown.get("choices", [])
            right = task.answer_key(stimulus.cells)
            sizes = {key: len(value) for key, value in shown.items() if isinstance(value, list)}
            right = str(choices.index(right)) if right in choices else right
            form.append([asking.task, len(task.scale().categories), sizes, right])
        return form

    def _askings(self, stimulus: Stimulus) -> list[Asking]:
        block = self._script.by_name[stimulus.block]
        assert isinstance(block, TaskBlock)
        return (
            [block, block.follow_up] if block.follow_up and is_followed_up(block, stimulus.cells) else [block]
        )


def list_fingerprint(script: Script, number: int, contents: ListContents, stimuli: list[str]) -> str:
    """Digest the list's number and its trials, block by block. `stimuli` holds their fingerprints."""
    blocks = []
    for name, numbers in contents:
        if isinstance(block := script.by_name[name], TaskBlock):
            trials = [stimuli[each] for each in numbers]
            blocks.append(trials if block.order.fixed else sorted(trials))
    return digest([number, blocks])
