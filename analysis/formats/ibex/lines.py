"""The container that Ibex and PCIbex share: rows of cells, whose names come from comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault, in_file
from analysis.messages import Message

Names = tuple[str, ...]

# Time received, hash, controller, item, element, type and group. Servers word them differently.
LEADING = 7
PENN = "PennController"
EVENT = ("PennElementType", "PennElementName", "Parameter", "Value", "EventTime")
SENTENCE = ("Sentence",)
FIELD = ("Field name", "Field value")
QUESTION = ("Question", "Answer", "Correct", "Time taken to answer")
WORD = ("Word number", "Word", "Reading time", "Newline?", "Sentence")
# For rows whose comments have been stripped out.
STANDARD: dict[str, tuple[Names, ...]] = {
    "Form": (FIELD,),
    "Question": (QUESTION,),
    "FlashSentence": (SENTENCE,),
    "DashedSentence": (SENTENCE, WORD),
    "AcceptabilityJudgment": (SENTENCE, QUESTION),
    "DashedAcceptabilityJudgment": (SENTENCE, QUESTION, WORD),
    PENN: ((*EVENT, "Comments"),),
}
WARNINGS_OF_A_KIND = 10

SHORT_ROW = Message("this row has fewer columns than its comments name, and was left out.", code="short_row")
STRAY_LINE = Message("this is neither a comment nor a row of results, and was left out.", code="stray_line")
BARE_COMMA = Message(
    "a value in this row holds a comma, so check that its columns line up.", code="bare_comma"
)
EMPTY_SUBMISSION = Message(
    "the last submission has no rows, so check that the file is not cut off here.", code="empty_submission"
)
NO_LAST_LINE_BREAK = Message(
    "the file ends without a line break, so check that this line is not cut off.", code="no_last_line_break"
)

_OPENINGS = ("Columns below this comment", "The lines below this comment")
_BLANK = " \t,;\x1a"
_PADDED = re.compile(r'"?#[^,\t]*?([,;\t])\1*')
_ROW_START = re.compile(r'(?P<quote>"?)\d{9,10}(?P=quote)(?P<delimiter>[,;\t])')
_REWRITTEN_TIME = re.compile(r'"?\d+[.,][\d.,Ee+]+"?[,;\t][0-9a-f]{32}[,;\t]')
_INLINE_OPENING = "...First 7..."
_COLUMN = re.compile(r"(?:Col\. )?(\d{1,4})[.:] (.*?)\.?")
_INLINE_COLUMN = re.compile(r"\[\d+\] (.*?)(?= -- \[\d+\] |$)")
_DESIGN_NUMBER = re.compile(r"Design number was .*= *(\d+)")
_EVENT_TIME = re.compile(r"\d{12,14}(\.\d+)?|Never")
_DURATION = re.compile(r"-?[\d.]*|NULL|None")
# Ibex leaves the percent sign itself alone, so anything else that looks like an escape is text.
_ESCAPE = re.compile(r"%(2C|09|[01][A-F])")


@dataclass(frozen=True, slots=True)
class Line:
    """A row of results. The fields from `received` to `group` are Ibex's seven leading columns."""

    number: int
    submission: int
    """The line at which its submission begins."""
    received: str
    participant: str
    controller: str
    item: str
    element: str
    type: str
    group: str
    design_number: str
    """The Latin square's counter, from the submission's comments."""
    cells: dict[str, str]
    """The columns after the leading seven, by name."""


