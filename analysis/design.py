"""What an analysis may know about the study behind a judgments table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from analysis.figure_style import FigureStyle
    from analysis.passages import Passage

MAX_POINTS = 11
"""A rating scale with more points than this is interval."""
LONGEST_SCALE = 101
SCALE_POINTS = "scale_points"
"""The column in which a judgments table gives the length of a rating scale, since the answers cannot."""
SCALE_RANGE = "scale_range"
"""The column in which it gives a slider's ends, such as 0..100."""


@dataclass(frozen=True)
class Scale:
    """How a task's responses are measured. Analyses look at this, never at the task's name."""

    level: Literal["nominal", "ordinal", "interval"]
    value: Literal["response", "option"] = "response"
    """The column in which two judgments of one stimulus are compared."""
    categories: tuple[str, ...] = ()
    """Every possible `response` in order, where they are the same on every trial."""
    scored: bool = False
    """Whether targets have a right answer, so that `correct` is filled."""
    typed: bool = False
    """Whether the responses are typed words, which can be coded."""
    bounds: tuple[float, float] | None = None
    """A slider's lowest and highest value."""
    labels: tuple[str, ...] = field(default=(), compare=False)
    """A label for each of `categories`. The responses stay numbers, so an export cannot tell the labels."""
    elements: Literal["", "options", "chunks"] = ""
    """What one answer's several rows are: the options that could be ticked, or the chunks that were read."""

    @property
    def is_words(self) -> bool:
        """Whether a response can be any text."""
        return self.level == "nominal" and self.value == "response" and not (self.categories or self.elements)


@dataclass(frozen=True)
class QuestionDesign:
    """One question that a block asks of its stimuli: the rows with this `block` and `question`."""

    block: str
    question: str
    """Empty (NA in the table) for the block's main task; a follow-up has a name."""
    scale: Scale
    factors: tuple[str, ...] = ()
    """The design's factors, as columns of the judgments table."""


class Blank(NamedTuple):
    """What someone saw when they typed a word."""

    sentence: str
    placeholder: str
    language: str


@dataclass(frozen=True)
class StudyDesign:
    """A study's design, as plain data. `slug` is the study's name in addresses and commands."""

    slug: str
    title: str
    questions: tuple[QuestionDesign, ...]
    lists: pd.DataFrame
    """A row for each stimulus on each list, all text: `list`, `block`, `kind`, `stimulus`, `item`,
    `condition` and the items' own columns."""
    participants_per_list: int
    list_count: int
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By analysis, the settings that the study supplies where the caller gives none."""
    blanks: Mapping[tuple[str, str], Blank] = field(default_factory=dict)
    """By stimulus and question, for the questions whose responses are typed words."""
    passages: Callable[[], Mapping[str, Passage]] = dict
    """Returns, by stimulus, each blank that has choices, in the form that a language model is given."""
    adjudicated: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By stimulus and part, what adjudicators decided. None means that they rejected the part."""
    figures: FigureStyle | None = None
    """The style of every analysis's figures."""
