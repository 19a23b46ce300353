"""The lines of an R script that read a model's rows. Names and levels appear only as text."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analysis.base import Context
from analysis.columns import MISSING_NUMBERS, as_text
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import (
    Call,
    Name,
    Node,
    Number,
    Text,
    escape,
    is_comparison,
    names_in,
    walk,
)
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.inference.marginal_means import conditions
from analysis.ranges import parse_range
from analysis.rows.rows_to_analyse import FLAGS

OWN_CONTRASTS = {
    "deviation": "contr.sum(n) / 2",
    "successive": "MASS::contr.sdif(if (length(n) > 1) length(n) else n)",
}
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


def table_lines(models: list[Model], resolved: ResolvedModel, context: Context) -> list[str]:
    """Read the rows into `d`, and code its factors. The first model is the main one."""
    path = context.origin or (f"{context.study.slug}.csv" if context.study else "data.csv")
    reader = next(call for pattern, call in READERS.items() if re.search(pattern, path.lower()))
    return [
        f"path <- c(commandArgs(trailingOnly = TRUE), {text(path)})[1]",
        f"raw <- {reader}",
        HELPER,
        *_filters(resolved, context),
        "",
        *_columns(models),
    ]


def text(value: str) -> str:
    return '"' + escape(value, '"') + '"'


def vector(values: Iterable[str]) -> str:
    return f"c({', '.join(map(text, values))})"


def export_hint(resolved: ResolvedModel, context: Context) -> Iterator[str]:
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
        kept = f"column({text(name)}) %in% {vector(values)}"
        for ends in filter(None, map(parse_range, values if name in context.where else ())):
            low, high = (f"{end:.15g}".replace("inf", "Inf") for end in ends)
            yield f"number <- suppressWarnings(as.numeric(column({text(name)})))"
            kept += f" | (!is.na(number) & number >= {low} & number <= {high})"
        yield f"raw <- raw[{kept}, , drop = FALSE]"


def _columns(models: list[Model]) -> Iterator[str]:
    main = models[0]
    columns = {name: model for model in reversed(models) for name in model.formula.columns}
    columns |= {name: model for model in models for name in model.variables.factors}
    yield "d <- data.frame(row.names = seq_len(nrow(raw)))"
    for name, model in columns.items():
        variables, target, cells = model.variables, f"d[[{text(name)}]]", f"column({text(name)})"
        levels = model.categories if name in names_in(model.formula.response) else ()
        if name in variables.factors:
            levels = variables.factors[name].levels
        spelled = set(as_text(variables.table[name].drop_duplicates())) if levels else set()
        if levels and name in variables.numeric and not set(levels) >= spelled:
            cells = f"toupper({cells})" if "TRUE" in levels else f"as.numeric({cells})"
        if name in variables.numbers_read and (not levels or _calculated(model, name)):
            yield f"{target} <- suppressWarnings(as.numeric(column({text(name)})))"
        elif levels:
            yield f"{target} <- factor({cells}, levels = {vector(levels)})"
        else:
            present = set(variables.table[name].unique())
            missing = ["", *(mark for mark in MISSING_NUMBERS if mark not in present)]
            yield f"{target} <- factor({cells}, exclude = {vector(missing)})"
    yield "d <- droplevels(na.omit(d))"
    yield f'if (nrow(d) != {main.rows}) warning("Florp used {main.rows} rows; this table gives ", nrow(d))'
    coding = main.variables.coding
    if coding.contrasts in OWN_CONTRASTS:
        yield f"contr.{coding.contrasts} <- function(n, ...) {OWN_CONTRASTS[coding.contrasts]}"
    yield f'options(contrasts = c("contr.{coding.contrasts}", "contr.{coding.contrasts}"))'
    for name in coding.summed if coding.contrasts != "sum" else ():
        yield f'contrasts(d[[{text(name)}]]) <- "contr.sum"'
    for node in dict.fromkeys(node for model in models for node in _contrasts(model.formula)):
        factor, number = f"as.factor(d[[{text(names_in(node)[0])}]])", node.args[1] if node.args[1:] else 1
        name = text(_column_for(node).name)
        yield f"d[[{name}]] <- unname(contrasts({factor})[as.integer({factor}), {number}])"
    # emmeans mislabels the levels of a relevel() inside a formula, so the column itself is changed.
    for call in (each for predictor in main.formula.predictors[::-1] for each in walk(predictor)):
        if isinstance(call, Call) and call.head == "relevel":
            column = f"d[[{text(names_in(call.args[0])[0])}]]"
            yield f"{column} <- relevel({column}, {call.args[1]})"
    for comparison, name in _comparisons(main).items():
        yield f"d[[{text(name)}]] <- factor(with(d, {_in_r(main, comparison)}))"


def _calculated(model: Model, name: str) -> bool:
    """Whether the formula does arithmetic with a column, which R refuses to do with a factor."""
    nodes = [model.formula.response, *model.formula.predictors]
    calls = [
        node
        for node in nodes
        if isinstance(node, Call) and not re.search("factor|ordered|contrast|relevel|numeric", node.head)
    ]
    return name in names_in(*calls, *model.formula.offsets)


def _contrasts(formula: Formula) -> Iterator[Call]:
    nodes = (each for node in [*formula.predictors, *formula.offsets] for each in walk(node))
    return (node for node in nodes if isinstance(node, Call) and node.head == "contrast")


def _column_for(contrast: Call) -> Name:
    return Name(f"{names_in(contrast)[0]}.contrast{contrast.args[1] if contrast.args[1:] else ''}")


def _comparisons(model: Model) -> dict[Node, str]:
    """Name a column for each comparison that is a factor, because emmeans finds only columns."""
    nodes = [node for node in model.values if is_comparison(node) and str(node) in conditions(model)]
    return {node: f"comparison.{number}" for number, node in enumerate(nodes, start=1)}


def factor_column(model: Model, condition: str) -> str:
    """Return the script's name for one of the model's `conditions`."""
    return {str(node): name for node, name in _comparisons(model).items()}.get(condition, condition)


def _in_r(model: Model, node: Node) -> Node:
    """Rewrite what R would read otherwise, given that the script's words are factors."""
    numeric, factors = model.variables.numeric, model.variables.factors

    def place(name: str, level: Node) -> Node:
        """emmeans takes quoted text in a formula for a column, so a level is given by its place."""
        return Number(factors[name].levels.index(level.text if isinstance(level, Text) else str(level)) + 1)

    match node:
        case Call("relevel", (inner, _)):
            return Name(names_in(inner)[0])
        case Call("==" | "!=" | "%in%", (Name(name), Text() | Call("c") as level)) if (
            name in factors.keys() - numeric
        ):
            places = Call("c", tuple(place(name, each) for each in getattr(level, "args", [level])))
            return Call(node.head, (Call("as.integer", (Name(name),)), places))
        case Call("contrast"):
            return _column_for(node)
        case Call("as.numeric", (Name(name) as inner,)) if name in numeric & set(factors):
            return Call(node.head, (Call("as.character", (inner,)),))
        case Call("==" | "!=", (Name(left), Name(right))) if not {left, right} <= numeric:
            return Call(node.head, tuple(Call("as.character", (each,)) for each in node.args))
        case Call(head, arguments):
            return Call(head, tuple(_in_r(model, each) for each in arguments))
    return node


def formula_in_r(model: Model) -> Formula:
    columns, formula = _comparisons(model), model.formula

    def rewritten(terms: Terms) -> Terms:
        nodes = {
            node: Name(columns[node]) if node in columns else _in_r(model, node) for node in terms.variables
        }
        if all(node == new for node, new in nodes.items()):
            return terms
        return Terms(terms.intercept, tuple(tuple(nodes[node] for node in term) for term in terms.terms))

    return replace(
        formula,
        response=_in_r(model, formula.response),
        fixed=rewritten(formula.fixed),
        offsets=tuple(_in_r(model, node) for node in formula.offsets),
        random=tuple(RandomTerm(rewritten(term.effects), term.group) for term in formula.random),
    )
