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
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.resolving import ResolvedModel, resolve_model
from analysis.mixed.defaults.simplify import Attempt, Simplifier, written
from analysis.mixed.defaults.z_scores import z_score_model
from analysis.mixed.fit.fitting import Fit, estimate
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.terms import Term, label, parse_formula
from analysis.mixed.inference import bootstrap, marginal_means
from analysis.mixed.inference.effect_sizes import MAX_SIZED_TERMS, effects_table, term_effects
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.likelihood_ratio import Comparison, compare, same_fixed_effects, without
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.inference.stated_tests import stated_tables
from analysis.mixed.inference.wald import RATIO, WHERE_VARIED, Wald
from analysis.mixed.output import (
    methods_paragraph,
    results_paragraph,
    size_paragraph,
    stated_paragraph,
    tables,
)
from analysis.mixed.output.figures import figures
from analysis.mixed.output.r_script import r_script
from analysis.mixed.output.typesetting import fit_as_latex, fit_as_markdown
from analysis.mixed.output.warnings import cautions, check_groups, no_z_scores, simplification_note
from analysis.prose import listed, some
from analysis.references import cite
from analysis.results import Result


def run(table: pd.DataFrame, settings: MixedSettings, context: Context) -> Result:
    # The matrices are mostly small, so a second thread costs more than it saves.
    with threadpool_limits(1):
        resolved = resolve_model(table, settings, context)
        if settings.method == "bayes":
            from analysis.mixed.bayes.run import run_bayes

            return run_bayes(table, resolved, settings, context)
        return _report(table, resolved, settings, context)


def _report(
    table: pd.DataFrame, resolved: ResolvedModel, settings: MixedSettings, context: Context
) -> Result:
    tick, reml = partial(context.progress, 0.1, "Fitting the model"), settings.reml is not False
    started = time.perf_counter()
    model = resolved.build(resolved.formula)
    check_groups(model)
    by, hypotheses = resolved.means_by(model, settings), resolved.hypotheses(model, settings)
    context.expect(model.structure.pattern.least_cost())
    steps = _steps(model, resolved.simplify, reml, tick)
    fit = steps[-1].fit
    wald = Wald(fit, resolved.test, settings.confidence)
    fixed, thresholds = tables.coefficient_tables(wald)
    seconds = time.perf_counter() - started

    result = Result(
        warnings=[*resolved.rows.notes, *simplification_note(steps), *cautions(fit, resolved.simplify)]
    )
    is_as_written = settings.formula and fit.model.formula == resolved.formula
    result.summary = {
        "formula": settings.formula if is_as_written else written(fit.model.formula),
        "family": resolved.family,
        "link": model.response.link,
        "reml": fit.reml,
        "n": model.rows,
        "groups": fit.model.group_sizes,
        **tables.measures(fit),
        **({"residual_sd": fit.sigma} if model.family == "gaussian" else {}),
        "seconds": seconds,
    }
    result.settings = resolved.as_settings(model, settings)
    result.settings |= {"reml": fit.reml, "test": resolved.test, "simplify": resolved.simplify}
    random, correlations = tables.variance_tables(fit)
    result.tables = {"fixed": fixed, "random": random, "correlations": correlations, "thresholds": thresholds}
    terms, level = resolved.tested_terms, f"{100 * settings.confidence:g}% CI"
    _test_terms(result, wald, terms, settings.lrt, partial(context.progress, 0.3, "Testing the terms"))
    effects = term_effects(wald, terms[:MAX_SIZED_TERMS])
    result.tables["effects"] = effects_table(wald, effects)
    in_z_scores = _difference_of_differences(result, table, resolved, wald, tick)
    if hypotheses:
        _test_hypotheses(result, wald, hypotheses, settings, tick)
    if by:
        _estimate_means(result, wald, by, None if settings.replaces_pairs else settings.adjust)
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
    result.method += stated_paragraph.method(hypotheses, settings.adjust)
    result.references = _references(result, wald)
    sentences = [*result.method, *results_paragraph.term_sentences(wald, tests, effects)]
    if fit.runaway_term is not None:
        sentences.append("The random effects fixed the response almost exactly, so this fit is unreliable.")
    sentences += [
        *size_paragraph.size_sentences(fit.model, effects, result.tables["effects"], level),
        *in_z_scores,
    ]
    sentences += stated_paragraph.stated_sentences(wald, hypotheses, result.tables)
    if comparison:
        sentences += results_paragraph.comparison_sentences(comparison)
    if by and len(result.tables["means"]) <= results_paragraph.MAX_LISTED:
        sentences += results_paragraph.mean_sentences(wald, by)
    result.paragraph = " ".join(dict.fromkeys(sentences))
    result.attachments = {
        "model.R": r_script(wald, resolved, context, by, settings, hypotheses, comparison),
        "table.md": fit_as_markdown(result.tables, wald),
        "table.tex": fit_as_latex(result.tables, wald),
    }
    return result


