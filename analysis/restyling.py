"""Giving any finished drawing the titles, level names and width of a style."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.axis import Axis, YAxis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

from analysis.figure_labels import width
from analysis.figure_style import BETWEEN_LEVELS, FigureStyle, stands_for

LETTER_EMS = 0.58
AXIS_INCHES = 0.6
"""The room that an axis takes, with its numbers and title."""


def restyle(figure: Canvas, style: FigureStyle, name: str, scale: float) -> None:
    """The drawing has its final size already. `scale` is how far its text must shrink."""
    if not (style.axis_titles or style.level_names or style.width_mm):
        return
    for text in _titles(figure):
        if (title := _looked_up(text.get_text(), style.axis_titles, any_case=True)) is not None:
            text.set_text(title)
    for along in "xy":
        if (title := style.axis_titles.get(f"{name}.{along}")) is not None:
            for text in _axis_titles(figure, along):
                text.set_text(title)
    for text in _other_labels(figure):
        text.set_text(_renamed(text.get_text(), style))
    for axis, labels in _named_ticks(figure):
        axis.set_major_formatter(FixedFormatter([_renamed(label, style) for label in labels]))
    _shrink(figure, scale)
    _fit_text(figure)
    if len(legends := figure.findobj(Legend)) == 1:
        _fit_legend(figure, legends[0])
    _uncrowd_ticks(figure)


def labels_in(figure: Canvas) -> tuple[list[str], list[str]]:
    """The titles and the levels that a style can name."""
    titles = [text.get_text() for text in _titles(figure)]
    labels = [text.get_text() for text in _other_labels(figure)]
    labels += [label for _, ticks in _named_ticks(figure) for label in ticks]
    labels += [part for label in labels for part in BETWEEN_LEVELS.split(label)[::2]]
    titles += [part for label in titles for part in BETWEEN_LEVELS.split(label)[::2]]
    titles += [label.partition(": ")[0] for label in labels if ": " in label]
    return _on_one_line(titles), _on_one_line(labels)


def _on_one_line(texts: list[str]) -> list[str]:
    return [" ".join(each.split()) for each in texts if each.strip()]


def _plots(figure: Canvas) -> list[Any]:
    return [each for each in figure.axes if each.axison and each.get_label() != "<colorbar>"]


def _axis_titles(figure: Canvas, along: str) -> list[Text]:
    """The texts that title an axis: the whole figure's, or else its panels'."""
    for text in figure.texts:
        if text.get_text() and text.get_text() == getattr(figure, f"get_sup{along}label")():
            return [text]
    labels = [getattr(axes, f"{along}axis").label for axes in _plots(figure)]
    return [label for label in labels if label.get_text()] or labels[:1]


def _titles(figure: Canvas) -> list[Text]:
    titles = [axis.label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)]
    titles += [legend.get_title() for legend in figure.findobj(Legend)]
    return [*titles, *figure.texts, *(text for axes in figure.axes for text in axes.texts if _is_title(text))]


def _is_title(text: Text) -> bool:
    """Whether a text is placed by the axes' frame, as the heading of a column of labels is."""
    return isinstance(text, Annotation) and text.xycoords == "axes fraction"


def _other_labels(figure: Canvas) -> Iterator[Text]:
    for legend in figure.findobj(Legend):
        yield from legend.get_texts()
    for axes in figure.axes:
        yield from (text for text in axes.get_children() if isinstance(text, Text) and not _is_title(text))


def _named_ticks(figure: Canvas) -> Iterator[tuple[Axis, list[str]]]:
    """Each axis whose ticks were given labels, with those. Panels that share an axis count once."""
    axes = {id(axis.major): axis for each in reversed(figure.axes) for axis in (each.xaxis, each.yaxis)}
    for axis in axes.values():
        formatter = axis.get_major_formatter()
        if isinstance(axis.get_major_locator(), FixedLocator) and isinstance(
            formatter, FixedFormatter | FuncFormatter
        ):
            yield axis, [str(label) for label in formatter.format_ticks(list(axis.get_majorticklocs()))]


def _looked_up(shown: str, names: Mapping[str, str], *, any_case: bool = False) -> str | None:
    """The new text for a label, or for each of the parts that it joins. None if there is none."""

    def find(text: str) -> str | None:
        return next((new for old, new in names.items() if stands_for(text, old, any_case=any_case)), None)

    if (whole := find(shown)) is not None:
        return whole
    pieces = BETWEEN_LEVELS.split(shown)
    new = [None if place % 2 else find(piece) for place, piece in enumerate(pieces)]
    if all(each is None for each in new):
        return None
    return " ".join("".join(a if b is None else b for a, b in zip(pieces, new, strict=True)).split())


