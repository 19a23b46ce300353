"""A fit written up for a paper: a paragraph, and its table in Markdown and LaTeX."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from analysis.mixed.formula import label
from analysis.mixed.inference import Wald
from analysis.mixed.plan import Plan
from analysis.mixed.simplify import Step
from analysis.prose import counted, listed, p_clause, p_value
from analysis.results import Result

MODELS = {
    ("gaussian", "identity"): "linear mixed model",
    ("binomial", "logit"): "logistic mixed model",
    ("binomial", "probit"): "probit mixed model",
    ("poisson", "log"): "Poisson mixed model",
    ("ordinal", "logit"): "cumulative logit mixed model",
    ("ordinal", "probit"): "cumulative probit mixed model",
}
MEANS = {
    "gaussian": "The estimated means",
    "binomial": "With the random effects at zero, the probabilities",
    "poisson": "With the random effects at zero, the expected counts",
    "ordinal": "With the random effects at zero, the expected ratings",
}
MAX_TERMS = 15
MAX_MEANS = 8
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "−": "$-$"} | {
    sign: f"${sign}$" for sign in "<>|"
}


def paragraph(result: Result, plan: Plan, steps: Sequence[Step], wald: Wald) -> str:
    return " ".join([*_method(result, plan, steps, wald), *_findings(result, wald), *_means(result, wald)])


def _plain(text: str) -> str:
    """Write contrast(a) as a, and contrast(a, 2) as a2, for a reader who does not know the notation."""
    return re.sub(r"contrast\(([^,()]*)(?:, (\d+))?\)", r"\1\2", text)


def _method(result: Result, plan: Plan, steps: Sequence[Step], wald: Wald) -> Iterator[str]:
    fit, model = wald.fit, wald.fit.model
    name = MODELS[model.family, model.response.link].replace(" mixed", " mixed" * bool(model.effects))
    method = "REML" if fit.reml else "maximum likelihood"
    method += " with the Laplace approximation" * (model.family != "gaussian" and bool(model.effects))
    sizes = [
        counted(count, group) if group in ("participant", "item") else f"{count:,} levels of {group}"
        for group, count in model.group_sizes.items()
    ]
    sample = f"{model.rows:,} observations{' from ' * bool(sizes)}{listed(sizes)}"
    yield f"We fitted a {name} to {sample} in Florp, by {method}."
    if model.family == "binomial" and model.categories not in ((), ("0", "1")):
        yield f"It predicts that {model.formula.response} is “{model.categories[1]}”."
    if plan.derived:
        yield "We began with the maximal random structure that the design justifies (Barr et al., 2013)."
    if len(steps) > 1:
        trouble = "was singular" if steps[0].fit.singular else "did not converge"
        changes = ", and then ".join(_plain(step.change) for step in steps[1:])
        yield f"Because the first fit {trouble}, we {changes}."
    formula = result.summary["formula"]
    coded = ", with the random slopes on the factors' contrast codes" * (_plain(formula) != formula)
    yield f"The {'final ' * (len(steps) > 1)}model was {_plain(formula)}{coded}."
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
    if fit.separated:
        yield "Because of separation, some coefficients have no finite estimate."


def _findings(result: Result, wald: Wald) -> Iterator[str]:
    by_ratio = "lrt" in result.tables
    anova = result.tables["lrt" if by_ratio else "anova"]
    if len(anova):
        yield f"Terms were tested by type III {_test_name(wald, by_ratio)}."
    for test in anova.head(MAX_TERMS).itertuples():
        name = test.term.replace(":", " × ")
        subject = f"The {name} interaction" if ":" in test.term else f"The effect of {name}"
        if math.isnan(test.p):
            yield f"{subject} could not be tested."
            continue
        detail = _ratio_detail(test) if by_ratio else _wald_detail(test, result.tables["fixed"], wald)
        verdict = "significant" if test.p < 1 - wald.confidence else "not significant"
        yield f"{subject} was {verdict} ({detail}, {p_clause(test.p)})."
    if len(anova) > MAX_TERMS:
        yield f"The table has the other {counted(len(anova) - MAX_TERMS, 'term')}."
    if "comparison" in result.tables:
        smaller, larger = result.tables["comparison"].itertuples()
        if not math.isnan(larger.p):
            yield (
                f"A likelihood-ratio test of {larger.formula} against {smaller.formula} gave "
                f"{_ratio_detail(larger)}, {p_clause(larger.p)}."
            )


def _test_name(wald: Wald, by_ratio: bool) -> str:
    if by_ratio:
        return "likelihood-ratio tests" + " of maximum-likelihood fits" * wald.fit.reml
    if wald.test == "z":
        return "Wald tests"
    if wald.fit.model.family == "gaussian":
        return "tests with Satterthwaite's degrees of freedom"
    return "Wald tests, with one degree of freedom fewer than the smallest group has levels"


def _ratio_detail(test: Any) -> str:
    return f"χ²({test.df:.0f}) = {test.statistic:.2f}"


def _wald_detail(test: Any, fixed: pd.DataFrame, wald: Wald) -> str:
    model = wald.fit.model
    rows = fixed[[label(term) == test.term for term in model.fixed.terms[model.family == "ordinal" :]]]
    # Under an interaction, a treatment-coded coefficient is a simple effect, with a test of its own.
    if len(rows) == 1 and math.isclose(rows["p"].iloc[0], test.p, rel_tol=1e-6):
        return _coefficient(rows.iloc[0], wald)
    if wald.test == "z":
        return _ratio_detail(test)
    return f"F({test.df}, {_df(test.den_df)}) = {test.statistic:.2f}"


def _means(result: Result, wald: Wald) -> Iterator[str]:
    means = result.tables.get("means")
    if means is None or len(means) > MAX_MEANS or means["estimate"].isna().any():
        return
    if "expected" in means:
        values = [_number(value, 3 if value < 0.1 else 2) for value in means["expected"]]
    else:
        values = [_estimates(row)[0] for _, row in means.iterrows()]
    each = [f"{value} for {name}" for value, name in zip(values, means["condition"], strict=True)]
    yield f"{MEANS[wald.fit.model.family]} were {listed(each)}."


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
                cells += [
                    _number(row["statistic"]),
                    *[_df(row["df"])] * (wald.test == "t"),
                    p_value(row["p"]),
                ]
            sections[-1].append(cells)
    sections.append([["Random effect", "SD"]])
    for row in tables["random"].itertuples():
        name = f"{_plain(row.term)} by {row.group}" if pd.notna(row.term) else row.group
        sections[-1].append(
            [name, _number(row.sd, 2 if row.sd >= 0.1 or not row.sd else 1 - math.floor(math.log10(row.sd)))]
        )
    return [[row + [""] * (len(header) + 1 - len(row)) for row in rows] for rows in sections if len(rows) > 1]


def markdown_table(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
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


def latex_table(tables: dict[str, pd.DataFrame], wald: Wald) -> str:
    def line(cells: list[str]) -> str:
        escaped = (re.sub(r"[\\~^−<>|&%$#_{}]", lambda m: LATEX.get(m[0], "\\" + m[0]), c) for c in cells)
        # The braces keep a row that starts with a bracket or a star from being read as part of the \\.
        return "{}" + " & ".join(" ".join(cell.split()) for cell in escaped) + r" \\"

    sections = _grid(tables, wald)
    body = "\n\\midrule\n".join(
        "\n".join([line(rows[0]), r"\midrule", *map(line, rows[1:])]) for rows in sections
    )
    columns = "l" + "r" * (6 if wald.test == "t" else 5)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(["% Needs the package booktabs.", *lines, ""])
