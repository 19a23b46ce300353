import random
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from analysis.base import Declaration, Where
from analysis.errors import suggestion
from analysis.formats.text import decode
from experiments.models.version import Version
from experiments.operations.refusals import Invalid
from experiments.operations.version_content import loaded_version
from experiments.spec.build.drawing import Dealer
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.folder import normal_name
from experiments.spec.schema.blocks import PageBlock, TaskBlock
from experiments.spec.steps.as_text import TextQuestion, skipped_screens, text_questions
from experiments.spec.steps.kinds import steps_about
from experiments.spec.steps.plan import layouts_of
from experiments.task_types.base import Layout
from experiments.task_types.model_answers.prompted import Interview, Prompted, paragraphs

TaskSettings = Mapping[str, Declaration]
"""Each task type's prompt settings, by its name."""


class Questions:
    """A version's stimuli, by number, as they are put to a model."""

    def __init__(self, version: Version) -> None:
        self.version, loaded = version, loaded_version(version)
        self.script, self.ids = loaded.script, loaded.ids
        self.blocks = {block.name: block for block in self.script.task_blocks}
        self.stimuli = {number: each for number, each in loaded.stimuli.items() if each.block in self.blocks}
        self._layouts: dict[tuple[str, int], dict[str, dict[int, Layout]]] = {}

    def block_of(self, number: int) -> TaskBlock:
        return self.blocks[self.stimuli[number].block]

    def able(self, capability: type) -> list[TaskBlock]:
        """The blocks with a question that a model can take in this way."""
        return [
            block
            for block in self.blocks.values()
            if len(list(skipped_screens(block, capability, only_questions=True)))
            < sum(bool(screen.askings) for screen in block.screens)
        ]

    def prompted_tasks(self) -> dict[str, Prompted]:
        """Return by name the task types that can be prompted."""
        askings = (each for block in self.able(Prompted) for each in block.askings)
        return {each.task: each.task_type for each in askings if isinstance(each.task_type, Prompted)}

    def of(self, number: int, capability: type) -> list[TextQuestion]:
        """The stimulus's questions that a model can take. Every model gets the same draws."""
        stimulus, block = self.stimuli[number], self.block_of(number)
        dealer = Dealer(random.Random(f"{self.script.seed}/draw/{stimulus.key}"))
        drawn = dealer.deal(block, self.script.decks.get(block.name, {}), stimulus.cells)
        return text_questions(steps_about(self.script, stimulus, drawn), capability)

    def choose(self, where: Where, sample: int | None) -> list[int]:
        known = [*self._fields(next(iter(self.stimuli.values()))), *self.script.own_columns()]
        numbers = list(self.stimuli)
        for column, kept in where.items():
            if column not in known:
                raise Invalid(
                    "invalid", f"The stimuli have no column '{column}'. {suggestion(column, known)}"
                )
            values = [kept] if isinstance(kept, str) else kept
            cells = {number: self._cell(self.stimuli[number], column) for number in numbers}
            if not (numbers := [number for number in numbers if cells[number] in values]):
                hint = suggestion("".join(values[:1]), dict.fromkeys(cells.values()))
                raise Invalid(
                    "invalid", f"No stimulus is left with {column}={' or '.join(values)}. {hint:.300}"
                )
        if sample:
            draws = {n: random.Random(f"{self.script.seed}/{self.stimuli[n].key}").random() for n in numbers}
            return sorted(sorted(numbers, key=draws.__getitem__)[:sample])
        return numbers

    def _fields(self, stimulus: Stimulus) -> dict[str, str]:
        fields = {name: getattr(stimulus, name) for name in ("block", "kind", "item", "condition")}
        return fields | {"stimulus": stimulus.key}

    def _cell(self, stimulus: Stimulus, column: str) -> str:
        return (self.script.own_cells(stimulus) | self._fields(stimulus)).get(column, "")

    @cached_property
    def instructions(self) -> dict[str, str]:
        """Return for each block the Markdown of the pages before it. Consent pages are left out."""
        names = {
            each.name: normal_name(each.page) for each in self.script.blocks if isinstance(each, PageBlock)
        }
        files = dict(self.version.files.filter(path__in=names.values()).values_list("path", "content"))
        pages, instructions = list[str](), {}
        for block in self.script.blocks:
            if path := names.get(block.name):
                pages.append("\n".join(decode(bytes(files[path]), path).splitlines()))
            elif block.name in self.blocks:
                instructions[block.name] = paragraphs(*pages)
        return instructions

    def as_read(self, blocks: Collection[TaskBlock], *, prompted: bool) -> list[Any]:
        """Return everything that decides what a model is asked, apart from the stimuli."""
        asked = {"name", "task", "options", "follow_up", "trial", "show", "markup", "draw", "shuffle"}
        return [
            [block.model_dump(mode="json", include=asked, exclude_defaults=True)]
            + ([self.script.resources.get(block.name), self.instructions[block.name]] if prompted else [])
            for block in blocks
        ]

    def interviews(
        self, number: int, settings: TaskSettings, order: int
    ) -> Iterator[tuple[TextQuestion, Interview]]:
        """Yield each question of the trial. They share one conversation history."""
        block, history = self.block_of(number), list[Any]()
        for each in self.of(number, Prompted):
            asking, instructions = each.asked.asking, self.instructions[block.name]
            layout = self._layouts_of(block, order)[asking.name].get(number, ())
            yield (
                each,
                Interview(each.cells, layout, settings[asking.task], instructions, history, each.preface),
            )

    def _layouts_of(self, block: TaskBlock, order: int) -> dict[str, dict[int, Layout]]:
        """Order the choices over the whole block, so that a stimulus has one order in every sample."""
        if (key := (block.name, order)) not in self._layouts:

            def seed(question: str) -> str:
                return f"{self.script.seed}/{(block.name, question or block.name)}"

            self._layouts[key] = layouts_of(
                self.script, block, self.stimuli, order - 1, seed, always_vary=True
            )
        return self._layouts[key]
