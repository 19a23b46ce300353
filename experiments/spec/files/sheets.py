"""Which sheet of a workbook one of a block's tables is on."""

from collections.abc import Sequence

from analysis.formats.grid import Row, which_sheet
from analysis.formats.tables import sheet_headers
from analysis.name_matching import fold
from experiments.task_types.base import MAX_FILE_BYTES, File

SHEET_NAMES = {
    "target": ("items", "item", "targets", "stimuli", "experimental items"),
    "filler": ("fillers", "filler", "filler items"),
    "check": ("checks", "attention checks", "catch trials"),
    "practice": ("practice", "practice items", "practice trials", "training"),
}


def sheets_of(file: File, expected: Sequence[str] = ()) -> dict[str, Row]:
    return sheet_headers(file.content, file.name, expected, MAX_FILE_BYTES)


def with_sheet(file: File, kind: str, required: Sequence[str], expected: Sequence[str]) -> File:
    """Choose the sheet with the required columns. If several have them, go by the sheets' names."""
    if file.sheet is not None or len(sheets := sheets_of(file, expected)) < 2:
        return file
    needed = set(map(_plain, required))
    fitting = [title for title, header in sheets.items() if needed <= set(map(_plain, header))]
    named = [title for title in fitting or sheets if _plain(title) in SHEET_NAMES[kind]]
    if len(chosen := named or fitting) == 1:
        return file._replace(sheet=chosen[0])
    if fitting and required:
        raise which_sheet(file.name, fitting)
    return file


def _plain(name: str) -> str:
    return fold(name.replace("_", " "))
