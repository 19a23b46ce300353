"""Freeze other packages' agreement figures on simulated ratings, in agreement.json beside this file.

Run it in an environment of its own: pip install krippendorff scikit-learn scipy statsmodels
"""

import json
from importlib.metadata import version
from itertools import combinations
from pathlib import Path

import krippendorff
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

PAIRWISE = {
    "spearman": lambda one, other: spearmanr(one, other).statistic,
    "cohen": cohen_kappa_score,
    "percent": accuracy_score,
}


def case(seed, raters, units, points, missing):
    generator = np.random.default_rng(seed)
    latent = generator.normal(size=units) + generator.normal(size=(raters, units))
    latent += generator.normal(0, 0.5, size=(raters, 1))
    ratings = np.array(points, dtype=float)[np.digitize(latent, np.linspace(-2, 2, len(points) - 1))]
    ratings[generator.random(ratings.shape) < missing] = np.nan
    pairs = [np.array(pair) for pair in combinations(ratings, 2)]
    pairs = [pair[:, ~np.isnan(pair).any(axis=0)] for pair in pairs]
    return {
        "ratings": [" ".join("." if np.isnan(each) else f"{each:g}" for each in row) for row in ratings],
        "alpha": {
            level: krippendorff.alpha(ratings, level_of_measurement=level)
            for level in ("nominal", "ordinal", "interval")
        },
        "fleiss": None if missing else fleiss_kappa(aggregate_raters(ratings.T)[0]),
        "pairs": {name: [measure(*pair) for pair in pairs] for name, measure in PAIRWISE.items()},
        "pooled": {name: measure(*np.hstack(pairs)) for name, measure in PAIRWISE.items()},
    }


if __name__ == "__main__":
    frozen = {
        "versions": {
            name: version(name) for name in ("krippendorff", "scikit-learn", "scipy", "statsmodels")
        },
        "cases": {
            "complete": case(1, 4, 25, range(1, 8), 0),
            "gaps and uneven steps": case(2, 5, 40, [-3, 0, 1, 2, 10, 11], 0.35),
            "many values": case(3, 3, 30, range(100), 0.1),
        },
    }
    Path(__file__).with_name("agreement.json").write_text(json.dumps(frozen, indent=1) + "\n")
