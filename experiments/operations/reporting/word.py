"""A document's HTML as a Word file, with Word's own headings, tables and numbered captions."""

import io
import re
import unicodedata
from base64 import b64decode
from collections import Counter
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor
from lxml.html import HtmlElement

from experiments.operations.reporting.printed_tables import (
    LETTERS_ON_A_LINE,
    LONGEST_UNBROKEN,
    PrintedColumn,
    PrintedTable,
    main_of,
    words_of,
)

FONT = "Times New Roman"
TEXT_WIDTH, TALLEST_FIGURE = Cm(17), Cm(20)
ROWS_KEPT_TOGETHER = 17
HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2"}
STYLES: dict[str, dict[str, Any]] = {
    "Normal": {"size": 11, "after": 6},
    "Title": {"size": 20, "after": 6, "bold": True},
    "Heading 1": {"size": 14, "before": 16, "after": 6, "bold": True},
    "Heading 2": {"size": 12, "before": 12, "after": 4, "bold": True},
    "Caption": {"size": 10, "before": 8, "after": 6},
    "Small Print": {"size": 9, "before": 4, "after": 6},
    "Caution": {"size": 10, "before": 4, "after": 6, "bold": True},
    "Table Text": {"size": 8.5, "before": 1, "after": 1},
    "Reference": {"size": 11, "after": 4},
}
KEY_BELOW = "../following-sibling::*[1][contains(@class, 'key')]"
SYMBOL = re.compile(r"(?<![\w“'])(p|t|z|F|M|SD|SE)(?=\(\d| [=<>] [−.\d])")
"""A statistic's symbol, which journals set in italics."""
BY_CLASS = {"quiet": "Small Print", "kind": "Small Print", "note": "Caution", "reference": "Reference"}


def word_of(document: str) -> bytes:
    writer, buffer = _Writer(), io.BytesIO()
    writer.add_children(main_of(document), "Normal")
    writer.file.save(buffer)
    return buffer.getvalue()


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """Add a value that Word keeps up to date, such as a table's number."""
    paragraph._p.append(_element("fldSimple", paragraph.add_run(shown)._r, instr=instruction))


def _is_right_to_left(text: str) -> bool:
    directions = (each for each in map(unicodedata.bidirectional, text) if each in ("L", "R", "AL"))
    return next(directions, "L") != "L"


