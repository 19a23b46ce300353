"""Telling a researcher where a style did not do what they asked."""

from collections.abc import Collection

from analysis.errors import suggestion
from analysis.figure_style import FONT_POINTS, FigureStyle, stands_for, styled, text_scale
from analysis.messages import Message, setting
from analysis.prose import listed
from analysis.results import Figure

SMALLEST_POINTS = 6


def style_warnings(figures: Collection[Figure], asked: FigureStyle | None) -> list[str]:
    """Warn of text that is too small to print, and of whatever is `asked` for and found in no figure."""
    if not (figures and (asked or any(each.style.width_mm for each in figures))):
        return []
    warnings: list[str] = []
    if small := [
        each.name
        for each in figures
        if FONT_POINTS * text_scale(each.size[0], each.style.width_mm) < SMALLEST_POINTS
    ]:
        template = "At this width, the text of {figures} is under {points} points. Raise {--width-mm}."
        warnings.append(Message(template, code="small_text", figures=listed(small), points=SMALLEST_POINTS))
    if not (asked and (asked.axis_titles or asked.level_names or asked.level_order)):
        return warnings
    found = [_labels_of(each) for each in figures]
    titles, levels = (dict.fromkeys(label for each in found for label in each[kind]) for kind in (0, 1))
    for key, known in (("axis_titles", titles), ("level_names", levels), ("level_order", levels)):
        warnings += [
            Message(
                "No figure has '{label}', which {setting} names. {hint}",
                code="no_such_label",
                label=label,
                setting=setting(key),
                hint=suggestion(label, known) if known else "",
            )
            for label in getattr(asked, key)
            if not any(stands_for(shown, label, any_case=key == "axis_titles") for shown in known)
        ]
    return warnings


def _labels_of(figure: Figure) -> tuple[list[str], list[str]]:
    """The titles and the levels that a figure shows before it is restyled."""
    from analysis.plotting import canvas
    from analysis.restyling import labels_in

    with canvas(figure.size) as drawing, styled(figure.style):
        figure.draw(drawing)
        titles, levels = labels_in(drawing)
    return [*titles, f"{figure.name}.x", f"{figure.name}.y"], levels
