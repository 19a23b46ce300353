"""The style that a researcher asked of the figures.

Titles, names and width are applied to any finished drawing, by `analysis.restyling`. Order and distributions
change what is drawn, so a chart asks for them here. The runner sets the style while an analysis runs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from pydantic import Field

from analysis.strict_model import Declaration, Names

T = TypeVar("T")
BETWEEN_LEVELS = re.compile(r"(\s*/\s*|,\s+|:\s*|\s+→\s+)")
"""What joins several levels, or a factor and its level, in one label."""
FONT_POINTS = 10
MM_PER_INCH = 25.4
MOST_SQUEEZE = 1.5
"""A drawing is made this much narrower before its text and height shrink too."""


class FigureStyle(Declaration):
    """How figures are labelled and sized. It changes no number."""

    axis_titles: dict[str, str] = {}
    """New titles for axes and legends, each under the title that it replaces, such as "mean response". For
    one figure's axis, use the figure's name with .x or .y, such as means.y."""
    level_names: dict[str, str] = {}
    """The names to show for levels, each under the level as it is written in the table."""
    level_order: Names = []
    """The levels to draw first, in this order, as they are written in the table."""
    width_mm: float | None = Field(default=None, ge=40, le=500)
    """The width in millimetres. A journal's column is about 85, and its page about 175."""
    show_distribution: bool = False
    """Behind each mean, draw the participants' or items' own means."""


_current = ContextVar[FigureStyle | None]("figure_style", default=None)


def current_style() -> FigureStyle:
    return _current.get() or FigureStyle()


@contextmanager
def styled(style: FigureStyle) -> Iterator[None]:
    token = _current.set(style)
    try:
        yield
    finally:
        _current.reset(token)


def combined(*styles: FigureStyle | None) -> FigureStyle:
    """A later style overrides an earlier one, and adds to its titles and names."""
    keys: dict[str, Any] = {}
    for style in filter(None, styles):
        for key, value in style.model_dump(exclude_unset=True).items():
            keys[key] = keys.get(key, {}) | value if isinstance(value, dict) else value
    return FigureStyle(**keys)


def text_scale(inches: float, width_mm: float | None) -> float:
    """How far the text and height shrink, for a figure whose own width is `inches`."""
    return min(1, MOST_SQUEEZE * width_mm / MM_PER_INCH / inches) if width_mm else 1


def bare(label: object) -> str:
    """A label as it is compared, whatever a chart did to its line breaks, underscores and direction."""
    return re.sub(r"[\s_\u200e]+", "", str(label))


def order_of(labels: Iterable[Any]) -> list[int]:
    """The labels' places, sorted by the style's order. A label may join levels, or be a tuple of them."""
    ranks = {bare(level): rank for rank, level in enumerate(dict.fromkeys(current_style().level_order))}
    if not ranks:
        return list(range(len(list(labels))))
    rows = [_levels_in(label, ranks) for label in labels]
    if not any(level in ranks for row in rows for level in row):
        return list(range(len(rows)))
    # Levels that are not listed follow, in the order in which they came.
    last = len(current_style().level_order)
    for level in (level for row in rows for level in row):
        ranks.setdefault(level, last + len(ranks))
    return sorted(range(len(rows)), key=lambda place: [ranks[level] for level in rows[place]])


def in_order(labels: Iterable[T]) -> list[T]:
    labels = list(labels)
    return [labels[place] for place in order_of(labels)]


def _levels_in(label: Any, known: Collection[str]) -> list[str]:
    if isinstance(label, tuple):
        return list(map(bare, label))
    return [bare(label)] if bare(label) in known else list(map(bare, BETWEEN_LEVELS.split(str(label))[::2]))


def stands_for(shown: str, label: str, *, any_case: bool = False) -> bool:
    """Whether a chart's text is this label, perhaps wrapped or with its middle cut out."""
    shown, label = (bare(each).casefold() if any_case else bare(each) for each in (shown, label))
    start, cut, end = shown.partition("…")
    if cut and start and len(label) > len(start + end):
        return label.startswith(start) and label.endswith(end)
    return bool(shown) and shown == label
