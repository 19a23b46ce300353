"""The tables, warnings and sentences that the rating model and the count model share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.messages import Message
from analysis.prose import coefficient, counted, listed
from analysis.results import Result
from analysis.structure.latent.figures import figures
from analysis.structure.latent.posterior import MOST_RHAT, Posterior
from analysis.structure.latent.settings import LatentSettings
from analysis.structure.latent.waic import standard_error

MOST_UNSTEADY = 0.05
LEAST_AGREEMENT = 0.8
"""If the chains did not converge, a feature is disputed unless its rows overlap this much between chains."""


@dataclass(frozen=True)
class Labels:
    rows: list[str]
    columns: list[str]


def chosen_of(posteriors: list[Posterior], settings: LatentSettings) -> Posterior:
    """Choose the model to report. `posteriors` must be sorted by number of features."""
    return _lowest(posteriors) if settings.choose == "lowest" else _fewest(posteriors)


def _lowest(posteriors: list[Posterior]) -> Posterior:
    return min(posteriors, key=lambda each: each.waic.total)


def _fewest(posteriors: list[Posterior]) -> Posterior:
    """Choose the smallest model near the lowest WAIC. Past the true size, WAIC differs only by noise."""
    lowest = _lowest(posteriors)
    rows = ((each, _waic_row(each, lowest)) for each in posteriors)
    return next(each for each, row in rows if row["difference"] <= 2 * row["difference_se"])


def _disputed(posterior: Posterior) -> np.ndarray:
    return (posterior.agreement < LEAST_AGREEMENT) & (posterior.diagnostics["converged"] is False)


def given_features(posterior: Posterior, settings: LatentSettings) -> np.ndarray:
    """For each feature, whether the result gives estimates for it."""
    return ~_disputed(posterior) | (settings.disputed == "keep")


def result_of(posteriors: list[Posterior], labels: Labels, settings: LatentSettings) -> Result:
    """Build the shared result. The caller adds the paragraph's opening sentences."""
    chosen, lowest = chosen_of(posteriors, settings), _lowest(posteriors)
    given = given_features(chosen, settings)
    compared = pd.DataFrame([_waic_row(each, lowest) for each in posteriors])
    features = features_table(chosen, labels)
    loadings = _long({"feature": _numbers(chosen), "column": labels.columns}, chosen.loadings)
    if not given.all():
        features = features.astype({"present": "Int64"})
        for table, estimates in (
            (features, ["probability", "present"]),
            (loadings, ["loading", "ci_low", "ci_high"]),
        ):
            table.loc[~given[table["feature"] - 1], estimates] = np.nan
    tables = {
        "waic": compared,
        "overview": _overview(chosen, labels)[given].reset_index(drop=True),
        "features": features,
        "loadings": loadings,
        "convergence": pd.DataFrame([{"features": each.count} | each.diagnostics for each in posteriors]),
        "chains": pd.concat({each.count: each.chains for each in posteriors}, names=["features"])
        .reset_index(level="features")
        .reset_index(drop=True),
    }
    row = _waic_row(chosen, lowest)
    summary = {name: row[name] for name in ("features", "waic", "se", "lppd", "penalty")}
    summary |= {"enough_features": _fewest(posteriors).count, "lowest_waic_features": lowest.count}
    return Result(
        summary=summary | {"disputed_features": int(_disputed(chosen).sum())} | chosen.diagnostics,
        tables=tables,
        warnings=list(_cautions(posteriors, chosen, given)),
        figures=figures(chosen, given, compared, labels.rows, labels.columns),
        paragraph=_sentences(posteriors, chosen, given),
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


def _cautions(posteriors: list[Posterior], chosen: Posterior, given: np.ndarray) -> Iterator[str]:
    found, size = chosen.diagnostics, counted(chosen.count, "feature")
    if found["converged"] is None:
        yield Message(
            "One chain cannot show whether the sampler converged, and its WAIC is too low if the posterior "
            "has several modes. Convergence and agreement are undefined: run two chains or more.",
            code="one_chain",
        )
    elif not found["converged"] and found["ess_within_chains"] > 4 * found["ess"]:
        yield Message(
            "With {size}, the chains settled in different modes (R-hat up to {rhat:.2f}), each with its own "
            "set of features. WAIC pools the chains, and so pays for their differences: each alone has "
            "{low:,.0f} to {high:,.0f}.",
            code="different_modes",
            size=size,
            rhat=found["rhat_max"],
            low=chosen.chains["waic"].min(),
            high=chosen.chains["waic"].max(),
        )
    elif not found["converged"]:
        yield Message(
            "With {size}, the chains have not converged (R-hat up to {rhat:.2f}, where under {wanted} is "
            "wanted). Run more {--sweeps}.",
            code="not_converged",
            size=size,
            rhat=found["rhat_max"],
            wanted=MOST_RHAT,
        )
    if not given.all():
        agreed = [each.count for each in posteriors if not _disputed(each).any()]
        yield Message(
            "There are no estimates for {features}, because the chains disagree on which rows have them. "
            + ("They agree throughout with {--features:{agreed}}. " if agreed else "")
            + "To explore them all the same, give {--disputed:keep}.",
            code="disputed_features",
            features=f"{(~given).sum()} of the {size}",
            agreed=max(agreed, default=0),
        )
    if stuck := [
        f"{left} with {counted(each.count, 'feature')}"
        for each in posteriors
        if (left := len(each.chains) - len(each.by_chain))
    ]:
        yield Message(
            "Chains that fitted far worse than the best were left out of the estimates ({chains}), though "
            "not out of the diagnostics. More chains might find a better fit still.",
            code="stuck_chains",
            chains=listed(stuck),
        )
    if others := [
        str(each.count)
        for each in posteriors
        if each is not chosen and each.diagnostics["converged"] is False
    ]:
        yield Message(
            "The chains did not converge where the number of features was {counts}. Those values of WAIC "
            "vary with the seed, which their standard errors leave out.",
            code="others_not_converged",
            counts=listed(others),
        )
    if _is_still_improving(posteriors):
        most = counted(posteriors[-1].count, "feature")
        yield Message(
            "WAIC was still improving at {most}, the most tried. Try more.", code="still_improving", most=most
        )
    if chosen.waic.unsteady > MOST_UNSTEADY:
        yield Message(
            "{share:.0%} of the observations each add more than 0.4 to WAIC's penalty, so WAIC is only a "
            "rough guide to how well new data would be predicted.",
            code="unsteady_waic",
            share=chosen.waic.unsteady,
        )
    if empty := [str(place + 1) for place in np.flatnonzero(given & ~chosen.present.any(axis=0))]:
        yield Message(
            "No row has feature {features}, so the loadings there say little beyond their prior.",
            code="empty_features",
            features=" or ".join(empty),
        )


def _is_still_improving(posteriors: list[Posterior]) -> bool:
    return len(posteriors) > 1 and _fewest(posteriors) is posteriors[-1]


def _sentences(posteriors: list[Posterior], chosen: Posterior, given: np.ndarray) -> str:
    found, size, lowest = chosen.diagnostics, counted(chosen.count, "feature"), _lowest(posteriors)
    figure = f"{chosen.waic.total:,.0f}, SE {standard_error(chosen.waic.pointwise):,.0f}"
    among = f"Of {len(posteriors)} models with {posteriors[0].count} to {posteriors[-1].count} features"
    if len(posteriors) == 1:
        text = f"With {size}, WAIC on the deviance scale was {figure}."
    elif chosen is lowest:
        text = f"{among}, the one with {chosen.count} had the lowest WAIC ({figure}, on the deviance scale)."
    else:
        text = (
            f"{among}, we chose the one with {chosen.count}: the fewest whose WAIC ({figure}, on the "
            f"deviance scale) was within two standard errors of the lowest, which had {lowest.count}."
        )
    if _is_still_improving(posteriors):
        text += " WAIC was still improving there, so more features may fit better."
    text += (
        f" The posterior was sampled by {counted(len(chosen.chains), 'Markov chain')} of {chosen.sweeps:,} "
        "sweeps, after annealing in the warm-up."
    )
    if found["converged"] is None:
        return f"{text} Convergence was not assessed."
    if left := len(chosen.chains) - len(chosen.by_chain):
        text += f" The estimates leave out {counted(left, 'chain')} that fitted far worse than the best."
    text += (
        f" The chains {'converged' if found['converged'] else 'did not converge'} (largest R-hat "
        f"{found['rhat_max']:.2f}), and their aligned features overlapped by "
        f"{coefficient(found['agreement'])} on average (Jaccard's index)."
    )
    if disputed := int(_disputed(chosen).sum()):
        fate = "are exploratory" if given.all() else "are not reported"
        text += (
            f" They disagreed on {disputed} of the {size} (overlap under {coefficient(LEAST_AGREEMENT)}), "
            f"whose estimates {fate}."
        )
    return text
