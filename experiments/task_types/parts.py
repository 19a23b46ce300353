"""How annotators' responses to one item are compared, and put together again."""

from collections.abc import Collection, Mapping
from typing import Any

Parts = Mapping[str, Any]
"""The things in a response that are decided one by one, each with a plain JSON value."""


class Partition:
    """Divides the responses to one item into parts. By default a response is a single part."""

    def split(self, response: Any) -> Parts:
        """Leave out whatever annotators cannot disagree on, such as their notes."""
        return {"": response}

    def join(self, parts: Parts) -> Any:
        """The response that has these parts."""
        return parts[""]

    def given(self) -> Parts:
        """The parts that the item came with. They apply until someone decides otherwise."""
        return {}

    def cases(self, names: Collection[str]) -> list[list[str]]:
        """Order the parts, and group those that exclude each other, so that they are decided together."""
        return [[name] for name in names]

    def title(self, name: str) -> str:
        """Describe what a part is about, for people to read."""
        return name

    def label(self, name: str, parts: Parts) -> str:
        """Describe a part's value for people. Its meaning may depend on the other parts of its case."""
        return self.describe(parts[name])

    def describe(self, value: Any) -> str:
        if isinstance(value, dict):
            return "; ".join(f"{key}: {self.describe(inner)}" for key, inner in value.items())
        return str(value)

    def is_blank(self, value: Any) -> bool:
        """Whether the value only says that the part exists, and so cannot be a decision."""
        return False

    def marks(self, name: str) -> list[int]:
        """Which of the step's `tokens` a part is about, from 1."""
        return []

    def remarks(self, response: Any) -> Mapping[str, tuple[bool, str]]:
        """By part, whether the annotator flagged it for discussion, and their note."""
        return {}
