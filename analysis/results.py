"""What every analysis returns."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from analysis.figure_style import MM_PER_INCH, FigureStyle, current_style, styled, text_scale
from analysis.lazy_imports import np, pd
from analysis.messages import as_message

if TYPE_CHECKING:
    import matplotlib.figure

FIGURE_FORMATS = ("svg", "png", "pdf")
PRINT_DPI = 600
"""The resolution of a PNG whose width is set, as for a journal."""


@dataclass(frozen=True)
class Figure:
    """A figure that is drawn only when someone asks for it."""

    caption: str
    draw: Callable[[matplotlib.figure.Figure], None] = field(repr=False)
    size: tuple[float, float] = (6.4, 4.0)
    """Width and height in inches."""
    stamp: str = ""
    """A label that is drawn below the picture, so that a pasted copy keeps it."""
    style: FigureStyle = field(default_factory=current_style, repr=False)
    name: str = ""
    """Its name in the result, which the runner sets."""

    def render(self, format: str = "svg") -> bytes:
        from analysis.plotting import add_stamp, canvas
        from analysis.restyling import restyle

        buffer = io.BytesIO()
        (inches, height), width_mm = self.size, self.style.width_mm
        scale = text_scale(inches, width_mm)
        size = (width_mm / MM_PER_INCH if width_mm else inches, height * scale)
        with canvas(size) as figure, styled(self.style):
            self.draw(figure)
            restyle(figure, self.style, self.name, scale)
            area = add_stamp(figure, self.stamp) if self.stamp else None
            figure.savefig(buffer, format=format, bbox_inches=area, dpi=PRINT_DPI if width_mm else None)
        return buffer.getvalue()


@dataclass
class Result:
    """An undefined statistic is None or NaN here and null in JSON, with its reason in `warnings`."""

    summary: dict[str, Any] = field(default_factory=dict)
    """The headline numbers, by name."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    """Each is a `Message`, with a code and a severity, or else plain words."""
    figures: dict[str, Figure] = field(default_factory=dict)
    paragraph: str = ""
    """The results in sentences for a paper."""
    attachments: dict[str, str] = field(default_factory=dict)
    """Further text files by name, such as an R script."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The defaults that the analysis worked out. The runner adds the other settings, and sets the fields
    from `analysis` to `simulated`."""
    analysis: str = ""
    version: str = ""
    seed: int = 0
    input_hash: str = ""
    """SHA-256 of the rows that were analysed."""
    simulated: bool = False
    interim: bool = False
    """Whether this is a hypothesis test of a study that is still collecting data."""
    method: list[str] = field(default_factory=list)
    """What was done, for a paper's methods: a `Message` for each sentence, with its code and values."""
    references: list[str] = field(default_factory=list)
    """The works behind the methods that were used, in full, as `analysis.references.cite` gives them."""
    downloads: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """Files that are too large for the JSON, such as a trained model. Each is made when it is saved."""

    def __repr__(self) -> str:
        shown = {"summary": _plain(self.summary), "tables": list(self.tables), "warnings": self.warnings}
        return f"<Result of {self.analysis}: {', '.join(f'{key}={value}' for key, value in shown.items())}>"

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values. Figures appear by caption; `files` has the pictures."""
        return _plain(
            {
                "analysis": self.analysis,
                "settings": self.settings,
                "summary": self.summary,
                "tables": {name: _records(table) for name, table in self.tables.items()},
                "warnings": list(map(str, self.warnings)),
                "messages": [as_message(each).to_dict() for each in self.warnings],
                "paragraph": self.paragraph,
                "method": [as_message(each, "note").to_dict() for each in self.method],
                "references": self.references,
                "figures": {name: figure.caption for name, figure in self.figures.items()},
                "attachments": self.attachments,
                "version": self.version,
                "seed": self.seed,
                "input_hash": self.input_hash,
                "simulated": self.simulated,
                "interim": self.interim,
            }
        )

    def to_json(self) -> str:
        return to_json(self.to_dict(), indent=2).decode()

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The whole result as files: each one's name and content."""
        from analysis.formats.latex import MOST_ROWS, records_to_latex
        from analysis.formats.writers import frame_to_csv

        yield "result.json", self.to_json().encode()
        yield "paragraph.txt", f"{self.paragraph}\n".encode()
        for name, table in self.tables.items():
            yield f"{name}.csv", frame_to_csv(table)
            if 0 < len(table) <= MOST_ROWS and f"{name}.tex" not in self.attachments:
                note = "Simulated data" if self.simulated else ""
                yield f"{name}.tex", records_to_latex(_plain(_records(table)), note).encode()
        for name, text in self.attachments.items():
            yield name, text.encode()
        for name, make in self.downloads.items():
            yield name, make()
        for name, figure in self.figures.items():
            for format in FIGURE_FORMATS:
                yield f"{name}.{format}", figure.render(format)

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in self.files():
            (Path(folder) / name).write_bytes(content)


def _records(table: pd.DataFrame) -> Iterator[dict[Any, Any]]:
    """Convert the rows in batches, so that a long table is not held in memory twice."""
    for first in range(0, len(table), 5000):
        yield from table.iloc[first : first + 5000].to_dict("records")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray | Iterator):
        return [_plain(inner) for inner in value]
    if isinstance(value, np.generic):
        value = value.item()
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value
