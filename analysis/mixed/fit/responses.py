"""Reading a formula's response for its family."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.columns import as_labels, as_ranks, lookalikes, unknown_order
from analysis.errors import FlorpError, suggestion
from analysis.messages import Message
from analysis.mixed.fit.families import LINKS, Binomial, Gaussian, Ordinal, Poisson, Response
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.syntax import Call, Name, Node, is_comparison
from analysis.mixed.formula.variables import Variables, as_factor

MAX_CATEGORIES = 101
FACTOR_CALLS = ("factor", "as.factor", "ordered", "as.ordered")


class CodedResponse(NamedTuple):
    response: Response
    categories: tuple[str, ...] = ()
    """The categories from low to high. Empty unless the column was read as categories."""


def choose_link(family: str, link: str | None) -> str:
    if family not in LINKS:
        raise FlorpError(
            "There is no family '{family}'. {hint}",
            code="no_such_family",
            family=family,
            hint=suggestion(family, LINKS),
        )
    if link is not None and link not in LINKS[family]:
        raise FlorpError(
            "The {family} family takes the link {links}, not {link}.",
            code="wrong_link",
            family=family,
            links=" or ".join(LINKS[family]),
            link=link,
        )
    return link or LINKS[family][0]


def family_named_by(node: Node) -> str | None:
    """Return the family that the formula's left side implies in R, if any."""
    if isinstance(node, Call) and node.head in FACTOR_CALLS:
        return "ordinal"
    return "binomial" if is_comparison(node) or (isinstance(node, Call) and node.head == "cbind") else None


def logarithm_of(response: Node) -> Node:
    """Return the response that a lognormal model fits as gaussian."""
    if isinstance(response, Call) and (response.head.startswith("log") or family_named_by(response)):
        raise FlorpError(
            "A lognormal model takes the logarithm itself, of times or other positive numbers. In place of "
            "{response}, write the column's name, or give another {--family}.",
            code="not_for_lognormal",
            response=response,
        )
    return Call("log", (response,))


def family_of_order(order: Sequence[str]) -> str:
    if not order:
        return "gaussian"
    return "binomial" if len(order) == 2 else "ordinal"


def read_response(
    node: Node, variables: Variables, family: str, link: str, order: Sequence[str]
) -> CodedResponse:
    match node:
        case Call("cbind", (left, right)) if family == "binomial":
            successes, failures = _counts(left, variables), _counts(right, variables)
            if not successes.any() or not failures.any():
                raise FlorpError(
                    "{node} has only successes or only failures, so there is nothing to explain.",
                    code="constant_response",
                    node=node,
                )
            return CodedResponse(Binomial(link, successes, successes + failures))
        case Call("cbind"):
            raise FlorpError(
                "cbind(successes, failures) takes two columns, and needs {--family:binomial}.",
                code="cbind_needs_binomial",
            )
        case Name(name) | Call("factor" | "as.factor" | "ordered" | "as.ordered", (Name(name),)):
            if family == "ordinal":
                return _ratings(name, variables, link, order)
            if family == "binomial":
                return _outcomes(name, variables, link, order)
            if isinstance(node, Call):
                raise FlorpError(
                    "{response} is in categories, which a {family} model does not take. Give "
                    "{--family:ordinal} or {--family:binomial}, or write the column's name alone.",
                    code="factor_response",
                    response=str(node),
                    family=family,
                )
            if name not in variables.numeric and not variables.is_mostly_numbers(name):
                raise FlorpError(
                    "'{column}' holds words. For ratings, list them from lowest to highest with {--order}. "
                    "For two answers, give {--family:binomial}.",
                    code="words_as_response",
                    column=name,
                )
    if family == "ordinal":
        raise FlorpError(
            "An ordinal model's response is a column of ratings, and {node} is not a column.",
            code="ordinal_needs_column",
            node=node,
        )
    y = variables.numbers(node) if family == "gaussian" else _counts(node, variables)
    if np.ptp(y) == 0:
        raise _constant(str(node), f"{y[0]:g}")
    if family == "binomial":
        if y.max() > 1:
            raise FlorpError(
                "{node} must be 0 or 1. For counts, write cbind(successes, failures).",
                code="not_one_or_zero",
                node=node,
            )
        return CodedResponse(Binomial(link, y, np.ones(len(y))))
    return CodedResponse(Gaussian(link, y) if family == "gaussian" else Poisson(link, y))


