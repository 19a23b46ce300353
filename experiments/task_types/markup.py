"""The few tags that format a text, in a block with `markup: true`. The participant's page reads the same."""

import html
import re
from collections.abc import Iterable, Iterator

TAG = re.compile(r"<(?:/?(?:b|i|u|mark|sub|sup)|br ?/?)>", re.IGNORECASE)
_TAG_OR_REFERENCE = re.compile(rf"{TAG.pattern}|&#?\w+;", re.IGNORECASE)


def without_markup(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        if found[0].startswith("&"):
            return html.unescape(found[0])
        return "\n" if found[0].lower().startswith("<br") else ""

    return _TAG_OR_REFERENCE.sub(plain, text)


def still_open(parts: Iterable[str]) -> Iterator[str]:
    """For each part of a text, the tags that earlier parts opened and did not close."""
    opened: list[str] = []
    for part in parts:
        yield "".join(opened)
        for tag in map(str.lower, TAG.findall(part)):
            if tag.startswith("</"):
                opened = [each for each in opened if each != tag.replace("/", "")]
            elif not tag.startswith("<br"):
                opened.append(tag)
