"""One look for every figure."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from analysis.figure_style import FONT_POINTS

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

STAMP_INCHES = 0.2
MOST_DOTS = 150

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": FONT_POINTS,
    "legend.frameon": False,
    "savefig.dpi": 200,
    # Text stays text, which a browser can show in any script and an author can edit.
    "svg.fonttype": "none",
    "svg.hashsalt": "florp",
    "pdf.fonttype": 42,
    # Labels come from users' tables, where a dollar sign is a dollar sign.
    "text.parse_math": False,
}


@contextmanager
def canvas(size: tuple[float, float]) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # A character that no installed font has is drawn as a box, so the warning adds nothing.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=size, layout=_AnyScriptLayout())


def add_stamp(figure: Figure, words: str) -> Bbox:
    """Write in a strip below the picture, so that nothing is covered. Returns the area to save."""
    width, height = figure.get_size_inches()
    figure.text(0.99, -STAMP_INCHES / 2 / height, words, ha="right", va="center", size="small", color="0.35")
    return Bbox([[0, -STAMP_INCHES], [width, height]])


def draw_distributions(
    axes: Axes, samples: Iterable[Any], places: Iterable[float], room: float, colour: Any, along: str
) -> None:
    """Behind each place, draw its values along the axis x or y: as faint dots, or as a violin if many."""
    chance = np.random.default_rng(0)
    for values, place in zip(samples, places, strict=True):
        if not isinstance(values, np.ndarray):
            continue
        if len(values) > MOST_DOTS and np.ptp(values) > 0:
            way: Any = "horizontal" if along == "x" else "vertical"
            drawn: Any = axes.violinplot([values], [place], widths=room, orientation=way, showextrema=False)
            drawn["bodies"][0].set(facecolor=colour, alpha=0.2, zorder=1)
        else:
            values = values[:MOST_DOTS]
            aside = place + chance.uniform(-room / 2, room / 2, len(values))
            x, y = (values, aside) if along == "x" else (aside, values)
            axes.plot(x, y, "o", color=colour, alpha=0.25, markersize=3, markeredgewidth=0, zorder=1)


class _AnyScriptLayout(ConstrainedLayoutEngine):
    """Before labels are measured, gives each the installed fonts that its script needs."""

    def execute(self, fig: Figure) -> Any:
        for text in fig.findobj(Text):
            families = {_family_with(character) for character in text.get_text() if not character.isascii()}
            if families - {""}:
                text.set_fontfamily(["sans-serif", *sorted(families - {""})])
        return super().execute(fig)


@cache
def _family_with(character: str) -> str:
    """An installed font for a character, or "" if the default font has it or none does."""
    if FT2Font(fontManager.findfont("DejaVu Sans")).get_char_index(ord(character)):
        return ""
    upright = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, len(font.name), font.name)):
        try:
            if "Last" not in font.name and FT2Font(font.fname).get_char_index(ord(character)):
                return font.name
        except (OSError, RuntimeError):
            continue  # Removed since matplotlib listed it.
    return ""
