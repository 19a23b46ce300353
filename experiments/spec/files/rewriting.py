"""Reads and writes study.yaml for the editor. Unchanged keys keep their comments and layout."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from analysis.formats.text import decode
from analysis.formats.yaml_file import YamlFile
from experiments.spec.files.folder import STUDY_FILE


def read_definition(content: bytes) -> dict[str, Any]:
    return as_texts(YamlFile(content, STUDY_FILE).data)


def as_texts(value: Any) -> Any:
    """Turn every number and boolean into text. A form holds text, and the schema accepts it."""
    if isinstance(value, dict):
        return {str(key): as_texts(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_texts, value))
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def write_definition(definition: dict[str, Any], old: bytes | None = None) -> bytes:
    definition = as_texts(definition)
    if old is not None:
        if (before := read_definition(old)) == definition:
            return old
        edited = _dump(_update(_yaml().load(decode(old, STUDY_FILE)), before, definition))
        # An edit to an alias would reach its other uses too.
        if read_definition(edited) == definition:
            return edited
    return _dump(_unquoted(definition))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dump(document: Any) -> bytes:
    written = io.BytesIO()
    _yaml().dump(document, written)
    return written.getvalue()


def _update(node: Any, before: Any, after: Any) -> Any:
    if before == after:
        return node
    if isinstance(before, dict) and isinstance(after, dict) and list(node) == list(before):
        for key in before.keys() - after.keys():
            del node[key]
        for key, value in after.items():
            node[key] = _update(node[key], before[key], value) if key in before else _unquoted(value)
        return node
    if isinstance(before, list) and isinstance(after, list):
        if len(before) != len(after):
            return [
                node[before.index(each)] if before.count(each) == after.count(each) == 1 else _unquoted(each)
                for each in after
            ]
        for place, value in enumerate(after):
            node[place] = _update(node[place], before[place], value)
        return node
    return _unquoted(after)


def _unquoted(value: Any) -> Any:
    """Write numbers and booleans without quotes, if they read back as the same text."""
    if isinstance(value, dict):
        return {_escaped(key): _unquoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_unquoted, value))
    if value in ("true", "false"):
        return value == "true"
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):
        number = float(value) if "." in value else int(value)
        return number if str(number) == value else value
    return _escaped(value)


def _escaped(value: Any) -> Any:
    """Double-quote unprintable text. Other YAML styles fold a character such as U+0085 into a space."""
    return DoubleQuotedScalarString(value) if isinstance(value, str) and not value.isprintable() else value
