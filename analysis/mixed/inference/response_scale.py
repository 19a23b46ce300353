"""Contrasts of conditions on the response's own scale: rating points, probabilities, counts or times."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import Call, names_in
from analysis.mixed.inference.marginal_means import antilog, centred, estimable, expected, typical_offset
from analysis.mixed.inference.wald import Wald
from analysis.prose import spoken

STEP = 1e-5
LINK_UNITS = {"logit": "log odds", "probit": "probits", "log": "log units"}
RESPONSE_UNITS = {"ordinal": "rating points", "binomial": "probability", "poisson": "counts"}
SIZES = ["size", "size_low", "size_high", "size_unit", "ratio", "ratio_low", "ratio_high"]
# A column of times whose median is below this is probably in seconds.
FEWEST_MILLISECONDS = 50


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of conditions' means."""

    rows: np.ndarray
    """For each condition, the value of all the model's columns."""
    shares: np.ndarray
    """Each condition's weight."""

    @property
    def weights(self) -> np.ndarray:
        """The contrast on the model's scale, as weights on all its columns."""
        weights = self.shares @ self.rows
        return np.where(np.abs(weights) > 1e-12 * (np.abs(self.shares) @ np.abs(self.rows)), weights, 0)


def model_unit(model: Model) -> str:
    """The unit of the coefficients. Empty if it is the response's own, and that is unknown."""
    if model.family != "gaussian":
        return LINK_UNITS[model.response.link]
    return "log units" if antilog(model.formula.response) else response_unit(model)


def response_unit(model: Model) -> str:
    if model.family != "gaussian":
        return RESPONSE_UNITS[model.family]
    node, values = model.formula.response, model.response.y
    if (back := antilog(node)) and isinstance(node, Call):
        node, values = node.args[0], back(values)
    name = "" if isinstance(node, Call) else names_in(node)[0]
    words = set(re.split(r"[\W_]+", name.lower()))
    if "ms" in words or ("rt" in words and np.median(values) > FEWEST_MILLISECONDS):
        return "ms"
    return f"units of {spoken(name) or node}" if back else ""


def ratios(model: Model, differences: np.ndarray) -> np.ndarray:
    """Differences on the model's scale as odds ratios, or ratios of counts or times. Otherwise NaN."""
    response = model.formula.response
    back = np.exp if model.response.link in ("logit", "log") else None
    if model.family == "gaussian" and isinstance(response, Call) and response.head != "log1p":
        back = antilog(response)  # type: ignore[assignment]
    with np.errstate(over="ignore"):
        return back(differences) if back else np.full(np.shape(differences), np.nan)


def on_response_scale(wald: Wald, contrast: Contrast, less: float = 0) -> pd.DataFrame:
    """Transform each condition's mean before weighting it. The one row's error is by the delta method."""
    fit, model = wald.fit, wald.fit.model
    rows, coefficients = estimable(fit, contrast.rows), fit.coefficients
    # Where a variance has run away, nobody is like the person whose random effects are zero.
    if fit.runaway_term is not None or not (np.isfinite(rows).all() and fit.finite(rows).all()):
        return wald.table(np.full((1, len(coefficients)), np.nan))
    predictor = rows @ coefficients + typical_offset(model)

    def means(moved: float = 0, thresholds: np.ndarray = fit.thresholds) -> np.ndarray:
        return contrast.shares * expected(model, predictor + moved, centred(thresholds))

    gradient = (means(STEP) - means(-STEP)) @ rows / (2 * STEP)
    for place, step in enumerate(STEP * np.eye(len(fit.thresholds)), start=len(fit.names)):
        change = means(0, fit.thresholds + step) - means(0, fit.thresholds - step)
        gradient[place] += change.sum() / (2 * STEP)
    table = wald.table(gradient[None], means().sum() - less - gradient @ coefficients)
    if model.family == "binomial":
        least, most = (contrast.shares[side].sum() for side in (contrast.shares < 0, contrast.shares > 0))
        table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(least - less, most - less)
    return table


def sizes(wald: Wald, contrasts: list[Contrast], table: pd.DataFrame) -> pd.DataFrame:
    """Return the columns `SIZES` for contrasts whose estimates on the model's scale are in `table`."""
    model, placed = wald.fit.model, ["estimate", "ci_low", "ci_high"]
    found = pd.DataFrame(index=table.index, columns=SIZES, dtype=float)
    found[SIZES[:3]] = np.vstack([on_response_scale(wald, each)[placed] for each in contrasts])
    found[SIZES[4:]] = ratios(model, table[placed].to_numpy())
    return found.assign(size_unit=response_unit(model))
