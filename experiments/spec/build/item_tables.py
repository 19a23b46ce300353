"""Reading a block's tables into stimuli."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.columns import fold, match_headers
from analysis.errors import MOST_FAULTS, FlorpError, faulty_rows, suggestion
from analysis.fault_locations import in_file
from analysis.formats.grid import too_many_rows
from analysis.formats.tables import parse_table
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.prose import some
from experiments.lists.generate import MAX_ROWS, generate_items
from experiments.lists.settings import Generate
from experiments.lists.table_file import TableFile
from experiments.spec.build.drawing import Decks
from experiments.spec.build.regions import alignments
from experiments.spec.build.reshaping import ROWS_COMPARED, condition_columns, lengthen
from experiments.spec.build.row_checks import RowChecker, refuse_undeclared_markup
from experiments.spec.build.stimuli import ACCEPT, FEEDBACK, Stimulus
from experiments.spec.files.folder import STUDY_FILE, StudyFolder
from experiments.spec.files.sheets import with_sheet
from experiments.spec.schema.blocks import OneTaskBlock, TaskBlock
from experiments.spec.schema.columns import RESERVED
from experiments.task_types.base import MAX_FILE_BYTES, BadItem, File, TaskType
from experiments.task_types.capabilities import DesignHelp, OwnFiles


@dataclass(frozen=True)
class ItemTable:
    """One table of a block. `label` names it in messages, and only generated items have `word_columns`."""

    label: str
    frame: pd.DataFrame
    stimuli: list[Stimulus]
    word_columns: Sequence[str]
    warnings: Sequence[str]


def wanted_columns(block: TaskBlock, kind: str) -> tuple[list[str], list[str]]:
    """Return the columns that a table of this kind must have, and all the columns to look for."""
    for_items = [*block.item_columns(), *block.lists.columns()]
    for_checks = [ACCEPT] if isinstance(block, OneTaskBlock) else []
    required = block.columns() + {"target": for_items, "check": for_checks}.get(kind, [])
    accepts = [ACCEPT, *(f"{ACCEPT}_{each.name}" for each in block.askings if each.name)]
    defaults = ["item", *{"practice": [*accepts, FEEDBACK], "check": accepts}.get(kind, [])]
    return required, _with_defaults([*required, *for_items, *block.all_columns()], defaults)


def read_items(folder: StudyFolder, block: TaskBlock, kind: str, decks: Decks) -> ItemTable:
    required, expected = wanted_columns(block, kind)
    words: list[str] = []
    if kind == "target" and isinstance(source := block.items, Generate):
        label = f"{folder.label(STUDY_FILE)}: the generated items of block '{block.name}'"
        listed, warnings = _words(folder, block, source)
        frame = generate_items(listed, source)
        words = [column for column in frame.columns if column != "item"]
    else:
        label, frame = _table(folder, block, kind, required, expected)
        warnings = frame.attrs["warnings"]
    frame.attrs = {}
    frame = match_headers(frame, _with_defaults(expected, RESERVED))
    _require(frame, required, label, block, kind)
    # A space around a level or an id is a typo. In any other cell it may be intended.
    for column in frame.columns.intersection(["item", *block.lists.columns()]):
        frame[column] = frame[column].str.strip()
    if taken := [column for column in frame.columns if column in block.draw]:
        raise FlorpError(
            "{file} has a column '{column}', and {key draw} fills one of that name. Rename either.",
            code="drawn_column_taken",
            file=label,
            column=taken[0],
        )
    shown = frame[frame.columns.intersection(block.all_columns())]
    refuse_undeclared_markup(block, label, ("\n".join(cells) for _, cells in shown.items()))
    stimuli = stimuli_of(frame, block, kind)
    warnings = [*warnings, *_check_rows(RowChecker(folder, block, decks), frame, label, block, stimuli)]
    for aligned in alignments(block, stimuli) if kind == "target" else ():
        warnings += _first_few([in_file(label, each) for each in aligned.warnings.values()], label)
    return ItemTable(label, frame, stimuli, words, warnings)


def _check_rows(
    checker: RowChecker, frame: pd.DataFrame, label: str, block: TaskBlock, stimuli: list[Stimulus]
) -> list[str]:
    """Raise the faults of all rows at once, or return their warnings."""
    design = [*filter(None, [_item_column(frame, block)]), *block.lists.all_factors]
    faults, warnings = list[str](), list[str]()
    for row, stimulus in zip(frame.index, stimuli, strict=True):
        try:
            if stimulus.kind == "target" and (empty := [name for name in design if not stimulus.cells[name]]):
                raise BadItem(
                    "'{column}' is empty. Fill it on every row, or move the row to the fillers.",
                    code="empty_cell",
                    column=empty[0],
                )
            checker.check(stimulus, screens := checker.screens(stimulus))
            warnings += [in_file(label, each, row=row) for each in checker.warnings(screens)]
        except FlorpError as fault:
            faults.append(in_file(label, fault, row=row))
    if faults:
        raise faulty_rows(list(dict.fromkeys(faults)))
    return _first_few(warnings, label)


def _first_few(warnings: list[str], label: str) -> list[str]:
    if (more := len(warnings) - MOST_FAULTS) > 0:
        warnings[MOST_FAULTS:] = [
            Message("{file} has {more:,} more such warnings.", code="more_rows", file=label, more=more)
        ]
    return warnings


def _with_defaults(named: Sequence[str], defaults: Sequence[str]) -> list[str]:
    """Add the default column names. Where the study spells one differently, its spelling is kept."""
    taken = set(map(fold, named))
    return list(dict.fromkeys([*named, *(name for name in defaults if name not in taken)]))


def _table(
    folder: StudyFolder, block: TaskBlock, kind: str, required: Sequence[str], expected: Sequence[str]
) -> tuple[str, pd.DataFrame]:
    """Return the table's name for messages, and its rows."""
    source = block.table(kind)
    assert source is not None
    file = table_file(folder, source, kind, required, expected)
    frame = read_source(block.task_type, file, source, expected, block.lists.item)
    if frame.empty:
        raise FlorpError(
            "{file} has no rows below its header. Add the stimuli.", code="no_rows", file=file.name
        )
    return file.name, frame


