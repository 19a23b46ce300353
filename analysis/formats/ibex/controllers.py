"""Judgments from the rows of Ibex's controllers, and of a lab's own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from analysis.formats.ibex.lines import Line, Names, Warnings
from analysis.messages import Message

_NOT_AN_ANSWER = r"(?!.*\b(time|rt|correct|expected|right|number|position|order|options?|possible)\b)"
# For each tidy column, the names that fill it, best first. Names are matched as `_words` gives them.
MEANINGS = {
    "correct": [
        r"(whether|was|is) .*correct|(answer |response )?correct|correctness|accuracy",
    ],
    "rt_ms": [
        r"time taken to answer|reading time|rt|rt ms|(reaction|response|answer) time( ms)?",
        r"reading time .*|time( taken| to|$).*|.*\b(rt|latency|(reaction|response|decision|answer) time)\b.*",
        r"(time |trial )?(elapsed|duration|spent)( time)?( in)?( ms)?|(time )?(in )?(ms|msec|milliseconds)",
    ],
    "response": [
        r"answer|field value",
        r"response",
        _NOT_AN_ANSWER + r".*\b(answers?|responses?)\b.*",
        _NOT_AN_ANSWER + r".*\b(rating|judge?ment|choice|chosen|selection|selected)\b.*",
        r"((slider|scale) )?value|slider( position)?|key( code| pressed)?|pressed key",
        _NOT_AN_ANSWER + r".*\b(estimate|guess|completion|continuation|typed|entered|input|reply)\b.*",
    ],
    "field": [r"field name"],
    "prompt": [r"question"],
    "sentence": [r"sentence( md5)?"],
    "word_number": [r"word number"],
    "word": [r"word"],
    "newline": [r"newline"],
}
IN_SECONDS = re.compile(r"\(s\)|(\b|_)sec(ond)?s?\b", re.IGNORECASE)
RIGHT_OR_WRONG = {"yes": "1", "true": "1", "no": "0", "false": "0"}
# What Python and JavaScript print for a time that was never taken, as for the rest of a failed maze.
NO_TIME = ("None", "null", "undefined", "NaN")


@dataclass(slots=True)
class IbexRow:
    line: Line
    tidy: dict[str, str]
    """The columns whose names Florp chooses."""
    logged: dict[str, str] = field(default_factory=dict)
    """The columns whose names the experiment's author chose."""

    @property
    def is_answer(self) -> bool:
        return "response" in self.tidy or "rt_ms" in self.tidy


def interpret(line: Line, cells: dict[str, str]) -> IbexRow:
    """Sort a controller's cells into those with a known meaning and the rest."""
    meanings = _meanings(tuple(cells))
    tidy = {meanings[name]: cell for name, cell in cells.items() if name in meanings}
    if "correct" in tidy:
        tidy["correct"] = RIGHT_OR_WRONG.get(tidy["correct"].lower(), tidy["correct"])
    if "rt_ms" in tidy:
        tidy["rt_ms"] = "" if (time := tidy["rt_ms"].strip()) in NO_TIME else time
    return IbexRow(line, tidy, {name: cell for name, cell in cells.items() if name not in meanings})


def combine(rows: Iterable[IbexRow], warnings: Warnings) -> list[IbexRow]:
    """One item's judgments: a row that only says what was shown joins the answers that follow it."""
    judgments: list[IbexRow] = []
    sentence, shown, unrated = "", list[IbexRow](), None
    for row in rows:
        sentence = row.tidy.get("sentence", sentence)
        unrated = row.line if row.line.controller.endswith("Judgment") and not row.is_answer else None
        if row.tidy.get("field") == "_REACTION_TIME_":
            for earlier in judgments:
                if "field" in earlier.tidy and not earlier.tidy.get("rt_ms"):
                    earlier.tidy["rt_ms"] = row.tidy.get("response", "")
        elif row.is_answer:
            if not row.tidy.keys() & {"response", "word"}:
                _find_response(row, warnings)
            if len(shown) == 1 and shown[0].line.element == row.line.element:
                stimulus = shown.pop()
                row.tidy, row.logged = stimulus.tidy | row.tidy, _merge_logged(stimulus.logged, row.logged)
            row.tidy["sentence"] = sentence
            judgments += [*_unanswered(shown, warnings), row]
            shown = []
        elif row.logged or row.tidy.keys() - {"sentence", "controller"}:
            shown.append(row)
    if unrated:
        text = "this sentence has no answer, so check that the file is not cut off here."
        warnings.add(unrated.number, Message(text, code="unanswered_sentence"))
    return judgments + _unanswered(shown, warnings)


def _find_response(row: IbexRow, warnings: Warnings) -> None:
    """A timed row must hold an answer. If only one column has no known meaning, use it as the response."""
    if len(row.logged) == 1:
        name, row.tidy["response"] = row.logged.popitem()
        message = Message(
            "no column of {controller} is named like an answer, so '{name}' is `response`.",
            code="answer_column_guessed",
            controller=row.line.controller,
            name=name,
        )
        warnings.add(row.line.number, message, limit=1)
    elif row.logged:
        _unanswered([row], warnings)


def _merge_logged(shown: dict[str, str], answered: dict[str, str]) -> dict[str, str]:
    clashing = {name for name in shown if answered.get(name, shown[name]) != shown[name]}
    return shown | {f"{name}_2" if name in clashing else name: cell for name, cell in answered.items()}


def _unanswered(rows: list[IbexRow], warnings: Warnings) -> list[IbexRow]:
    for row in rows:
        warnings.add(
            row.line.number,
            Message(
                "none of the columns of {controller} ({columns}) is named like an answer, so {key "
                "response} is empty. They are kept under their own names.",
                code="no_answer_column",
                controller=row.line.controller,
                columns=", ".join(row.line.cells),
            ),
            limit=1,
        )
    return rows


@lru_cache(maxsize=256)
def _meanings(names: Names) -> dict[str, str]:
    words = {name: _words(name) for name in names}
    meanings: dict[str, str] = {}
    for meaning, patterns in MEANINGS.items():
        fitting = (
            name
            for pattern in patterns
            for name in names
            if name not in meanings and re.fullmatch(pattern, words[name])
            if meaning != "rt_ms" or not IN_SECONDS.search(name)
        )
        if name := next(fitting, None):
            meanings[name] = meaning
    return meanings


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*\)", "", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
