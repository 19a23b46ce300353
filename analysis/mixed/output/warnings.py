"""What is wrong with a fit, in plain words, and what to try."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.defaults.default_formula import FEW_LEVELS
from analysis.mixed.defaults.simplify import Attempt, trouble
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.matrices import INTERCEPT, spans, whitening
from analysis.mixed.output.words import change_in_words
from analysis.prose import listed

# The variance inflation factor of a column that the others explain to 99.9%.
HUGE_INFLATION = 1000


def cautions(fit: Fit, is_simplified: bool = False) -> list[str]:
    """Return a fit's warnings. `is_simplified` says that the rule for singular models was applied."""
    # List causes before the problems that they may lead to.
    causes = (lambda fit: collinearity(fit.model), _separation, _fixed_by_groups, _identification)
    checks = (*causes, _convergence, partial(_singularity, is_simplified=is_simplified), _groups, _family)
    return [*fit.model.variables.notes, *(message for check in checks for message in check(fit))]


def check_groups(model: Model) -> None:
    """Refuse a group whose levels the fixed effects already distinguish. Its variance cannot be estimated."""
    for term, effects in zip(model.formula.random, model.effects, strict=True):
        count = len(effects.levels)
        may_be_fixed = term.effects.intercept and count <= len(model.kept)
        if may_be_fixed and spans(model.fixed.values, np.eye(count)[effects.codes]):
            raise FlorpError(
                "The fixed effects already tell every level of '{group}' from the others, so its variance "
                "cannot be estimated. Remove {term}. The tests then hold for these levels alone.",
                code="group_is_fixed",
                group=term.name,
                term=term,
            )


def simplification_note(steps: Sequence[Attempt]) -> Iterator[Message]:
    if len(steps) > 1:
        yield Message(
            "The first model {trouble}, so Florp {changes}. The table 'steps' has each model.",
            code="simplified",
            trouble=trouble(steps[0].fit),
            changes=", and then ".join(map(change_in_words, steps[1:])),
        )


def no_z_scores(error: FlorpError) -> Message:
    return error.message.within("There is no difference of differences in z-scores. {message}").as_severity(
        "note"
    )


def _short_list(names: list[str]) -> str:
    return listed(names if len(names) <= 8 else [*names[:6], f"{len(names) - 6} more"])


def _convergence(fit: Fit) -> Iterator[str]:
    if not fit.converged:
        yield Message(
            "The fit did not converge, so do not rely on its estimates or tests. Try fewer random "
            "slopes, or {--simplify:true}, and look for extreme values.",
            code="not_converged",
        )


def collinearity(model: Model) -> Iterator[str]:
    dropped = np.setdiff1d(np.arange(len(model.all_columns.names)), model.kept)
    if len(dropped):
        names = [model.all_columns.names[column] for column in dropped]
        sources = [model.fixed.names[i] for i in np.flatnonzero(model.aliases[:, dropped].any(axis=1))]
        why = f"can be calculated from {_short_list(sources)}" if sources else "would be zero in every row"
        yield Message(
            "Some columns are collinear: {names} {why}, so the model leaves {which} out, and the other "
            "coefficients carry the effect. Remove a redundant predictor or, if a combination of levels "
            "has no rows, the interaction.",
            code="collinear",
            names=_short_list(names),
            why=why,
            which="it" if len(names) == 1 else "them",
        )
    inflation = (whitening(model.fixed.values) ** 2).sum(axis=1) * model.fixed.values.var(axis=0)
    if names := [model.fixed.names[i] for i in np.flatnonzero(inflation > HUGE_INFLATION)]:
        yield Message(
            "Some columns are nearly collinear: the others explain over 99.9% of {names}, so these "
            "coefficients are imprecise. Remove a predictor that repeats another, or centre one that is "
            "in an interaction or a power: scale(x).",
            code="nearly_collinear",
            names=_short_list(names),
        )


def _separation(fit: Fit) -> Iterator[str]:
    names = np.array(fit.names + fit.threshold_names)
    if loose := names[~fit.finite(np.eye(len(names)))].tolist():
        yield Message(
            "There is separation: for some values of the predictors the response is always at one extreme, "
            "so {terms} can grow without limit, and no estimate or Wald test exists. Unless you give "
            "{--test:z}, their terms are tested by likelihood ratios. Report those conditions as counts.",
            code="separation",
            terms=_short_list(loose),
        )


def _fixed_by_groups(fit: Fit) -> Iterator[str]:
    if fit.runaway_term is not None:
        yield Message(
            "The variance by {group} is enormous, so do not rely on this fit: the random effects fix the "
            "response almost exactly, which is separation by groups. Try fewer random slopes or, if each "
            "{group} gives one response throughout, a table with one row for each.",
            code="runaway_variance",
            group=fit.model.effects[fit.runaway_term].group,
        )


