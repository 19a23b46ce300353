"""Exporting codings to a spreadsheet, and importing them from a spreadsheet or a table of judgments."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from analysis.base import Progress, ignore_progress
from analysis.coding.codes import Code, Confirmed
from analysis.coding.from_table import (
    READ_COLUMNS,
    CodedRow,
    commonest_codes,
    has_codings,
    in_row,
    read_rows,
    with_usual_headers,
)
from analysis.coding.sheet import sheet_of
from analysis.coding.suggesting import Suggester
from analysis.coding.tally import Tally
from analysis.columns import require
from analysis.errors import FlorpError, fault_message, faulty_rows
from analysis.formats.tables import parse_table
from analysis.formats.writers import frame_to_csv, without_guard
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.prose import counted
from analysis.sources import SOURCES
from experiments.models.coding import Coding, How
from experiments.models.study import Study
from experiments.operations.coding.confirming import locked_with_tally, store, stored_codings
from experiments.operations.judgments.typed_answers import tally_of, typed_in
from experiments.operations.study_lock_and_log import log_change

MOST_BYTES = 100_000_000
MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class ImportedCodings:
    imported: int
    accepted: int
    """Suggestions that the file left as they were."""
    changed: int
    """Of those imported, how many replaced another coding."""
    unchanged: int
    warnings: list[str]

    def __str__(self) -> str:
        changed = f", of which {self.changed:,} changed an earlier one" if self.changed else ""
        accepted = f", and accepted {counted(self.accepted, 'suggestion')} left unedited"
        return f"Imported {counted(self.imported, 'coding')}{changed}{accepted if self.accepted else ''}."


def codings_csv(
    study: Study, *, sources: Collection[str] = (), by: str = "", progress: Progress = ignore_progress
) -> bytes:
    tally = tally_of(study, sources)
    confirmed = {
        row.answer: Confirmed(row.code, row.how, row.by, f"{row.at:%Y-%m-%dT%H:%M:%SZ}", row.revision)
        for row in study.codings.all()
    }
    sheet = sheet_of(tally, Suggester(tally).suggest_all(list(tally.counts), progress), confirmed)
    log_change(study, "Exported the codings.", by)
    return frame_to_csv(sheet)


def import_codings(
    study: Study,
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    by: str = "",
) -> ImportedCodings:
    """Store all of the file or none of it. A row whose four columns are empty changes nothing."""
    table = parse_table(
        content,
        name,
        expected=READ_COLUMNS,
        encoding=encoding,
        sheet=sheet,
        max_rows=MOST_ROWS,
        max_bytes=MOST_BYTES,
    )
    table = with_usual_headers(table)
    try:
        require(table, "response", "response_lemma")
    except FlorpError as error:
        raise FlorpError(error.message.within("{name}: {message}", name=name)) from None
    rows, faults = read_rows(table)
    with locked_with_tally(study, SOURCES) as tally:
        by_answer, strays = _by_answer(rows, tally, faults)
        stored = stored_codings(study, by_answer)
        # An unedited suggestion does not replace a coding.
        new = {
            answer: row
            for answer, row in by_answer.items()
            if answer not in stored or not (row.is_as_suggested or row.code == stored[answer].code)
        }
        faults += [
            _overtaken(row, stored[key]) for key, row in new.items() if _is_stale(row, stored.get(key), by)
        ]
        _refuse(name, faults)
        if not by_answer:
            raise FlorpError(
                "{name} holds no coding of any answer that this study has.", code="no_codings", name=name
            )
        accepted, changed = sum(row.is_as_suggested for row in new.values()), len(new.keys() & stored.keys())
        warnings = table.attrs["warnings"] + [
            f"Passed over {counted(len(strays), 'row')} whose response nobody in this study gave. "
            f"The first is row {row.number} ('{row.answer:.40}')."
            for row in strays[:1]
        ]
        outcome = ImportedCodings(len(new) - accepted, accepted, changed, len(by_answer) - len(new), warnings)
        if new:
            hows = {key: How.ACCEPTED if row.is_as_suggested else How.IMPORTED for key, row in new.items()}
            store(study, {key: (row.code, hows[key]) for key, row in new.items()}, stored, by)
            log_change(study, str(outcome), by)
    return outcome


def _by_answer(
    rows: Sequence[CodedRow], tally: Tally, faults: list[Message]
) -> tuple[dict[str, CodedRow], list[CodedRow]]:
    """Return the rows by the study's answers, and the rows that match no answer."""
    found, strays = dict[str, CodedRow](), []
    for row in rows:
        answers = [each for each in {row.answer, without_guard(row.answer)} if each in tally.counts]
        if not answers:
            strays.append(row)
        for answer in answers:
            code = row.code._replace(corrected=answer) if row.code.corrected == row.answer else row.code
            if (first := found.setdefault(answer, row._replace(code=code))).code != code:
                template = "row {other} codes this answer differently. Keep one of them"
                fault = fault_message(template, code="coded_twice", other=first.number)
                faults.append(in_row(fault, row.number, answer))
    return found, strays


def _is_stale(row: CodedRow, stored: Coding | None, by: str) -> bool:
    """Whether the answer was coded after the file was made, other than by this person's own import."""
    if stored is None or row.revision is None or row.revision >= stored.revision:
        return False
    return stored.how == How.CONFIRMED or stored.by != by


def _overtaken(row: CodedRow, stored: Coding) -> Message:
    template = (
        "{by} has coded this differently since the file was made. Delete the row to keep that, or empty its "
        "'revision' to replace it"
    )
    fault = fault_message(template, code="coded_since", by=stored.by or "someone")
    return in_row(fault, row.number, row.answer)


def _refuse(name: str, faults: Sequence[Message]) -> None:
    if faults:
        raise faulty_rows(
            [fault.within("{name}, {message}", name=name) for fault in faults], "Nothing was imported."
        )


def codes_in_judgments(study: Study, table: pd.DataFrame, name: str) -> tuple[dict[str, Code], list[str]]:
    """Return the codings in a table of judgments, if the study has typed answers, and any warnings."""
    if not (has_codings(table) and "response" in table.columns and typed_in(study)):
        return {}, []
    rows, faults = read_rows(table[table["response"].str.strip() != ""])
    _refuse(name, faults)
    return commonest_codes(rows)


def add_missing_codings(study: Study, codes: Mapping[str, Code], name: str) -> list[str]:
    """Add an imported file's codings where the study has none, and return notes. Lock the study first."""
    if not codes:
        return []
    given, stored = tally_of(study, SOURCES).counts, stored_codings(study, codes)
    new = {key: (code, How.IMPORTED) for key, code in codes.items() if key in given and key not in stored}
    notes = []
    if new:
        store(study, new, stored, "")
        log_change(study, f"Imported {counted(len(new), 'coding')} with the judgments.")
    if differing := sum(key in stored and stored[key].code != code for key, code in codes.items()):
        notes.append(
            f"Kept {counted(differing, 'coding')} that {name} gives differently. To replace them: "
            f"florp code {study.slug} --import {name}"
        )
    return notes
