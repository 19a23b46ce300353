from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from analysis.base import Declaration
from analysis.design import QuestionDesign
from analysis.formats.writers import Column
from experiments.spec.build.drawing import Deck, drawn_columns
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.media import Medium
from experiments.spec.schema.blocks import (
    AskingBlock,
    Block,
    ConsentBlock,
    QuestionnaireBlock,
    TaskBlock,
    TrialBlock,
)
from experiments.spec.schema.columns import added_columns, scale_cells, scales_of
from experiments.task_types.capabilities import OwnFiles
from experiments.task_types.memory_questions import MEMORY

ListContents = list[tuple[str, list[int]]]
"""A list's blocks in the order in which they run, each with the numbers of its stimuli."""


class Script(Declaration):
    """What a version of a study freezes, apart from its stimuli and lists."""

    language: str
    seed: int
    blocks: list[Block]
    pages: dict[str, str]
    """The HTML of each page, by the name of its Markdown file."""
    columns: dict[str, list[tuple[str, str]]]
    """By block, pairs of an item table's column and that column's name in the judgments table."""
    resources: dict[str, dict[str, Any]] = {}
    """By block, the data that its task has read from the files named in its options."""
    media: dict[str, Medium] = {}
    """The pictures, audio and video, by their names as the tables write them."""
    interleave: list[list[str]] = []
    """The groups of blocks whose trials are mixed."""
    decks: dict[str, dict[str, Deck]] = {}
    """By block and name, the rows that are drawn from."""

    @model_validator(mode="after")
    def _tasks_have_their_resources(self) -> Self:
        for block in self.task_blocks:
            OwnFiles(block.task_type).use_resources(self.resources.get(block.name, {}))
        return self

    @cached_property
    def annotation_blocks(self) -> dict[str, TaskBlock]:
        return {block.name: block for block in self.task_blocks if block.is_annotation}

    @cached_property
    def by_name(self) -> dict[str, Block]:
        return {block.name: block for block in self.blocks}

    @cached_property
    def scale_cells(self) -> dict[tuple[str, str], dict[str, int | str]]:
        """By block and question, the cells that state its scale in the judgments table."""
        return {
            (block.name, question): scale_cells(scale)
            for block in self.task_blocks
            for question, scale in scales_of(block).items()
        }

    def interleaved_with(self, block: str) -> list[str]:
        """The blocks whose trials are shuffled together with this one's, itself included."""
        return next((group for group in self.interleave if block in group), [block])

    @property
    def asking_blocks(self) -> list[AskingBlock]:
        return [block for block in self.blocks if isinstance(block, AskingBlock)]

    @property
    def task_blocks(self) -> list[TaskBlock]:
        return [block for block in self.blocks if isinstance(block, TaskBlock)]

    @property
    def needs_consent(self) -> bool:
        return any(isinstance(block, ConsentBlock) for block in self.blocks)

    def task_names(self) -> list[str]:
        """The scripts in static/florp/tasks that its steps need."""
        names = []
        for block in sorted(self.asking_blocks, key=lambda each: isinstance(each, QuestionnaireBlock)):
            names += [asking.task for asking in block.askings]
            if isinstance(block, QuestionnaireBlock):
                names.append("questionnaire")
            elif (
                isinstance(block, TrialBlock)
                or any(each.show or each.keys or each.timeout or each.is_form for each in block.screens)
                or any(each.task_type.shows_media for each in block.askings)
                or any(MEMORY in each.task_type.questions() for each in block.askings)
            ):
                names.append("trial")
        return list(dict.fromkeys(names))

    def own_columns(self) -> list[str]:
        names = (name for block in self.task_blocks for _, name in self.columns[block.name])
        return list(dict.fromkeys(names))

    def own_cells(self, stimulus: Stimulus) -> dict[str, str]:
        """The stimulus's cells under their names in the judgments table."""
        return {name: stimulus.cells.get(column, "") for column, name in self.columns.get(stimulus.block, [])}

    def questions(self) -> list[QuestionDesign]:
        questions = []
        for block in self.task_blocks:
            exported = dict(self.columns[block.name])
            factors = tuple(exported.get(factor, factor) for factor in block.lists.all_factors)
            questions += [
                QuestionDesign(block.name, name, scale, factors) for name, scale in scales_of(block).items()
            ]
        return questions


def further_columns(scripts: Sequence[Script]) -> list[Column]:
    """The columns that a study's versions add to the judgments table, for their tasks, screens and draws."""
    blocks = (block for script in scripts for block in script.asking_blocks)
    drawn = (name for script in scripts for decks in script.decks.values() for name in drawn_columns(decks))
    columns = {name: Column(name, "text", meaning="Drawn for this person's trial.") for name in drawn}
    return list((columns | {each.name: each for each in added_columns(blocks)}).values())
