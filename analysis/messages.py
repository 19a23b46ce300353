"""Faults and warnings as data, which the command line, the forms, the API and the report each word.

A template is a format string. Beside its values, it may refer to three kinds of thing, which the
command line and the forms name differently (see `Names`):

    {--value}, {--level:nominal}, {--where:type={kind}}    a setting, perhaps with a value
    {key lists}, {key design:latin_square}                 a key of the study file
    {analysis describe}                                    an analysis
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from string import Formatter
from typing import Any, Literal, NamedTuple

Severity = Literal["fault", "warning", "note"]
"""A fault stops the work, a warning needs thought, and a note only says what was done."""


class Names:
    """What the command line calls settings, keys and analyses. A form overrides these with its labels."""

    def setting(self, name: str, value: str) -> str:
        return f"--{name.replace('_', '-')} {value}".rstrip()

    def key(self, name: str, value: str) -> str:
        return f"`{name}: {value}`" if value else f"`{name}`"

    def analysis(self, name: str, value: str) -> str:
        return f"`florp analyze {name}`"


class Message(str):
    """A fault or warning. As a string, it reads as the command line words it."""

    code: str
    """Says what kind of thing happened. Programs and pages go by this, never by the words."""
    severity: Severity
    template: str
    values: dict[str, Any]
    """What fills the template: JSON values, or other messages."""

    def __new__(
        cls, template: str, /, *, code: str, severity: Severity = "warning", **values: Any
    ) -> Message:
        values = {name: _plain(value) for name, value in values.items()}
        message = super().__new__(cls, _Wording(Names()).vformat(template, (), values))
        message.code, message.severity, message.template, message.values = code, severity, template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), {"code": self.code, "severity": self.severity, **self.values}

    def worded(self, names: Names) -> str:
        return _Wording(names).vformat(self.template, (), self.values)

    def within(self, template: str, /, **values: Any) -> Message:
        """This message with words around it, such as its place. `{message}` stands for it."""
        return Message(template, code=self.code, severity=self.severity, message=self, **values)

    def as_severity(self, severity: Severity) -> Message:
        return Message(self.template, code=self.code, severity=severity, **self.values)

    def as_clause(self) -> Message:
        """This message without its full stop, for use inside another sentence."""
        values = dict(self.values)
        last = re.search(r"\{(\w+)\}$", self.template)
        if last and isinstance(ending := values[last[1]], str):
            values[last[1]] = ending.as_clause() if isinstance(ending, Message) else ending.rstrip(".")
        return Message(self.template.rstrip("."), code=self.code, severity=self.severity, **values)

    def changed(self, change: Callable[[str], str]) -> Message:
        """This message with `change` applied to every text among its values."""
        values = _each(self.values, lambda value: _changed(value, change))
        return Message(self.template, code=self.code, severity=self.severity, **values)

    def to_dict(self) -> dict[str, Any]:
        values = _each(self.values, lambda value: value.to_dict() if isinstance(value, Message) else value)
        return {"code": self.code, "severity": self.severity, "template": self.template, "values": values}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Message:
        values = _each(
            data["values"], lambda value: cls.from_dict(value) if isinstance(value, dict) else value
        )
        return cls(data["template"], code=data["code"], severity=data["severity"], **values)


def as_message(said: str | BaseException, severity: Severity = "warning") -> Message:
    """Return a `Message`. Plain text, as from a library or a user's own analysis, gets the code `other`."""
    if isinstance(said, BaseException):
        said = said.args[0] if said.args and isinstance(said.args[0], Message) else str(said)
    return (
        said if isinstance(said, Message) else Message("{text}", code="other", severity=severity, text=said)
    )


def joined(messages: Iterable[str], separator: str = " ") -> Message:
    """Several messages as one, with the first one's code."""
    first, *others = pieces = [as_message(each) for each in messages]
    if not others:
        return first
    template = separator.join(f"{{parts[{place}]}}" for place in range(len(pieces)))
    return Message(template, code=first.code, severity=first.severity, parts=pieces)


def setting(name: str, value: str = "") -> Message:
    """A template's value that names a setting, for when the setting is known only at run time."""
    return Message(f"{{--{name}:{{value}}}}", code="setting", value=value)


class _Name(NamedTuple):
    word: Callable[[str, str], str]
    name: str


class _Wording(Formatter):
    def __init__(self, names: Names) -> None:
        self._names = names

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if field_name.startswith("--"):
            return _Name(self._names.setting, field_name[2:].replace("-", "_")), field_name
        kind, _, name = field_name.partition(" ")
        if name:
            return _Name({"key": self._names.key, "analysis": self._names.analysis}[kind], name), field_name
        return super().get_field(field_name, args, kwargs)

    def format_field(self, value: Any, format_spec: str) -> Any:
        if isinstance(value, _Name):
            return value.word(value.name, format_spec)
        return format(value.worded(self._names) if isinstance(value, Message) else value, format_spec)


def _plain(value: Any) -> Any:
    """A value that JSON can hold, or another message."""
    if isinstance(value, BaseException):
        return as_message(value)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if getattr(value, "shape", None) == ():
        value = value.item()
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Message):
        return value.changed(change)
    return change(value) if isinstance(value, str) else value


def _each(values: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    return {
        name: list(map(convert, value)) if isinstance(value, list) else convert(value)
        for name, value in values.items()
    }
