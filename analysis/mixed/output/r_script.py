"""An R script that fits the same model to the same rows. Names and levels appear in it only as text."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analysis.base import Context
from analysis.columns import MISSING_NUMBERS, as_text
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import Call, Name, Node, escape, names_in, walk
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.wald import Wald
from analysis.rows.selection import FLAGS

TEXT = 'colClasses = "character", na.strings = NULL, check.names = FALSE, encoding = "UTF-8"'
READERS = {
    r"\.(tsv|tab)(\.gz)?$": f"read.delim(path, {TEXT})",
    r"\.xlsx$": 'as.data.frame(readxl::read_excel(path, col_types = "text"))',
    r"\.parquet$": "as.data.frame(arrow::read_parquet(path))",
    r"\.jsonl$": "jsonlite::stream_in(file(path), verbose = FALSE)",
    "": f"read.csv(path, {TEXT})",
}
HELPER = """\
# A column as text, found whatever the case of its header.
column <- function(name) {
  headers <- tolower(trimws(sub("^\\ufeff", "", names(raw))))
  found <- c(which(names(raw) == name), which(headers == tolower(name)))
  if (!length(found)) stop("No column ", name, ". This script needs a plain UTF-8 table, as Florp exports.")
  cells <- as.character(raw[[found[1]]])
  ifelse(is.na(cells), "", cells)
}"""


def r_script(
    wald: Wald,
    resolved: ResolvedModel,
    context: Context,
    by: list[str],
    adjust: str,
    comparison: Comparison | None,
) -> str:
    fit = wald.fit
    others = [comparison.smaller, comparison.larger] if comparison else []
    models = [each.model for each in (fit, *others)]
    package = {"gaussian": "lmerTest", "ordinal": "ordinal"}.get(resolved.family, "lme4")
    path = context.origin or (f"{context.study.slug}.csv" if context.study else "data.csv")
    reader = next(call for pattern, call in READERS.items() if re.search(pattern, path.lower()))
    lines = [
        "# Fits the model that Florp fitted. Run it with: Rscript model.R [TABLE]",
        *_export_hint(resolved, context),
        f"library({package})",
        "",
        f"path <- c(commandArgs(trailingOnly = TRUE), {_text(path)})[1]",
        f"raw <- {reader}",
        HELPER,
        *_filters(resolved, context),
        "",
        *_columns(models),
        "",
        f"# Florp's log-likelihood is {fit.loglik:.4f}. R may stop a little short of it.",
        f"model <- {_call(fit)}",
        "print(summary(model))",
        f"print(logLik(model{', REML = TRUE' if fit.reml else ''}), digits = 10)",
        *_tests(wald, by, adjust),
    ]
    if others:
        lines += ["", f"smaller <- {_call(others[0])}", f"larger <- {_call(others[1])}"]
        reml = ", REML = TRUE" if others[0].reml else ""
        lines += [
            f"ratio <- as.numeric(2 * (logLik(larger{reml}) - logLik(smaller{reml})))",
            f"df <- {others[1].parameter_count - others[0].parameter_count}",
            "print(c(chisq = ratio, df = df, p = pchisq(ratio, df, lower.tail = FALSE)))",
        ]
    return "\n".join(lines) + "\n"


def _text(value: str) -> str:
    return '"' + escape(value, '"') + '"'


def _vector(values: Iterable[str]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _export_hint(resolved: ResolvedModel, context: Context) -> Iterator[str]:
    if context.study and re.fullmatch(r"[\w-]+", slug := context.study.slug):
        others = [source for source in ("simulated", "model") if source in resolved.rows.present("source")]
        sources = [each for each in ("human", "imported") if each in resolved.rows.present("source")] + others
        flags = "".join(f" --source {source}" for source in sources if others)
        flags += "".join(f" --add-column {shlex.quote(' '.join(name.split()))}" for name in context.added)
        yield f"# Get the table with: florp export {slug}{flags} --out {slug}.csv"


def _filters(resolved: ResolvedModel, context: Context) -> Iterator[str]:
    rows, filters = resolved.rows, list(context.where.items())
    if all(flag in rows.table for flag in FLAGS):
        filters += [("source", rows.present("source")), ("status", ["completed"])]
        yield 'raw <- raw[!column("excluded") %in% c("1", "True", "TRUE"), , drop = FALSE]'
    elif "source" in rows.table and rows.table["source"].nunique() <= 4:
        filters.append(("source", rows.present("source")))
    for name, values in [*filters, *rows.filters.items()]:
        yield f"raw <- raw[column({_text(name)}) %in% {_vector(values)}, , drop = FALSE]"


def _columns(models: list[Model]) -> Iterator[str]:
    main = models[0]
    columns = {name: model for model in reversed(models) for name in model.formula.columns}
    columns |= {name: model for model in models for name in model.variables.factors}
    yield "d <- data.frame(row.names = seq_len(nrow(raw)))"
    for name, model in columns.items():
        variables, target, cells = model.variables, f"d[[{_text(name)}]]", f"column({_text(name)})"
        levels = model.categories if name in names_in(model.formula.response) else ()
        if name in variables.factors:
            levels = variables.factors[name].levels
        spelled = set(as_text(variables.table[name].drop_duplicates())) if levels else set()
        if levels and name in variables.numeric and not set(levels) >= spelled:
            cells = f"toupper({cells})" if "TRUE" in levels else f"as.numeric({cells})"
        if name in variables.numbers_read and (not levels or _calculated(model, name)):
            yield f"{target} <- suppressWarnings(as.numeric(column({_text(name)})))"
        elif levels:
            yield f"{target} <- factor({cells}, levels = {_vector(levels)})"
        else:
            missing = ["", *(mark for mark in MISSING_NUMBERS if mark not in set(variables.table[name]))]
            yield f"{target} <- factor({cells}, exclude = {_vector(missing)})"
    yield "d <- droplevels(na.omit(d))"
    yield f'if (nrow(d) != {main.rows}) warning("Florp used {main.rows} rows; this table gives ", nrow(d))'
    coding = f"contr.{main.variables.coding.contrasts}"
    yield f'options(contrasts = c("{coding}", "{coding}"))'
    for node in dict.fromkeys(node for model in models for node in _contrasts(model.formula)):
        factor, number = f"d[[{_text(names_in(node)[0])}]]", node.args[1] if node.args[1:] else 1
        name = _text(_column_for(node).name)
        yield f"d[[{name}]] <- unname(contrasts(factor({factor}))[as.integer(factor({factor})), {number}])"


def _calculated(model: Model, name: str) -> bool:
    """Whether the formula does arithmetic with a column, which R refuses to do with a factor."""
    nodes = [model.formula.response, *model.formula.predictors]
    calls = [
        node
        for node in nodes
        if isinstance(node, Call) and not re.search("factor|ordered|contrast", node.head)
    ]
    return name in names_in(*calls, *model.formula.offsets)


def _contrasts(formula: Formula) -> Iterator[Call]:
    nodes = (each for node in [*formula.predictors, *formula.offsets] for each in walk(node))
    return (node for node in nodes if isinstance(node, Call) and node.head == "contrast")


def _column_for(contrast: Call) -> Name:
    return Name(f"{names_in(contrast)[0]}.contrast{contrast.args[1] if contrast.args[1:] else ''}")


def _in_r(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    return _column_for(node) if node.head == "contrast" else Call(node.head, tuple(map(_in_r, node.args)))


def _terms_in_r(terms: Terms) -> Terms:
    if "contrast(" not in str(terms):
        return terms
    return Terms(terms.intercept, tuple(tuple(map(_in_r, term)) for term in terms.terms))


def _call(fit: Fit) -> str:
    model, link = fit.model, fit.model.response.link
    formula = replace(
        model.formula,
        fixed=_terms_in_r(model.formula.fixed),
        offsets=tuple(map(_in_r, model.formula.offsets)),
        random=tuple(RandomTerm(_terms_in_r(term.effects), term.group) for term in model.formula.random),
    )
    if model.family == "gaussian":
        function, options = ("lmer", f", REML = {str(fit.reml).upper()}") if model.effects else ("lm", "")
    elif model.family == "ordinal":
        function, options = "clmm" if model.effects else "clm", f', link = "{link}"'
    else:
        function, options = "glmer" if model.effects else "glm", f', family = {model.family}("{link}")'
    return f"{function}(\n  {formula},\n  data = d{options}\n)"


def _tests(wald: Wald, by: list[str], adjust: str) -> Iterator[str]:
    model = wald.fit.model
    gaussian = model.family == "gaussian"
    if gaussian and model.effects and model.formula.fixed.terms:
        yield "# Florp's F tests can differ from these. It holds a number in an interaction at its mean,"
        yield "# never tests an intercept, and allows for correlated slopes in a test of several levels."
        yield 'print(anova(model, type = "III"))'
    if not gaussian and wald.is_t:
        yield "# R prints z tests, as Florp does with --test z. Florp's t tests allow for the sample's size."
    if by:
        options = ', lmer.df = "satterthwaite", lmerTest.limit = Inf' if gaussian else ""
        yield 'if (requireNamespace("emmeans", quietly = TRUE)) try({'
        yield f"  means <- emmeans::emmeans(model, {_vector(by[::-1])}{options})"
        yield "  print(means)"
        yield f'  print(pairs(means, adjust = "{adjust}"))'
        yield "})"
