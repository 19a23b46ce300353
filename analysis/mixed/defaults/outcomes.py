"""What to model for a task, and with which family."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.mixed.formula.variables import as_factor


@dataclass(frozen=True)
class Outcome:
    column: str
    family: str
    order: tuple[str, ...] = ()
    """The response's categories from low to high. For binomial, the failure and then the success."""


def outcome_of(scale: Scale, rows: pd.DataFrame | None = None) -> Outcome:
    """Choose the column and family for a task. Of two labels or options, the first is the success."""
    if scale.scored:
        return Outcome("correct", "binomial")
    if scale.level == "ordinal" and len(scale.categories) == 2:
        return Outcome("response", "binomial", scale.categories)
    if scale.level != "nominal":
        return Outcome("response", "ordinal" if scale.level == "ordinal" else "gaussian", scale.categories)
    if len(scale.categories) == 2:
        return Outcome("response", "binomial", scale.categories[::-1])
    if scale.value == "option":
        options = ("1", "2") if rows is None else as_factor(rows["option"].dropna()).levels
        if len(options) <= 2:
            return Outcome("option", "binomial", options[::-1])
    raise FlorpError(
        "This task's responses are unordered, with more than two values and no right answer, so no model "
        "follows from its design. If they are ratings, list them from lowest to highest with {--order}. If "
        "not, give {--formula} and {--family} for a column of numbers or of two values.",
        code="no_default_model",
    )
