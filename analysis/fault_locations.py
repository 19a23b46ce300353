"""Where in a file a fault or warning lies, as data: its values `file`, and `row`, `rows` or `line`."""

from collections.abc import Iterator
from typing import Any

from analysis.errors import FlorpError
from analysis.messages import Message, as_message


def in_file(file: str, said: str | BaseException, *, row: Any = None, line: Any = None) -> Message:
    """The message with its place in front."""
    message = as_message(said, "fault" if isinstance(said, BaseException) else "warning")
    if row is not None:
        return message.within("{file}, row {row}: {message}", file=file, row=row)
    if line is not None:
        return message.within("{file}, line {line}: {message}", file=file, line=line)
    return message.within("{file}: {message}", file=file)


def file_fault(
    file: str, template: str, /, *, code: str, row: Any = None, line: Any = None, **values: Any
) -> FlorpError:
    message = Message(template, code=code, severity="fault", **values)
    return FlorpError(in_file(file, message, row=row, line=line))


def file_of(message: Message) -> str | None:
    return next(_values(message, "file"), None)


def rows_of(message: Message) -> list[int]:
    rows = [*_values(message, "row"), *(row for rows in _values(message, "rows") for row in rows)]
    return list(dict.fromkeys(row for row in rows if isinstance(row, int)))


def without_place(message: Message) -> Message:
    """The message without the file and row in front."""
    inner = message.values.get("message")
    if message.values.keys() & {"file", "row"} and isinstance(inner, Message):
        return without_place(inner)
    return message


def _values(message: Message, name: str) -> Iterator[Any]:
    """Find the values with this name in the message and in the messages nested in it."""
    for key, value in message.values.items():
        if key == name and not isinstance(value, Message) and (name != "rows" or isinstance(value, list)):
            yield value
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, Message):
                yield from _values(each, name)