def _constant(name: str, value: str) -> FlorpError:
    return FlorpError(
        "The response '{name}' is {value} in every row used, so there is nothing to explain.",
        code="constant_response",
        name=name,
        value=value,
    )


def _counts(node: Node, variables: Variables) -> np.ndarray:
    values = variables.numbers(node)
    wrong = (values < 0) | (np.abs(values - values.round()) > 1e-7)
    if wrong.any():
        raise FlorpError(
            "{node} must be a count (0, 1, 2, …), but in row {row} it is {value:g}. Correct it, or choose "
            "another family.",
            code="not_a_count",
            node=node,
            row=variables.table.index[wrong][0],
            value=values[wrong][0],
        )
    return values.round()


def _categories(name: str, variables: Variables, order: Sequence[str]) -> Factor:
    column = variables.table[name]
    if order:
        used, codes = np.unique(as_ranks(column, order), return_inverse=True)
        factor = Factor(codes, tuple(order[int(rank) - 1] for rank in used))
    elif name in variables.numeric and not isinstance(column.dtype, pd.CategoricalDtype):
        # By value, 3 and 3.0 are one rating. Adding zero turns -0 into 0.
        factor = as_factor(pd.Series(variables.numbers(Name(name)) + 0.0))
    else:
        factor = as_factor(column)
        variables.notes += lookalikes(as_labels(column))
    if len(factor.levels) == 1:
        raise _constant(name, f"'{factor.levels[0]}'")
    return factor


def _outcomes(name: str, variables: Variables, link: str, order: Sequence[str]) -> CodedResponse:
    factor = _categories(name, variables, order)
    if len(factor.levels) > 2:
        raise FlorpError(
            "A binomial response has two values, but '{name}' has {count:,} ({levels}{more}). Write counts "
            "or proportions as cbind(successes, failures), or use {--family:ordinal} for ratings.",
            code="not_two_values",
            name=name,
            count=len(factor.levels),
            levels=", ".join(factor.levels[:5]),
            more=", …" if len(factor.levels) > 5 else "",
        )
    if factor.levels not in (("0", "1"), ("FALSE", "TRUE")) and not order:
        failure, success = factor.levels
        variables.notes.append(
            Message(
                "The model predicts '{success}' rather than '{failure}'. For the reverse, give "
                "{--order:{success},{failure}}.",
                code="success_level",
                success=success,
                failure=failure,
            )
        )
    return CodedResponse(
        Binomial(link, factor.codes.astype(float), np.ones(len(factor.codes))), factor.levels
    )


def _ratings(name: str, variables: Variables, link: str, order: Sequence[str]) -> CodedResponse:
    factor, dtype = _categories(name, variables, order), variables.table[name].dtype
    if len(factor.levels) > MAX_CATEGORIES:
        raise FlorpError(
            "'{name}' has {count:,} different values, and an ordinal model takes {max_categories} at most. "
            "Use {--family:gaussian}.",
            code="too_many_categories",
            name=name,
            count=len(factor.levels),
            max_categories=MAX_CATEGORIES,
        )
    if not order and isinstance(dtype, pd.CategoricalDtype):
        order = as_factor(pd.Series(pd.Categorical(dtype.categories, dtype=dtype))).levels
    elif not order:
        if name not in variables.numeric:
            raise unknown_order(variables.table[name])
        numbers = np.array(factor.levels, dtype=float)
        if (numbers % 1 == 0).all() and np.ptp(numbers) < 2 * len(numbers):
            order = [str(n) for n in range(int(numbers[0]), int(numbers[-1]) + 1)]
    if unused := [level for level in order if level not in factor.levels]:
        unused[5:] = [f"{len(unused) - 5} others"] if len(unused) > 6 else unused[5:]
        variables.notes.append(
            Message(
                "Nobody used the rating {unused}, so it has no threshold: the thresholds lie between the "
                "ratings that were used. The effects keep their meaning. If you expected such ratings, "
                "check how the column is coded.",
                code="unused_rating",
                unused=" or ".join(unused),
            )
        )
    return CodedResponse(Ordinal(link, factor.codes, factor.levels, tuple(order)), factor.levels)
