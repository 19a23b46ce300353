"""Imported rows that each have the time of one chunk, as from Ibex's DashedSentence and Maze."""

import re

import pandas as pd

from experiments.spec.build.script import Script
from experiments.spec.importing.matching import IBEX_NUMBER
from experiments.spec.steps.kinds import TrialStep
from experiments.task_types.base import Cells

IBEX_SIDE = re.compile(r"word.on", re.IGNORECASE)
IBEX_TOTAL = re.compile(r"total.time", re.IGNORECASE)


def chunk_questions(script: Script) -> list[str]:
    return [each.name for block in script.task_blocks for each in block.chunked_askings]


def with_chunk_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Give the table a `response`, which reading lacks, and put Ibex's words under Florp's names."""
    table = table if "response" in table else table.assign(response="")
    if not {IBEX_NUMBER, "word_number", "rt_ms", "controller"} <= set(table.columns):
        return table
    numbers = pd.to_numeric(table["word_number"], errors="coerce")
    # Ibex's maze counts from 0.
    numbers += numbers.groupby(table["controller"]).transform("min") == 0
    is_word = numbers % 1 == 0
    own = {"element": numbers[is_word].map("{:.0f}".format).reindex(table.index).fillna("")}
    own |= {"element_text": table["word"]} if "word" in table else {}
    for name in map(str, table.columns):
        if IBEX_TOTAL.match(name):
            own["rt_correct_ms"] = table[name]
        elif IBEX_SIDE.match(name) and "correct" in table:
            places = {"01": "1", "00": "2", "11": "2", "10": "1"}
            own["response_position"] = (table[name] + table["correct"]).map(places).fillna("")
    # It also lists the words after an error, which nobody saw.
    return table.assign(**own)[~is_word | (table["rt_ms"] != "")]


def unnamed_question(step: TrialStep, row: Cells) -> str:
    """For a row that names no question: the reading task if it has an `element`, else the other question."""
    is_read = [each.task.scale().elements == "chunks" for each in step.questions]
    if "question" in row or not any(is_read):
        return ""
    is_chunk = bool(row.get("element", "").strip())
    names = [each.asking.name for each, own in zip(step.questions, is_read, strict=True) if own == is_chunk]
    return names[0] if len(names) == 1 else ""
