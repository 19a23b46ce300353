"""Reading a block's tables into stimuli."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.columns import fold, match_headers
from analysis.errors import MOST_FAULTS, FlorpError, faulty_rows, suggestion
from analysis.formats.tables import parse_table
from experiments.lists.generate import generate_items
from experiments.lists.settings import Generate
from experiments.spec.blocks import TaskBlock
from experiments.spec.columns import RESERVED
from experiments.spec.folder import STUDY_FILE, StudyFolder
from experiments.spec.stimuli import ACCEPT, FEEDBACK, Stimulus, is_followed_up
from experiments.task_types.base import MAX_FILE_BYTES, BadItem, BadResponse, File, TaskType

MAX_ROWS = 200_000
TABLE_KEYS = {"target": "items", "filler": "fillers", "check": "checks", "practice": "practice"}
"""For each kind of stimulus, the block's key that names its table."""


@dataclass(frozen=True)
class ItemTable:
    label: str
    frame: pd.DataFrame
    stimuli: list[Stimulus]
    word_columns: Sequence[str]
    warnings: Sequence[str]


def wanted_columns(block: TaskBlock, kind: str) -> tuple[list[str], list[str]]:
    """The columns that a table of this kind must have, and all that it is searched for."""
    task, follow_up = block.task_type, block.follow_up and block.follow_up.task_type
    for_items = [*task.optional_columns(), *block.lists.columns()]
    for_items += [*follow_up.columns(), *follow_up.optional_columns()] if follow_up else []
    required = task.columns() + {"target": for_items, "check": [ACCEPT]}.get(kind, [])
    defaults = ["item", *[ACCEPT, FEEDBACK] * (kind == "practice")]
    return required, _with_defaults([*required, *for_items], defaults)


def read_items(folder: StudyFolder, block: TaskBlock, kind: str, source: str | Generate) -> ItemTable:
    required, expected = wanted_columns(block, kind)
    words: list[str] = []
    if isinstance(source, Generate):
        label = f"{folder.label(STUDY_FILE)}: the generated items of block '{block.name}'"
        frame = generate_items(_words(folder, block, source), source)
        words = [column for column in frame.columns if column != "item"]
    else:
        label = folder.label(source)
        frame = _table(folder, block, source, expected, block.sheet if kind == "target" else None)
    warnings = frame.attrs.pop("warnings", [])
    frame = match_headers(frame, _with_defaults(expected, RESERVED))
    _require(frame, required, label, block)
    # A space after a level or an id is a slip of the hand; in any other cell it may be meant.
    for column in frame.columns.intersection(["item", *block.lists.columns()]):
        frame[column] = frame[column].str.strip()
    stimuli = _stimuli(frame, label, block, kind)
    return ItemTable(label, frame, stimuli, words, [*warnings, *_row_warnings(frame, label, block, stimuli)])


def _row_warnings(frame: pd.DataFrame, label: str, block: TaskBlock, stimuli: list[Stimulus]) -> list[str]:
    warnings = []
    for row, stimulus in zip(frame.index, stimuli, strict=True):
        follow_up = block.follow_up if is_followed_up(block, stimulus.cells) else None
        for asking in filter(None, [block, follow_up]):
            warnings += [
                f"{label}, row {row}: {each}" for each in asking.task_type.item_warnings(stimulus.cells)
            ]
    more = f"{label} has {len(warnings) - MOST_FAULTS:,} more such warnings."
    return warnings[:MOST_FAULTS] + [more] * (len(warnings) > MOST_FAULTS)


def _with_defaults(named: Sequence[str], defaults: Sequence[str]) -> list[str]:
    """The study's own spelling of a column wins over Florp's."""
    taken = set(map(fold, named))
    return list(dict.fromkeys([*named, *(name for name in defaults if name not in taken)]))


def _table(
    folder: StudyFolder, block: TaskBlock, name: str, expected: Sequence[str], sheet: str | None
) -> pd.DataFrame:
    frame = read_rows(block.task_type, folder.file(name, block.encoding, sheet), expected)
    if frame.empty:
        raise FlorpError(f"{folder.label(name)} has no rows below its header. Add the stimuli.")
    return frame