class Warnings:
    """Warnings by line, with only the first few of each kind spelled out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._counts: Counter[Message] = Counter()
        self._messages: list[str] = []

    def add(self, line: int, message: Message, *, limit: int = WARNINGS_OF_A_KIND) -> None:
        self._counts[message] += 1
        if self._counts[message] <= limit:
            self._messages.append(in_file(self.name, message, line=line))

    def all(self) -> list[str]:
        return self._messages + [
            message.within("{file}, {count:,} lines in all: {message}", file=self.name, count=count)
            for message, count in self._counts.items()
            if count > WARNINGS_OF_A_KIND
        ]


class ColumnNames:
    """The names that the comments so far give to the rows that follow."""

    def __init__(self) -> None:
        self.design_number = ""
        self.turn = 0
        """Where the comments name a repeating group of lines, the index of the line that comes next."""
        self._group: list[dict[int, str]] = []
        self._names: list[Names] = []
        self._last_named = 0

    def read_comment(self, comment: str) -> None:
        if column := _COLUMN.fullmatch(comment):
            self._group = self._group or [{}]
            self._last_named = int(column[1])
            self._group[-1][self._last_named] = column[2]
        elif comment.startswith(_OPENINGS):
            self._group = []
        elif re.fullmatch(r"Line \d+:", comment):
            self._group.append({})
        elif comment.startswith(_INLINE_OPENING):
            self._group = [dict(enumerate(_INLINE_COLUMN.findall(comment), LEADING + 1))]
            self._last_named = LEADING + len(self._group[0])
        else:
            if design := _DESIGN_NUMBER.match(comment):
                self.design_number = design[1]
            return
        self._names, self.turn = [], 0

    def names_for(self, controller: str, cells: list[str]) -> Names | None:
        """The names for the next row's cells after the leading ones."""
        if not self._group:
            return _standard_names(controller, len(cells))
        self._names = self._names or self._group_names(len(cells))
        # A line that is missing from a group must not shift the names of all that follow.
        due = [(self.turn + step) % len(self._names) for step in range(len(self._names))]
        turn = next((turn for turn in due if _could_have_names(self._names[turn], cells)), self.turn)
        self.turn = (turn + 1) % len(self._names)
        return self._names[turn]

    def _group_names(self, width: int) -> list[Names]:
        names = [
            tuple(columns.get(n, f"column_{n}") for n in range(LEADING + 1, max(columns, default=0) + 1))
            for columns in self._group
        ]
        if len(names) > 1:
            return names
        # The PCIbex Farm names only the columns that changed, so those further on may be left-overs.
        named = max(self._last_named - LEADING, 1)
        ends = (n for n in range(named, len(names[0]) + 1) if names[0][n - 1] == "Comments")
        return [names[0][: next(ends, max(named, width))]]


def read_lines(text: str, warnings: Warnings) -> Iterator[Line]:
    """Every row of results, in the file's order."""
    lines = [line.rstrip("\r") for line in text.split("\n" if "\n" in text else "\r")]
    last = next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip(_BLANK)), 0)
    delimiter = _spreadsheet_delimiter(lines)
    layout, submission, submission_start, rows_due = ColumnNames(), None, 1, False

    for number, line in enumerate(lines[:last], 1):
        cells = _unpadded(line, delimiter) if delimiter else line.split(",")
        if cells[0].startswith("#"):
            comment = ",".join(cells)[1:].strip()
            layout.read_comment(comment)
            if comment.startswith("Results on"):
                submission, submission_start = None, number
            rows_due = rows_due or comment.startswith((*_OPENINGS, _INLINE_OPENING))
            rows_due = rows_due or bool(_COLUMN.fullmatch(comment))
        elif len(cells) >= LEADING and cells[0].strip().isdecimal():
            if submission not in (None, cells[:2]):
                submission_start = number
            submission, rows_due = cells[:2], False
            names = layout.names_for(cells[2], cells[LEADING:])
            if names is None:
                raise file_fault(
                    warnings.name,
                    "no comment names the columns of this {controller} row. Use the results file as it was "
                    "downloaded, with its lines that start with #.",
                    code="unnamed_columns",
                    line=number,
                    controller=cells[2],
                )
            if delimiter:
                cells += [""] * (LEADING + len(names) - len(cells))
            if len(cells) - LEADING >= len(names):
                yield _line(number, submission_start, cells, names, layout.design_number, warnings)
            elif number == last:
                raise _cut_off(warnings.name, number, submission_start)
            else:
                warnings.add(number, SHORT_ROW)
        elif number == last and cells[0].isdecimal():
            raise _cut_off(warnings.name, number, submission_start)
        elif _REWRITTEN_TIME.match(line):
            raise file_fault(
                warnings.name,
                "a spreadsheet has rewritten the time that starts this row. Use the results file as it "
                "was downloaded.",
                code="rewritten_time",
                line=number,
            )
        elif line.strip(_BLANK):
            warnings.add(number, STRAY_LINE)

    if layout.turn or rows_due:
        raise _cut_off(warnings.name, last, submission_start)
    if submission is None and submission_start > 1:
        # Ibex heads a submission even when it has no rows.
        warnings.add(last, EMPTY_SUBMISSION)
    elif last == len(lines) and ",_Trial_,End," not in lines[-1]:
        warnings.add(last, NO_LAST_LINE_BREAK)