def _references(result: Result, wald: Wald) -> list[str]:
    model, found = wald.fit.model, result.tables
    is_corrected = wald.is_t and model.effects
    tested = (found[name] for name in ("contrasts", "planned", "equivalence") if name in found)
    adjustments = {name for table in tested if len(table) > 1 for name in table["adjustment"]}
    return methods_paragraph.references(result.method) + cite(
        bates2015=model.effects,
        mccullagh1980=model.family == "ordinal",
        breslow1993=is_corrected and model.family != "gaussian",
        satterthwaite1946=is_corrected,
        kenward1997=is_corrected and (found["anova"]["df"] > 1).any(),
        searle1980="means" in found,
        sprouse2012="difference_of_differences" in found,
        holm1979="holm" in adjustments,
        sidak1967="sidak" in adjustments,
        tukey1949="tukey" in adjustments,
    )


def _steps(model: Model, simplify: bool, reml: bool, tick: Callable[[], None]) -> list[Attempt]:
    if simplify:
        return Simplifier(model, reml, tick).steps(model.response)
    return [Attempt("none", estimate(model, reml=reml, tick=tick))]


def _difference_of_differences(
    result: Result, table: pd.DataFrame, resolved: ResolvedModel, wald: Wald, tick: Callable[[], None]
) -> list[str]:
    """For a 2x2 design, add the table of the interaction in z-scores, and return its sentence."""
    try:
        if not (scores := z_score_model(table, resolved, wald.fit.model)):
            return []
        fit = _steps(scores.model, resolved.simplify, True, tick)[-1].fit
        (effect,) = term_effects(replace(wald, fit=fit), [scores.interaction]).values()
        if not fit.converged or effect.table["se"].isna().any():
            raise FlorpError("Their model gave no estimate of it.", code="no_z_estimate")
    except FlorpError as error:
        result.warnings.append(no_z_scores(error))
        return []
    row = effect.table[["estimate", "se", "df", "ci_low", "ci_high"]].assign(n=fit.model.rows)
    row.insert(0, "contrast", effect.contrast)
    result.tables["difference_of_differences"] = row
    level = f"{100 * wald.confidence:g}% CI"
    return [size_paragraph.z_sentence(fit.model, effect, row.to_dict("records")[0], scores.basis, level)]


def _test_hypotheses(
    result: Result,
    wald: Wald,
    hypotheses: list[Hypothesis],
    settings: MixedSettings,
    tick: Callable[[], None],
) -> None:
    found = stated_tables(wald, hypotheses, settings.adjust, settings.equivalence_scale, tick)
    result.tables |= found
    named = (table for table in found.values() if "name" in table)
    if untested := [name for table in named for name in table["name"][table["p"].isna()]]:
        result.warnings.append(
            Message(
                "There is no test of {names}. A condition has no rows or is at ceiling or floor, or the "
                "formula leaves out the difference.",
                code="untestable_hypothesis",
                names=some(untested),
            )
        )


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


def _estimate_means(result: Result, wald: Wald, by: list[str], adjust: str | None) -> None:
    """Without `adjust`, the means are not compared."""
    cells = marginal_means.marginal_means(wald.fit.model, by)
    result.settings["means"] = by
    result.tables["means"] = table = marginal_means.means_table(wald, cells)
    if adjust and len(table) <= marginal_means.MAX_COMPARED:
        result.tables["contrasts"] = marginal_means.contrasts_table(wald, cells, adjust)
    elif adjust:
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
