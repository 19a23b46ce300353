"""Text in which {column} takes an item's cell, and {{ or }} is a literal brace."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator

from analysis.errors import InvalidValue

_PART = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def _check(template: str) -> str:
    for part in _PART.finditer(template):
        if part[0] not in ("{{", "}}") and not (part[1] or "").strip():
            raise InvalidValue(
                "'{brace}' at character {place} names no column. "
                "Write {{column}} for a cell, or {{{{ and }}}} for a brace.",
                code="stray_brace",
                brace=part[0],
                place=part.start() + 1,
            )
    return template


@dataclass(frozen=True)
class Input:
    """Tells a form what a text names, so that it can offer the right control."""

    kind: Literal["template", "column", "table", "page", "block", "files", "text", "texts"]
    """`files` are of any kind, one or a list. `text` is a plain text file, and `texts` are such by name."""


Template = Annotated[str, AfterValidator(_check), Input("template")]
ColumnName = Annotated[str, Input("column")]


def columns_in(*templates: str | None) -> list[str]:
    names = (part[1] for template in templates for part in _PART.finditer(template or ""))
    return list(dict.fromkeys(name.strip() for name in names if name))


def fill(template: str | None, cells: Mapping[str, str]) -> str:
    return _PART.sub(lambda part: cells.get(part[1].strip(), "") if part[1] else part[0][0], template or "")