def table_file(
    folder: StudyFolder, source: TableFile, kind: str, required: Sequence[str], expected: Sequence[str]
) -> File:
    """Return the table's file. For a workbook, also choose the sheet."""
    required = source.wide.columns if source.wide else required
    file = folder.file(source.file, source.encoding, source.sheet)
    return with_sheet(file, kind, required, [*required, *expected])


def read_source(
    task: TaskType | None, file: File, source: TableFile, expected: Sequence[str], item: str | None
) -> pd.DataFrame:
    """Read the table, and reshape it if it is wide."""
    frame = read_rows(task, file, _with_defaults(source.wide.columns, expected) if source.wide else expected)
    frame.attrs.setdefault("warnings", [])
    if source.wide is None:
        return frame
    if len(frame) * len(source.wide.columns) > MAX_ROWS:
        raise too_many_rows(file.name, MAX_ROWS)
    return lengthen(frame, source.wide, file.name, item or "item", expected)


def read_rows(task: TaskType | None, file: File, expected: Sequence[str]) -> pd.DataFrame:
    if task is None or (frame := OwnFiles(task).read_rows(file)) is None:
        limits = {"max_rows": MAX_ROWS, "max_bytes": MAX_FILE_BYTES}
        return parse_table(
            file.content, file.name, expected=expected, encoding=file.encoding, sheet=file.sheet, **limits
        )
    if len(frame) > MAX_ROWS:
        raise FlorpError(
            "{file} has {count:,} items, and the limit is {limit:,}. Split it.",
            code="too_many_rows",
            count=len(frame),
            limit=MAX_ROWS,
            file=file.name,
        )
    return frame


