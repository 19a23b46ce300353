"""How often the default model rejects a true null, and how often a false one, over a grid of designs.

    python benchmarks/type_one.py [--families …] [--designs …] [--runs 1000] [--power-runs 100] [--jobs 2]

The data are simulated here, apart from Florp's own simulator. In the null data sets no factor has an effect,
and every term is counted. Each random intercept has half the residual's SD, and so has each difference
between two levels, unless --slope-sd says otherwise. A batch of data sets shares one model's matrices, and
its first also goes through the whole analysis, which must give the same p values.

Exits 1 if a term's rate is outside 3% to 7.5% (binary data with 8 items has no lower limit), or if the last
term, when it has an effect, is found in under a third of the data sets.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.linalg import helmert
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.resolving import resolve_model
from analysis.mixed.defaults.simplify import Simplifier
from analysis.mixed.fit.families import Ordinal
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.wald import Wald
from analysis.runner import run_analysis

FAMILIES = ("gaussian", "ordinal", "binomial")
CUTS = {"ordinal": [-1.6, -0.9, -0.3, 0.3, 0.9, 1.6], "binomial": [0.0]}
BATCH = 100
LOWEST, HIGHEST, LEAST_POWER = 0.03, 0.075, 1 / 3


class Design(NamedTuple):
    participants: int
    items: int
    levels: tuple[int, ...]
    condition: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From each row's participant and item to the number of its condition."""
    effect: float
    """The size of the last term where power is measured, in residual SDs."""


DESIGNS = {
    "2x2": Design(32, 16, (2, 2), lambda person, item: (person + item) % 4, 0.7),
    "five-levels": Design(20, 20, (5,), lambda person, item: (person + item) % 5, 0.7),
    "6x6": Design(12, 72, (6, 6), lambda person, item: item % 36, 4.0),
    "8-items": Design(40, 8, (2, 2), lambda person, item: item % 4, 2.5),
    "16-items": Design(24, 16, (2, 2), lambda person, item: item % 4, 1.5),
    "between-people": Design(
        16, 24, (2, 2), lambda person, item: person % 2 * 2 + (person // 2 + item) % 2, 1.0
    ),
}


def experiment(
    design: Design, family: str, effect: float, slope_sd: float, random: np.random.Generator
) -> pd.DataFrame:
    person, item = np.divmod(np.arange(design.participants * design.items), design.items)
    codes = np.unravel_index(design.condition(person, item), design.levels)
    y = effect * np.prod(
        [np.linspace(-0.5, 0.5, n)[code] for n, code in zip(design.levels, codes, strict=True)], 0
    )
    for term in (each for size in range(len(codes) + 1) for each in combinations(range(len(codes)), size)):
        columns = np.ones((len(y), 1))
        for factor in term:
            contrasts = helmert(design.levels[factor]).T[codes[factor]] / np.sqrt(2)
            columns = (columns[:, :, None] * contrasts[:, None, :]).reshape(len(y), -1)
        for group in (person, item):
            effects = random.normal(0, slope_sd if term else 0.5, (group.max() + 1, columns.shape[1]))
            y = y + (columns * effects[group]).sum(axis=1)
    if family == "gaussian":
        y = y + random.normal(size=len(y))
    else:
        y = np.searchsorted(CUTS[family], y + random.logistic(0, np.sqrt(3) / np.pi, len(y)))
    factors = {name: np.char.add(name, code.astype(str)) for name, code in zip("ab", codes, strict=False)}
    return pd.DataFrame({"participant": person, "item": item, **factors, "response": y})


def p_values(name: str, family: str, effect: float, slope_sd: float, seeds: list[list[int]]) -> pd.DataFrame:
    design, started = DESIGNS[name], time.process_time()
    tables = [experiment(design, family, effect, slope_sd, np.random.default_rng(seed)) for seed in seeds]
    settings = {"factors": list("ab"[: len(design.levels)]), "family": family}
    resolved = resolve_model(tables[0], MixedSettings(**settings), Context())
    model = resolved.build(resolved.formula)
    simplifier, hypotheses, rows = Simplifier(model), type_three(model), []
    with threadpool_limits(1):
        for table in tables:
            response = replace(model.response, y=table["response"].to_numpy(dtype=float))
            if isinstance(response, Ordinal):
                used, y = np.unique(table["response"], return_inverse=True)
                response = replace(response, y=y, categories=tuple(map(str, used)))
            fit = simplifier.steps(response, prune=False)[-1].fit
            rows.append(
                {term: Wald(fit).joint(fit.on_coefficients(each)).p for term, each in hypotheses.items()}
            )
    whole = run_analysis("mixed", tables[0], settings | {"means": ["a"]}).tables["anova"]["p"]
    np.testing.assert_allclose(list(rows[0].values()), whole, atol=2e-3)
    return pd.DataFrame(rows).assign(cpu=(time.process_time() - started) / len(rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--power-runs", type=int, default=100)
    parser.add_argument("--slope-sd", type=float, default=0.5)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    def simulate(name: str, family: str, effect: float, runs: int) -> pd.DataFrame:
        seed = [options.seed, list(DESIGNS).index(name), FAMILIES.index(family), int(effect > 0)]
        batches = (
            [[*seed, n] for n in range(runs)[start : start + BATCH]] for start in range(0, runs, BATCH)
        )
        work = (delayed(p_values)(name, family, effect, options.slope_sd, seeds) for seeds in batches)
        return pd.concat(Parallel(options.jobs)(work))

    print("| Design | Response | Null rejected, by term | Without a p value | Power | CPU s |")
    print("| --- | --- | --- | --: | --: | --: |")
    passed = True
    for name in options.designs:
        for family in options.families:
            null = simulate(name, family, 0, options.runs)
            true = simulate(name, family, DESIGNS[name].effect, options.power_runs)
            cpu = null.pop("cpu").sum() + true.pop("cpu").sum()
            rates, power = (null < 0.05).mean(), (true.iloc[:, -1] < 0.05).mean()
            shown = ", ".join(f"{rate:.1%}" for rate in rates)
            untested = null.isna().any(axis="columns").sum()
            print(f"| {name} | {family} | {shown} | {untested} | {power:.0%} | {cpu:.0f} |", flush=True)
            lowest = 0 if (name, family) == ("8-items", "binomial") else LOWEST
            passed &= rates.between(lowest, HIGHEST).all() and power >= LEAST_POWER
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
