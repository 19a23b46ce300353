"""Reading a document's HTML, and fitting its tables to a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import html

from analysis.figure_labels import width

LETTERS_ON_A_LINE = 112
"""How many letters and gaps a table can have across a page, in small print."""
GAP = 1.6
NARROWER_THAN_DIGITS = 0.9
LONGEST_UNBROKEN = 24
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def main_of(document: str) -> html.HtmlElement:
    parser = html.HTMLParser(huge_tree=True)
    return html.document_fromstring(NOT_IN_XML.sub(" ", document), parser).find(".//main")


def words_of(element: html.HtmlElement) -> str:
    return re.sub(r"[ \t\r\n]+", " ", element.text_content()).strip()


@dataclass(frozen=True)
class PrintedColumn:
    heading: str
    cells: list[str]
    is_numeric: bool

    @property
    def letters(self) -> float:
        """The width that it needs. Headings and long texts can wrap."""
        longest = min(max(map(width, self.cells)), LONGEST_UNBROKEN)
        words = [longest + 1 if not self.is_numeric else 0, *map(width, self.heading.split())]
        return GAP + max(NARROWER_THAN_DIGITS * max(words) + 0.5, longest if self.is_numeric else 0)


@dataclass(frozen=True)
class PrintedTable:
    caption: str
    columns: list[PrintedColumn]
    note: str = ""

    @classmethod
    def of(cls, table: html.HtmlElement) -> "PrintedTable":
        """Empty columns are left out. A table that is too wide states its constant labels in a note."""
        rows = [list(map(words_of, row)) for row in table.iterfind("tbody/tr")]
        columns = [
            PrintedColumn(words_of(heading), list(cells), "number" in heading.classes)
            for heading, cells in zip(table.iterfind("thead/tr/th"), zip(*rows, strict=True), strict=True)
        ]
        columns, said = [each for each in columns if set(each.cells) - {"–", ""}] or columns, []
        columns = list(_with_whole_intervals(columns))
        if _letters(columns) > LETTERS_ON_A_LINE:
            # A lone row keeps its label.
            labels = columns[len(rows) == 1 :]
            constant = [each for each in labels if not each.is_numeric and len(set(each.cells)) == 1]
            constant = constant[: len(columns) - 1]
            columns = [each for each in columns if each not in constant]
            said = [f"{each.heading}: {each.cells[0]}" for each in constant]
        return cls(
            words_of(table.find("caption")), columns, f"In every row, {'; '.join(said)}." if said else ""
        )

    def pieces(self) -> Iterator[list[PrintedColumn]]:
        """Runs of columns that each fit a page, and each begin with the rows' labels."""
        if _letters(self.columns) <= LETTERS_ON_A_LINE:
            yield self.columns
            return
        labels = self.columns[:1]
        for column in self.columns[1:]:
            is_unique = len(set(zip(*(each.cells for each in labels), strict=True))) == len(column.cells)
            if is_unique or column.is_numeric or _letters([*labels, column]) > LETTERS_ON_A_LINE * 0.6:
                break
            labels.append(column)
        piece: list[PrintedColumn] = []
        for group in _with_their_intervals(self.columns[len(labels) :]):
            if piece and _letters([*labels, *piece, *group]) > LETTERS_ON_A_LINE:
                yield [*labels, *piece]
                piece = []
            piece += group
        yield [*labels, *piece]


def _with_whole_intervals(columns: list[PrintedColumn]) -> Iterator[PrintedColumn]:
    """Join the columns of an interval's two ends, as journals print them."""
    waiting = list(columns)
    while waiting:
        low = waiting.pop(0)
        name = low.heading.removesuffix(" low")
        if not (low.is_numeric and name != low.heading and waiting and waiting[0].heading == f"{name} high"):
            yield low
            continue
        ends = zip(low.cells, waiting.pop(0).cells, strict=True)
        cells = ["–" if a == b == "–" else f"[{a},\u00a0{b}]" for a, b in ends]
        yield PrintedColumn(name if "CI" in name.split() else f"{name} CI", cells, True)


def _with_their_intervals(columns: list[PrintedColumn]) -> list[list[PrintedColumn]]:
    """Group each column with an interval that follows it, so that they stay on one page."""
    groups: list[list[PrintedColumn]] = []
    for column in columns:
        if groups and len(groups[-1]) < 2 and "CI" in column.heading.split():
            groups[-1].append(column)
        else:
            groups.append([column])
    return groups


def _letters(columns: list[PrintedColumn]) -> float:
    return sum(each.letters for each in columns)