def read_rows(task: TaskType | None, file: File, expected: Sequence[str]) -> pd.DataFrame:
    if task is None or (frame := task.read_rows(file)) is None:
        limits = {"max_rows": MAX_ROWS, "max_bytes": MAX_FILE_BYTES}
        return parse_table(
            file.content, file.name, expected=expected, encoding=file.encoding, sheet=file.sheet, **limits
        )
    if len(frame) > MAX_ROWS:
        raise FlorpError(f"{file.name} has {len(frame):,} items, and the limit is {MAX_ROWS:,}. Split it.")
    return frame


def _require(frame: pd.DataFrame, columns: Sequence[str], label: str, block: TaskBlock) -> None:
    for column in columns:
        if column not in frame.columns:
            hint = suggestion(column, frame.columns)
            raise FlorpError(f"{label} has no column '{column}', which block '{block.name}' needs. {hint}")


def _words(folder: StudyFolder, block: TaskBlock, source: Generate) -> list[str]:
    if not isinstance(source.words, str):
        return list(source.words)
    column = source.column or "word"
    frame = _table(folder, block, source.words, [column], block.sheet)
    # Guessing at a lone column would take the first word of a list without a header for the header.
    if column not in frame.columns:
        raise FlorpError(
            f"{folder.label(source.words)} has no column '{column}'. Write '{column}' above the first word, "
            "or name your own header with `column`."
        )
    return [word.strip() for word in frame[column] if word.strip()]


def _stimuli(frame: pd.DataFrame, label: str, block: TaskBlock, kind: str) -> list[Stimulus]:
    item_column = next((name for name in (block.lists.item, "item") if name in frame.columns), None)
    columns, factors = list(frame.columns), block.lists.factors
    stimuli: list[Stimulus] = []
    faults: list[str] = []
    seen: Counter[str] = Counter()
    rows = zip(frame.index, frame.to_numpy(dtype=object).tolist(), strict=True)
    for ordinal, (row, values) in enumerate(rows, start=1):
        cells = dict(zip(columns, values, strict=True))
        item = cells[item_column] if item_column else str(ordinal)
        item = item if kind == "target" else f"{kind}-{item or ordinal}"
        levels = [cells.get(factor, "") for factor in factors]
        condition = "/".join(levels) if all(levels) else ""
        key = ":".join(filter(None, [block.name, item, condition]))
        seen[key] += 1
        key += f"#{seen[key]}" if seen[key] > 1 else ""
        stimuli.append(Stimulus(key, block.name, kind, item, condition, cells))
        try:
            _check(stimuli[-1], block, [*filter(None, [item_column]), *factors])
        except BadItem as fault:
            faults.append(f"{label}, row {row}: {fault}")
    if faults:
        raise faulty_rows(faults)
    return stimuli


def _check(stimulus: Stimulus, block: TaskBlock, design_columns: Sequence[str]) -> None:
    cells = stimulus.cells
    if stimulus.kind == "target" and (empty := [name for name in design_columns if not cells[name]]):
        raise BadItem(f"'{empty[0]}' is empty. Fill it on every row, or move the row to the fillers.")
    block.task_type.check_item(cells)
    if stimulus.kind == "check" and not stimulus.accepted():
        raise BadItem(f"'{ACCEPT}' is empty. Write the answers that pass, such as 6|7.")
    for answer in stimulus.accepted():
        try:
            block.task_type.read_response(cells, answer)
        except BadResponse as fault:
            raise BadItem(f"'{ACCEPT}' holds '{answer}', but {fault}. Separate answers with |.") from None
    if block.follow_up and is_followed_up(block, cells):
        if missing := [name for name in block.follow_up.task_type.columns() if name not in cells]:
            raise BadItem(f"the follow-up needs a column '{missing[0]}'. Add it.")
        block.follow_up.task_type.check_item(cells)