def _identification(fit: Fit) -> Iterator[str]:
    model = fit.model
    if terms := [str(model.formula.random[index]) for index in unidentified_terms(model)]:
        yield Message(
            "The design cannot determine all the variances in {terms}, so other values would fit as "
            "well as those shown. Remove a slope whose predictor does not vary within its group or has "
            "one row for each value, a group with one row a level, one that repeats another, or one "
            "that is also a fixed factor.",
            code="unidentified_variances",
            terms=listed(terms),
        )
    split = dict.fromkeys(model.formula.double_bar)
    if factors := [str(node) for node in split if isinstance(model.variables.predictor(node), Factor)]:
        yield Message(
            "As in lme4, || does not split a factor: each level of {factors} gets its own effect, and "
            "these stay correlated. For uncorrelated slopes write contrast({factor}) before the ||, "
            "with contrast({factor}, 2) and so on for further levels.",
            code="double_bar_factor",
            factors=listed(factors),
            factor=factors[0],
        )


def unidentified_terms(model: Model) -> list[int]:
    """Return the random terms with a variance that the data cannot distinguish from other parameters.

    The rows' covariance is linear in the variances, so this is a rank check, made on a few random vectors.
    """
    structure = model.structure
    x = model.fixed.values @ whitening(model.fixed.values) / np.sqrt(model.rows)
    identities = [np.eye(group.width) for group in structure.groups]
    random = np.random.default_rng(0)
    gram, sizes = np.zeros((structure.count + 1,) * 2), np.zeros(structure.count + 1)
    for _ in range(1 + max(map(len, identities))):
        probe = random.normal(size=model.rows)
        probe -= x @ (x.T @ probe)
        residual = random.normal(size=model.rows) if model.has_counts else probe
        changes = structure.z @ structure.covariance_derivatives(identities, structure.zt @ probe)
        changes = np.column_stack([changes, residual])
        sizes += (changes**2).sum(axis=0)
        changes -= x @ (x.T @ changes)
        gram += changes.T @ changes
    sizes = np.sqrt(np.maximum(sizes, 1e-12 * sizes[-1]))
    values, axes = np.linalg.eigh(gram / np.outer(sizes, sizes))
    involved = np.linalg.norm(axes[:-1, values < 1e-10], axis=1) > 1e-3
    return [i for i in range(len(model.effects)) if structure.term_root(involved.astype(float), i).any()]


def _singularity(fit: Fit, is_simplified: bool) -> Iterator[str]:
    findings = []
    for index in fit.singular_terms:
        term = fit.model.effects[index]
        if fit.random_root(index).any():
            findings.append(f"some effects by {term.group} are perfectly correlated or have no variance")
        else:
            names = ["the intercept" if name == INTERCEPT else name for name in term.names]
            findings.append(f"{listed(names)} has no variance by {term.group}")
    if findings and fit.converged:
        slopes = any(fit.model.effects[index].names != [INTERCEPT] for index in fit.singular_terms)
        if slopes and not is_simplified:
            advice = (
                "The data do not support so many random parameters. Try {--simplify:true}, which drops the "
                "correlations and then the slopes with no variance."
            )
        else:
            advice = "The levels differ no more than chance predicts, which does the tests no harm."
        yield Message(
            "The fit is singular: {findings}. " + advice, code="singular", findings=_short_list(findings)
        )


def _groups(fit: Fit) -> Iterator[str]:
    for name, count in fit.model.group_sizes.items():
        if count < FEW_LEVELS:
            yield Message(
                "The group '{name}' has only {count} levels, too few to estimate a variance well. "
                "Consider making it a fixed factor.",
                code="small_group",
                name=name,
                count=count,
            )


def _family(fit: Fit) -> Iterator[str]:
    model, response = fit.model, fit.response
    if model.family == "gaussian" and len(np.unique(response.y)) == 2:
        yield Message(
            "The response has only two values, which a gaussian model suits badly. Try {--family:binomial}.",
            code="binary_as_gaussian",
        )
    if model.has_counts:
        mean, variance = response.moments(fit.predictor, fit.thresholds)
        freedom = model.rows - fit.parameter_count
        dispersion = ((response.y - mean) ** 2 / np.maximum(variance, 1e-12)).sum() / max(freedom, 1)
        if freedom > 0 and dispersion > 1.2 + 3 * np.sqrt(2 / freedom):
            yield Message(
                "The counts vary {dispersion:.1f} times as much as the {family} family allows, so R's "
                "standard errors are too small. The t tests and their intervals allow for that.",
                code="overdispersed",
                dispersion=dispersion,
                family=model.family,
            )
