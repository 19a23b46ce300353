"""Reading the tables that a block draws names from."""

from analysis.errors import FlorpError
from analysis.formats.tables import parse_table
from analysis.name_matching import fold
from experiments.lists.generate import MAX_ROWS
from experiments.spec.build.drawing import Deck
from experiments.spec.files.folder import StudyFolder
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.base import MAX_FILE_BYTES


def read_deck(folder: StudyFolder, block: TaskBlock, name: str) -> Deck:
    source = block.with_encoding(block.draw[name])
    # Several names can come from one table, which then has a header for only one of them.
    headers = [
        name,
        *(other for other, each in block.draw.items() if each == block.draw[name]),
        "name",
        "word",
    ]
    file = folder.file(source.file, source.encoding, source.sheet)
    limits = {"max_rows": MAX_ROWS, "max_bytes": MAX_FILE_BYTES}
    table = parse_table(
        file.content, file.name, expected=headers, encoding=file.encoding, sheet=file.sheet, **limits
    )
    by_folded = {fold(column): column for column in table.columns}
    if not (own := next((by_folded[fold(each)] for each in headers if fold(each) in by_folded), None)):
        raise FlorpError(
            "{file} has no column '{column}'. Write '{column}' above the first entry.",
            code="no_such_column",
            file=file.name,
            column=name,
        )
    rows = (
        {"" if column == own else f".{column}": cell.strip() for column, cell in row.items()}
        for row in table.to_dict("records")
    )
    return list({tuple(row.items()): row for row in rows if row[""]}.values())
