"""Tables as LaTeX, in which a user's text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from analysis.display import column_cells, heading_of, is_number

MOST_ROWS = 1000
"""A result's table with more rows than this is data, and comes only as CSV."""
ROWS_ON_A_PAGE = 40
LONGEST_UNBROKEN = 32
PACKAGES = "% Needs the packages booktabs and longtable."
GREEK = {"α": "alpha", "β": "beta", "η": "eta", "κ": "kappa", "ρ": "rho", "σ": "sigma", "χ": "chi"}
SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "→": r"$\rightarrow$",
}


def escaped(text: str) -> str:
    words = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
    return "".join(SIGNS.get(sign, sign) for sign in words)


def table_line(cells: Iterable[str]) -> str:
    # The braces keep a row that starts with a bracket or a star from being read as part of the \\.
    return "{}" + " & ".join(cells) + r" \\"


def latex_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    numeric: Sequence[bool],
    *,
    breaks: bool = False,
    caption: str = "",
) -> str:
    """A tabular, or with `breaks` a longtable, which can run over pages and have a caption."""

    def stacked(heading: str) -> str:
        words = [f"{{{escaped(word)}}}" for word in heading.split()]
        return r"\shortstack[r]{" + r"\\".join(words) + "}" if len(words) > 1 else escaped(heading)

    is_long = [max(map(len, cells)) > LONGEST_UNBROKEN for cells in zip(headings, *rows, strict=True)]
    wrapped = rf"p{{{0.3 / max(sum(is_long), 1):.2f}\linewidth}}"
    columns = "".join(
        "r" if right else wrapped if long else "l" for right, long in zip(numeric, is_long, strict=True)
    )
    kind = "longtable" if breaks else "tabular"
    titles = (
        stacked(each) if right else escaped(each) for each, right in zip(headings, numeric, strict=True)
    )
    head = [rf"\begin{{{kind}}}{{{columns}}}", r"\toprule", table_line(titles), r"\midrule"]
    if caption:
        head.insert(1, rf"\caption{{{escaped(caption)}}} \\")
    body = [
        *([r"\endhead"] if breaks else []),
        *(table_line(map(escaped, row)) for row in rows),
        r"\bottomrule",
        rf"\end{{{kind}}}",
    ]
    return "\n".join([*head, *body, ""])


def records_to_latex(records: Sequence[Mapping[str, Any]], note: str = "") -> str:
    """A result's table, with its numbers written as the report writes them. `note` goes below it."""
    columns = {heading_of(key): [each[key] for each in records] for key in records[0]}
    columns = {name: cells for name, cells in columns.items() if name != "question" or any(cells)}
    rows = list(zip(*(column_cells(*each) for each in columns.items()), strict=True))
    numeric = [any(map(is_number, cells)) for cells in columns.values()]
    table = latex_table(list(columns), rows, numeric, breaks=len(rows) > ROWS_ON_A_PAGE)
    return f"{PACKAGES}\n{table}" + (f"\n{{\\footnotesize {escaped(note)}}}\n" if note else "")
