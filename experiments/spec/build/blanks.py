"""Finds a study's blanks: those that people type a word into, and those with choices."""

from collections.abc import Iterable

from analysis.design import Blank
from analysis.passages import Passage
from experiments.spec.build.filling import fill_screens
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.columns import scales_of
from experiments.task_types.model_answers.scored import Scored


def typed_questions(block: TaskBlock) -> list[str]:
    """Return the questions that take a typed word, by their names in the judgments table."""
    return [name for name, scale in scales_of(block).items() if scale.typed]


def asks_for_words(blocks: list[TaskBlock]) -> bool:
    return any(map(typed_questions, blocks))


def blanks_of(script: Script, stimulus: Stimulus) -> dict[str, Blank]:
    """Return the blanks of a stimulus, by question name."""
    block, blanks = script.by_name[stimulus.block], {}
    if isinstance(block, TaskBlock):
        typed, language = typed_questions(block), block.language or script.language
        for screen in fill_screens(block, stimulus, stimulus.cells, {}) if typed else ():
            for asked in screen.questions:
                for question in asked.asking.question_names().keys() & typed:
                    shown = screen.showing() | asked.show()
                    blanks[question] = Blank(shown.get("text", ""), shown.get("placeholder", ""), language)
    return blanks


def passages_of(script: Script, stimuli: Iterable[Stimulus]) -> dict[str, Passage]:
    """Return the passages that a language model can score, by stimulus key."""
    tasks = {block.name: block.task_type for block in script.task_blocks if not block.draw}
    return {
        each.key: passage
        for each in stimuli
        if isinstance(task := tasks.get(each.block), Scored)
        and not task.shows_media
        and each.cells.keys() >= set(task.columns())
        and (passage := task.passage(each.item, each.cells))
    }
