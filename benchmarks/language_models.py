"""Florp's scoring beside minicons, on the same forced choices, with the same threads and precision.

    pip install --no-deps --target /tmp/peer minicons wonderwords
    PYTHONPATH=/tmp/peer python benchmarks/language_models.py ../shared/studies/prosper-annotated/items.csv

Prints CSV. Each contender has a process of its own, and loading is not timed. minicons is given its passages
sorted by length, so that it pads little. Exits 1 if scores or choices differ, or if Florp is under 3 times as
fast as minicons' `conditional_score`. With a GPU, all run there, and Florp runs on the CPU too.
"""

import argparse
import csv
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from analysis.language_models.requests import BLANK
from analysis.language_models.scorers import load_scorer
from analysis.passages import Blank
from analysis.pretrained_models import choose_device, model_folder

MODELS = {"masked": "FacebookAI/roberta-base", "causal": "openai-community/gpt2"}
TARGET = 3
ROUNDING = 1e-3
# As many as `florp ask` scores at once.
TURN = 128
Work = Callable[[list[Blank]], list[Any]]
Contender = Callable[[str, int], Work]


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
    """Its scores for choices of any length."""
    model = _peer(kind)

    def score(rows: list[tuple[str, ...]]) -> list[float]:
        before, choices, after = map(list, zip(*rows, strict=True))
        options: dict[str, Any] = {"reduction": lambda each: each.sum().item(), "separator": ""}
        if kind == "masked":
            options |= {"suffix": after, "PLL_metric": "within_word_l2r"}
        return model.conditional_score(before, choices, **options)

    return lambda blanks: _by_length(
        model, score, batch, [_row(kind, blank, f" {each}") for blank in blanks for each in blank.choices]
    )


def minicons_one_token(kind: str, batch: int) -> Work:
    """Its distribution at each blank, which serves only where every choice is one token."""
    model = _peer(kind)

    def distributions(rows: list[tuple[str, ...]]) -> Any:
        if kind == "masked":
            return model.cloze_distribution([("".join(row), "___") for row in rows])
        return model.next_word_distribution([row[0] for row in rows])

    def work(blanks: list[Blank]) -> list[list[float]]:
        found = _by_length(model, distributions, batch, [_row(kind, blank, " ___") for blank in blanks])
        return [
            [logs[model.tokenizer.encode(f" {each}", add_special_tokens=False)].item() for each in b.choices]
            for b, logs in zip(blanks, found, strict=True)
        ]

    return work


def _peer(kind: str) -> Any:
    from minicons import scorer

    loader = scorer.MaskedLMScorer if kind == "masked" else scorer.IncrementalLMScorer
    model = loader(str(model_folder(MODELS[kind])), choose_device().type)
    # It calls the tokenizer by a name that transformers 5 has dropped.
    model.tokenizer.batch_encode_plus = model.tokenizer
    return model


def _row(kind: str, blank: Blank, choice: str) -> tuple[str, ...]:
    return blank.before.strip(), choice, blank.after if kind == "masked" else ""


def _by_length(model: Any, score: Callable[[Any], Any], batch: int, rows: list[tuple[str, ...]]) -> list[Any]:
    order = np.argsort([len(model.tokenizer.encode("".join(row))) for row in rows], kind="stable")
    found = {}
    for first in range(0, len(rows), batch):
        chosen = order[first : first + batch]
        found |= zip(chosen, score([rows[at] for at in chosen]), strict=True)
    return [found[at] for at in range(len(rows))]


@cache
def ready(contender: Contender, kind: str, batch: int) -> Work:
    work = contender(kind, batch)
    work([Blank("We will ", " home.", ("come", "go"))])
    return work


def measure(contender: Contender, kind: str, batch: int, blanks: list[Blank]) -> Run:
    import torch

    work = ready(contender, kind, batch)
    start, cpu_start = time.perf_counter(), time.process_time()
    scores = np.reshape(work(blanks), (len(blanks), -1))
    seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(scores, *seconds, peak, torch.cuda.max_memory_allocated() / 2**20)


def in_turns(contenders: list[tuple[Contender, int]], kind: str, blanks: list[Blank]) -> list[Run]:
    """A shared machine's speed drifts within minutes, so nobody does all the items at a stretch."""
    ordered = sorted(blanks, key=lambda blank: len(blank.before + (blank.after if kind == "masked" else "")))
    turns: list[list[Run]] = [[] for _ in contenders]
    with ExitStack() as stack:
        processes = [stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for _ in contenders]
        for first in range(0, len(ordered), TURN):
            for process, (contender, batch), own in zip(processes, contenders, turns, strict=True):
                own.append(
                    process.submit(measure, contender, kind, batch, ordered[first : first + TURN]).result()
                )
    return [
        own[-1]._replace(
            scores=np.concatenate([turn.scores for turn in own]),
            seconds=sum(turn.seconds for turn in own),
            cpu_seconds=sum(turn.cpu_seconds for turn in own),
        )
        for own in turns
    ]


def compare(kind: str, blanks: list[Blank], given: argparse.Namespace) -> Iterator[dict[str, Any]]:
    contenders = [(florp, 0), *((minicons, size) for size in given.batch)]
    contenders += [(minicons_one_token, given.batch[0]), (florp_singly, 0)] if given.all else []
    contenders += [] if choose_device().type == "cpu" else [(florp_on_cpu, 0)]
    runs = in_turns(contenders, kind, blanks)
    for (contender, batch), run in zip(contenders, runs, strict=True):
        ratio = run.cpu_seconds / runs[0].cpu_seconds if given.cpu_time else run.seconds / runs[0].seconds
        gap = float(np.abs(run.scores - runs[0].scores).max())
        others = int((run.scores.argmax(axis=1) != runs[0].scores.argmax(axis=1)).sum())
        yield {
            "kind": kind,
            "contender": contender.__name__,
            "batch": batch or "",
            **{name: round(getattr(run, name), 1) for name in Run._fields[1:]},
            "times_florp": round(ratio, 2),
            "largest_gap": f"{gap:.1e}",
            "other_choices": others,
            "holds": int(gap < ROUNDING and not others and (contender is not minicons or ratio >= TARGET)),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("items", type=Path, help="a CSV file with passage, target and competitor")
    parser.add_argument("--kind", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--batch", nargs="+", type=int, default=[8], help="minicons' batch sizes")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth item")
    parser.add_argument("--all", action="store_true", help="add minicons' one-token way, and Florp unbatched")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU seconds, on a busy machine")
    given = parser.parse_args()
    if not find_spec("minicons"):
        parser.error("minicons is not installed: see --help.")
    with given.items.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[:: given.every]
    blanks = [Blank(*BLANK.split(row["passage"]), (row["target"], row["competitor"])) for row in rows]
    verdicts: list[int] = []
    for row in (row for kind in given.kind for row in compare(kind, blanks, given)):
        if not verdicts:
            print(*row, sep=",")
        print(*row.values(), sep=",", flush=True)
        verdicts.append(row["holds"])
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
