"""Florp's Bayesian fits beside brms's, and simulation-based calibration (Talts and others 2018).

    python -m benchmarks.bayes brms [FAMILY ...] [--folder FOLDER]
    python -m benchmarks.bayes calibration [FAMILY ...] [--runs 100]

`brms` runs the script that Florp writes, so the priors are the same. Speed is the lowest effective sample
size of any parameter, over the CPU seconds on one thread. brms is timed for its warm-up and sampling, and
Florp for its whole analysis. Both commands use simulated data, and exit 1 if a target is missed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats
from threadpoolctl import threadpool_limits

from analysis.errors import FlorpError
from analysis.runner import run_analysis

FAMILIES = ["gaussian", "binomial", "ordinal"]
FORMULA = "y ~ a * b + (1 + a + b | participant) + (1 + a | item)"
BRMS_DRAWS = 2000
SMALL_FORMULA = "y ~ a + (1 + a | participant) + (1 | item)"
PRIORS = {"effect": 1, "sd": 1, "correlation": 2, "intercept": 1.5, "intercept_mean": 0, "residual": 1}


def respond(
    family: str, predictor: np.ndarray, cuts: np.ndarray, sigma: float, random: np.random.Generator
) -> np.ndarray:
    if family == "gaussian":
        return random.normal(predictor, sigma)
    if family == "poisson":
        return random.poisson(np.exp(predictor))
    if family == "binomial":
        return random.binomial(1, special.expit(predictor))
    return 1 + np.searchsorted(cuts, random.logistic(predictor))


def experiment(family: str, participants: int = 24, items: int = 20) -> pd.DataFrame:
    """A 2x2 Latin square with crossed slopes."""
    random = np.random.default_rng(1)
    person, item = np.divmod(np.arange(participants * items), items)
    a, b = np.divmod((person + item) % 4, 2)
    x = np.column_stack([np.ones(len(a)), 0.5 - a, 0.5 - b])
    effects = random.normal(0, [0.9, 0.8, 0.4], (participants, 3))[person]
    effects += random.normal(0, [0.6, 0.7, 0], (items, 3))[item]
    predictor = (x * (effects + np.array([0.7, 0.8, 0]))).sum(axis=1) + 0.6 * x[:, 1] * x[:, 2]
    y = respond(family, predictor, np.array([-1.5, 0, 1, 2.5]), 1, random).round(4)
    labels = {"a": np.array(["long", "short"])[a], "b": np.array(["island", "plain"])[b]}
    return pd.DataFrame({"participant": person, "item": item, **labels, "y": y})


def in_brms(table: pd.DataFrame) -> list[str]:
    """Return the names that brms gives the terms of the table `posterior`."""
    names = []
    for term, kind in zip(table["term"].str.replace("(Intercept)", "Intercept"), table["kind"], strict=True):
        if kind == "threshold":
            names.append(f"b_Intercept[{term.partition('|')[0]}]")
        elif found := re.fullmatch(r"(sd|cor)\((.*) \| (.*)\)", term):
            names.append(f"{found[1]}_{found[3]}__{found[2].replace(', ', '__')}")
        else:
            names.append(term if term == "sigma" else f"b_{term}")
    return names


def beside_brms(family: str, folder: Path) -> bool:
    """A folder that has brms's results for the same script and data is used as it is."""
    table, folder = experiment(family), folder / family
    settings = {"formula": FORMULA, "family": family, "contrasts": "deviation", "method": "bayes"}
    import_module("analysis.mixed.bayes.run")
    began = time.process_time()
    result = run_analysis("mixed", table, settings | {"draws": 8000})
    seconds, ours = time.process_time() - began, result.tables["posterior"]
    files = {
        folder / "model.R": result.attachments["model.R"],
        folder / "data.csv": table.to_csv(index=False),
    }
    if not (folder / "brms.json").exists() or any(path.read_text() != text for path, text in files.items()):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "brms.json").unlink(missing_ok=True)
        for path, text in files.items():
            path.write_text(text)
        command = [
            "Rscript",
            str(Path(__file__).resolve().with_suffix(".R")),
            "model.R",
            str(BRMS_DRAWS),
            "brms.json",
        ]
        subprocess.run(command, cwd=folder, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    brms = json.loads((folder / "brms.json").read_text())
    theirs = pd.DataFrame(brms["posterior"]).set_index("variable").loc[in_brms(ours)].set_axis(ours.index)
    gap = ((ours["mean"] - theirs["mean"]).abs() / theirs["sd"]).max()
    spread = (ours["sd"] / theirs["sd"] - 1).abs().max()
    speed, their_speed = ours["ess"].min() / seconds, theirs["ess"].min() / brms["cpu"]
    print(
        f"{family}: {len(ours)} parameters, means within {gap:.3f} SD, SDs within {spread:.1%}. Florp has "
        f"{speed:.0f} effective draws a second in {seconds:.1f} s, and brms {brms['version']} has "
        f"{their_speed:.1f} in {brms['cpu']:.0f} s, with {brms['divergent']} divergent: "
        f"{speed / their_speed:.0f} times.",
        flush=True,
    )
    return gap <= 0.1 and spread <= 0.1 and speed >= 10 * their_speed


def ranks(family: str, seed: int) -> dict[str, float] | None:
    """Draw parameters from the priors and data from them, and place each parameter among its draws."""
    from analysis.mixed.bayes.joint import first_choice
    from analysis.mixed.bayes.posterior import Posterior
    from analysis.mixed.bayes.priors import Scales
    from analysis.mixed.bayes.sampler import Sampler
    from analysis.mixed.fit.model import build_model
    from analysis.mixed.formula.terms import parse_formula

    random = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(8 * 6), 6)
    a = (person + item) % 2 - 0.5
    sds, correlation = np.abs(random.normal(size=4)), 2 * random.beta(2, 2) - 1
    slope, intercept, cuts = random.normal(), random.normal(0, 1.5), np.sort(random.normal(0, 1.5, 2))
    people = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 8)[person] * sds[:2]
    predictor = people[:, 0] + (slope + people[:, 1]) * a + random.normal(0, sds[2], 6)[item]
    y = respond(family, predictor + (0 if family == "ordinal" else intercept), cuts, sds[3], random)
    # Choosing data sets by the data alone leaves the ranks uniform.
    if family == "ordinal" and len(set(y)) < 3:
        return None
    table = pd.DataFrame({"participant": person, "item": item, "a": a, "y": y})
    try:
        model = build_model(table, parse_formula(SMALL_FORMULA), family)
    except FlorpError:
        return None
    sampler = first_choice(Sampler(model, Scales(**PRIORS), seed, lambda: None))
    sampler.extend(240)
    truth = {"(Intercept)": intercept, "a": slope, "1|2": cuts[0], "2|3": cuts[1], "sigma": sds[3]}
    truth |= {"sd((Intercept) | participant)": sds[0], "sd(a | participant)": sds[1]}
    truth |= {"sd((Intercept) | item)": sds[2], "cor((Intercept), a | participant)": correlation}
    return {
        name: ((draws < truth[name]).sum() + random.random()) / (len(draws) + 1)
        for (_, name), draws in Posterior(sampler, 0.95).parameters.items()
    }


def is_calibrated(family: str, runs: int) -> bool:
    """Test that the ranks are uniform, both as they are and by their distance from the middle."""
    table = pd.DataFrame(filter(None, (ranks(family, seed) for seed in range(runs))))
    folded = 2 * (table - 0.5).abs()
    tests = [stats.kstest(each[name], "uniform").pvalue for each in (table, folded) for name in table]
    p = min(1, min(tests) * len(tests))
    print(
        f"{family}: {len(table)} data sets, lowest p of {len(tests)} tests {min(tests):.3f}, "
        f"corrected {p:.2f}. 90% intervals held {(folded < 0.9).to_numpy().mean():.1%} of the truths.",
        flush=True,
    )
    return p > 0.05


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["brms", "calibration"])
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--folder", type=Path, help="keeps brms's results, so that it runs only once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        if options.check == "brms":
            met = [beside_brms(family, options.folder or Path(scratch)) for family in options.families]
        else:
            met = [is_calibrated(family, options.runs) for family in options.families]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
