"""A report's tables as one LaTeX document."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from analysis.formats.latex import escaped, latex_table
from experiments.operations.reporting.printed_tables import PrintedTable, main_of, words_of

PREAMBLE = r"""% Run LaTeX twice. Scripts other than Latin need XeLaTeX or LuaLaTeX, and a font.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable}
\setlength{\tabcolsep}{3pt}
\setlength{\parindent}{0pt}
\begin{document}
\footnotesize"""


def latex_of(document: str) -> bytes:
    return "\n\n".join([PREAMBLE, *_parts(main_of(document)), "\\end{document}\n"]).encode()


def _parts(main: HtmlElement) -> Iterator[str]:
    """The title, the cautions and the tables, under those headings that have a table."""
    headings: dict[str, str] = {}
    for element in main.iter("h1", "h2", "h3", "p", "table"):
        if element.tag == "table":
            yield from headings.values()
            headings = {}
            yield from _table(PrintedTable.of(element))
        elif element.tag == "h1":
            yield rf"{{\Large {escaped(words_of(element))}\par}}"
        elif element.tag == "h2":
            headings = {"h2": rf"\section*{{{escaped(words_of(element))}}}"}
        elif element.tag == "h3":
            headings["h3"] = rf"\subsection*{{{escaped(words_of(element))}}}"
        elif {"loud", "rows"} & set(element.classes):
            yield rf"\textbf{{{escaped(words_of(element))}}}"
        elif "key" in element.classes:
            yield escaped(words_of(element))


def _table(table: PrintedTable) -> Iterator[str]:
    for place, columns in enumerate(table.pieces()):
        rows = list(zip(*(each.cells for each in columns), strict=True))
        headings, numeric = [each.heading for each in columns], [each.is_numeric for each in columns]
        caption = f"{table.caption} (continued)" if place else table.caption
        if place:
            yield r"\addtocounter{table}{-1}"
        yield latex_table(headings, rows, numeric, breaks=True, caption=caption)
    if table.note:
        yield escaped(table.note)
