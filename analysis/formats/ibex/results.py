"""Ibex and PCIbex results files as a tidy table, one judgment a row."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from analysis.fault_locations import file_fault, in_file
from analysis.formats.ibex.controllers import IbexRow, combine, interpret
from analysis.formats.ibex.lines import Line, Warnings, read_lines
from analysis.formats.ibex.penn_controller import is_event, is_marker, penn_judgments
from analysis.formats.text import decode
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.prose import counted

COLUMNS = (
    *("participant", "participation", "trial", "item", "element", "type", "group", "controller", "field"),
    *("parameter", "sentence", "word_number", "word", "prompt", "response", "correct", "rt_ms"),
    *("since_event_ms", "event_time", "button", "newline", "comments", "unselected", "design_number"),
    "address_hash",
)
# The other columns appear only where the file gives them a value.
ALWAYS = {"participant", "participation", "trial", "item", "type", "controller", "response", "rt_ms"}

_COMMENT = re.compile(
    rb"[\r\n]# (Results on .*[\r\n]+\"?# USER AGENT|Design number was|(Columns|The lines) below this comment)"
)
_FIRST_ROW = re.compile(rb"\s*\d{9,10},[0-9a-f]{32},\w+,(\d+|DYNAMIC),(\d+|DYNAMIC),")
_SUBMISSION = re.compile(rb'(?m)^(?="?# Results on )')
ADDRESS = "address_hash"
"""This column appears only if several people share a hash."""
SAME_TIMES = 3
"""Two identical submissions with at least this many response times are one person's, sent twice."""


