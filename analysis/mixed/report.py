"""Running the mixed-model analysis, from a table to its result."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.mixed import bootstrap, means, tables
from analysis.mixed.cautions import cautions
from analysis.mixed.comparison import Comparison, compare, same_fixed_effects, without
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.figures import figures
from analysis.mixed.fitting import Fit, estimate
from analysis.mixed.formula import parse_formula
from analysis.mixed.hypotheses import type_three
from analysis.mixed.inference import Wald
from analysis.mixed.paper import latex_table, markdown_table, paragraph
from analysis.mixed.plan import Plan, make_plan
from analysis.mixed.r_script import r_script
from analysis.mixed.simplify import Simplifier, Step, written
from analysis.prose import listed
from analysis.results import Result


def report(table: pd.DataFrame, settings: MixedSettings, context: Context) -> Result:
    # The matrices are mostly small, and a second thread then costs more than it saves.
    with threadpool_limits(1):
        return _report(make_plan(table, settings, context), settings, context)


def _report(plan: Plan, settings: MixedSettings, context: Context) -> Result:
    tick, reml = partial(context.progress, 0.1, "Fitting the model"), settings.reml is not False
    started = time.perf_counter()
    model = plan.build(plan.formula)
    if plan.simplify:
        steps = Simplifier(model, reml, tick).steps(model.response)
    else:
        steps = [Step("none", estimate(model, reml=reml, tick=tick))]
    fit = steps[-1].fit
    wald = Wald(fit, plan.test, settings.confidence)
    fixed, thresholds = tables.coefficient_tables(wald)
    seconds = time.perf_counter() - started

    lrt = plan.derived and fit.separated if settings.lrt is None else settings.lrt
    result = Result(warnings=[*plan.rows.notes, *_simplification(steps), *cautions(fit)])
    result.summary = {
        "formula": settings.formula if settings.formula and len(steps) == 1 else written(fit.model.formula),
        "family": plan.family,
        "link": model.response.link,
        "reml": fit.reml,
        "n": model.rows,
        "groups": fit.model.group_sizes,
        **tables.measures(fit),
        **({"residual_sd": fit.sigma} if plan.family == "gaussian" else {}),
        "seconds": seconds,
    }
    result.settings = {
        "formula": settings.formula or written(plan.formula),
        "family": plan.family,
        "link": model.response.link,
        "reml": fit.reml,
        "factors": list(plan.coding.factors),
        # The formula names these now.
        "value": None,
        "groups": [],
        "contrasts": plan.coding.contrasts,
        "order": list(plan.order),
        "test": plan.test,
        "simplify": plan.simplify,
        "lrt": lrt,
    }
    random, correlations = tables.variance_tables(fit)
    result.tables = {"fixed": fixed, "random": random, "correlations": correlations, "thresholds": thresholds}
    _test_terms(result, wald, lrt, partial(context.progress, 0.3, "Testing the terms"))
    by = _estimate_means(result, wald, settings)
    comparison = _compare(result, plan, fit, settings, context) if settings.compare else None
    if settings.bootstrap:
        _resample(result, fit, comparison, settings, context)
    if len(steps) > 1:
        result.tables["steps"] = tables.steps_table(steps)
    result.tables["modes"] = fit.modes
    result.figures = figures(fit, result.tables, by, settings.confidence)
    result.paragraph = paragraph(result, plan, steps, wald)
    result.attachments = {
        "model.R": r_script(wald, plan, context, by, settings.adjust, comparison),
        "table.md": markdown_table(result.tables, wald),
        "table.tex": latex_table(result.tables, wald),
    }
    return result


def _simplification(steps: list[Step]) -> list[str]:
    if len(steps) == 1:
        return []
    trouble = "was singular" if steps[0].fit.singular else "did not converge"
    changes = ", and then ".join(step.change for step in steps[1:])
    return [f"The first model {trouble}, so Florp {changes}. The table 'steps' has each model."]


def _test_terms(result: Result, wald: Wald, by_ratio: bool, tick: Callable[[], None]) -> None:
    fit = wald.fit
    hypotheses = type_three(fit.model)
    result.tables["anova"] = tables.anova_table(wald, hypotheses)
    if untestable := [term for term, weights in hypotheses.items() if not len(weights)]:
        result.warnings.append(
            f"There is no type III test of {listed(untestable)}, for other terms cover it."
        )
    if by_ratio:
        full = estimate(fit.model, reml=False, theta=fit.theta, tick=tick) if fit.reml else fit
        ratios = {term: without(full, weights, tick) for term, weights in hypotheses.items() if len(weights)}
        result.tables["lrt"] = tables.ratio_table(ratios)
        result.warnings += [_unsound(term) for term, each in ratios.items() if np.isnan(each.p)]


def _unsound(subject: str) -> str:
    return f"The likelihood-ratio test of {subject} has no p value, for a fit did not reach its maximum."


def _estimate_means(result: Result, wald: Wald, settings: MixedSettings) -> list[str]:
    by = list(dict.fromkeys(settings.means)) or means.usual_factors(wald.fit.model)
    if not by:
        return by
    cells = means.marginal_means(wald.fit.model, by)
    result.settings["means"] = by
    result.tables["means"] = table = means.means_table(wald, cells)
    if len(table) <= means.MAX_COMPARED:
        result.tables["contrasts"] = means.contrasts_table(wald, cells, settings.adjust)
    else:
        result.warnings.append(f"Means are compared only up to {means.MAX_COMPARED}. Name fewer in --means.")
    if unknown := int(table["estimate"].isna().sum()):
        result.warnings.append(
            f"{unknown} of the {len(table)} means cannot be estimated, because of separation, collinearity "
            "or a condition with no rows."
        )
    return by


def _compare(result: Result, plan: Plan, fit: Fit, settings: MixedSettings, context: Context) -> Comparison:
    other = plan.build(parse_formula(str(settings.compare)))
    reml = fit.reml and (bool(settings.reml) or same_fixed_effects(fit.model, other))
    comparison = compare(fit.model, other, reml=reml, tick=partial(context.progress, 0.4, "Comparing models"))
    result.tables["comparison"] = tables.comparison_table(comparison)
    if fit.reml and not reml:
        # These settings must give this result again, and with REML named the comparison is refused.
        result.settings["reml"] = None
        result.warnings.append(
            "The models differ in their fixed effects, so both were refitted by maximum likelihood for the "
            "likelihood-ratio test."
        )
    if np.isnan(comparison.p):
        result.warnings.append(_unsound("the two formulas"))
    if comparison.tests_variances and not settings.bootstrap:
        result.warnings.append(
            "The models differ in their random effects. A variance of zero lies on a boundary, where the "
            "chi-square p value is too large, often about double. --bootstrap 1000 gives a better one."
        )
    return comparison


def _resample(
    result: Result, fit: Fit, comparison: Comparison | None, settings: MixedSettings, context: Context
) -> None:
    count, share = settings.bootstrap, 0.25 if comparison else 0.5

    def part(start: float) -> Context:
        return replace(context, progress=lambda done, text: context.progress(start + share * done, text))

    table = bootstrap.intervals(fit, count, settings.confidence, settings.seed, part(0.5))
    result.tables["bootstrap"] = table
    fewest = table.loc[table["kind"] != "correlation", "resamples"].min()
    if comparison:
        p, fitted = bootstrap.ratio_test(comparison, count, settings.seed, part(0.75))
        result.tables["comparison"]["p_bootstrap"] = [np.nan, p]
        fewest = min(fewest, fitted)
    if fewest < count:
        result.warnings.append(
            f"Up to {count - fewest:,} of the {count:,} resamples gave no estimate, through separation, an "
            "unused rating or a failed fit, and are left out. If they are many, the intervals are too narrow."
        )
    if count * (1 - settings.confidence) < 10:
        result.warnings.append(f"With {count:,} resamples the intervals' ends are rough. Use 1,000 or more.")
