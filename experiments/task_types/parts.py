"""How annotators' responses to one item are compared, and put together again."""

from collections.abc import Collection, Mapping
from typing import Any

Parts = Mapping[str, Any]
"""The things in a response that are decided one by one, each with a plain JSON value."""


class Partition:
    """Divides the responses to one item into parts. As it stands here, a response is a single part."""

    def split(self, response: Any) -> Parts:
        """Leave out whatever annotators cannot disagree on, such as their notes."""
        return {"": response}

    def join(self, parts: Parts) -> Any:
        """The response that has these parts."""
        return parts[""]

    def given(self) -> Parts:
        """The parts that the item came with, which stand until someone decides otherwise."""
        return {}

    def cases(self, names: Collection[str]) -> list[list[str]]:
        """The parts in order, with those that rule each other out grouped, to be decided together."""
        return [[name] for name in names]

    def title(self, name: str) -> str:
        """What a part is about, for people."""
        return name

    def label(self, name: str, parts: Parts) -> str:
        """A part's value for people, where the others of its case may say what it means."""
        return self.describe(parts[name])

    def describe(self, value: Any) -> str:
        if isinstance(value, dict):
            return "; ".join(f"{key}: {self.describe(inner)}" for key, inner in value.items())
        return str(value)

    def is_blank(self, value: Any) -> bool:
        """Whether this says only that there is such a part, and so cannot be a decision."""
        return False

    def marks(self, name: str) -> list[int]:
        """Which of the step's `tokens` a part is about, from 1."""
        return []

    def remarks(self, response: Any) -> Mapping[str, tuple[bool, str]]:
        """By part, whether the annotator flagged it for discussion, and their note."""
        return {}