def _renamed(shown: str, style: FigureStyle) -> str:
    # A panel's title is a factor and its level.
    factor, colon, level = shown.partition(": ")
    if colon and (title := _looked_up(factor, style.axis_titles, any_case=True)) is not None:
        return f"{title}: {_looked_up(level, style.level_names) or level}"
    return _looked_up(shown, style.level_names) or shown


def _shrink(figure: Canvas, scale: float) -> None:
    for text in set(figure.findobj(Text)):
        text.set_fontsize(float(text.get_fontsize()) * scale)
    for dots in set(figure.findobj(PathCollection)):
        dots.set_sizes(dots.get_sizes() * scale**2)
    for line in set(figure.findobj(Line2D)):
        line.set_markersize(line.get_markersize() * scale)


def _fit_text(figure: Canvas) -> None:
    """Wrap the labels that a new name or a narrower page has made too long."""
    inches, height = figure.get_size_inches()
    room = inches - AXIS_INCHES
    for axis, labels in _named_ticks(figure):
        if labels and isinstance(axis, YAxis):
            sample = axis.get_major_ticks()[0].label1
            # Rows that lie close together have no room for more lines.
            lines = max(int((height - 0.8) * 72 / len(labels) / (1.2 * float(sample.get_fontsize()))), 1)
            labels = [_wrapped(label, sample, 0.4 * inches, lines) for label in labels]
            axis.set_major_formatter(FixedFormatter(labels))
            room = min(room, inches - 0.3 - max(map(width, labels)) * _letter_inches(sample))
    for axes in _plots(figure):
        down, across = axes.get_gridspec().get_geometry() if axes.get_gridspec() else (1, 1)
        for text, length in (
            (axes.xaxis.label, (room + AXIS_INCHES) / across - AXIS_INCHES),
            (axes.title, room / across),
            (axes.yaxis.label, height / down - AXIS_INCHES),
        ):
            text.set_text(_wrapped(text.get_text(), text, length))
        for axis, labels in _named_ticks(figure):
            if (
                axis is axes.xaxis
                and labels
                and not (sample := axis.get_major_ticks()[0].label1).get_rotation()
            ):
                length = room / across / len(labels)
                labels = [_wrapped(label, sample, length) for label in labels]
                axis.set_major_formatter(FixedFormatter(labels))
                if max(map(width, labels)) * _letter_inches(sample) > 1.1 * length:
                    axis.set_tick_params(labelrotation=90)


def _uncrowd_ticks(figure: Canvas) -> None:
    """Shrink the labels of a row or column of many levels until they no longer overlap."""
    figure.draw_without_rendering()
    for axis, labels in _named_ticks(figure):
        if labels and (isinstance(axis, YAxis) or axis.get_major_ticks()[0].label1.get_rotation()):
            pixels = axis.axes.bbox.height if isinstance(axis, YAxis) else axis.axes.bbox.width
            pitch = pixels * 72 / figure.dpi / len(labels)
            if pitch < float(axis.get_major_ticks()[0].label1.get_fontsize()):
                axis.set_tick_params(labelsize=pitch)


def _letter_inches(text: Text) -> float:
    return LETTER_EMS * float(text.get_fontsize()) / 72


def _wrapped(label: str, like: Text, inches: float, most_lines: int = 4) -> str:
    letters = max(int(inches / _letter_inches(like)), 4)
    if width(label) <= letters:
        return label
    text = " ".join(label.split())
    while len(lines := textwrap.wrap(text, letters, break_long_words=False)) > most_lines:
        letters += 2
    return "\n".join(lines)


def _fit_legend(figure: Canvas, legend: Legend) -> None:
    """Put the legend above the drawing, in as many columns as fit."""
    if not (texts := legend.get_texts()):
        return
    inches, letter = figure.get_size_inches()[0], _letter_inches(texts[0])
    labels = [_wrapped(text.get_text(), text, inches - 0.6) for text in texts]
    most = max(int(inches / ((max(map(width, labels)) + 5) * letter)), 1)
    rows, size = -(-len(labels) // most), texts[0].get_fontsize()
    legend.remove()
    figure.legend(
        [handle or Line2D([], []) for handle in legend.legend_handles],
        labels,
        title=_wrapped(legend.get_title().get_text(), texts[0], inches - 0.2),
        loc="outside upper center",
        ncols=-(-len(labels) // rows),
        fontsize=size,
        title_fontsize=size,
        handlelength=1.4,
        handletextpad=0.4,
        columnspacing=1.0,
    )
