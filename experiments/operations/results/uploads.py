"""Tables that people upload to analyse. Each belongs to its uploader."""

import re
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from analysis.errors import FlorpError, fault_message
from analysis.pydantic_faults import Fault, InvalidDeclaration
from experiments.models.upload import Upload
from experiments.operations.display.tables import Table
from experiments.operations.refusals import NotFound, Refusal

MOST_BYTES = 50_000_000
MOST_BYTES_UNPACKED = 250_000_000
MOST_TABLES = 100
FIRST_ROWS = 5
FIELD_AT_FAULT = {
    **dict.fromkeys(("no_such_encoding", "wrong_encoding"), "encoding"),
    **dict.fromkeys(("no_such_sheet", "which_sheet"), "sheet"),
}
TOO_LARGE = (
    f"A table can have {MOST_BYTES // 10**6} MB at most. Pack it with gzip, save it as Parquet, or run "
    "the analysis on your own computer."
)


def uploads_of(user: Any) -> QuerySet[Upload]:
    return Upload.objects.filter(owner=user).defer("content").order_by("-pk")


def reach_upload(user: Any, **lookup: Any) -> Upload:
    """Find an upload by `pk`, or by a row such as `jobs=7`. Someone else's upload raises NotFound."""
    tables = Upload.objects.defer("content") if user.is_superuser else uploads_of(user)
    if upload := tables.filter(**lookup).first():
        return upload
    raise NotFound("There is no such table, or it is someone else's.")


def first_rows(upload: Upload) -> Table:
    return Table("The first rows, as they were read", upload.columns, upload.first_rows)


def add_upload(user: Any, file: UploadedFile | None, *, encoding: str = "", sheet: str = "") -> Upload:
    """Store an upload. It is parsed now, so that a fault shows before any analysis is set up."""
    from analysis.formats.tables import parse_table

    if file is None:
        raise _fault_at("file", fault_message("Choose a file.", code="no_file"))
    if (file.size or 0) > MOST_BYTES:
        raise _fault_at("file", fault_message(TOO_LARGE, code="file_too_large"))
    if uploads_of(user).count() >= MOST_TABLES:
        raise Refusal("too_many_tables", f"You have {MOST_TABLES} tables, which is the limit. Delete one.")
    options = {"encoding": encoding.strip(), "sheet": sheet.strip()}
    for key, text in options.items():
        if len(text) > 100 or not text.isprintable():
            fault = fault_message("This is not the name of any {what}.", code="wrong_value", what=key)
            raise _fault_at(key, fault)
    name, content = _file_name(file.name or ""), file.read()
    try:
        table = parse_table(
            content,
            name,
            encoding=options["encoding"] or None,
            sheet=options["sheet"] or None,
            max_bytes=MOST_BYTES_UNPACKED,
        )
    except FlorpError as error:
        raise _fault_at(FIELD_AT_FAULT.get(error.message.code, "file"), error.message) from None
    return Upload.objects.create(
        owner=user,
        name=name,
        content=content,
        rows=len(table),
        columns=list(map(str, table.columns)),
        first_rows=[[str(cell)[:200] for cell in row] for row in table.head(FIRST_ROWS).to_numpy()],
        warnings=table.attrs["warnings"],
        **options,
    )


def _fault_at(field: str, message: str) -> InvalidDeclaration:
    return InvalidDeclaration([Fault((field,), message)])


def _file_name(sent: str) -> str:
    """Return a name that any file system accepts. The end is kept, since the extension gives the format."""
    name = re.sub(r"[/\\\x00-\x1f]", "_", sent).encode(errors="replace")[-200:].decode(errors="ignore")
    return name if name.strip(". ") else "table"
