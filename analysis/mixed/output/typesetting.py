"""A fit's table for a paper, in Markdown and LaTeX."""

from __future__ import annotations

import math
import re

import pandas as pd

from analysis.formats.latex import escaped, table_line
from analysis.mixed.inference.wald import Wald
from analysis.prose import degrees, estimates, number, p_value


def _grid(tables: dict[str, pd.DataFrame], wald: Wald) -> list[list[list[str]]]:
    """The table's sections, each a header and its rows."""
    header = ["Estimate", "SE", f"{100 * wald.confidence:g}% CI"]
    tests = ["t", "df", "p"] if wald.is_t else ["z", "p"]
    if "test_se" in tables["fixed"]:
        tests.insert(0, "Corrected SE")
    sections = [[["Fixed effect", *header, *tests]], [["Threshold", *header]], [["Random effect", "SD"]]]
    for section, name in zip(sections, ("fixed", "thresholds"), strict=False):
        for _, row in tables[name].iterrows():
            estimate, se, low, high, test_se = estimates(
                row["se"],
                *(row.get(key, math.nan) for key in ("estimate", "se", "ci_low", "ci_high", "test_se")),
            )
            section.append([row["term"], estimate or "undefined", se, f"[{low}, {high}]" if low else ""])
            if name == "fixed":
                statistic = number(row["statistic"])
                cells = {"Corrected SE": test_se, "df": degrees(row["df"]), "p": p_value(row["p"])}
                section[-1] += [cells.get(test, statistic) for test in tests]
    for row in tables["random"].itertuples():
        name = f"{row.term} by {row.group}" if pd.notna(row.term) else row.group
        sections[-1].append([name, *estimates(row.sd, row.sd)])
    width = len(sections[0][0])
    return [[row + [""] * (width - len(row)) for row in rows] for rows in sections if len(rows) > 1]


def fit_as_markdown(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
    lines: list[list[str]] = []
    for section in _grid(tables, wald):
        header, *rows = (
            [re.sub(r"([\\`*_<>|&\[\]])", r"\\\1", " ".join(c.split())) for c in row] for row in section
        )
        lines.append([f"**{cell}**" if cell and lines else cell for cell in header])
        if len(lines) == 1:
            lines.append([":--", *["--:"] * (len(header) - 1)])
        lines += rows
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def fit_as_latex(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
    def line(cells: list[str]) -> str:
        return table_line(map(escaped, cells))

    sections = _grid(tables, wald)
    body = "\n\\midrule\n".join(
        "\n".join([line(rows[0]), r"\midrule", *map(line, rows[1:])]) for rows in sections
    )
    columns = "l" + "r" * (len(sections[0][0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(["% Needs the package booktabs.", *lines, ""])
