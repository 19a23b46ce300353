"""Reading YAML that people type, and pointing back at its lines."""

from contextlib import suppress
from functools import cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault, in_file
from analysis.formats.text import decode
from analysis.messages import joined
from analysis.pydantic_faults import InvalidDeclaration, KeyPath

MAX_BYTES = 250_000
MAX_VALUES = 100_000
CHARACTERS_PER_VALUE = 100
QUOTING_HINT = "Check the indentation (spaces, not tabs), and put quotes around text that holds : { [ or #."


class _AsTyped(SafeConstructor):
    """Makes a number only if it prints as it was typed, so that a code such as 007 or 1e5 survives."""

    def construct_as_typed(self, node: ScalarNode) -> Any:
        for number in (int, float):
            with suppress(ValueError):
                if str(number(node.value)) == node.value:
                    return number(node.value)
        return node.value

    def construct_text(self, node: ScalarNode) -> str:
        """Join JSON's surrogate pairs. Refuse NUL and lone surrogates: no database stores them."""
        with suppress(UnicodeError):
            text = self.construct_scalar(node).encode("utf-16", "surrogatepass").decode("utf-16")
            if "\0" not in text:
                return text
        raise ConstructorError(None, None, "an escape here is a NUL or half a character", node.start_mark)


for _tag in ("int", "float", "bool", "timestamp", "value"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _AsTyped.construct_as_typed)
_AsTyped.add_constructor("tag:yaml.org,2002:str", _AsTyped.construct_text)


class YamlFile:
    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        if len(content) > MAX_BYTES:
            raise FlorpError(
                "{file} is larger than {kilobytes} kB. Move long lists into tables.",
                code="file_too_large",
                kilobytes=MAX_BYTES // 1000,
                file=name,
            )
        yaml = YAML(typ="safe", pure=True)
        yaml.Constructor = _AsTyped
        try:
            self._root: Node | None = yaml.compose(decode(content, name))
            if _expanded_size(self._root) > MAX_VALUES:
                raise FlorpError(
                    "{file} expands to more than {limit:,} values. Use fewer aliases.",
                    code="too_many_values",
                    limit=MAX_VALUES,
                    file=name,
                )
            self.data: Any = self._root and yaml.constructor.construct_document(self._root)
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise file_fault(
                name,
                "{problem}. {quoting_hint}",
                code="bad_yaml",
                line=mark.line + 1,
                problem=error.problem,
                quoting_hint=QUOTING_HINT,
            ) from None
        except (YAMLError, RecursionError, TypeError) as error:
            reason = (
                "it nests too deeply" if isinstance(error, RecursionError) else str(error).splitlines()[0]
            )
            raise FlorpError(
                "{file} cannot be read: {reason}. {quoting_hint}",
                code="bad_yaml",
                reason=reason,
                quoting_hint=QUOTING_HINT,
                file=name,
            ) from None
        if not isinstance(self.data, dict):
            raise FlorpError(
                "{file} should hold keys and values, one {key key:value} to a line.",
                code="no_keys",
                file=name,
            )

    def explain(self, error: InvalidDeclaration) -> FlorpError:
        """The same faults, each with its line in this file."""
        lines = [in_file(self.name, fault.with_key(), line=self._line(fault.path)) for fault in error.faults]
        return FlorpError(joined(lines, "\n"))

    def _line(self, path: KeyPath) -> int:
        node: Any = self._root
        line = node.start_mark.line
        for key in path:
            if isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
            elif isinstance(node, MappingNode):
                for name, value in node.value:
                    if name.value == key:
                        node, line = value, name.start_mark.line
        return line + 1


def _expanded_size(root: Node | None) -> int:
    """A long text counts as several values, since each alias of it is stored as a copy."""

    @cache
    def size(node: Node | None) -> int:
        if isinstance(node, MappingNode):
            return 1 + sum(size(key) + size(value) for key, value in node.value)
        if isinstance(node, SequenceNode):
            return 1 + sum(map(size, node.value))
        return 1 + len(node.value) // CHARACTERS_PER_VALUE if node else 1

    return size(root)
