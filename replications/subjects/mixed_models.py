"""Mixed models beside the fits of lme4, lmerTest, ordinal and glmmTMB, which stand as published."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import florp
from replications.subject import Figure

# A variance this small is zero, and has no relative error.
NEGLIGIBLE_VARIANCE = 1e-5


def replicate(shared: Path) -> Iterator[Figure]:
    folder = shared / "data" / "mixed-models"
    for name, case in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        # R writes an empty mapping as an empty list.
        r: dict[str, Any] = {key: {} if value == [] else value for key, value in case.items()}
        settings = {key: r[key] for key in ("formula", "family", "link", "reml")}
        settings |= {"factors": list(r["factor_levels"]), "reference": r["reference_levels"]}
        yield from _compared(name, florp.analyze("mixed", folder / r["data"], **settings), r)


def _compared(name: str, result: Any, r: dict[str, Any]) -> Iterator[Figure]:
    def gap(what: str, gaps: list[float], most: float) -> Figure:
        return Figure(f"  largest gap in {what}", 0, float(np.max(np.abs(gaps))), most, 3)

    # R stops a little short of the optimum, so Florp's may be the higher.
    bounds = (r["loglik"] - 0.001, r["loglik"] + 0.005)
    yield Figure(f"{name}: log-likelihood", r["loglik"], result.summary["loglik"], digits=3, bounds=bounds)
    ours = {row.term: row for table in ("thresholds", "fixed") for row in result.tables[table].itertuples()}
    estimates = r.get("thresholds", {}) | r["fixed_effects"]
    errors = r.get("threshold_se", {}) | r.get("glmmTMB", r)["se"]
    shifts = [(ours[term].estimate - value) / errors[term] for term, value in estimates.items()]
    yield gap("estimates, in standard errors", shifts, 0.02)
    is_rough = r["family"] in ("binomial", "poisson") and "glmmTMB" not in r
    ratios = [ours[term].se / value - 1 for term, value in errors.items()]
    yield gap("standard errors, as a share", ratios, 0.03 if is_rough else 0.01)
    variances = (
        result.tables["random"].query("group != 'Residual'").sort_values(["group", "term", "variance"])
    )
    theirs = sorted(
        (each["group"], *pair)
        for each in r["random_effects"]
        for pair in zip(each["terms"], each["variance"], strict=True)
    )
    shares = [
        (variance - row[2]) / max(row[2], NEGLIGIBLE_VARIANCE / 0.02)
        for variance, row in zip(variances["variance"], theirs, strict=True)
    ]
    yield gap("variances, as a share", shares, 0.02)
    if freedom := r.get("df_satterthwaite"):
        yield gap(
            "Satterthwaite df, as a share", [ours[term].df / df - 1 for term, df in freedom.items()], 0.01
        )
