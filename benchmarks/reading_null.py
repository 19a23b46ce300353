"""How often `reading_times`, with its defaults, finds some effect in an experiment that has none.

    python -m benchmarks.reading_null [--designs …] [--runs 1000] [--batch 50] [--jobs 2]

Each simulated sentence has six named regions. Times are a shifted lognormal with occasional lapses and slips,
and so are skewed even on the log scale. People and items differ in their speed and in each effect, whose mean
is zero. Neighbouring times are correlated, and a tenth of the questions are answered wrongly.

A batch of experiments shares its models' matrices, and so leaves out the same rows as its first. Any other
time beyond a limit is set to that limit. The first also goes through the whole analysis, which must give the
same p values. With --batch 1, every experiment does.

Exits 1 if a design's rate is outside 2% to 7.5%.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.mixed.defaults.default_formula import default_model
from analysis.mixed.defaults.simplify import Simplifier
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.marginal_means import adjusted_p, marginal_means
from analysis.mixed.inference.wald import Wald
from analysis.reading_times.declaration import ALPHA, ReadingTimesSettings
from analysis.reading_times.models import contrasts
from analysis.reading_times.run import run

REGIONS = 6
LOWEST, HIGHEST = 0.02, 0.075


class Design(NamedTuple):
    participants: int
    items: int
    levels: tuple[int, ...]


DESIGNS = {"two": Design(24, 16, (2,)), "three": Design(24, 18, (3,)), "2x2": Design(24, 16, (2, 2))}


def experiment(design: Design, random: np.random.Generator) -> pd.DataFrame:
    person, item = np.divmod(np.arange(design.participants * design.items), design.items)
    cell = (person + item) % (cells := int(np.prod(design.levels)))
    logs = 5.2 + lfilter([1], [1, -0.3], random.normal(0, 0.4, (len(cell), REGIONS)))
    for group, sd in ((person, 0.3), (item, 0.1)):
        count = group.max() + 1
        logs += random.normal(0, sd, (count, 1))[group] + random.normal(0, 0.1, (count, REGIONS))[group]
        logs += random.normal(0, 0.08, (count, cells, REGIONS))[group, cell]
    times = 150 + np.exp(logs) + (random.random(logs.shape) < 0.02) * random.exponential(2000, logs.shape)
    times = np.where(random.random(logs.shape) < 0.005, random.uniform(20, 150, logs.shape), times)
    levels = np.unravel_index(cell, design.levels)
    factors = {name: np.char.add(name, codes.astype(str)) for name, codes in zip("ab", levels, strict=False)}
    is_right = (random.random(len(cell)) < 0.9).astype(int)
    trials = pd.DataFrame({"participant": person, "item": item, **factors, "question_correct": is_right})
    chunks = trials.merge(pd.DataFrame({"element": range(1, REGIONS + 1)}), "cross")
    return chunks.assign(region="r" + chunks["element"].astype(str), rt_ms=times.ravel())


def region_tests(kept: pd.DataFrame, factors: list[str]) -> Callable[[pd.Series], pd.DataFrame]:
    """Build one region's model. The function that is returned tests it on any experiment's times."""
    rows = kept.astype(dict.fromkeys(factors, "category")).assign(log_rt=np.log(kept["rt_ms"]))
    formula = default_model(rows, "log_rt", factors).formula
    model = build_model(rows, formula, "gaussian", coding=Coding(factors, "sum"))
    weights = (
        np.array([each for *_, each in contrasts(rows[factors])]) @ marginal_means(model, factors).weights
    )
    simplifier = Simplifier(model)

    def tests(times: pd.Series) -> pd.DataFrame:
        response = replace(model.response, y=np.log(times.to_numpy()[rows.index]))
        fit = simplifier.steps(response, prune=False)[-1].fit
        return Wald(fit).table(weights)[["p"]].where(np.full((len(weights), 1), fit.converged))

    return tests


def analyse(name: str, seeds: list[list[int]]) -> tuple[np.ndarray, float]:
    """For each experiment: whether it has an effect, one before the correction, and a missing test."""
    design, began, outcomes = DESIGNS[name], time.process_time(), []
    settings = ReadingTimesSettings(factors=list("ab"[: len(design.levels)]))
    first, *_ = tables = [experiment(design, np.random.default_rng(seed)) for seed in seeds]
    limits = settings.limits.min_ms, settings.limits.max_ms
    accuracy = first.groupby("participant")["question_correct"].transform("mean")
    is_right = (first["question_correct"] == 1) & (accuracy >= settings.limits.min_accuracy)
    kept = first[is_right & first["rt_ms"].between(*limits)]
    regions = [region_tests(rows, settings.factors) for _, rows in kept.groupby("region")]
    with threadpool_limits(1):
        for table in tables:
            tests = pd.concat(each(table["rt_ms"].clip(*limits)) for each in regions)
            adjusted = adjusted_p(tests.dropna(), "holm", 0)
            if table is first:
                whole = run(first, settings, Context()).tables["effects"]["p_adjusted"].dropna()
                np.testing.assert_allclose(adjusted, whole, atol=2e-3)
            outcomes.append((adjusted.min() < ALPHA, tests["p"].min() < ALPHA, tests["p"].isna().any()))
    return np.array(outcomes), time.process_time() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=["two"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--batch", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    print("| Design | Experiments | Some effect | Without the correction | Lacking a test | CPU s |")
    print("| --- | --: | --: | --: | --: | --: |")
    passed = True
    for name in options.designs:
        seeds = [[options.seed, list(DESIGNS).index(name), number] for number in range(options.runs)]
        batches = (seeds[at : at + options.batch] for at in range(0, options.runs, options.batch))
        outcomes, cpu = zip(
            *Parallel(options.jobs)(delayed(analyse)(name, each) for each in batches), strict=True
        )
        found, uncorrected, lacking = np.concatenate(outcomes).T
        rates = f"{found.mean():.1%} | {uncorrected.mean():.1%}"
        print(f"| {name} | {options.runs:,} | {rates} | {lacking.sum():.0f} | {sum(cpu):.0f} |", flush=True)
        passed &= LOWEST <= found.mean() <= HIGHEST
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
