import random
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from analysis.base import Declaration, Where
from analysis.errors import suggestion
from analysis.formats.text import decode
from experiments.lists.choice_positions import Choice, choice_orders
from experiments.models.version import Version
from experiments.operations.refusals import Invalid
from experiments.operations.version_content import loaded_version
from experiments.spec.build.stimuli import Stimulus, is_followed_up
from experiments.spec.files.folder import normal_name
from experiments.spec.schema.blocks import Asking, PageBlock, TaskBlock
from experiments.spec.steps.kinds import TrialStep
from experiments.task_types.base import Judgment, Layout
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
        self._layouts: dict[tuple[str, str, int], dict[int, Layout]] = {}

    def block_of(self, number: int) -> TaskBlock:
        return self.blocks[self.stimuli[number].block]

    def able(self, capability: type) -> list[TaskBlock]:
        return [block for block in self.blocks.values() if isinstance(block.task_type, capability)]

    def prompted_tasks(self) -> dict[str, Prompted]:
        """Return by name the task types that can be prompted, of the blocks and their follow-ups."""
        askings = (each for block in self.able(Prompted) for each in (block, block.follow_up) if each)
        return {each.task: each.task_type for each in askings if isinstance(each.task_type, Prompted)}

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
        asked = {"name", "task", "options", "follow_up"}
        return [
            [block.model_dump(mode="json", include=asked, exclude_defaults=True)]
            + ([self.script.resources.get(block.name), self.instructions[block.name]] if prompted else [])
            for block in blocks
        ]

    def interviews(
        self, number: int, settings: TaskSettings, order: int
    ) -> Iterator[tuple[Asking, Interview]]:
        """Yield the trial and any follow-up. They share one conversation history."""
        block, cells, history = self.block_of(number), self.stimuli[number].cells, list[Any]()
        for asking in (block, block.follow_up if is_followed_up(block, cells) else None):
            if asking and isinstance(asking.task_type, Prompted):
                layout = self._layouts_of(block, asking, order).get(number, ())
                yield (
                    asking,
                    Interview(cells, layout, settings[asking.task], self.instructions[block.name], history),
                )

    def _layouts_of(self, block: TaskBlock, asking: Asking, order: int) -> dict[int, Layout]:
        """Order the choices over the whole block, so that a stimulus has one order in every sample."""
        if (key := (block.name, asking.name, order)) not in self._layouts:
            choices = {
                number: Choice(shuffle.size, shuffle.anchor, f"{each.kind}/{each.condition}")
                for number, each in self.stimuli.items()
                if each.block == block.name
                and (asking is block or is_followed_up(block, each.cells))
                and (shuffle := asking.task_type.shuffle(each.cells))
            }
            orders = choice_orders(
                list(choices.values()), turn=order - 1, seed=f"{self.script.seed}/{key[:2]}"
            )
            self._layouts[key] = dict(zip(choices, orders, strict=True))
        return self._layouts[key]

    def as_stored(self, number: int, asking: Asking, rows: list[Judgment]) -> tuple[Any, list[Judgment]]:
        """Return the response, if the first row holds all of it, and the rows in a person's stored form."""
        step, response = TrialStep(asking, self.stimuli[number], (), self.script.language), None
        if rows and not rows[0].question:
            if rows[0].response:
                response, (judged, *_) = step.read(asking.question_name(""), rows[0].response)
            if step.accepted and (rows[0].response or rows[0].score is None):
                rows = [rows[0]._replace(correct=judged.correct if rows[0].response else 0), *rows[1:]]
        return response, [row._replace(question=asking.question_name(row.question)) for row in rows]