class _Writer:
    def __init__(self) -> None:
        self.file: Any = docx.Document()
        self._numbers: Counter[str] = Counter()
        self.file.core_properties.author = self.file.core_properties.comments = ""
        page = self.file.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(page.footer.paragraphs[0], "PAGE", "1")
        for name, look in STYLES.items():
            self._set_style(name, **look)
        hanging = self.file.styles["Reference"].paragraph_format
        hanging.left_indent, hanging.first_line_indent = Cm(1), Cm(-1)

    def _set_style(self, name: str, size: float, after: int, before: int = 0, bold: bool = False) -> None:
        styles = self.file.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's theme fonts would override a font's name.
        for inherited in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size, style.font.bold = FONT, Pt(size), bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1

    def add_children(self, parent: HtmlElement, style: str) -> None:
        for element in parent.iterchildren("h1", "h2", "h3", "p", "ol", "ul", "figure", "table", "div"):
            own = next((BY_CLASS[each] for each in element.classes if each in BY_CLASS), style)
            if element.tag == "table":
                self._add_table(PrintedTable.of(element), bool(element.xpath(KEY_BELOW)))
            elif element.tag == "figure":
                self._add_figure(element)
            elif element.tag == "div":
                self.add_children(element, own)
            elif element.tag in ("ol", "ul"):
                for item in element.iterchildren("li"):
                    self._add_paragraph(item, "List Number" if element.tag == "ol" else "List Bullet 2")
                    self.add_children(item, own)
            else:
                self._add_paragraph(element, HEADINGS.get(element.tag, own))
            if element.tag == "h1":
                self.file.core_properties.title = words_of(element)[:255]

    def _add_paragraph(self, element: HtmlElement, style: str) -> None:
        pieces = [("", element.text)]
        for child in element:
            pieces += [
                (child.tag, "" if child.tag in ("ol", "ul") else child.text_content()),
                ("", child.tail),
            ]
        paragraph, is_after_space = self.file.add_paragraph(style=style), True
        for tag, text in pieces:
            text = re.sub(r"[ \t\r\n]+", " ", text or "")
            if text := text.lstrip(" ") if is_after_space else text:
                is_after_space = text.endswith(" ")
                for place, words in enumerate([text] if tag else SYMBOL.split(text)):
                    run = paragraph.add_run(words)
                    run.italic, run.bold = tag == "em" or place % 2 == 1 or None, tag == "strong" or None
                    run.font.name = "Courier New" if tag == "code" else None

    def _add_caption(self, kind: str, text: str) -> Any:
        self._numbers[kind] += 1
        paragraph = self.file.add_paragraph(f"{kind} ", "Caption")
        _add_field(paragraph, f"SEQ {kind} \\* ARABIC", str(self._numbers[kind]))
        paragraph.add_run(f". {text}")
        return paragraph

    def _add_figure(self, figure: HtmlElement) -> None:
        paragraph, caption = self.file.add_paragraph(), words_of(figure.find("figcaption"))
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        content = b64decode(figure.find("img").get("src").partition(",")[2])
        picture = paragraph.add_run().add_picture(io.BytesIO(content))
        scale = min(1, TEXT_WIDTH / picture.width, TALLEST_FIGURE / picture.height)
        picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
        picture._inline.docPr.set("descr", caption)
        self._add_caption("Figure", caption)

    def _add_table(self, table: PrintedTable, has_key: bool) -> None:
        for place, columns in enumerate(table.pieces()):
            if place:
                caption = self.file.add_paragraph(f"Table {self._numbers['Table']}, continued", "Caption")
            else:
                caption = self._add_caption("Table", table.caption)
            caption.paragraph_format.keep_with_next = True
            self._add_grid(columns)
        if table.note or not has_key:
            self.file.add_paragraph(table.note, "Small Print" if table.note else "Table Text")

    def _add_grid(self, columns: list[PrintedColumn]) -> None:
        """Rules above, below and under the headings, as journals set tables."""
        texts = [[each.heading for each in columns], *zip(*(each.cells for each in columns), strict=True)]
        grid, widths = self.file.add_table(len(texts), len(columns)), _widths(columns)
        grid.autofit = False
        margins = _element("tblCellMar", *(_element(side, w=60, type="dxa") for side in ("left", "right")))
        grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
        for column, length in zip(grid.columns, widths, strict=True):
            column.width = length
        style = self.file.styles["Table Text"].style_id
        for place, (row, cells) in enumerate(zip(grid.rows, texts, strict=True)):
            is_head, is_last = place == 0, place == len(texts) - 1
            marks = ["cantSplit", "tblHeader"] if is_head else ["cantSplit"]
            row._tr.get_or_add_trPr().extend(map(_element, marks))
            sides = ["top", "bottom"] if is_head else ["bottom"] if is_last else []
            for cell, text, column, length in zip(row.cells, cells, columns, widths, strict=True):
                cell.width, paragraph = length, cell.paragraphs[0]
                paragraph._p.style = style
                paragraph.add_run(text).font.rtl = _is_right_to_left(text) or None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if column.is_numeric else None
                if not column.is_numeric and column is not columns[0]:
                    paragraph.paragraph_format.left_indent = Pt(3)
                is_kept = is_head or (not is_last and len(texts) <= ROWS_KEPT_TOGETHER)
                paragraph.paragraph_format.keep_with_next = is_kept or None
                if sides:
                    rules = (_element(side, val="single", sz=6) for side in sides)
                    cell._tc.get_or_add_tcPr().append(_element("tcBorders", *rules))


def _widths(columns: list[PrintedColumn]) -> list[Emu]:
    """What each column needs. Columns of long texts share the rest of the line."""
    spare = LETTERS_ON_A_LINE - sum(each.letters for each in columns)
    wanted = [max(max(map(len, each.cells)) - LONGEST_UNBROKEN, 0) for each in columns]
    extra = [min(each, max(spare, 0) * each / sum(wanted)) if each else 0 for each in wanted]
    slack = min((spare - sum(extra)) / len(columns), 3)
    letters = (each.letters + more + slack for each, more in zip(columns, extra, strict=True))
    return [Emu(round(TEXT_WIDTH * each / LETTERS_ON_A_LINE)) for each in letters]
