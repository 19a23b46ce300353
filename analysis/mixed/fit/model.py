"""Building and checking a model from a formula and a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.columns import as_labels, lookalikes
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.fit.families import Binomial, Response
from analysis.mixed.fit.random_effects import Effects, Structure
from analysis.mixed.fit.responses import choose_link, logarithm_of, read_response
from analysis.mixed.formula.coding import Coding, Factor
from analysis.mixed.formula.matrices import INTERCEPT, Matrix, independent_columns, model_matrix, regress
from analysis.mixed.formula.syntax import Call, Node, names_in, walk
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.formula.variables import Value, Variables, as_factor, check_functions

MAX_THETA = 400


@dataclass(frozen=True)
class Model:
    formula: Formula
    family: str
    response: Response
    categories: tuple[str, ...]
    """The response's categories from low to high. Empty if the response is numeric."""
    variables: Variables
    values: dict[Node, Value]
    """The value of each fixed predictor."""
    all_columns: Matrix
    """The fixed-effects matrix, including collinear columns."""
    kept: np.ndarray
    """The indices of the linearly independent columns. They include an ordinal model's intercept."""
    fixed: Matrix
    """The `kept` columns of `all_columns`."""
    offset: np.ndarray
    effects: list[Effects]
    """The data of each term of `formula.random`."""
    structure: Structure

    @property
    def rows(self) -> int:
        return len(self.offset)

    @property
    def group_sizes(self) -> dict[str, int]:
        return {term.group: len(term.levels) for term in self.effects}

    @cached_property
    def aliases(self) -> np.ndarray:
        """The weights that express each of `all_columns` as a combination of the kept columns."""
        return regress(self.all_columns.values, self.fixed.values)

    def on_kept(self, weights: np.ndarray) -> np.ndarray:
        """Map rows of weights on all columns to the kept ones. A row that the data leave open is NaN."""
        kept = weights[:, self.kept]
        known = np.isclose(kept @ self.aliases, weights, rtol=1e-6, atol=1e-6).all(axis=1)
        return np.where(known[:, None], kept, np.nan)

    @property
    def has_counts(self) -> bool:
        """Whether the response is a count, which can be overdispersed. A single yes or no cannot be."""
        response = self.response
        return self.family == "poisson" or (isinstance(response, Binomial) and response.trials.max() > 1)

    @cached_property
    def tested_structure(self) -> Structure:
        """The random effects that tests allow for. Counts get an effect for each row, if they lack one."""
        if not self.has_counts or self.rows in self.group_sizes.values():
            return self.structure
        by_row = Effects("", [""] * self.rows, np.arange(self.rows), [INTERCEPT], np.ones((self.rows, 1)))
        return Structure([*self.effects, by_row], self.rows)

    def with_random(self, terms: Sequence[RandomTerm]) -> Model:
        effects, structure = _random_structure(terms, self.variables, self.family)
        formula = replace(self.formula, random=tuple(terms))
        return replace(self, formula=formula, effects=effects, structure=structure)


def build_model(
    table: pd.DataFrame,
    formula: Formula,
    family: str,
    link: str | None = None,
    coding: Coding | None = None,
    order: Sequence[str] = (),
) -> Model:
    """A lognormal model is built as the gaussian model of the response's logarithm."""
    link = choose_link(family, link)
    if family == "lognormal":
        formula, family = replace(formula, response=logarithm_of(formula.response)), "gaussian"
    check_functions(formula.response, *formula.predictors, *formula.offsets)
    if table.empty:
        raise FlorpError("The table has no rows to fit a model to.", code="no_rows")
    variables = Variables(table, formula.columns, coding or Coding(), _as_labels(formula), order)
    rows = len(variables.table)
    for name in formula.group_columns:
        variables.notes += lookalikes(as_labels(variables.table[name].drop_duplicates()))
    response, categories = read_response(formula.response, variables, family, link, order)
    if formula.response in formula.predictors:
        raise FlorpError(
            "{response} is on both sides of the formula. Remove it from the right.",
            code="response_as_predictor",
            response=formula.response,
        )
    if family == "ordinal" and not formula.fixed.intercept:
        variables.notes.append(
            Message(
                "An ordinal model's thresholds are its intercepts, so 0 + changes nothing.",
                code="ordinal_intercept",
            )
        )
        formula = replace(formula, fixed=Terms(True, formula.fixed.terms))
    values = {node: variables.predictor(node) for node in formula.fixed.variables}
    columns = model_matrix(formula.fixed, values, rows)
    kept = independent_columns(columns.values)
    if len(kept) >= rows and family == "gaussian":
        raise FlorpError(
            "The model has as many coefficients as rows ({rows:,}). Use fewer predictors.",
            code="saturated_model",
            rows=rows,
        )
    offset = sum((variables.numbers(node) for node in formula.offsets), np.zeros(rows))
    effects, structure = _random_structure(formula.random, variables, family)
    fixed = columns.select(kept)
    return Model(
        formula,
        family,
        response,
        categories,
        variables,
        values,
        columns,
        kept,
        fixed,
        offset,
        effects,
        structure,
    )


def _as_labels(formula: Formula) -> list[str]:
    """Return the columns that the formula makes categorical: its groups, and those inside factor()."""
    nodes = (each for node in formula.predictors for each in walk(node))
    calls = [node for node in nodes if isinstance(node, Call) and node.head.endswith(("factor", "relevel"))]
    return names_in(*calls, *(node for term in formula.random for node in term.group))


def _random_structure(
    terms: Sequence[RandomTerm], variables: Variables, family: str
) -> tuple[list[Effects], Structure]:
    rows, effects = len(variables.table), []
    groups = {term.name: term.group for term in terms}
    factors = {name: _group(variables.table, names_in(*group)) for name, group in groups.items()}
    for term in terms:
        group = factors[term.name]
        if len(group.levels) == 1:
            raise FlorpError(
                "The group '{name}' has only one level ('{level}') in the rows used, so it has no variance "
                "to estimate. Remove {term} from the formula, or include more of its levels.",
                code="group_with_one_level",
                name=term.name,
                level=group.levels[0],
                term=term,
            )
        values = {node: variables.predictor(node) for node in term.effects.variables}
        matrix = model_matrix(term.effects, values, rows)
        if family == "gaussian" and len(group.levels) * len(matrix.names) >= rows:
            advice = "Remove the term" if len(matrix.names) == 1 else "Remove its highest slope, or use ||"
            raise FlorpError(
                "{term} has {count:,} random effects for {rows:,} rows, so they cannot be told apart from "
                "the residual. {advice}.",
                code="too_many_random_effects",
                term=term,
                count=len(group.levels) * len(matrix.names),
                rows=rows,
                advice=advice,
            )
        effects.append(Effects(term.name, group.levels, group.codes, matrix.names, matrix.values))
        if sum(len(each.names) * (len(each.names) + 1) // 2 for each in effects) > MAX_THETA:
            raise FlorpError(
                "With {term} the model has over {max_theta} variances and correlations, which is the limit. "
                "Use fewer random slopes, or || for no correlations.",
                code="too_many_variances",
                term=term,
                max_theta=MAX_THETA,
            )
    return effects, Structure(effects, rows)


def _group(table: pd.DataFrame, columns: list[str]) -> Factor:
    group, *others = (as_factor(table[name]) for name in columns)
    for other in others:
        count = len(other.levels)
        cells, codes = np.unique(group.codes * count + other.codes, return_inverse=True)
        group = Factor(codes, tuple(f"{group.levels[c // count]}:{other.levels[c % count]}" for c in cells))
    return group
