"""The `mixed` analysis: fit a model, test its terms, and build the result."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.messages import Message
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.resolving import ResolvedModel, resolve_model
from analysis.mixed.defaults.simplify import Simplifier, Step, written
from analysis.mixed.fit.fitting import Fit, estimate
from analysis.mixed.formula.terms import Term, label, parse_formula
from analysis.mixed.inference import bootstrap, marginal_means
from analysis.mixed.inference.effect_sizes import effects_table, term_effects
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.likelihood_ratio import Comparison, compare, same_fixed_effects, without
from analysis.mixed.inference.wald import RATIO, WHERE_VARIED, Wald
from analysis.mixed.output import methods_paragraph, results_paragraph, tables
from analysis.mixed.output.figures import figures
from analysis.mixed.output.r_script import r_script
from analysis.mixed.output.typesetting import latex_table, markdown_table
from analysis.mixed.output.warnings import cautions, check_groups, simplification_note
from analysis.prose import listed
from analysis.references import cite
from analysis.results import Result

MAX_SIZED_TERMS = 40


def run(table: pd.DataFrame, settings: MixedSettings, context: Context) -> Result:
    # The matrices are mostly small, so a second thread costs more than it saves.
    with threadpool_limits(1):
        return _report(resolve_model(table, settings, context), settings, context)


def _report(resolved: ResolvedModel, settings: MixedSettings, context: Context) -> Result:
    tick, reml = partial(context.progress, 0.1, "Fitting the model"), settings.reml is not False
    started = time.perf_counter()
    model = resolved.build(resolved.formula)
    check_groups(model)
    context.expect(model.structure.pattern.least_cost())
    if resolved.simplify:
        steps = Simplifier(model, reml, tick).steps(model.response)
    else:
        steps = [Step("none", estimate(model, reml=reml, tick=tick))]
    fit = steps[-1].fit
    wald = Wald(fit, resolved.test, settings.confidence)
    fixed, thresholds = tables.coefficient_tables(wald)
    seconds = time.perf_counter() - started

    result = Result(
        warnings=[*resolved.rows.notes, *simplification_note(steps), *cautions(fit, resolved.simplify)]
    )
    result.summary = {
        "formula": settings.formula if settings.formula and len(steps) == 1 else written(fit.model.formula),
        "family": resolved.family,
        "link": model.response.link,
        "reml": fit.reml,
        "n": model.rows,
        "groups": fit.model.group_sizes,
        **tables.measures(fit),
        **({"residual_sd": fit.sigma} if resolved.family == "gaussian" else {}),
        "seconds": seconds,
    }
    result.settings = {
        "formula": settings.formula or written(resolved.formula),
        "family": resolved.family,
        "link": model.response.link,
        "reml": fit.reml,
        "factors": list(resolved.coding.factors),
        # The formula now names the value and the groups.
        "value": None,
        "groups": [],
        "contrasts": resolved.coding.contrasts,
        "order": list(resolved.order),
        "test": resolved.test,
        "simplify": resolved.simplify,
    }
    random, correlations = tables.variance_tables(fit)
    result.tables = {"fixed": fixed, "random": random, "correlations": correlations, "thresholds": thresholds}
    # A group that is treated as fixed is not a factor of the design, so it is not tested.
    fixed_groups = list(resolved.default.fixed_groups) if resolved.default else []
    terms = [
        term
        for term in model.formula.fixed.terms
        if not resolved.default or term not in resolved.default.group_terms
    ]
    _test_terms(result, wald, terms, settings.lrt, partial(context.progress, 0.3, "Testing the terms"))
    effects = term_effects(wald, terms[:MAX_SIZED_TERMS])
    result.tables["effects"] = effects_table(effects)
    by = list(dict.fromkeys(settings.means)) or marginal_means.usual_factors(fit.model, fixed_groups)
    if by:
        _estimate_means(result, wald, by, settings.adjust)
    comparison = _compare(result, resolved, fit, settings, context) if settings.compare else None
    if settings.bootstrap:
        _resample(result, fit, comparison, settings, context)
    if len(steps) > 1:
        result.tables["steps"] = tables.steps_table(steps)
    result.tables["modes"] = fit.modes
    result.figures = figures(fit, result.tables, by, settings.confidence)
    tests = result.tables["lrt" if settings.lrt else "anova"]
    result.method = list(methods_paragraph.method(wald, steps, resolved.default))
    result.method += resolved.rows.left_out
    result.method += methods_paragraph.tests(wald, tests, bool(settings.lrt))
    result.references = methods_paragraph.references(result.method)
    result.references += cite(
        bates2015=model.effects,
        mccullagh1980=resolved.family == "ordinal",
        satterthwaite1946=wald.is_t and model.effects,
        searle1980=by,
        holm1979=settings.adjust == "holm" and len(result.tables.get("contrasts", ())) > 1,
    )
    sentences = [*result.method, *results_paragraph.term_sentences(wald, tests, effects)]
    if comparison:
        sentences += results_paragraph.comparison_sentences(comparison)
    if by and len(result.tables["means"]) <= results_paragraph.MAX_LISTED:
        sentences += results_paragraph.mean_sentences(wald, by)
    result.paragraph = " ".join(dict.fromkeys(sentences))
    result.attachments = {
        "model.R": r_script(wald, resolved, context, by, settings.adjust, comparison),
        "table.md": markdown_table(result.tables, wald),
        "table.tex": latex_table(result.tables, wald),
    }
    return result


def _test_terms(
    result: Result, wald: Wald, terms: list[Term], by_ratio: bool | None, tick: Callable[[], None]
) -> None:
    fit, every = wald.fit, type_three(wald.fit.model)
    hypotheses = {label(term): every[label(term)] for term in terms}
    result.tables["anova"] = anova = tables.anova_table(wald, hypotheses, tick)
    if untestable := [term for term, weights in hypotheses.items() if not len(weights)]:
        result.warnings.append(
            Message(
                "There is no type III test of {terms}, for other terms cover it.",
                code="untestable_term",
                terms=listed(untestable),
            )
        )
    separated = anova[anova["test"].isin([RATIO, WHERE_VARIED])]
    result.warnings += map(_no_p_value, anova["term"][(anova["test"] == RATIO) & anova["p"].isna()])
    if by_ratio:
        full = estimate(fit.model, reml=False, theta=fit.theta, tick=tick) if fit.reml else fit
        ratios = {term: without(full, weights, tick) for term, weights in hypotheses.items() if len(weights)}
        result.tables["lrt"] = tables.ratio_table(ratios)
        result.warnings += [_no_p_value(term) for term, each in ratios.items() if np.isnan(each.p)]
    elif by_ratio is None and len(separated):
        result.tables["lrt"] = separated.reset_index(drop=True)


def _no_p_value(subject: str) -> Message:
    return Message(
        "The likelihood-ratio test of {subject} has no p value, for a fit did not reach its maximum.",
        code="unsound_ratio",
        subject=subject,
    )


def _estimate_means(result: Result, wald: Wald, by: list[str], adjust: str) -> None:
    cells = marginal_means.marginal_means(wald.fit.model, by)
    result.settings["means"] = by
    result.tables["means"] = table = marginal_means.means_table(wald, cells)
    if len(table) <= marginal_means.MAX_COMPARED:
        result.tables["contrasts"] = marginal_means.contrasts_table(wald, cells, adjust)
    else:
        result.warnings.append(
            Message(
                "Means are compared only up to {most}. Name fewer in {--means}.",
                code="too_many_pairs",
                most=marginal_means.MAX_COMPARED,
            )
        )
    if unknown := int(table["estimate"].isna().sum()):
        result.warnings.append(
            Message(
                "{unknown} of the {count} means cannot be estimated, because of separation, collinearity or "
                "a condition with no rows.",
                code="inestimable_means",
                unknown=unknown,
                count=len(table),
            )
        )


def _compare(
    result: Result, resolved: ResolvedModel, fit: Fit, settings: MixedSettings, context: Context
) -> Comparison:
    other = resolved.build(parse_formula(str(settings.compare)))
    reml = fit.reml and (bool(settings.reml) or same_fixed_effects(fit.model, other))
    comparison = compare(fit.model, other, reml=reml, tick=partial(context.progress, 0.4, "Comparing models"))
    result.tables["comparison"] = tables.comparison_table(comparison)
    if fit.reml and not reml:
        # The saved settings must reproduce this result, and `reml: true` would refuse the comparison.
        result.settings["reml"] = None
        result.warnings.append(
            Message(
                "The models differ in their fixed effects, so both were refitted by maximum likelihood for "
                "the likelihood-ratio test.",
                code="refitted_by_ml",
            )
        )
    if np.isnan(comparison.p):
        result.warnings.append(_no_p_value("the two formulas"))
    if comparison.tests_variances and not settings.bootstrap:
        result.warnings.append(
            Message(
                "The models differ in their random effects. A variance of zero lies on a boundary, where "
                "the chi-square p value is too large, often about double. {--bootstrap:1000} gives a better "
                "one.",
                code="boundary_test",
            )
        )
    return comparison


def _resample(
    result: Result, fit: Fit, comparison: Comparison | None, settings: MixedSettings, context: Context
) -> None:
    count, share = settings.bootstrap, 0.25 if comparison else 0.5

    def stage(start: float) -> Context:
        return replace(context, progress=lambda done, text: context.progress(start + share * done, text))

    table = bootstrap.intervals(fit, count, settings.confidence, settings.seed, stage(0.5))
    result.tables["bootstrap"] = table
    fewest = table.loc[table["kind"] != "correlation", "resamples"].min()
    if comparison:
        p, fitted = bootstrap.ratio_test(comparison, count, settings.seed, stage(0.75))
        result.tables["comparison"]["p_bootstrap"] = [np.nan, p]
        fewest = min(fewest, fitted)
    if fewest < count:
        result.warnings.append(
            Message(
                "Up to {count:,} of the {total:,} resamples gave no estimate, through separation, an "
                "unused rating or a failed fit, and are left out. If they are many, the intervals are too "
                "narrow.",
                code="failed_resamples",
                count=count - fewest,
                total=count,
            )
        )
    if count * (1 - settings.confidence) < 10:
        result.warnings.append(
            Message(
                "With {count:,} resamples the intervals' ends are rough. Use 1,000 or more.",
                code="few_resamples",
                count=count,
            )
        )
