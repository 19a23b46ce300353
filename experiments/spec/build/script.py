from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from analysis.base import Declaration
from analysis.design import QuestionDesign
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.media import Medium
from experiments.spec.schema.blocks import Block, ConsentBlock, QuestionnaireBlock, TaskBlock
from experiments.spec.schema.columns import LONG_SCALE, long_scales
from experiments.task_types.capabilities import OwnFiles
from experiments.task_types.memory_questions import MEMORY, RememberingTask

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
    def memory_questions(self) -> set[tuple[str, str]]:
        """Return each memory question's block and name. Its row has its own time, not the trial's."""
        return {
            (block.name, asking.question_name(MEMORY))
            for block in self.task_blocks
            for asking in (block, block.follow_up)
            if asking and isinstance(asking.task_type, RememberingTask)
        }

    @cached_property
    def scale_cells(self) -> dict[tuple[str, str], dict[str, int]]:
        """By block and question, the extra cell that a long scale adds to the judgments table."""
        return {
            (block.name, question): {LONG_SCALE.name: points}
            for block in self.task_blocks
            for question, points in long_scales(block).items()
        }

    @property
    def task_blocks(self) -> list[TaskBlock]:
        return [block for block in self.blocks if isinstance(block, TaskBlock)]

    @property
    def needs_consent(self) -> bool:
        return any(isinstance(block, ConsentBlock) for block in self.blocks)

    def task_names(self) -> list[str]:
        """The `task` of every step that is no page."""
        names = [asked.task for block in self.task_blocks for asked in (block, block.follow_up) if asked]
        names += ["questionnaire" for block in self.blocks if isinstance(block, QuestionnaireBlock)]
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
            factors = tuple(exported.get(factor, factor) for factor in block.lists.factors)
            questions += [
                QuestionDesign(block.name, asking.question_name(name), scale, factors)
                for asking in filter(None, [block, block.follow_up])
                for name, scale in asking.task_type.questions().items()
            ]
        return questions
