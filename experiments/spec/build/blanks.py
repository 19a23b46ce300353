"""Finds a study's blanks: those that people type a word into, and those with choices."""

from collections.abc import Iterable

from analysis.design import Blank
from analysis.passages import Passage
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus, is_followed_up
from experiments.spec.schema.blocks import Asking, TaskBlock
from experiments.task_types.model_answers.scored import Scored


def typed_questions(block: TaskBlock) -> dict[str, Asking]:
    """Return the questions that take a typed word, by their names in the judgments table."""
    return {
        asking.question_name(name): asking
        for asking in filter(None, [block, block.follow_up])
        for name, scale in asking.task_type.questions().items()
        if scale.typed
    }


def asks_for_words(blocks: list[TaskBlock]) -> bool:
    return any(map(typed_questions, blocks))


def blanks_of(script: Script, stimulus: Stimulus) -> dict[str, Blank]:
    """Return the blanks of a stimulus, by question name."""
    block, blanks = script.by_name[stimulus.block], {}
    if isinstance(block, TaskBlock):
        for question, asking in typed_questions(block).items():
            if asking is block or is_followed_up(block, stimulus.cells):
                shown = asking.task_type.show(stimulus.cells, ())
                language = block.language or script.language
                blanks[question] = Blank(shown.get("text", ""), shown.get("placeholder", ""), language)
    return blanks


def passages_of(script: Script, stimuli: Iterable[Stimulus]) -> dict[str, Passage]:
    """Return the passages that a language model can score, by stimulus key."""
    tasks = {block.name: block.task_type for block in script.task_blocks}
    return {
        each.key: passage
        for each in stimuli
        if isinstance(task := tasks.get(each.block), Scored)
        and (passage := task.passage(each.item, each.cells))
    }
