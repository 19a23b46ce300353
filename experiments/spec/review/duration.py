"""Estimates how long a study takes, before anyone has taken it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import nh3

from experiments.spec.build.design import Design
from experiments.spec.steps.kinds import QuestionnaireStep, Step, TrialStep, step_of
from experiments.spec.steps.plan import make_plan
from experiments.task_types.capabilities import SECONDS_PER_ANSWER, DesignHelp

# About 200 English words a minute. A character of Chinese or Japanese counts as three.
CHARACTERS_PER_SECOND = 19
SECONDS_PER_TYPED_ANSWER = 15
LISTS_SAMPLED = 5
_NOT_READ = {"task", "language", "direction", "name", "type", "before", "after", "lemmas", "targets"}


def expected_minutes(design: Design) -> float:
    """Estimate for the longest of the first few lists. A repeated prompt or label counts once."""
    return max(_seconds(design, offset) for offset in range(min(LISTS_SAMPLED, len(design.lists)))) / 60


def _seconds(design: Design, offset: int) -> float:
    stimuli = dict(enumerate(design.stimuli))
    plan = make_plan(
        design.script, design.lists[offset], stimuli, list_number=offset + 1, turn=0, participation=1
    )
    steps = [step_of(design.script, planned, stimuli) for planned in plan]
    texts = set(_texts([step.show() for step in steps]))
    return sum(map(_seconds_to_answer, steps)) + sum(map(_length, texts)) / CHARACTERS_PER_SECOND


def _seconds_to_answer(step: Step) -> float:
    if isinstance(step, TrialStep):
        return DesignHelp(step.asking.task_type).seconds_to_answer(step.stimulus.cells)
    questions = step.block.questions if isinstance(step, QuestionnaireStep) else []
    return sum(SECONDS_PER_TYPED_ANSWER if each.type == "text" else SECONDS_PER_ANSWER for each in questions)


def _texts(shown: Any) -> Iterator[str]:
    if isinstance(shown, dict):
        for key, value in shown.items():
            if key not in _NOT_READ:
                yield from _texts(nh3.clean(value, tags=set()) if key == "html" and value else value)
    elif isinstance(shown, list):
        # Each distinct set of choices counts as one text.
        yield from (
            [" ".join(sorted(shown))]
            if all(isinstance(each, str) for each in shown)
            else (text for each in shown for text in _texts(each))
        )
    elif isinstance(shown, str):
        yield shown


def _length(text: str) -> int:
    return sum(3 if unicodedata.east_asian_width(each) == "W" else 1 for each in re.sub(r"\s+", " ", text))
