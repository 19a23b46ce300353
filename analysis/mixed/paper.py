"""A fit written up for a paper: a paragraph, and its table in Markdown and LaTeX."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from analysis.mixed.inference import Wald
from analysis.mixed.plan import Plan
from analysis.mixed.simplify import Step
from analysis.prose import counted, listed
from analysis.results import Result

MODELS = {
    ("gaussian", "identity"): "linear mixed model",
    ("binomial", "logit"): "logistic mixed model",
    ("binomial", "probit"): "probit mixed model",
    ("poisson", "log"): "Poisson mixed model",
    ("ordinal", "logit"): "cumulative logit mixed model",
    ("ordinal", "probit"): "cumulative probit mixed model",
}
MAX_TERMS = 15
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "−": "$-$"} | {
    sign: f"${sign}$" for sign in "<>|"
}


def paragraph(result: Result, plan: Plan, steps: Sequence[Step], wald: Wald) -> str:
    return " ".join([*_method(result, plan, steps, wald), *_findings(result, wald)])


def _method(result: Result, plan: Plan, steps: Sequence[Step], wald: Wald) -> Iterator[str]:
    fit, model = wald.fit, wald.fit.model
    name = MODELS[model.family, model.response.link].replace(" mixed", " mixed" * bool(model.effects))
    method = "REML" if fit.reml else "maximum likelihood"
    method += " with the Laplace approximation" * (model.family != "gaussian" and bool(model.effects))
    sizes = [
        counted(count, group) if group in ("participant", "item") else f"{count:,} levels of {group}"
        for group, count in model.group_sizes.items()
    ]
    yield f"We fitted a {name} to {model.rows:,} observations{' from ' * bool(sizes)}{listed(sizes)}, by {method}."
    if model.family == "binomial" and model.categories not in ((), ("0", "1")):
        yield f"It predicts that {model.formula.response} is “{model.categories[1]}”."
    if plan.derived:
        yield "We began with the maximal random structure that the design justifies (Barr et al., 2013)."
    if len(steps) > 1:
        trouble = "was singular" if steps[0].fit.singular else "did not converge"
        changes = ", and then ".join(re.sub(r"contrast\(([^,()]*)\)", r"\1", step.change) for step in steps[1:])
        yield f"Because the first fit {trouble}, we {changes}."
    yield f"The {'final ' * (len(steps) > 1)}model was {result.summary['formula']}."
    if factors := model.variables.factors:
        if plan.coding.contrasts == "sum":
            levels = [f"{name}: {factor.levels[-1]} = −1" for name, factor in factors.items()]
            yield f"Factors were sum-coded ({'; '.join(levels)})."
        else:
            levels = [f"{name}: {factor.levels[0]}" for name, factor in factors.items()]
            yield f"Factors were treatment-coded against a reference level ({'; '.join(levels)})."
    if not fit.converged:
        yield "The fit did not converge."
    elif fit.singular:
        yield "The fit was singular."


def _findings(result: Result, wald: Wald) -> Iterator[str]:
    fit, anova = wald.fit, result.tables["anova"]
    if len(anova):
        if wald.test == "z":
            yield "Terms were tested by type III Wald tests."
        elif fit.model.family == "gaussian":
            yield "Terms were tested by type III tests with Satterthwaite's degrees of freedom."
        else:
            yield "Terms were tested by type III Wald tests, with the smallest group's levels less one as df."
    owners = [":".join(map(str, term)) for term in fit.model.fixed.terms[int(fit.model.family == "ordinal") :]]
    for test in anova.head(MAX_TERMS).itertuples():
        subject = f"The {test.term.replace(':', ' × ')} interaction" if ":" in test.term else f"The effect of {test.term}"
        if math.isnan(test.p):
            yield f"{subject} could not be tested."
            continue
        rows = result.tables["fixed"][[owner == test.term for owner in owners]]
        row = rows.iloc[0]
        # Under an interaction, a treatment-coded coefficient is a simple effect, with a test of its own.
        if len(rows) == 1 and math.isclose(row["p"], test.p, rel_tol=1e-6):
            detail = _coefficient(row, wald)
        elif wald.test == "z":
            detail = f"χ²({test.df}) = {test.statistic:.2f}"
        else:
            detail = f"F({test.df}, {_df(test.den_df)}) = {test.statistic:.2f}"
        verdict = "significant" if test.p < 1 - wald.confidence else "not significant"
        yield f"{subject} was {verdict} ({detail}, {_p_clause(test.p)})."
    if len(anova) > MAX_TERMS:
        yield f"The table has the other {counted(len(anova) - MAX_TERMS, 'term')}."
    if "comparison" in result.tables:
        smaller, larger = result.tables["comparison"].itertuples()
        if not math.isnan(larger.p):
            yield (
                f"A likelihood-ratio test of {larger.formula} against {smaller.formula} gave "
                f"χ²({larger.df:.0f}) = {larger.statistic:.2f}, {_p_clause(larger.p)}."
            )


def _coefficient(row: Any, wald: Wald) -> str:
    estimate, se, low, high = _estimates(row)
    statistic = f"t({_df(row['df'])})" if wald.test == "t" else "z"
    interval = f"{100 * wald.confidence:g}% CI [{low}, {high}]"
    return f"b = {estimate}, SE = {se}, {interval}, {statistic} = {_number(row['statistic'])}"


def _estimates(row: Any) -> list[str]:
    """To two decimals, or as many as give the standard error two digits."""
    digits = max(2, 1 - math.floor(math.log10(row["se"]))) if row["se"] > 0 else 2
    return [_number(row[key], digits) for key in ("estimate", "se", "ci_low", "ci_high")]


def _number(value: float, digits: int = 2) -> str:
    return "" if math.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def _df(value: float) -> str:
    return _number(value, 1).removesuffix(".0")


def _p(value: float) -> str:
    return "< .001" if value < 0.001 else "> .999" if value > 0.999 else _number(value, 3).removeprefix("0")


def _p_clause(value: float) -> str:
    return f"p {_p(value)}" if _p(value)[0] in "<>" else f"p = {_p(value)}"


def _grid(tables: dict[str, pd.DataFrame], wald: Wald) -> list[list[list[str]]]:
    """The table's sections, each a header and its rows."""
    tests = ["t", "df", "p"] if wald.test == "t" else ["z", "p"]
    header = ["Estimate", "SE", f"{100 * wald.confidence:g}% CI", *tests]
    sections = []
    for title, name in (("Fixed effect", "fixed"), ("Threshold", "thresholds")):
        sections.append([[title, *header] if name == "fixed" else [title, *header[:3]]])
        for _, row in tables[name].iterrows():
            estimate, se, low, high = _estimates(row)
            cells = [row["term"], estimate or "undefined", se, f"[{low}, {high}]" if low else ""]
            if name == "fixed":
                cells += [_number(row["statistic"]), *[_df(row["df"])] * (wald.test == "t"), _p(row["p"])]
            sections[-1].append(cells)
    sections.append([["Random effect", "SD"]])
    for row in tables["random"].itertuples():
        name = f"{row.term} by {row.group}" if pd.notna(row.term) else row.group
        sections[-1].append([name, _number(row.sd, 2 if row.sd >= 0.1 or not row.sd else 1 - math.floor(math.log10(row.sd)))])
    return [[row + [""] * (len(header) + 1 - len(row)) for row in rows] for rows in sections if len(rows) > 1]


def markdown_table(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
    lines = []
    for section in _grid(tables, wald):
        header, *rows = ([re.sub(r"([\\`*_<>|&\[\]])", r"\\\1", " ".join(c.split())) for c in row] for row in section)
        lines.append([f"**{cell}**" if cell and lines else cell for cell in header])
        if len(lines) == 1:
            lines.append([":--", *["--:"] * (len(header) - 1)])
        lines += rows
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex_table(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
    def line(cells: list[str]) -> str:
        escaped = (re.sub(r"[\\~^−<>|&%$#_{}]", lambda m: LATEX.get(m[0], "\\" + m[0]), c) for c in cells)
        # The braces keep a row that starts with a bracket or a star from being read as part of the \\.
        return "{}" + " & ".join(" ".join(cell.split()) for cell in escaped) + r" \\"

    sections = _grid(tables, wald)
    body = "\n\\midrule\n".join("\n".join([line(rows[0]), r"\midrule", *map(line, rows[1:])]) for rows in sections)
    columns = "l" + "r" * (6 if wald.test == "t" else 5)
    return f"% Needs the package booktabs.\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{body}\n\\bottomrule\n\\end{{tabular}}\n"