def _require(frame: pd.DataFrame, columns: Sequence[str], label: str, block: TaskBlock, kind: str) -> None:
    if not (missing := [column for column in columns if column not in frame.columns]):
        return
    column, source = missing[0], block.table(kind)
    for asking in block.askings:
        if fault := DesignHelp(asking.task_type).missing_column(column):
            raise FlorpError(in_file(label, fault))
    code, hint = "no_such_column", suggestion(column, frame.columns)
    if column in block.lists.between_participants:
        hint = f"A factor between participants is a column, with each group's own rows. {hint}"
    versions = condition_columns(frame.head(ROWS_COMPARED).to_dict("list"), without=columns)
    if versions and kind == "target" and column in block.columns() and source and not source.wide:
        # JSON quotes what YAML would misread.
        names = ", ".join(
            name if name.isidentifier() else json.dumps(name, ensure_ascii=False) for name in versions
        )
        sheet = f", sheet: {source.sheet}" if source.sheet else ""
        code, hint = (
            "wide_table",
            Message(
                "{hint} If each of those is a condition, write {key items:{items}}.",
                code="wide_table",
                hint=f"Its sentences are in {some(map(repr, versions))}.",
                items=f"{{file: {source.file}{sheet}, wide: {{columns: [{names}], into: {column}}}}}",
            ),
        )
    raise FlorpError(
        "{file} has no column '{column}', which block '{block}' needs. {hint}",
        code=code,
        file=label,
        column=column,
        block=block.name,
        hint=hint,
    )


def _words(folder: StudyFolder, block: TaskBlock, source: Generate) -> tuple[list[str], list[str]]:
    """Return the words to generate items from, and the warnings about their table."""
    if isinstance(source.words, list):
        return list(source.words), []
    column = source.column or "word"
    label, frame = _table(folder, block, "target", [column], [column])
    # Guessing at a lone column would take the first word of a list without a header for the header.
    if column not in frame.columns:
        raise FlorpError(
            "{file} has no column '{column}'. Write '{column}' above the first word, or name your own header "
            "with {key column}.",
            code="no_word_column",
            file=label,
            column=column,
        )
    return [word.strip() for word in frame[column] if word.strip()], frame.attrs["warnings"]


def repeated_fillers(block: TaskBlock, items: ItemTable, fillers: ItemTable) -> Message | None:
    """Report fillers that are also items, as when both are read from one sheet.

    This is a fault if at least half of the fillers are items. Fewer may be intended, and give a warning.
    """
    read = (name for each in block.steps[0] for name in (*each.columns(), *each.optional_columns()))
    columns = list(read if block.columns() else items.frame.columns)

    def shown(stimulus: Stimulus) -> tuple[str, ...]:
        return tuple(stimulus.cells.get(column, "").strip() for column in columns)

    targets = set(map(shown, items.stimuli))
    rows = [
        row for row, each in zip(fillers.frame.index, fillers.stimuli, strict=True) if shown(each) in targets
    ]
    if not rows:
        return None
    message = Message(
        "{count:,} of the {fillers:,} fillers are among the items too ({where}), so people would see them "
        "twice, or see an item in two conditions. Give the fillers a table or a sheet of their own.",
        code="fillers_repeat_items",
        severity="fault" if 2 * len(rows) >= len(fillers.stimuli) else "warning",
        count=len(rows),
        fillers=len(fillers.stimuli),
        where=f"row {rows[0]}" if len(rows) == 1 else f"from row {rows[0]} on",
    )
    return in_file(fillers.label, message)


def _item_column(frame: pd.DataFrame, block: TaskBlock) -> str | None:
    return next((name for name in (block.lists.item, "item") if name in frame.columns), None)


def stimuli_of(frame: pd.DataFrame, block: TaskBlock, kind: str) -> list[Stimulus]:
    item_column, columns, factors = _item_column(frame, block), list(frame.columns), block.lists.all_factors
    stimuli: list[Stimulus] = []
    seen: Counter[str] = Counter()
    for ordinal, values in enumerate(frame.to_numpy(dtype=object).tolist(), start=1):
        cells = dict(zip(columns, values, strict=True))
        item = cells[item_column] if item_column else str(ordinal)
        item = item if kind == "target" else f"{kind}-{item or ordinal}"
        levels = [cells.get(factor, "") for factor in factors]
        condition = "/".join(levels) if all(levels) else ""
        key = ":".join(filter(None, [block.name, item, condition]))
        seen[key] += 1
        key += f"#{seen[key]}" if seen[key] > 1 else ""
        stimuli.append(Stimulus(key, block.name, kind, item, condition, cells))
    return stimuli
