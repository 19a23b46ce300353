"""Florp's scoring beside minicons, on the same forced choices, with the same threads and precision.

    pip install --no-deps --target /tmp/peer minicons wonderwords
    PYTHONPATH=/tmp/peer python benchmarks/language_models.py ../shared/studies/prosper-annotated/items.csv

Each contender has a process of its own, and loading is not timed. minicons is given its passages sorted by
length, so that it pads little. Exits 1 if scores or choices differ, or if Florp is under 3 times as fast as
minicons' `conditional_score`. With a GPU, all run there, and Florp runs on the CPU too.
"""

import argparse
import csv
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from analysis.devices import choose_device, model_folder
from analysis.language_models.requests import BLANK, Blank
from analysis.language_models.scorers import load_scorer

MODELS = {"masked": "FacebookAI/roberta-base", "causal": "openai-community/gpt2"}
TARGET = 3
ROUNDING = 1e-3
Work = Callable[[list[Blank]], list[Any]]


class Run(NamedTuple):
    scores: np.ndarray
    seconds: float
    cpu_seconds: float
    megabytes: float
    gpu_megabytes: float


def florp(kind: str, batch: int) -> Work:
    scorer: Any = load_scorer(MODELS[kind])
    return lambda blanks: [[each.log_probability for each in found.scores] for found in scorer.score(blanks)]


def florp_singly(kind: str, batch: int) -> Work:
    work = florp(kind, batch)
    return lambda blanks: [work([Blank(b.before, b.after, (each,))])[0] for b in blanks for each in b.choices]


def florp_on_cpu(kind: str, batch: int) -> Work:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    return florp(kind, batch)


def minicons(kind: str, batch: int) -> Work:
    from minicons import scorer

    loader = scorer.MaskedLMScorer if kind == "masked" else scorer.IncrementalLMScorer
    model = loader(str(model_folder(MODELS[kind])), choose_device().type)

    def work(blanks: list[Blank]) -> list[float]:
        rows = [(b.before.rstrip(), each, b.after.removeprefix(" ")) for b in blanks for each in b.choices]
        read = [" ".join(row if kind == "masked" else row[:2]) for row in rows]
        order = np.argsort([len(ids) for ids in model.tokenizer(read)["input_ids"]], kind="stable")
        scores = np.empty(len(rows))
        for first in range(0, len(rows), batch):
            chosen = order[first : first + batch]
            before, choices, after = map(list, zip(*(rows[at] for at in chosen), strict=True))
            options: dict[str, Any] = {"reduction": lambda each: each.sum().item()}
            if kind == "masked":
                # It counts a choice's tokens without the space before it, unless that is part of the choice.
                choices = [f" {choice}" for choice in choices]
                after = [text and f" {text}" for text in after]
                options |= {"suffix": after, "separator": "", "PLL_metric": "within_word_l2r"}
            scores[chosen] = model.conditional_score(before, choices, **options)
        return list(scores)

    return work


def measure(contender: Callable[[str, int], Work], kind: str, batch: int, blanks: list[Blank]) -> Run:
    import torch

    work = contender(kind, batch)
    work(blanks[:1])
    start, cpu_start = time.perf_counter(), time.process_time()
    scores = np.reshape(work(blanks), (len(blanks), -1))
    seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(scores, *seconds, peak, torch.cuda.max_memory_allocated() / 2**20)


def compare(kind: str, blanks: list[Blank], given: argparse.Namespace) -> bool:
    contenders = {"Florp": (florp, 0)} | {f"minicons, batch {size}": (minicons, size) for size in given.batch}
    if choose_device().type != "cpu":
        contenders["Florp on the CPU"] = (florp_on_cpu, 0)
    if given.singly:
        contenders["Florp, choice by choice"] = (florp_singly, 0)
    print(f"\n{MODELS[kind]}, {len(blanks)} items, on {choose_device()}")
    print(f"{'':<24} seconds  CPU s  × Florp  peak MB  GPU MB  largest gap  other choices")
    runs, holds = [], True
    for name, (contender, batch) in contenders.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            runs.append(run := process.submit(measure, contender, kind, batch, blanks).result())
        ratio = run.cpu_seconds / runs[0].cpu_seconds if given.cpu_time else run.seconds / runs[0].seconds
        gap = np.abs(run.scores - runs[0].scores).max()
        others = (run.scores.argmax(axis=1) != runs[0].scores.argmax(axis=1)).sum()
        print(
            f"{name:<24} {run.seconds:7.1f} {run.cpu_seconds:6.1f} {ratio:8.2f} {run.megabytes:8.0f} "
            f"{run.gpu_megabytes:7.0f} {gap:12.1e} {others:14}",
            flush=True,
        )
        holds &= gap < ROUNDING and not others and (contender is not minicons or ratio >= TARGET)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("items", type=Path, help="a CSV file with passage, target and competitor")
    parser.add_argument("--kind", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--batch", nargs="+", type=int, default=[8], help="minicons' batch sizes")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth item")
    parser.add_argument("--singly", action="store_true", help="also score each choice by itself")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU seconds, on a busy machine")
    given = parser.parse_args()
    if not find_spec("minicons"):
        parser.error("minicons is not installed: see --help.")
    with given.items.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[:: given.every]
    blanks = [Blank(*BLANK.split(row["passage"]), (row["target"], row["competitor"])) for row in rows]
    verdicts = [compare(kind, blanks, given) for kind in given.kind]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
