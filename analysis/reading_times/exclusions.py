"""Which times count, and how many each rule left out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.prose import percent
from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.declaration import Limits, ReadingTimesSettings

MOST_TRIMMED = 0.25
"""If a usual limit would take more than this share of the times, it does not suit the task or the unit."""
FEWEST_ANSWERS = 5
"""With fewer, a person's accuracy says too little to exclude them."""


class Rule(NamedTuple):
    name: str
    unit: str
    """What it leaves out: participant, trial or time."""
    words: str
    """The clause after the unit in a paper, such as 'under 100 ms'."""
    fails: Callable[[ChunkTimes, pd.Series], pd.Series]
    """Marks the chunks that fail, given those that are kept so far."""
    is_chosen: bool = True
    """False for a rule that always holds, which a paper mentions only if it applied."""


def rules(limits: Limits) -> Iterator[Rule]:
    def flag(name: str) -> Callable[[ChunkTimes, pd.Series], pd.Series]:
        return lambda chunk_times, _: chunk_times.chunks[name]

    yield Rule("excluded", "time", "that the study's own rules excluded", flag("excluded"), False)
    if least := limits.min_accuracy:
        words = f"who answered under {percent(least)} of the comprehension questions correctly"
        yield Rule("comprehension", "participant", words, lambda each, _: _comprehension(each) < least)
        words = f"who chose under {percent(least)} of the maze's words correctly"
        yield Rule("maze_accuracy", "participant", words, lambda each, _: _maze_accuracy(each) < least)
    yield Rule("repeat", "trial", "shown again after a reload", flag("repeat"), False)
    if limits.wrong_trials:
        words = "whose question was answered wrongly"
        yield Rule(
            "wrong_answer", "trial", words, lambda each, _: each.chunks["right"] < each.chunks["asked"]
        )
    yield Rule("timed_out", "time", "past the deadline", flag("timed_out"), False)
    yield Rule(
        "no_time", "time", "missing or not above zero", lambda each, _: ~(each.chunks["rt_ms"] > 0), False
    )
    if limits.wrong_choices:
        yield Rule("wrong_choice", "time", "of wrong choices", lambda each, _: each.chunks["choice"] == 0)
    if limits.away:
        yield Rule("away", "time", "from trials in which the page was hidden", flag("away"), False)
    if low := limits.min_ms:
        yield Rule("min_ms", "time", f"under {low:,g} ms", lambda each, _: each.chunks["rt_ms"] < low)
    if high := limits.max_ms:
        yield Rule("max_ms", "time", f"over {high:,g} ms", lambda each, _: each.chunks["rt_ms"] > high)
    if sds := limits.max_sd:
        words = f"more than {sds:g} SD from the participant's mean log time"
        yield Rule("max_sd", "time", words, lambda each, kept: _deviations(each, kept) > sds)


def exclude(chunk_times: ChunkTimes, settings: ReadingTimesSettings) -> tuple[pd.Series, pd.DataFrame]:
    """Return which chunks are kept, and what each rule took from the target trials, in turn."""
    chunks = chunk_times.chunks
    kept, is_target, counts = pd.Series(True, chunks.index), chunks["is_target"], []
    has_questions, is_maze = bool(chunks["asked"].any()), chunk_times.is_maze
    applies = {"comprehension": has_questions, "wrong_answer": has_questions}
    applies |= {"maze_accuracy": is_maze, "wrong_choice": is_maze}

    def sizes() -> np.ndarray:
        left = chunks.loc[kept & is_target, ["participant", "trial"]]
        return np.array([*left.nunique(), len(left)])

    before = sizes()
    for rule in rules(settings.limits):
        if not applies.get(rule.name, True):
            continue
        kept &= ~rule.fails(chunk_times, kept)
        lost = before - sizes()
        place = ["participant", "trial", "time"].index(rule.unit)
        if rule.is_chosen or lost.any():
            counts.append((rule.name, rule.words, rule.unit, lost[place], before[place], lost[2]))
        if rule.name in ("min_ms", "max_ms") and getattr(settings, rule.name) is None:
            _refuse_unsuited_limit(rule, lost[2] / before[2])
        if not (before := before - lost)[2]:
            raise FlorpError(
                "No times are left without the {unit}s {words}. Change that limit, or give {--trim:none}.",
                code="all_excluded",
                unit=rule.unit,
                words=rule.words,
            )
    return kept, pd.DataFrame(counts, columns=["rule", "description", "unit", "left_out", "of", "times"])


def _refuse_unsuited_limit(rule: Rule, share: float) -> None:
    if share > MOST_TRIMMED:
        raise FlorpError(
            "{share} of the times are {words}, which is too many to leave out unasked. Check that they are "
            "in milliseconds, and set {--min-ms} and {--max-ms} to suit the task.",
            code="unsuited_limit",
            share=percent(share),
            words=rule.words,
        )


def _comprehension(chunk_times: ChunkTimes) -> pd.Series:
    totals = chunk_times.trials.groupby("participant")[["right", "asked"]].sum()
    shares = (totals["right"] / totals["asked"]).where(totals["asked"] >= FEWEST_ANSWERS)
    return chunk_times.chunks["participant"].map(shares)


def _maze_accuracy(chunk_times: ChunkTimes) -> pd.Series:
    # The first word's distractor is x-x-x, so it does not count.
    chunks = chunk_times.chunks
    choices = chunks["choice"].where(chunks["element"] > 1).groupby(chunks["participant"])
    return choices.transform("mean").where(choices.transform("count") >= FEWEST_ANSWERS)


def _deviations(chunk_times: ChunkTimes, kept: pd.Series) -> pd.Series:
    logs = np.log(chunk_times.chunks["rt_ms"].where(kept))
    own = logs.groupby(chunk_times.chunks["participant"])
    return ((logs - own.transform("mean")) / own.transform("std")).abs()