def is_ibex(content: bytes) -> bool:
    """Whether a file starts as Ibex's results do, whatever it is called."""
    # The text to look for is ASCII, which UTF-16 only pads with zeros.
    head = content[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(_COMMENT.search(b"\n" + head) or _FIRST_ROW.match(head))


def parse_ibex(content: bytes, name: str, *, encoding: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The file's judgments, all text and indexed by line number, and warnings about its lines."""
    warnings = Warnings(name)
    judgments: list[IbexRow] = []
    unanswered: list[IbexRow] = []
    people: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    senders: dict[tuple[Any, ...], str] = {}
    lines = read_lines(_decode(content, name, encoding), warnings)
    for _, submission in groupby(lines, lambda line: line.submission):
        trials = _trials(submission)
        found = [
            (number, judgment)
            for number, trial in enumerate(trials, 1)
            for judgment in _judgments(trial, warnings)
        ]
        first = trials[0][0]
        answers = [(each.line.item, each.tidy.get("response"), each.tidy.get("rt_ms")) for _, each in found]
        has_enough_times = sum(bool(time) for *_, time in answers) >= SAME_TIMES
        sent = (first.participant, *answers) if has_enough_times else (first.submission,)
        if sent not in senders:
            senders[sent] = _numbered(first.participant, people)
        participation = _numbered(f"{first.received}-{first.participant}", seen)
        for number, judgment in found:
            judgment.tidy |= {
                "participant": senders[sent],
                "participation": participation,
                "trial": str(number),
            }
            (judgments if judgment.is_answer or not is_event(judgment.line) else unanswered).append(judgment)
    judgments += _with_unique_logs(unanswered, judgments, warnings)
    if not judgments:
        raise file_fault(
            name,
            "this file holds no answers. Use the file called {key results}, not {key raw_results}. "
            "In PCIbex, an answer is saved only if its element has .log().",
            code="no_answers",
        )
    judgments.sort(key=lambda judgment: judgment.line.number)
    notes = []
    if shared := sum(count > 1 for count in people.values()):
        for judgment in judgments:
            judgment.tidy[ADDRESS] = judgment.line.participant
        notes.append(
            Message(
                "{addresses} sent several submissions, as people on one network do. Each counts as a person, "
                "with -2, -3 and so on after the hash. If they are one person's, name '{column}' as the "
                "participant.",
                code="shared_address",
                addresses=counted(shared, "address", "addresses"),
                column=ADDRESS,
            )
        )
    table, renamed = _table(judgments)
    return table, [
        *(in_file(name, note) for note in notes),
        *warnings.all(),
        *(in_file(name, note) for note in renamed),
    ]


def _decode(content: bytes, name: str, encoding: str | None) -> str:
    """Ibex appends each submission in the encoding that its browser sent."""
    texts, line = [], 1
    for submission in _SUBMISSION.split(content):
        texts.append(decode(submission, name, encoding, first_line=line))
        line += submission.count(b"\n")
    return "".join(texts)


def _numbered(name: str, seen: Counter[str]) -> str:
    seen[name] += 1
    return name if seen[name] == 1 else f"{name}-{seen[name]}"


def _judgments(trial: list[Line], warnings: Warnings) -> list[IbexRow]:
    if is_event(trial[0]):
        return penn_judgments(trial, warnings)
    return combine((interpret(line, line.cells) for line in trial), warnings)


def _trials(submission: Iterable[Line]) -> list[list[Line]]:
    """The lines of each showing of an item, in the order in which the showings began."""
    trials: list[list[Line]] = []
    showings: dict[tuple[str, ...], list[list[Line]]] = defaultdict(list)
    for line in submission:
        if is_event(line):
            own = showings[line.item, line.element, line.type]
            trial = _trial_of_event(line, own, trials[-1:])
        else:
            own, trial = [], trials[-1] if trials and _continues(trials[-1][-1], line) else None
        if trial is None:
            trials.append(trial := [])
            own.append(trial)
        trial.append(line)
    return trials


def _continues(last: Line, line: Line) -> bool:
    # Items that were inserted at run time all have one number, so each ends with its answer.
    is_answered = last.item == "DYNAMIC" and "Answer" in last.cells
    return (last.item, last.type) == (line.item, line.type) and not (is_event(last) or is_answered)


def _trial_of_event(line: Line, showings: list[list[Line]], latest: list[list[Line]]) -> list[Line] | None:
    """The trial that an event belongs to, or None for a new one. Two trials' events mix where times tie."""

    def has(trial: list[Line], marker: str) -> bool:
        return any(is_marker(each, marker) for each in trial)

    if not showings:
        return None
    if is_marker(line, "End"):
        return next((trial for trial in showings[-2:] if not has(trial, "End")), showings[-1])
    if showings[-1] is latest[0]:
        return None if is_marker(line, "Start") and has(showings[-1], "Start") else showings[-1]
    is_started = has(showings[-1], "Start")
    return showings[-1] if is_started and not is_marker(line, "Start") else None


def _with_unique_logs(unanswered: list[IbexRow], answers: list[IbexRow], warnings: Warnings) -> list[IbexRow]:
    """The trials without an answer that are still data: some authors log answers only as columns."""
    answered_types = {answer.line.type for answer in answers}
    known = {(answer.line.participant, *cell) for answer in answers for cell in answer.logged.items()}
    with_new_logs = defaultdict(list)
    for trial in unanswered:
        if any(
            cell and (trial.line.participant, name, cell) not in known for name, cell in trial.logged.items()
        ):
            with_new_logs[trial.line.type].append(trial)
    kept = [trial for trial in unanswered if trial.line.type in with_new_logs.keys() - answered_types]
    kept += [trial for kind in with_new_logs.keys() & answered_types for trial in with_new_logs[kind]]
    for trial in kept:
        warnings.add(
            trial.line.number,
            Message(
                "a trial of type '{type}' logs columns but no answer, so its {key response} is empty.",
                code="trial_without_answer",
                type=trial.line.type,
            ),
            limit=1,
        )
    return kept


def _table(judgments: list[IbexRow]) -> tuple[pd.DataFrame, list[Message]]:
    index = pd.Index([judgment.line.number for judgment in judgments])
    leading = ("participant", "item", "element", "type", "group", "controller", "design_number")
    rows = [{name: getattr(each.line, name) for name in leading} | each.tidy for each in judgments]
    table = pd.DataFrame(rows, index=index, columns=COLUMNS, dtype="str").fillna("")
    table = table[[name for name in COLUMNS if name in ALWAYS or (table[name] != "").any()]]
    logged = pd.DataFrame([each.logged for each in judgments], index=index, dtype="str").fillna("")
    renamed = {}
    for name in logged.columns.intersection(table.columns):
        renamed[name] = f"logged_{name}"
        while renamed[name] in logged.columns:
            renamed[name] += "_"
    notes = [
        Message(
            "the logged column '{name}' is called '{new}' here, because '{name}' holds what Ibex recorded.",
            code="column_renamed",
            severity="note",
            name=name,
            new=new,
        )
        for name, new in renamed.items()
    ]
    return pd.concat([table, logged.rename(columns=renamed)], axis=1), notes
