"""An R script that fits the same model to the same rows with brms, under the same priors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from analysis.base import Context
from analysis.mixed.bayes.conditional import Coefficients
from analysis.mixed.bayes.priors import Scales, sd_scales
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import Call, Name
from analysis.mixed.output.r_table import export_hint, formula_in_r, table_lines, text

HELPERS = """\
# Debian's R has no headers in the package BH, and uses the system's.
if (!nzchar(system.file("include", package = "BH"))) rstan::rstan_options(boost_lib = "/usr/include")
# A normal prior for each of a formula's columns, by the names that brms gives them.
columns <- function(terms) brms:::rename(colnames(model.matrix(terms, d)))
normal <- function(names, sds, ...) set_prior(sprintf("normal(0, %.10g)", sds), coef = names, ...)"""


def brms_script(model: Model, scales: Scales, resolved: ResolvedModel, context: Context, seed: int) -> str:
    formula, response = formula_in_r(model), Name("modelled")
    family, values, trials = f'{model.family}("{model.response.link}")', f"with(d, {formula.response})", ""
    if model.family == "ordinal":
        family, values = family.replace("ordinal", "cumulative"), f"ordered({values})"
    elif isinstance(formula.response, Call) and formula.response.head == "cbind":
        values, trials = f"{values}[, 1]; d$tries <- rowSums({values})", " | trials(tries)"
    elif model.family == "binomial":
        family, values = family.replace("binomial", "bernoulli"), f"as.integer(factor({values})) - 1"
    written = str(replace(formula, response=response)).replace(" ~ ", f"{trials} ~ ", 1)
    lines = [
        "# Fits the model that Florp fitted, with the same priors. Run it with: Rscript model.R [TABLE]",
        *export_hint(resolved, context),
        "library(brms)",
        "",
        *table_lines([model], resolved, context),
        f"d${response} <- {values}",
        "",
        HELPERS,
        "priors <- empty_prior()",
        "data_for_priors <- NULL",
        *_fixed_priors(model, scales),
        *_random_priors(model, scales),
        "",
        f"model <- brm(\n  {written},",
        f"  data = d, family = {family}, prior = priors, stanvars = data_for_priors, seed = {seed % 2**31}",
        ")",
        "print(summary(model))",
    ]
    return "\n".join(lines) + "\n"


def _numbers(values: Iterable[float]) -> str:
    return f"c({', '.join(f'{value:z.10g}' for value in values)})"


def _fixed_priors(model: Model, scales: Scales) -> Iterator[str]:
    coefficients, first = Coefficients(model, scales), int(model.formula.fixed.intercept)
    turn, prior = coefficients.to_columns[first:], coefficients.prior
    mean, covariance = turn @ prior.mean, turn @ prior.covariance @ turn.T
    sds = np.sqrt(covariance.diagonal())
    covariance[np.abs(covariance) < 1e-9 * np.outer(sds, sds)] = 0
    if len(model.kept) < len(model.all_columns.names):
        yield 'stop("Florp left out collinear columns, and brms would not. Take them out of the formula.")'
    if first:
        centre = -scales.intercept_mean if model.family == "ordinal" else scales.intercept_mean
        normal = f"normal({centre:z.10g}, {scales.intercept:.10g})"
        yield f'priors <- priors + set_prior("{normal}", class = "Intercept")'
    if np.count_nonzero(covariance) > len(sds) or (np.abs(mean) > 1e-9 * sds).any():
        yield "# These coefficients' priors are correlated, so that every level of a factor is treated alike."
        yield f"covariance <- matrix({_numbers(covariance.ravel())}, {len(sds)})"
        means = f"array({_numbers(mean * (np.abs(mean) > 1e-9 * sds))})"
        yield f'means <- stanvar({means}, "m", scode = "vector[{len(sds)}] m;")'
        yield 'data_for_priors <- means + stanvar(covariance, "S")'
        yield 'priors <- priors + set_prior("multi_normal(m, S)", class = "b")'
    elif len(sds):
        names = f"columns(~ {formula_in_r(model).fixed}){'[-1]' if first else ''}"
        yield f'priors <- priors + normal({names}, {_numbers(sds)}, class = "b")'


def _random_priors(model: Model, scales: Scales) -> Iterator[str]:
    for term, sds in zip(formula_in_r(model).random, sd_scales(model, scales), strict=True):
        where = f'class = "sd", group = {text(term.name)}'
        yield f"priors <- priors + normal(columns(~ {term.effects}), {_numbers(sds)}, {where})"
    if any(term.names[1:] for term in model.effects):
        yield f'priors <- priors + set_prior("lkj({scales.correlation:.10g})", class = "cor")'
    if model.family == "gaussian":
        yield f'priors <- priors + set_prior("normal(0, {scales.residual:.10g})", class = "sigma")'
