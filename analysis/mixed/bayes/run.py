"""A Bayesian fit from start to finish: sample, check, and build the result."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.base import Context, Progress
from analysis.costs import steady
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.bayes import paragraph, tables
from analysis.mixed.bayes.brms_script import brms_script
from analysis.mixed.bayes.figures import posterior_figure, predictive_figure
from analysis.mixed.bayes.posterior import Posterior, sample
from analysis.mixed.bayes.predictive import predictive_check
from analysis.mixed.bayes.priors import Scales, scales_for
from analysis.mixed.bayes.sampler import CHAINS, Sampler
from analysis.mixed.declaration import MixedSettings, Priors
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.defaults.simplify import written
from analysis.mixed.defaults.z_scores import z_score_model
from analysis.mixed.fit.model import Model
from analysis.mixed.inference.effect_sizes import MAX_SIZED_TERMS, term_differences
from analysis.mixed.inference.marginal_means import MAX_COMPARED, marginal_means
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.output import methods_paragraph, size_paragraph
from analysis.mixed.output.figures import means_figure
from analysis.mixed.output.results_paragraph import quantity
from analysis.mixed.output.warnings import check_groups, collinearity, no_z_scores
from analysis.references import cite
from analysis.results import Result

MAX_COEFFICIENTS = 200
RAREST_DISPERSION = 0.01


def run_bayes(
    table: pd.DataFrame, resolved: ResolvedModel, settings: MixedSettings, context: Context
) -> Result:
    started, model = time.perf_counter(), resolved.build(resolved.formula)
    check_groups(model)
    if len(model.kept) > MAX_COEFFICIENTS:
        raise FlorpError(
            "The model has {count:,} coefficients, and a Bayesian fit takes {most} at most. Use fewer.",
            code="too_many_coefficients",
            count=len(model.kept),
            most=MAX_COEFFICIENTS,
        )
    hypotheses, by = resolved.hypotheses(model, settings), resolved.means_by(model, settings)
    context.expect(model.structure.pattern.least_cost())
    scales = scales_for(model, settings.priors or Priors())
    posterior = _sample(model, scales, settings, steady(context.progress, context.expect))
    check = predictive_check(posterior)
    faults = dict(_faults(posterior, check.table))

    result = Result(
        warnings=[*resolved.rows.notes, *model.variables.notes, *collinearity(model), *faults.values()]
    )
    result.tables = {"posterior": posterior.table}
    result.method = [
        *methods_paragraph.bayesian_model(model, resolved.default),
        *resolved.rows.left_out,
        *paragraph.method(posterior, scales),
    ]
    if faults:
        sentences = [paragraph.no_conclusion(list(faults))]
    else:
        sentences = _conclude(result, posterior, resolved, hypotheses, by, settings)
        sentences += _difference_of_differences(result, table, resolved, model, settings, context)
        sentences.append(paragraph.predictive_sentence(check.table, settings.confidence))
    result.paragraph = " ".join([*result.method, *sentences])
    result.references = methods_paragraph.references(result.method) + cite(
        mccullagh1980=model.family == "ordinal",
        lewandowski2009=any(term.names[1:] for term in model.effects),
        gelman1996=posterior.converged,
        searle1980="means" in result.tables,
        sprouse2012="difference_of_differences" in result.tables,
    )
    if posterior.converged:
        result.tables["predictive"] = check.table
        result.figures["predictive_check"] = predictive_figure(model, check, settings.confidence)
    result.attachments = {"model.R": brms_script(model, scales, resolved, context, settings.seed)}
    result.summary = {
        "formula": written(model.formula),
        "family": resolved.family,
        "link": model.response.link,
        "n": model.rows,
        "groups": model.group_sizes,
        "draws": len(posterior.columns),
        "chains": CHAINS,
        "converged": posterior.converged,
        "exact": posterior.sampler.is_exact,
        **({} if posterior.sampler.is_exact else {"approximation_shift": posterior.shifts().max()}),
        "seconds": time.perf_counter() - started,
    }
    result.settings |= resolved.as_settings(model, settings) | {"priors": vars(scales)}
    return result


def _sample(model: Model, scales: Scales, settings: MixedSettings, progress: Progress) -> Posterior:
    done = 0.0

    def advance(share: float) -> None:
        nonlocal done
        done = 0.9 * share
        progress(done, "Sampling")

    sampler = Sampler(model, scales, settings.seed, lambda: progress(done, "Sampling"))
    return sample(sampler, settings.draws, settings.confidence, advance)


def _faults(posterior: Posterior, check: pd.DataFrame) -> Iterator[tuple[str, Message]]:
    """Yield whatever forbids a conclusion, as a clause for the paragraph and a warning."""
    if not posterior.converged:
        template = (
            "The chains did not converge, so there is no conclusion. That needs a run in which {rule}. "
            "Give more {--draws}, narrower {--priors}, or fewer random slopes."
        )
        yield (
            "the chains did not converge",
            Message(template, code="not_converged", rule=paragraph.CONVERGENCE),
        )
    elif (
        posterior.model.family == "gaussian"
        and check.query("statistic in ('mean', 'sd')")["p"].isin([0, 1]).any()
    ):
        # A gaussian model reproduces these two unless its priors hold it back.
        template = (
            "The model cannot reproduce the responses' mean and SD under these {--priors}, so there is no "
            "conclusion. State them on the scale of the response as it is modelled."
        )
        yield "the priors conflicted with the responses", Message(template, code="prior_conflict")
    elif (check.query("statistic == 'dispersion'")["p"] < RAREST_DISPERSION).any():
        template = (
            "The counts vary more than the model allows, which would overstate the evidence, so there is no "
            "conclusion. Add a random intercept for each row to the {--formula}, such as "
            "(1 | participant:item)."
        )
        yield "the counts varied more than the model allows", Message(template, code="overdispersed")


def _conclude(
    result: Result,
    posterior: Posterior,
    resolved: ResolvedModel,
    hypotheses: list[Hypothesis],
    by: list[str],
    settings: MixedSettings,
) -> list[str]:
    """Add the tables that depend on a sound fit, and return their sentences."""
    model, terms = posterior.model, resolved.tested_terms[:MAX_SIZED_TERMS]
    effects, level = term_differences(model, terms), f"{100 * settings.confidence:g}% CrI"
    found = {
        "bayes_factors": tables.bayes_factor_table(posterior, terms, hypotheses),
        "effects": tables.effects_table(posterior, effects),
    }
    if hypotheses:
        found |= tables.stated_tables(posterior, hypotheses, settings.equivalence_scale)
    if by:
        means, result.settings["means"] = marginal_means(model, by), by
        found["means"] = tables.means_table(posterior, means)
        drawn = found["means"].assign(estimate=found["means"]["mean"])
        result.figures |= means_figure(model, drawn, by, f"{100 * settings.confidence:g}% credible intervals")
        if not settings.replaces_pairs and len(means.cells) <= MAX_COMPARED:
            found["contrasts"] = tables.pairs_table(posterior, means)
    result.tables |= found
    if len(found["bayes_factors"]):
        result.method.append(paragraph.bayes_factor_method())
    draws = {
        f"{quantity(model, effect)}{f' for {condition}' if condition else ''}": each
        for effect in effects.values()
        if effect.contrast
        for condition, contrast in effect.contrasts(model)
        if (each := posterior.of(contrast)).std() > 0
    }
    if draws:
        result.figures["posterior"] = posterior_figure(model, draws, settings.confidence)
    return [
        *paragraph.term_sentences(model, found, effects, level),
        *size_paragraph.size_sentences(model, effects, found["effects"], level),
        *paragraph.stated_sentences(model, hypotheses, found, level),
        *(paragraph.mean_sentences(model, found["means"], by) if by else ()),
    ]


def _difference_of_differences(
    result: Result,
    table: pd.DataFrame,
    resolved: ResolvedModel,
    model: Model,
    settings: MixedSettings,
    context: Context,
) -> list[str]:
    """The z-scores have the default priors, because stated ones are on another scale."""
    try:
        if not (scores := z_score_model(table, resolved, model)):
            return []
        progress = partial(_at_the_end, context.progress)
        posterior = _sample(scores.model, scales_for(scores.model, Priors()), settings, progress)
        (effect,) = term_differences(scores.model, [scores.interaction]).values()
        row = posterior.summary(posterior.of(effect.contrasts(scores.model)[0][1]))
        if not (posterior.converged and row["sd"] > 0):
            raise FlorpError("Their model gave no estimate of it.", code="no_z_estimate")
    except FlorpError as error:
        result.warnings.append(no_z_scores(error))
        return []
    result.tables["difference_of_differences"] = pd.DataFrame(
        [{"contrast": effect.contrast, **row, "n": scores.model.rows}]
    )
    level = f"{100 * settings.confidence:g}% CrI"
    return [
        size_paragraph.z_sentence(
            scores.model, effect, row, f"{scores.basis}, with the default priors", level
        )
    ]


def _at_the_end(progress: Progress, share: float, message: str) -> None:
    progress(0.9 + share / 10, f"{message} the z-scores")
