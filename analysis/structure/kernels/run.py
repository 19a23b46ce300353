"""The `kernels` analysis: which way of turning features into similarities best predicts the judgments."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.errors import FlorpError, about_table
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.results import Result
from analysis.structure.features import read_features, read_loadings
from analysis.structure.judgments import read_judgments
from analysis.structure.kernels import figures
from analysis.structure.kernels.declaration import KernelsSettings
from analysis.structure.kernels.fitting import LIMIT, Fit, fit_kernels
from analysis.structure.kernels.problem import Problem, build_problem

# Differences in AIC up to this are no reason to prefer a model.
CLOSE = 2
MAX_NAMED = 3


def run(table: pd.DataFrame, settings: KernelsSettings, context: Context) -> Result:
    if "features" not in context.tables:
        raise FlorpError(
            "Name a table of binary features with {--features}, such as projection's features.csv.",
            code="no_features",
        )
    notes: list[str] = []
    judgments = read_judgments(table, settings, "raw", context.study, notes)
    with about_table("features", notes) as own:
        features = read_features(context.tables["features"], own)
    with about_table("loadings", notes):
        named = context.tables.get("loadings")
        loadings = None if named is None else read_loadings(named, list(features))
    problem = build_problem(judgments, features, notes)
    with threadpool_limits(1):
        baseline, fits = fit_kernels(
            problem.responses,
            problem.differences,
            problem.copies,
            settings.seed,
            lambda done: context.progress(done, "Fitting the kernels"),
        )
    models = _models(fits, len(problem.judgments.answer), notes)
    best, by_bic = models.loc[models["aic"].idxmin()], models.loc[models["bic"].idxmin()]
    learned = models.loc[models["aic"][models["weighting"] == "learned"].idxmin(), "kernel"]
    weights = pd.DataFrame({"feature": list(features), "rows": features.sum().to_numpy(dtype=int)})
    for kernel in ("linear", "diffusion"):
        weights[kernel] = problem.of_features(fits[kernel, "learned"].at.weights)
    result = Result(
        summary={
            "task": judgments.task,
            "judgments": len(problem.judgments.answer),
            "raters": problem.judgments.raters,
            "features": len(weights),
            "best_by_aic": _name(best),
            "best_by_bic": _name(by_bic),
            "aic": best["aic"],
            "aic_without_features": baseline.deviance + 2 * baseline.parameters,
            "weights_from": learned,
        },
        tables={"models": models, "weights": weights},
        figures={"models": figures.models(models), "weights": figures.weights(weights)},
        warnings=notes,
        settings=judgments.settings,
    )
    if not _features_help(result):
        notes.append(
            Message(
                "No kernel clearly beats a model without features, so the weights mean little.{more}",
                code="kernels_predict_nothing",
                more="" if judgments.are_triads else " Check that a higher rating means more alike.",
            )
        )
    if loadings is not None:
        result.tables["informativity"] = found = informativity(loadings, weights[learned].to_numpy(), notes)
        result.figures["informativity"] = figures.informativity(found, learned)
    result.paragraph = " ".join(_sentences(result, problem))
    return result


def gini(values: np.ndarray) -> np.ndarray:
    """Each column's Gini coefficient: 0 for n equal values, 1 - 1/n for one non-zero value, NaN for all 0."""
    count, totals = len(values), values.sum(axis=0)
    ranks = 2 * np.arange(count) - count + 1
    return ranks @ np.sort(values, axis=0) / (count * np.where(totals > 0, totals, np.nan))


def informativity(loadings: pd.DataFrame, weights: np.ndarray, notes: list[str]) -> pd.DataFrame:
    """Compute each frame's Gini coefficients. A feature with an undefined weight counts as 0."""
    plain = loadings.to_numpy()
    weighted = gini(plain * np.nan_to_num(weights)[:, None])
    if undefined := int(np.isnan(weighted).sum()):
        notes.append(
            Message(
                "The weighted Gini of {columns} is undefined: no feature has both a weight and a loading "
                "there.",
                code="undefined_gini",
                columns=counted(undefined, "column"),
            )
        )
    table = pd.DataFrame({"column": loadings.columns, "gini": gini(plain), "weighted_gini": weighted})
    return table.sort_values("weighted_gini", ascending=False, kind="stable", ignore_index=True)


