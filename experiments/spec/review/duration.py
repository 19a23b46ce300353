"""Estimates how long a study takes, before anyone has taken it."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import nh3

from experiments.spec.build.design import Design
from experiments.spec.schema.screens import MEDIA
from experiments.spec.steps.kinds import TrialStep, step_of
from experiments.spec.steps.plan import make_plan
from experiments.task_types.capabilities import DesignHelp

# About 200 English words a minute. A character of Chinese or Japanese counts as three.
CHARACTERS_PER_SECOND = 19
SECONDS_TO_GO_ON = 1
LISTS_SAMPLED = 5
DIGEST = re.compile("[0-9a-f]{64}")
_NOT_READ = {"task", "language", "direction", "name", "type", "before", "after", "lemmas", "targets"}
_NOT_READ |= {"media", "keys", "right", "alt", *MEDIA}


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
    trials = (step for step in steps if isinstance(step, TrialStep))
    return sum(map(_seconds_apart_from_reading, trials)) + sum(map(_length, texts)) / CHARACTERS_PER_SECOND


def _seconds_apart_from_reading(step: TrialStep) -> float:
    seconds, media = 0.0, step.script.media
    for each in step.screens:
        timed = sum(each.time(key) or 0 for key in ("fixation", "pause", "duration")) / 1000
        timed += sum(media[name].seconds for name, _ in each.media_names())
        answering = sum(DesignHelp(asked.task).seconds_to_answer(asked.cells) for asked in each.questions)
        if not (each.questions or each.screen.is_timed or each.is_played):
            answering = SECONDS_TO_GO_ON
        # People answer well within a deadline, and sooner with a finger on each key.
        answering = min(answering, (each.time("timeout") or math.inf) / 2000)
        answering /= 2 if each.screen.keys and each.questions else 1
        seconds += timed + answering + each.screen.feedback
    return seconds


def _texts(shown: Any) -> Iterator[str]:
    if isinstance(shown, dict):
        for key, value in shown.items():
            # A timed display has been counted by its duration.
            if key not in _NOT_READ and not (key == "show" and "duration" in shown):
                yield from _texts(nh3.clean(value, tags=set()) if key == "html" and value else value)
    elif isinstance(shown, list):
        # Each distinct set of choices counts as one text.
        yield from (
            [" ".join(sorted(each for each in shown if not DIGEST.fullmatch(each)))]
            if all(isinstance(each, str) for each in shown)
            else (text for each in shown for text in _texts(each))
        )
    elif isinstance(shown, str):
        yield shown


def _length(text: str) -> int:
    return sum(3 if unicodedata.east_asian_width(each) == "W" else 1 for each in re.sub(r"\s+", " ", text))
