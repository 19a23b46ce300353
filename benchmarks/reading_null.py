"""How often `reading_times`, with its defaults, finds some effect in an experiment that has none.

    python -m benchmarks.reading_null [--designs …] [--runs 1000] [--jobs 2]

Each simulated sentence has six named regions. Times are a shifted lognormal with occasional lapses and slips,
and so are skewed even on the log scale. People and items differ in their speed and in each effect, whose mean
is zero. Neighbouring times are correlated, and a tenth of the questions are answered wrongly. Every
experiment goes through the whole analysis.

Exits 1 if a design's rate is outside 2% to 7.5%.
"""

import argparse
import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

from analysis.base import Context
from analysis.reading_times.declaration import ALPHA, ReadingTimesSettings
from analysis.reading_times.run import run

REGIONS, BATCH = 6, 25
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


def analyse(name: str, seeds: list[list[int]]) -> list[tuple[bool, bool, bool, float]]:
    design, outcomes = DESIGNS[name], []
    settings = ReadingTimesSettings(factors=list("ab"[: len(design.levels)]))
    for seed in seeds:
        began = time.process_time()
        effects = run(experiment(design, np.random.default_rng(seed)), settings, Context()).tables["effects"]
        is_whole = effects["region"].nunique() == REGIONS and effects["p"].notna().all()
        found = (effects[["p_adjusted", "p"]] < ALPHA).any()
        outcomes.append((*found, not is_whole, time.process_time() - began))
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=["two"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    print("| Design | Experiments | Some effect | Without the correction | Lacking a test | CPU s |")
    print("| --- | --: | --: | --: | --: | --: |")
    passed = True
    for name in options.designs:
        seeds = [[options.seed, list(DESIGNS).index(name), number] for number in range(options.runs)]
        work = (delayed(analyse)(name, seeds[at : at + BATCH]) for at in range(0, options.runs, BATCH))
        found, uncorrected, lacking, cpu = np.concatenate(Parallel(options.jobs)(work)).T
        rates = f"{found.mean():.1%} | {uncorrected.mean():.1%}"
        print(f"| {name} | {options.runs:,} | {rates} | {lacking.sum():.0f} | {cpu.sum():.0f} |", flush=True)
        passed &= LOWEST <= found.mean() <= HIGHEST
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
