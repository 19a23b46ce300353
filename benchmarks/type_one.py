"""How often the default model rejects a true null: the interaction in simulated 2x2 Latin squares.

    python benchmarks/type_one.py [gaussian] [ordinal] [binomial] [--runs 1000] [--jobs 2] [--code 0.5]

The data are simulated here, apart from Florp's own simulator, and go through the whole analysis. Every
random intercept and slope has half the residual's SD, with the factors coded ±0.5, or as --code says.
Exits 1 outside 3.5% to 6.5%.
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from analysis.base import Context
from analysis.design import QuestionDesign, Scale, StudyDesign
from analysis.runner import run_analysis

PARTICIPANTS, ITEMS = 40, 24
SCALES = {
    "gaussian": Scale("interval"),
    "ordinal": Scale("ordinal", categories=tuple("1234567")),
    "binomial": Scale("nominal", categories=("1", "0")),
}
CUTS = {"ordinal": [-1.6, -0.9, -0.3, 0.3, 0.9, 1.6], "binomial": [0.0]}


def experiment(family: str, code: float, random: np.random.Generator) -> pd.DataFrame:
    participant, item = np.divmod(np.arange(PARTICIPANTS * ITEMS), ITEMS)
    a, b = np.divmod((participant + item) % 4, 2)
    first, second = code * (2 * a - 1), code * (2 * b - 1)
    x = np.column_stack([np.ones(len(a)), first, second, first * second])
    effects = random.normal(0, 0.5, (PARTICIPANTS, 4))[participant] + random.normal(0, 0.5, (ITEMS, 4))[item]
    y = (x * (effects + np.array([0, 0.5, 0.3, 0]))).sum(axis=1)
    if family == "gaussian":
        y += random.normal(size=len(y))
    else:
        y += random.logistic(0, np.sqrt(3) / np.pi, len(y))
        y = np.searchsorted(CUTS[family], y) + (family == "ordinal")
    columns = {"participant": participant, "item": item, "a": a, "b": b, "response": y}
    return pd.DataFrame(columns).astype(str).assign(block="main", kind="target")


def run(family: str, code: float, seed: int) -> dict[str, float]:
    started = time.process_time()
    table = experiment(family, code, np.random.default_rng([2024, seed]))
    questions = (QuestionDesign("main", "", SCALES[family], ("a", "b")),)
    study = StudyDesign("latin", "Latin square", questions, table, PARTICIPANTS // 4, 4)
    result = run_analysis("mixed", table, {}, context=Context(study))
    row = result.tables["fixed"].iloc[-1]
    return {
        "default": row["p"] < 0.05,
        "z": 2 * special.ndtr(-abs(row["statistic"])) < 0.05,
        "simplified": "steps" in result.tables,
        "converged": result.summary["converged"],
        "cpu": time.process_time() - started,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("families", nargs="*", default=["gaussian", "ordinal"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--code", type=float, default=0.5)
    options = parser.parse_args()
    print("| Family | Rejects | Monte Carlo SE | z would | Simplified | Converged | CPU s |")
    print("| --- |" + " --: |" * 6)
    passed = True
    for family in options.families:
        runs = pd.DataFrame(
            Parallel(options.jobs)(delayed(run)(family, options.code, seed) for seed in range(options.runs))
        )
        rate = runs.mean()
        error = np.sqrt(rate["default"] * (1 - rate["default"]) / options.runs)
        print(
            f"| {family} | {rate['default']:.1%} | {error:.1%} | {rate['z']:.1%} | "
            f"{rate['simplified']:.0%} | {rate['converged']:.1%} | {runs['cpu'].sum():.0f} |",
            flush=True,
        )
        passed &= 0.035 <= rate["default"] <= 0.065
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
