"""Ibex and PCIbex results files as a tidy table, one judgment a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from analysis.errors import FlorpError
from analysis.formats.ibex_controllers import Judgment, combine, interpret
from analysis.formats.ibex_lines import Line, Warnings, read_lines
from analysis.formats.ibex_penn import is_event, is_marker, penn_judgments
from analysis.formats.text import decode

COLUMNS = (
    *("participant", "participation", "trial", "item", "element", "type", "group", "controller", "field"),
    *("parameter", "sentence", "word_number", "word", "prompt", "response", "correct", "rt_ms"),
    *("since_event_ms", "event_time", "button", "newline", "comments", "design_number"),
)
# The other columns appear only where the file gives them a value.
ALWAYS = {"participant", "participation", "trial", "item", "type", "controller", "response", "rt_ms"}

_COMMENT = re.compile(
    rb"[\r\n]# (Results on .*[\r\n]+\"?# USER AGENT|Design number was|(Columns|The lines) below this comment)"
)
_FIRST_ROW = re.compile(rb"\s*\d{9,10},[0-9a-f]{32},\w+,(\d+|DYNAMIC),(\d+|DYNAMIC),")
_HALF_A_LETTER = re.compile(rb"([\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")


def is_ibex(content: bytes) -> bool:
    """Whether a file starts as Ibex's results do, whatever it is called."""
    # The telltale text is ASCII, which UTF-16 only pads with zeros.
    head = content[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(_COMMENT.search(b"\n" + head) or _FIRST_ROW.match(head))


def parse_ibex(content: bytes, name: str, *, encoding: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The file's judgments, all text and indexed by line number, and warnings about its lines."""
    warnings = Warnings(name)
    if not encoding:
        # Ibex writes UTF-8, and a cut inside the last letter must not make the rest look like Windows-1252.
        content = content[:-3] + _HALF_A_LETTER.sub(b"", content[-3:])
    judgments: list[Judgment] = []
    silent: list[Judgment] = []
    trials: Counter[str] = Counter()
    for lines in _trials(read_lines(decode(content, name, encoding), warnings)):
        if is_event(lines[0]):
            found = penn_judgments(lines, warnings)
        else:
            found = combine((interpret(line, line.cells) for line in lines), warnings)
        participation = f"{lines[0].received}-{lines[0].participant}"
        trials[participation] += 1
        for judgment in found:
            judgment.tidy |= {"participation": participation, "trial": str(trials[participation])}
            (judgments if judgment.is_answer or not is_event(lines[0]) else silent).append(judgment)
    judgments += _with_unique_logs(silent, judgments, warnings)
    if not judgments:
        raise FlorpError(
            f"{name}: this file holds no answers. Use the file called `results`, not `raw_results`. "
            "In PCIbex, an answer is saved only if its element has .log()."
        )
    judgments.sort(key=lambda judgment: judgment.line.number)
    table, notes = _table(judgments)
    return table, warnings.all() + [f"{name}: {note}" for note in notes]


def _trials(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The runs of lines that come from one showing of one item."""
    trial: list[Line] = []
    current, started = None, False
    for line in lines:
        key = (line.received, line.participant, line.item, line.type, is_event(line))
        starts = is_marker(line, "Start")
        # Items that were inserted at run time all have one number, so each ends with its answer.
        answered = bool(trial) and trial[-1].item == "DYNAMIC" and "Answer" in trial[-1].cells
        if trial and (key != current or (starts and started) or answered):
            yield trial
            trial, started = [], False
        trial.append(line)
        current, started = key, started or starts
    if trial:
        yield trial


def _with_unique_logs(silent: list[Judgment], answers: list[Judgment], warnings: Warnings) -> list[Judgment]:
    """The trials without an answer that are still data: some authors log answers only as columns."""
    answered_types = {answer.line.type for answer in answers}
    known = {(answer.line.participant, *cell) for answer in answers for cell in answer.logged.items()}
    telling = defaultdict(list)
    for trial in silent:
        if any(
            cell and (trial.line.participant, name, cell) not in known for name, cell in trial.logged.items()
        ):
            telling[trial.line.type].append(trial)
    kept = [trial for trial in silent if trial.line.type in telling.keys() - answered_types]
    kept += [trial for kind in telling.keys() & answered_types for trial in telling[kind]]
    for trial in kept:
        warnings.add(
            trial.line.number,
            f"a trial of type '{trial.line.type}' logs columns but no answer, so its `response` is empty.",
            limit=1,
        )
    return kept


def _table(judgments: list[Judgment]) -> tuple[pd.DataFrame, list[str]]:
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
        f"the logged column '{name}' is called '{new}' here, because '{name}' holds what Ibex recorded."
        for name, new in renamed.items()
    ]
    return pd.concat([table, logged.rename(columns=renamed)], axis=1), notes
