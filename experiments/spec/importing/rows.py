"""Reads one imported row as its share of a step's response, and its judgments."""

import math
from collections.abc import Mapping
from typing import Any

from analysis.design import MAX_POINTS
from analysis.ranges import parse_range
from experiments.spec.build.drawing import drawn_columns
from experiments.spec.build.filling import FilledQuestion
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.importing.chunk_rows import unnamed_question
from experiments.spec.importing.matching import Unmatched
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.columns import PLAYBACK_FAILED, POINTS, RANGE, SHUFFLED, TIMED_OUT, measures_of
from experiments.spec.steps.kinds import NO_RESPONSE, TrialStep, display_name, steps_about
from experiments.task_types.base import BadResponse, Cells, Judgment

MISSING = ("", "NA", "NULL", "NaN", "nan")
Read = tuple[Any, list[Judgment]]


class RowReader:
    def __init__(self, script: Script, stimuli: Mapping[int, Stimulus]) -> None:
        self._script, self._stimuli, self._own = script, stimuli, script.own_columns()
        self._measures = {block.name: measures_of(block) for block in script.task_blocks}
        self._steps: dict[int, list[TrialStep]] = {}

    def read(self, number: int, row: Cells, rt_ms: float | None) -> Read | None:
        """Return None for a row with no response, unless that is an answer too. Raises BadResponse."""
        stimulus, question = self._stimuli[number], row.get("question", "")
        drawn, measures = self._drawn(stimulus, row), self._measured(stimulus, row)
        if drawn or number not in self._steps:
            self._steps[number] = steps_about(self._script, stimulus, drawn)
        question = question or unnamed_question(self._steps[number][0], row)
        step, asked = _find(self._steps[number], question)
        if asked is None:
            read: Read | None = {}, [Judgment(question)]
        elif measures.keys() & {TIMED_OUT.name, PLAYBACK_FAILED.name}:
            unanswered = asked.unanswered(is_wrong=TIMED_OUT.name in measures).with_details(rt_ms=None)
            read, rt_ms = (NO_RESPONSE, [unanswered]), None
        else:
            self._check_scale(stimulus, question, row)
            read = _answer(step, asked, question, row)
        if read is None:
            return None
        response, judgments = read
        if not step.is_single or "rt_ms" in (judgments[0].details or {}):
            measures["rt_ms"] = rt_ms
        if asked and not step.is_single:
            response = {asked.asking.name: response}
        cells = {**drawn, **measures}
        return response, [each.with_details(**cells) for each in judgments] if cells else judgments

    def _drawn(self, stimulus: Stimulus, row: Cells) -> dict[str, str]:
        block = self._script.by_name[stimulus.block]
        names = drawn_columns(self._script.decks.get(block.name, {}))
        names += [SHUFFLED.name] if isinstance(block, TaskBlock) and block.shuffle else []
        drawn = {name: row[name] for name in names if row.get(name, "") not in MISSING}
        if not set(filter(None, drawn.get(SHUFFLED.name, "").split("|"))) <= stimulus.cells.keys():
            raise BadResponse("'shuffled' names a column that the items lack", code="bad_shuffled")
        return drawn

    def _measured(self, stimulus: Stimulus, row: Cells) -> dict[str, Any]:
        measures = {}
        for column in self._measures.get(stimulus.block, ()):
            text = row.get(column.name, "").strip().replace(",", ".")
            if text in MISSING:
                continue
            number = {"true": 1.0, "false": 0.0}.get(text.lower(), _number(text))
            if not 0 <= number < 1e12:
                raise BadResponse("'{column}' is no number", code="no_number", column=column.name)
            if number or column not in (TIMED_OUT, PLAYBACK_FAILED):
                measures[column.name] = int(number) if column.type == "integer" else number
        return measures

    def _check_scale(self, stimulus: Stimulus, question: str, row: Cells) -> None:
        """Refuse a rating on another scale than the study's. Empty `scale_points` mean a short scale."""
        ours = self._script.scale_cells.get((stimulus.block, question), {})
        if POINTS.name in row and POINTS.name not in self._own:
            stated, points = _number(row[POINTS.name]), int(ours.get(POINTS.name, 0))
            if points > MAX_POINTS if math.isnan(stated) else stated != points:
                raise BadResponse(
                    "by 'scale_points', this rating is on another scale than the study's", code="other_scale"
                )
        ends = parse_range(row.get(RANGE.name, "")) if RANGE.name not in self._own else None
        if ends and ends != parse_range(str(ours.get(RANGE.name, ""))):
            raise BadResponse(
                "by 'scale_range', this rating is on another scale than the study's", code="other_scale"
            )


def _find(steps: list[TrialStep], question: str) -> tuple[TrialStep, FilledQuestion | None]:
    """Return the row's step, and its question, which is None for a row that records a display."""
    for step in steps:
        for screen in step.screens:
            if not screen.questions and display_name(screen) == question:
                return step, None
            for asked in screen.questions:
                if question in asked.asking.question_names():
                    return step, asked
    # A task may have questions that it does not declare, and a table from elsewhere names none.
    first = steps[0]
    if first.is_single or (len(first.questions) == 1 and not question and not first.is_questionnaire):
        return first, first.questions[0]
    raise Unmatched(
        "block '{block}' has no question '{question}'",
        code="no_such_question",
        block=first.stimulus.block,
        question=question,
    )


def _answer(step: TrialStep, asked: FilledQuestion, question: str, row: Cells) -> Read | None:
    text = row["response"]
    if not asked.asking.required and not text.strip():
        return text, [asked.unanswered()]
    if step.is_questionnaire and not text.strip():
        raise BadResponse("'{name}' needs an answer", code="no_answer", name=question)
    try:
        return asked.read(question, row)
    except BadResponse as fault:
        if asked.task.scale().elements == "chunks" and row.get("element", "").strip() not in MISSING:
            raise
        if text.strip() in MISSING:
            return None
        raise BadResponse(
            "the response is '{text:.40}', but {fault}", code="bad_response", text=text, fault=fault
        ) from None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def merged(one: Any, other: Any) -> dict[str, Any] | None:
    """Two rows' shares of one response together, or None if they answer the same thing."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return None
    shared = {key: merged(one[key], other[key]) for key in one.keys() & other.keys()}
    return None if None in shared.values() else one | other | shared
