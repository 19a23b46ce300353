"""Simulated studies whose trials have several screens, as judgments tables with their designs."""

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.design import QuestionDesign, Scale, StudyDesign
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis

COLUMNS = """participant participation source status version list block position kind stimulus item condition
order question response option correct rt_ms away_ms excluded exclusion_reason element element_text region
timed_out playback_failed input_events pasted_characters scale_points scale_range times_shown""".split()  # noqa: SIM905
LABELS = ("very bad", "bad", "neither", "good", "very good")
TICKED = {"speaker": (0.8, 0.4), "hearer": (0.2, 0.6), "neither of them": (0.1, 0.1)}
"""The true share of each option, in the conditions a and b."""
SCALES = {
    "read": Scale("nominal", elements="chunks"),
    "prime": Scale("nominal"),
    "sure": Scale("interval", bounds=(0, 100)),
    "rate": Scale("ordinal", categories=tuple("12345"), labels=LABELS),
    "long": Scale("ordinal", categories=tuple("1234567")),
    "who": Scale("nominal", categories=("0", "1"), elements="options"),
    "word": Scale("nominal", "option", ("word", "nonword"), scored=True),
    "next": Scale("nominal", typed=True, scored=True),
    "why": Scale("nominal"),
}


def answer(question, item, b, random):
    """The rows of one answer. `b` is 1 in the second condition."""
    time = {"rt_ms": round(2000 * random.lognormal(0, 0.2))}
    if question == "read":
        return [
            {"element": n, "element_text": f"w{n}", "region": "verb" if n == 2 else None}
            | {"rt_ms": round(300 * random.lognormal(0, 0.1))}
            for n in (1, 2, 3)
        ]
    if question == "who":
        return [
            {"element": n, "element_text": text, "response": int(random.random() < shares[b])} | time
            for n, (text, shares) in enumerate(TICKED.items(), 1)
        ]
    if question == "sure":
        value = np.clip(round(3 + b + item % 4 + random.normal()), 1, 9)
        return [{"response": value, "scale_range": "0..100"} | time]
    if question in ("rate", "long"):
        value = np.clip(round(1.5 + b + item % 3 + random.normal(0, 0.7)), 1, 5)
        return [{"response": value, "scale_points": len(SCALES[question].categories)} | time]
    if question == "word":
        right = int(random.random() < 0.85)
        said = {"response": ["nonword", "word"][right], "option": 2 - right, "correct": right}
        return [said | {"timed_out": 0, "rt_ms": round(600 * random.lognormal(0.1 * b, 0.1))}]
    if question in ("next", "why"):
        word = random.choice([f"dog{item}", f"Dog{item}.", f"cat{item}", "emu"], p=[0.4, 0.2, 0.3, 0.1])
        text = word if question == "next" else f"a secret reason for {word}" + " indeed" * random.integers(9)
        marks = {"correct": int(word.lower().startswith("dog"))} if question == "next" else {}
        return [{"response": text, "input_events": len(text), "pasted_characters": 0} | marks | time]
    return [{}]


def simulate(*questions, people=12, items=8, block="main", unnamed=False):
    random, rows = np.random.default_rng(3), []
    for person in range(1, people + 1):
        who = {"participant": f"p{person}", "participation": person, "list": person % 2 + 1, "block": block}
        who |= {"source": "human", "status": "completed", "version": 1, "excluded": 0, "kind": "target"}
        for item in range(items):
            level = "ab"[b := (item + person) % 2]
            trial = {"position": item + 1 + 100 * (block != "main"), "stimulus": f"{block}:{item}:{level}"}
            trial |= {"item": item, "condition": level, "order": level, "away_ms": 0, "times_shown": 1}
            for question in questions:
                name = {"question": None if unnamed else question}
                rows += [who | trial | name | row for row in answer(question, item, b, random)]
    table = pd.DataFrame([[row.get(name) for name in COLUMNS] for row in rows], columns=COLUMNS, dtype=object)
    table = table.astype("str")
    table.attrs["questions"] = [
        QuestionDesign(block, "" if unnamed else each, SCALES[each], ("order",)) for each in questions
    ]
    return table


def study_of(*tables):
    lists = pd.concat(tables)[["list", "block", "kind", "stimulus", "item", "condition", "order"]]
    questions = tuple(each for table in tables for each in table.attrs["questions"])
    return StudyDesign("screens", "Screens", questions, lists.drop_duplicates(), 6, 2)


def analyse(name, *tables, is_study=False, where=None, **settings):
    context = Context(study=study_of(*tables) if is_study else None)
    table = pd.concat(tables, ignore_index=True)
    return run_analysis(name, table, settings, selection=Selection(where or {}), context=context)


def miss(table, rows):
    table.loc[rows, ["response", "option", "rt_ms"]] = None
    table.loc[rows, ["timed_out", "correct"]] = ["1", "0"]


def codes(result):
    return [each.code for each in result.warnings]
