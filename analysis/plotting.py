"""One look for every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# For scripts that matplotlib's own font lacks, where the machine has them.
FALLBACK_FONTS = ("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS")

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.family": ["sans-serif", *sorted(set(FALLBACK_FONTS) & set(get_font_names()))],
    "font.size": 10,
    "legend.frameon": False,
    "savefig.dpi": 150,
    # Text stays text, which a browser can show in any script and an author can edit.
    "svg.fonttype": "none",
    "svg.hashsalt": "florp",
    "pdf.fonttype": 42,
    # Labels come from users' tables, where a dollar sign is a dollar sign.
    "text.parse_math": False,
}


@contextmanager
def canvas(size: tuple[float, float]) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE):
        yield Figure(figsize=size, layout="constrained")
