"""A Markdown extension for the site: code in a table shows an escaped bar as a bar, as it does on GitHub."""

from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor


class Unescape(Treeprocessor):
    def run(self, root: Element) -> None:
        for code in root.iterfind(".//table//code"):
            code.text = type(code.text)(code.text.replace(r"\|", "|"))


class TableBars(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        # Below 20, at which inline code is found.
        md.treeprocessors.register(Unescape(md), "table_bars", 15)


makeExtension = TableBars
