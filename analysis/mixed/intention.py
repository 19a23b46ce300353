"""Describing, before there is any data, the model that will be fitted to a study."""

from collections.abc import Iterator

import pandas as pd

from analysis.base import Context, Intention
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.resolving import ResolvedModel, resolve_model
from analysis.mixed.defaults.simplify import written
from analysis.mixed.output.methods_paragraph import test_name
from analysis.mixed.output.words import model_name

SIMPLIFICATION = (
    "If the fit is singular or does not converge, all correlations among the random effects are removed and "
    "the model is fitted again. Slopes whose variance is then zero are removed too, and intercepts stay. If "
    "the variances run away, the slopes are kept in the tests alone. No test of a fixed effect plays a part "
    "in this."
)


def intention(table: pd.DataFrame, settings: MixedSettings, context: Context) -> Intention:
    resolved = resolve_model(table, settings, context)
    purpose = f"A {model_name(resolved.family, resolved.link, bool(resolved.formula.random))}."
    return Intention(
        purpose, list(_details(resolved, settings)), settings.formula or written(resolved.formula)
    )


def _details(resolved: ResolvedModel, settings: MixedSettings) -> Iterator[str]:
    if kept := [
        f"{column} is {' or '.join(values)}"
        for column, values in resolved.rows.filters.items()
        if any(values)
    ]:
        yield f"It is fitted to the usable judgments whose {' and whose '.join(kept)}."
    if resolved.default:
        yield "It starts with every random slope that the design allows (Barr et al., 2013)."
        yield from resolved.rows.notes
    if resolved.family == "binomial" and len(resolved.order) == 2:
        yield f"It predicts that {resolved.formula.response} is “{resolved.order[1]}”."
    yield f"Factors are {resolved.coding.contrasts}-coded."
    yield SIMPLIFICATION if resolved.simplify else "It is not simplified, even if its fit is singular."
    tests = test_name(resolved.family, resolved.test, bool(resolved.formula.random), bool(settings.lrt))
    yield f"Terms are tested by type III {tests}, at α = {1 - settings.confidence:.4g}."
    if resolved.family != "gaussian" and resolved.test == "t" and not settings.lrt:
        yield "Where separation leaves no Wald test, likelihood-ratio tests take its place."
    correction = (
        "not corrected" if settings.adjust == "none" else f"corrected by {settings.adjust.title()}'s method"
    )
    yield f"The p values of differences between means are {correction}."
