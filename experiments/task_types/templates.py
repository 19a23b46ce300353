"""Text in which {column} takes an item's cell, and {{ or }} is a literal brace."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator

from analysis.errors import InvalidValue

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def _check(template: str) -> str:
    for found in _BRACES.finditer(template):
        if found[0] not in ("{{", "}}") and not (found[1] or "").strip():
            raise InvalidValue(
                "'{brace}' at character {place} names no column. "
                "Write {{column}} for a cell, or {{{{ and }}}} for a brace.",
                code="stray_brace",
                brace=found[0],
                place=found.start() + 1,
            )
    return template


@dataclass(frozen=True)
class Input:
    """Tells a form what a text names, so that it can offer the right control."""

    kind: Literal["template", "column", "table", "page", "block", "files", "text", "texts"]
    """`files` is one or more files of any kind. `text` is a text file, and `texts` are several, by name."""


Template = Annotated[str, AfterValidator(_check), Input("template")]
ColumnName = Annotated[str, Input("column")]
FileName = Annotated[str, Input("table")]


def columns_in(*templates: str | None) -> list[str]:
    names = (found[1] for template in templates for found in _BRACES.finditer(template or ""))
    return list(dict.fromkeys(name.strip() for name in names if name))


def fill(template: str | None, cells: Mapping[str, str]) -> str:
    return _BRACES.sub(
        lambda found: cells.get(found[1].strip(), "") if found[1] else found[0][0], template or ""
    )