def _models(fits: dict[tuple[str, str], Fit], judgments: int, notes: list[str]) -> pd.DataFrame:
    rows = []
    for (kernel, weighting), fit in fits.items():
        rows.append(
            {
                "kernel": kernel,
                "weighting": weighting,
                "deviance": fit.deviance,
                "parameters": fit.parameters,
                "aic": fit.deviance + 2 * fit.parameters,
                "bic": fit.deviance + np.log(judgments) * fit.parameters,
                "weight": fit.at.weights[0] if weighting == "equal" else np.nan,
                "decay": fit.at.decay[0],
                "converged": fit.converged,
            }
        )
        if not fit.converged:
            notes.append(
                Message(
                    "The fit of the {name} did not converge, so its deviance may be too high.",
                    code="not_converged",
                    name=_name(rows[-1]),
                )
            )
        if np.abs(fit.at.flat()).max() > 0.99 * LIMIT:
            notes.append(
                Message(
                    "In the {name}, an estimate reached its limit of {limit:g}. The judgments set no upper "
                    "bound on it, so do not interpret its size.",
                    code="estimate_at_limit",
                    name=_name(rows[-1]),
                    limit=LIMIT,
                )
            )
    models = pd.DataFrame(rows)
    for place, name in enumerate(("aic", "bic")):
        models.insert(6 + place, f"delta_{name}", models[name] - models[name].min())
    return models


def _features_help(result: Result) -> bool:
    return bool(result.summary["aic_without_features"] > result.summary["aic"] + CLOSE)


def _name(model: pd.Series | dict[str, object]) -> str:
    return f"{model['kernel']} kernel with {model['weighting']} weights"


def _sentences(result: Result, problem: Problem) -> list[str]:
    found, models = result.summary, result.tables["models"].sort_values("aic", kind="stable")
    triads, runner_up = problem.judgments.are_triads, models.iloc[1]
    effects = "biases for positions on the screen" if triads else "shifts and spreads of the thresholds"
    random = f", with random {effects} by participant" if problem.responses.raters > 1 else ""
    sentences = [
        f"We predicted {problem.judgments.sample} by {counted(found['features'], 'binary feature')}, in "
        f"{'multinomial' if triads else 'cumulative'} logit models fitted by maximum likelihood{random}.",
        f"Of four kernels, the {found['best_by_aic']} had the lowest AIC ({found['aic']:,.1f}, against "
        f"{found['aic_without_features']:,.1f} without features), "
        f"{'only ' if runner_up['delta_aic'] <= CLOSE else ''}{runner_up['delta_aic']:,.1f} below the "
        f"{_name(runner_up)}.",
        "BIC agreed."
        if found["best_by_bic"] == found["best_by_aic"]
        else f"BIC preferred the {found['best_by_bic']}.",
    ]
    if not _features_help(result):
        return [*sentences, "No kernel clearly improved on the model without features."]
    weights = result.tables["weights"].set_index("feature")[found["weights_from"]]
    if heaviest := [
        f"{name} ({size:.2f})" for name, size in weights[weights > 0].nlargest(MAX_NAMED).items()
    ]:
        sentences.append(
            f"In the {found['weights_from']} kernel, most weight went to "
            f"{'feature' if len(heaviest) == 1 else 'features'} {listed(heaviest)}."
        )
    if "informativity" in result.tables and len(
        frames := result.tables["informativity"].dropna()[:MAX_NAMED]
    ):
        sentences.append(
            f"Weighted Gini was highest for {listed([f'“{name}”' for name in frames['column']])}."
        )
    return sentences
