"""Digests that say whether a stimulus, a list or a whole design is still the same.

Fingerprints are stored, and decide whether a list keeps its completions. A stimulus that is shown and asked
as before inherits its stored fingerprint, so only the inputs of a list's fingerprint must never change.
"""

import hashlib
import json
from typing import Any

from experiments.spec.build.drawing import every_filling, undrawn
from experiments.spec.build.filling import FilledQuestion, FilledScreen, fill_screens
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import AskingBlock, TaskBlock
from experiments.spec.schema.questionnaire import FormField
from experiments.spec.schema.screens import TIMES
from experiments.task_types.markup import without_markup


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


AIDS = ("proposal", "senses")
"""The keys of a step that only help an annotator. Changing them does not change the question."""


class Comparison:
    """Compares the stimuli of one version with those of another."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._blocks = {
            block.name: digest(
                [block.model_dump(mode="json", exclude_defaults=True), script.resources.get(block.name)]
            )
            for block in script.blocks
        }

    def fingerprint(self, stimulus: Stimulus) -> str:
        """Digest everything that could affect the stimulus. This is much quicker than `shown`."""
        inputs = [stimulus.key, stimulus.kind, self._blocks[stimulus.block], dict(stimulus.cells)]
        return digest([*inputs, *files_of(self._script, stimulus)])

    def is_same(self, stimulus: Stimulus, other: "Comparison", theirs: Stimulus) -> bool:
        """Whether people see and are asked the same, and the same answers are right."""
        return self.fingerprint(stimulus) == other.fingerprint(theirs) or (
            self.shown(stimulus) == other.shown(theirs) and self.form(stimulus) == other.form(theirs)
        )

    def shown(self, stimulus: Stimulus) -> list[dict[str, Any]]:
        """What people see. A file counts by its content."""
        shown, block = list[dict[str, Any]](), self._script.by_name[stimulus.block]
        for screen in _screens(self._script, stimulus):
            for asked in screen.questions:
                own = dict.fromkeys(asked.task.show(asked.cells, ()), "") | asked.show()
                shown.append({key: value for key, value in own.items() if key not in AIDS})
            if showing := screen.frame(self._script.media).get("show"):
                shown.append(showing)
        if self._script.decks.get(block.name) and (files := files_of(self._script, stimulus)):
            shown.append({"drawn": digest(files)})
        if isinstance(block, TaskBlock) and block.markup and without_markup(text := repr(shown)) != text:
            shown.append({"markup": True})
        return shown

    def form(self, stimulus: Stimulus) -> list[Any]:
        """Return what a correction may not change, because stored answers and scores depend on it."""
        return [
            [
                *map(screen.time, TIMES),
                screen.screen.respond,
                screen.screen.feedback,
                *map(_form, screen.questions),
            ]
            for screen in _screens(self._script, stimulus)
        ]


def files_of(script: Script, stimulus: Stimulus) -> list[str]:
    """The digests of the stimulus's pictures and clips, with all that can be drawn for it."""
    if not script.media:
        return []
    decks = script.decks.get(stimulus.block, {})
    written = (name for screen in _screens(script, stimulus) for name, _ in screen.media_names())
    return [script.media[name].digest for each in written for name in every_filling(each, decks)]


def _screens(script: Script, stimulus: Stimulus) -> list[FilledScreen]:
    block = script.by_name[stimulus.block]
    assert isinstance(block, AskingBlock)
    return fill_screens(
        block, stimulus, undrawn(stimulus.cells, script.decks.get(block.name, {})), script.media
    )


def _form(asked: FilledQuestion) -> list[Any]:
    task, shown = asked.task, asked.task.show(asked.cells, ())
    if isinstance(task, FormField):
        return [asked.asking.name, task.question.type, len(task.question.choices)]
    right, choices, scale = task.answer_key(asked.cells), shown.get("choices", []), task.scale()
    sizes = {key: len(value) for key, value in shown.items() if isinstance(value, list) and key not in AIDS}
    right = str(choices.index(right)) if right in choices else right
    return [asked.asking.task, len(scale.categories), scale.bounds, sizes, right, list(asked.accept)]


def list_fingerprint(script: Script, number: int, contents: ListContents, stimuli: list[str]) -> str:
    """Digest the list's number and its trials, block by block. `stimuli` holds their fingerprints."""
    blocks = []
    for name, numbers in contents:
        if isinstance(block := script.by_name[name], TaskBlock):
            trials = [stimuli[each] for each in numbers]
            blocks.append(trials if block.order.fixed else sorted(trials))
    return digest([number, blocks])
