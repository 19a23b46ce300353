"""The tables, warnings and sentences that the rating model and the count model share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.messages import Message
from analysis.prose import coefficient, counted, listed
from analysis.results import Result
from analysis.structure.latent.figures import figures
from analysis.structure.latent.posterior import MOST_RHAT, Posterior
from analysis.structure.latent.waic import standard_error

MOST_UNSTEADY = 0.05


@dataclass(frozen=True)
class Labels:
    rows: list[str]
    columns: list[str]


def best_of(posteriors: list[Posterior]) -> Posterior:
    return min(posteriors, key=lambda each: each.waic.total)


def report(posteriors: list[Posterior], labels: Labels) -> Result:
    """The posteriors come in order of their number of features. The paragraph is left to be introduced."""
    best = best_of(posteriors)
    compared = pd.DataFrame([_waic_row(each, best) for each in posteriors])
    enough = int(compared["features"][compared["difference"] <= 2 * compared["difference_se"]].min())
    tables = {
        "waic": compared,
        "overview": _overview(best, labels),
        "features": features_table(best, labels),
        "loadings": _long({"feature": _numbers(best), "column": labels.columns}, best.loadings),
        "convergence": pd.DataFrame([{"features": each.count} | each.diagnostics for each in posteriors]),
        "chains": pd.concat({each.count: each.chains for each in posteriors}, names=["features"])
        .reset_index(level="features")
        .reset_index(drop=True),
    }
    row = _waic_row(best, best)
    summary = {name: row[name] for name in ("features", "waic", "se", "lppd", "penalty")}
    return Result(
        summary=summary | {"enough_features": enough} | best.diagnostics,
        tables=tables,
        warnings=_cautions(posteriors, best, enough),
        figures=figures(best, compared, labels.rows, labels.columns),
        paragraph=_sentences(posteriors, best, enough),
    )


def features_table(posterior: Posterior, labels: Labels) -> pd.DataFrame:
    values = {
        "probability": posterior.probabilities,
        "present": posterior.present.astype(int),
        "best_chain": posterior.by_chain[posterior.best],
    }
    return _long({"row": labels.rows, "feature": _numbers(posterior)}, values)


def _numbers(posterior: Posterior) -> list[int]:
    return list(range(1, posterior.count + 1))


def _long(keys: dict[str, list], values: dict[str, np.ndarray]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(keys.values(), names=list(keys))
    return pd.DataFrame({name: matrix.ravel() for name, matrix in values.items()}, index).reset_index()


def _waic_row(posterior: Posterior, best: Posterior) -> dict[str, float]:
    own = posterior.waic
    return {
        "features": posterior.count,
        "waic": own.total,
        "se": standard_error(own.pointwise),
        "lppd": own.lppd,
        "penalty": own.penalty,
        "difference": own.total - best.waic.total,
        "difference_se": standard_error(own.pointwise - best.waic.pointwise),
        "lowest_chain": posterior.chains["waic"].min(),
        "highest_chain": posterior.chains["waic"].max(),
    }


def _overview(posterior: Posterior, labels: Labels) -> pd.DataFrame:
    members = [np.compress(having, labels.rows) for having in posterior.present.T]
    strongest = np.take(labels.columns, np.argsort(-posterior.loadings["loading"], axis=1)[:, :3])
    return pd.DataFrame(
        {
            "feature": _numbers(posterior),
            "size": list(map(len, members)),
            "agreement": posterior.agreement,
            "rows": [", ".join(each) for each in members],
            "strongest_columns": ["; ".join(each) for each in strongest],
        }
    )


def _cautions(posteriors: list[Posterior], best: Posterior, enough: int) -> list[str]:
    found = best.diagnostics
    warnings: list[str] = []
    if found["converged"] is None:
        warnings.append(
            Message(
                "One chain cannot show whether the sampler converged, and its WAIC is too low if the "
                "posterior has several modes. Convergence and agreement are undefined: run two chains or "
                "more.",
                code="one_chain",
            )
        )
    elif not found["converged"] and found["ess_within_chains"] > 4 * found["ess"]:
        warnings.append(
            Message(
                "With {features}, the chains settled in different modes (R-hat up to {rhat_max:.2f}), each "
                "with its own set of features. A probability is then mostly the share of chains that found "
                "the feature; trust the features whose agreement is high. WAIC pools the chains, and so "
                "pays for their differences: each alone has {min:,.0f} to {max:,.0f}.",
                code="chains_disagree",
                features=counted(best.count, "feature"),
                rhat_max=found["rhat_max"],
                min=best.chains["waic"].min(),
                max=best.chains["waic"].max(),
            )
        )
    elif not found["converged"]:
        warnings.append(
            Message(
                "With {features}, the chains have not converged (R-hat up to {rhat_max:.2f}, where under "
                "{most_rhat} is wanted). Run more sweeps, and trust only the features whose agreement is "
                "high.",
                code="not_converged",
                features=counted(best.count, "feature"),
                rhat_max=found["rhat_max"],
                most_rhat=MOST_RHAT,
            )
        )
    if stuck := [
        f"{left} with {counted(each.count, 'feature')}"
        for each in posteriors
        if (left := len(each.chains) - len(each.by_chain))
    ]:
        warnings.append(
            Message(
                "Chains that fitted far worse than the best were left out of the estimates ({stuck}), "
                "though not out of the diagnostics. More chains might find a better fit still.",
                code="stuck_chains",
                stuck=listed(stuck),
            )
        )
    if others := [
        str(each.count) for each in posteriors if each is not best and each.diagnostics["converged"] is False
    ]:
        warnings.append(
            Message(
                "The chains did not converge where the number of features was {others}. Those values of "
                "WAIC vary with the seed, which their standard errors leave out.",
                code="others_not_converged",
                others=listed(others),
            )
        )
    if len(posteriors) > 1 and enough == posteriors[-1].count:
        warnings.append(
            Message(
                "WAIC was still improving at {features}, the most tried. Try more.",
                code="waic_still_improving",
                features=counted(enough, "feature"),
            )
        )
    if best.waic.unsteady > MOST_UNSTEADY:
        warnings.append(
            Message(
                "{unsteady:.0%} of the observations each add more than 0.4 to WAIC's penalty, so WAIC is "
                "only a rough guide to how well new data would be predicted.",
                code="unstable_waic",
                unsteady=best.waic.unsteady,
            )
        )
    if empty := [str(place + 1) for place in np.flatnonzero(~best.present.any(axis=0))]:
        warnings.append(
            Message(
                "No row has feature {empty}, so the loadings there say little beyond their prior.",
                code="empty_features",
                empty=" or ".join(empty),
            )
        )
    return warnings


def _sentences(posteriors: list[Posterior], best: Posterior, enough: int) -> str:
    found, size = best.diagnostics, counted(best.count, "feature")
    figure = f"{best.waic.total:,.0f}, SE {standard_error(best.waic.pointwise):,.0f}"
    if len(posteriors) == 1:
        text = f"With {size}, WAIC on the deviance scale was {figure}."
    else:
        text = (
            f"Of {len(posteriors)} models with {posteriors[0].count} to {posteriors[-1].count} features, the "
            f"one with {best.count} had the lowest WAIC ({figure}, on the deviance scale)"
        )
        text += f", and {enough} came within two standard errors of it." if enough < best.count else "."
    text += (
        f" Its posterior was sampled by {counted(len(best.chains), 'Markov chain')} of {best.sweeps:,} "
        "sweeps, after annealing in the warm-up."
    )
    if found["converged"] is None:
        return f"{text} Convergence was not assessed."
    if left := len(best.chains) - len(best.by_chain):
        text += f" The estimates leave out {counted(left, 'chain')} that fitted far worse than the best."
    return (
        f"{text} The chains {'converged' if found['converged'] else 'did not converge'} (largest R-hat "
        f"{found['rhat_max']:.2f}), and their aligned features overlapped by "
        f"{coefficient(found['agreement'])} on average (Jaccard's index)."
    )
