"""Florp's sampler beside the same projection model in PyMC, on White's ratings and one thread.

    python benchmarks/projection.py ../shared/data/white2015 --pymc OTHER_ENVIRONMENT/bin/python

PyMC chooses its own steps: NUTS for the continuous parameters, and Gibbs-Metropolis for the features. Its
time leaves out compiling, and Florp's includes the whole analysis. Effective sizes are medians over the
cells' strengths and the log likelihood, by one estimator for both. Exits 1 if Florp's WAIC passes 20,000.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def sample_with_pymc(folder: Path, features: int, chains: int, draws: int) -> None:
    """Runs in PyMC's environment, which need not have Florp."""
    import pymc as pm
    import pytensor.tensor as pt

    row, column, rater, rating = np.load(folder / "ratings.npy")
    with pm.Model() as model:
        share = pm.Uniform("share", shape=features)
        having = pm.Bernoulli("having", share, shape=(row.max() + 1, features))
        loadings = pm.Exponential("loadings", 1, shape=(features, column.max() + 1))
        rate = pm.Exponential("rate", 1, shape=(rater.max() + 1, 1))
        gaps = pm.Exponential("gaps", rate, shape=(rater.max() + 1, rating.max()))
        strengths = pm.Deterministic("strengths", having @ loadings)
        far = pt.full((rater.max() + 1, 1), 1000.0)
        cutpoints, own = pt.concatenate([-far, gaps.cumsum(axis=1), far], axis=1), strengths[row, column]
        chance = pt.sigmoid(cutpoints[rater, rating + 1] - own) - pt.sigmoid(cutpoints[rater, rating] - own)
        pm.Potential("ratings", pm.Deterministic("pointwise", pt.log(chance)).sum())
    rng, began = np.random.default_rng(1), []
    starts = [
        {"having": rng.integers(2, size=having.type.shape), "loadings": np.full(loadings.type.shape, 0.3)}
        for _ in range(chains)
    ]
    found = pm.sample(
        draws,
        tune=draws,
        chains=chains,
        cores=1,
        model=model,
        initvals=starts,
        random_seed=1,
        progressbar=False,
        compute_convergence_checks=False,
        callback=lambda **_: began.append(time.process_time()),
    ).posterior
    kept = {name: found[name].to_numpy() for name in ("strengths", "pointwise")}
    np.savez(folder / "draws.npz", seconds=began[-1] - began[0], version=pm.__version__, **kept)


def measure_pymc(ratings: pd.DataFrame, options: argparse.Namespace) -> tuple[str, dict[str, float]]:
    from analysis.convergence import effective_size, rhat
    from analysis.structure.latent.waic import PointwiseSums, waic

    with tempfile.TemporaryDirectory() as folder:
        codes = [pd.factorize(ratings[name], sort=True)[0] for name in ratings]
        np.save(Path(folder, "ratings.npy"), codes)
        sizes = map(str, (options.features, options.chains, options.draws))
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(
            [options.pymc, __file__, "--fit", folder, *sizes], check=True, env=os.environ | threads
        )
        found = dict(np.load(Path(folder, "draws.npz")))
    sums = [PointwiseSums(len(ratings)) for _ in found["pointwise"]]
    for own, chain in zip(sums, found["pointwise"], strict=True):
        for draw in chain:
            own.add(draw)
    strengths = found["strengths"].reshape(options.chains, options.draws, -1)
    checked = np.dstack([found["pointwise"].sum(axis=2), strengths])
    alone = [waic([own]).total for own in sums]
    return f"PyMC {found['version']}", {
        "seconds": float(found["seconds"]),
        "waic": waic(sums).total,
        "lowest_chain": min(alone),
        "highest_chain": max(alone),
        "rhat_max": np.nanmax(rhat(checked)),
        "ess": np.nanmedian(effective_size(checked)),
        "ess_within_chains": sum(np.nanmedian(effective_size(own[None])) for own in checked),
    }


def measure_florp(ratings: pd.DataFrame, options: argparse.Namespace) -> dict[str, float]:
    from analysis.runner import run_analysis

    began = time.process_time()
    result = run_analysis("projection", ratings, {"features": options.features, "chains": options.chains})
    return {"seconds": time.process_time() - began, **result.summary, **result.tables["waic"].iloc[0]}


def show(engine: str, run: dict[str, float]) -> None:
    print(
        f"| {engine} | {run['seconds']:.0f} | {run['waic']:,.0f} "
        f"| {run['lowest_chain']:,.0f} to {run['highest_chain']:,.0f} | {run['rhat_max']:.2f} "
        f"| {run['ess'] / run['seconds']:.3f} | {run['ess_within_chains'] / run['seconds']:.2f} |",
        flush=True,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds acceptability_judgments.csv")
    parser.add_argument("--pymc", metavar="PYTHON", help="a Python with PyMC; without it, Florp runs alone")
    parser.add_argument("--features", type=int, default=14)
    parser.add_argument("--chains", type=int, default=4)
    parser.add_argument(
        "--draws", type=int, default=150, help="for each of PyMC's chains, after as many to tune"
    )
    options = parser.parse_args()
    ratings = pd.read_csv(options.folder / "acceptability_judgments.csv")
    ratings = ratings.query("authors_analysed == 1 and degree_frame == 0")
    ratings = ratings[["verb", "frame", "participant", "response"]]
    print("| Sampler | CPU s | WAIC | Single chains | Largest R-hat | ESS/s, pooled | ESS/s, within chains |")
    print("| --- |" + " --: |" * 6)
    show("Florp", ours := measure_florp(ratings, options))
    if options.pymc:
        engine, theirs = measure_pymc(ratings, options)
        show(engine, theirs)
        for name in ("ess", "ess_within_chains"):
            ratio = ours[name] / ours["seconds"] / (theirs[name] / theirs["seconds"])
            print(f"{name}: Florp has {ratio:.0f} times as many a second.")
    return int(ours["waic"] > 20_000)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--fit"]:
        sample_with_pymc(Path(sys.argv[2]), *map(int, sys.argv[3:]))
    else:
        sys.exit(main())