def _could_have_names(names: Names, cells: list[str]) -> bool:
    """Check the times as well as the width, since unescaped commas can make a sentence's row wider."""
    times = (cell for name, cell in zip(names, cells, strict=False) if name in (QUESTION[-1], WORD[2]))
    padded_at_most = len(cells) >= len(names) and not any(cells[len(names) :])
    return padded_at_most and all(_DURATION.fullmatch(cell) for cell in times)


def _cut_off(name: str, line: int, submission_start: int) -> FlorpError:
    return file_fault(
        name,
        "the file is cut off here. Download it again, or delete its unfinished last "
        "submission, from line {submission_start} on.",
        code="file_cut_off",
        line=line,
        submission_start=submission_start,
    )


def _spreadsheet_delimiter(lines: list[str]) -> str | None:
    """The delimiter, if the first line or the first row shows that a spreadsheet saved the file."""
    first_row = next(filter(None, map(_ROW_START.match, lines)), None)
    if first_row and (first_row["quote"] or first_row["delimiter"] != ","):
        return first_row["delimiter"]
    return padding[1] if (padding := _PADDED.fullmatch(lines[0])) else None


def _unpadded(line: str, delimiter: str) -> list[str]:
    """The cells of a line that a spreadsheet has saved, with quotes and as many cells as the longest."""
    cells = next(csv.reader([line.rstrip(delimiter).replace("\r", "")], delimiter=delimiter)) or [""]
    # A spreadsheet that expects semicolons leaves the commas unsplit.
    return delimiter.join(cells).split(",") if "," in cells[0] else cells


def _standard_names(controller: str, width: int) -> Names | None:
    known = STANDARD.get(controller, ())
    if controller == PENN and width > len(known[0]):
        return (*EVENT, *(f"column_{LEADING + n}" for n in range(len(EVENT) + 1, width)), "Comments")
    return next((names for names in known if len(names) == width), known[-1] if known else None)


def _line(
    number: int, submission: int, cells: list[str], names: Names, design_number: str, warnings: Warnings
) -> Line:
    rest = cells[LEADING:]
    if names != FIELD and not any(rest[len(names) :]):
        rest = rest[: len(names)]
    if len(rest) > len(names):
        rest, certain = _rejoin(rest, names)
        if not certain:
            warnings.add(number, BARE_COMMA)
    received, participant, controller, item, element, kind, group = map(_plain, cells[:LEADING])
    leading = received.strip(), participant, controller, item, element, kind, group
    named = dict(zip(_distinct(names), map(_plain, rest), strict=False))
    return Line(number, submission, *leading, design_number, named)


def _rejoin(cells: list[str], names: Names) -> tuple[list[str], bool]:
    """Rejoin a value that unescaped commas have split. Also return whether its column is certain."""

    def join(start: int, count: int) -> list[str]:
        return [*cells[:start], ",".join(cells[start : start + count + 1]), *cells[start + count + 1 :]]

    surplus = len(cells) - len(names)
    if names[: len(EVENT)] == EVENT:
        time = EVENT.index("EventTime")
        shift = next((n for n in range(surplus + 1) if _EVENT_TIME.fullmatch(cells[time + n])), 0)
        typing = cells[EVENT.index("Parameter")] == "TypingEvent"
        cells = join(time - 1, 0 if typing else shift)
        certain = typing or len(cells) == len(names) or len(names) == len(EVENT) + 1
        return join(len(names) - 1, len(cells) - len(names)), certain
    texts = (n for n, name in enumerate(names) if name.startswith(("Question", "Sentence")))
    return join(next(texts, max(len(names) - 1, 0)), surplus), names == FIELD or len(names) == 1


def _plain(cell: str) -> str:
    if "%" in cell:
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return "" if cell.rstrip() == "NULL" else cell


@lru_cache(maxsize=256)
def _distinct(names: Names) -> Names:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return tuple(distinct)
