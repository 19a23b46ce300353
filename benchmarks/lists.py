"""How long lists take to make or to refuse, beside a general solver that is given the same design.

    python benchmarks/lists.py [../shared/studies/white-acceptability/items.csv] [--designs 100]

Times are CPU seconds. All tables are simulated, but for White's sentences if their file is named. The tests'
own judge checks every split. Exits 1 if an outcome is wrong, or one of White's designs takes 10 s.
"""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye_array, kron

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from analysis.errors import FlorpError
from experiments.lists.generate import generate_items
from experiments.lists.making_lists import make_lists
from experiments.lists.settings import Generate, ListDesign
from tests.experiments.lists.tables import crossed, keeps_split, planted, table

WHITE: dict[str, Any] = {"count": 30, "balance": ["verb", "frame"], "never_repeat": [["verb", "frame"]]}
TARGET_SECONDS, SOLVER_SECONDS = 10, 60


def attempt(items: pd.DataFrame, **design: Any) -> tuple[str, float]:
    words = [column for column in items.columns if column.startswith("word")]
    start = time.process_time()
    try:
        lists = make_lists(items, ListDesign(design="split", **design), seed=1, name="", word_columns=words)
    except FlorpError as error:
        return "gave up" if "gave up" in str(error) else "refused", time.process_time() - start
    seconds = time.process_time() - start
    return "made" if keeps_split(items.to_dict("records"), lists, **design) else "WRONG", seconds


def integer_program(items: pd.DataFrame, count: int) -> tuple[bool, float]:
    """White's design for HiGHS, with a variable for each row on each list."""
    start, rows = time.process_time(), np.arange(len(items))
    constraints = [LinearConstraint(kron(eye_array(len(rows)), np.ones((1, count))), 1, 1)]
    groupings = [items.groupby(by).ngroup().to_numpy() for by in ("verb", "frame", ["verb", "frame"])]
    for groups in [np.zeros_like(rows), *groupings]:
        share = np.repeat(np.bincount(groups) / count, count)
        members = kron(csr_array((np.ones(len(rows)), (groups, rows))), eye_array(count))
        constraints.append(LinearConstraint(members, np.floor(share), np.ceil(share)))
    result = milp(
        np.zeros(len(rows) * count),
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=constraints,
        options={"time_limit": SOLVER_SECONDS},
    )
    return result.x is not None, time.process_time() - start


def triads(words: int) -> pd.DataFrame:
    listed = [f"w{number}" for number in range(words)]
    return generate_items(listed, Generate(generate="triads", words=listed))


def report(label: str, expected: str, items: pd.DataFrame, *, limit: float = np.inf, **design: Any) -> bool:
    outcome, seconds = attempt(items, **design)
    print(
        f"{label:<46}{len(items):>8,} rows{design['count']:>7,} lists  {outcome:<8}{seconds:6.2f} s",
        flush=True,
    )
    return outcome == expected and seconds < limit


def random_designs(number: int) -> bool:
    """Possible by construction, so a refusal is wrong."""
    rng, results = random.Random(1), []
    for _ in range(number):
        count, size = rng.choice([2, 3, 5, 8, 12, 20, 30, 60]), rng.choice([4, 8, 15, 30, 60, 100])
        items = planted(rng, count, size, rng.choices([2, 3, 4, 6, 10, 20, 40, 100], k=rng.randint(3, 5)))
        results.append(attempt(items, count=count, balance=list(items.columns)))
    outcomes, seconds = Counter(outcome for outcome, _ in results), [each for _, each in results]
    print(
        f"{number} possible designs with 3 to 5 uneven columns: {dict(outcomes)}, "
        f"median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    )
    return outcomes.keys() <= {"made", "gave up"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("white", nargs="?", help="White's sentences, with the columns verb and frame")
    parser.add_argument("--designs", type=int, default=100, help="how many random designs to try")
    arguments = parser.parse_args()
    white = pd.read_csv(arguments.white, dtype=str) if arguments.white else crossed(verb=30, frame=34, n=3)
    prosper = table(["subset", "n"], [(0, 2)] * 600 + [(1, 2)] * 300 + [(2, 1)] * 600)
    large = planted(random.Random(1), 1000, 200, [1000, 50, 7])
    clash = [("x", "y", "u"), ("x", "v", "z"), ("w", "y", "z")] * 11
    clashing = table("abc", clash + [(n // 30, n % 100, n) for n in range(3000)])
    cyclic = table("abc", [(a, b, (a + b) % 8) for a in range(8) for b in range(8)])
    passed = [
        report("Sentences by verb and frame", "made", white, limit=TARGET_SECONDS, **WHITE),
        report("Triads of 30 words", "made", triads(30), limit=TARGET_SECONDS, count=20),
        report(
            "Three subsets, with a column of copies",
            "made",
            prosper,
            count=60,
            copies="n",
            balance=["subset"],
        ),
        report("Triads of 107 words", "made", triads(107), count=1000),
        report("Two uneven columns", "made", large, count=1000, balance=["a", "b"]),
        report("Three uneven columns", "made", large, count=1000, balance=["a", "b", "c"]),
        report("33 rows that may not share a list", "refused", clashing, count=30, never_repeat=list("abc")),
        report("Three columns that cannot all be balanced", "refused", cyclic, count=8, balance=list("abc")),
        random_designs(arguments.designs),
    ]
    (_, ours), (solved, theirs) = attempt(white, **WHITE), integer_program(white, WHITE["count"])
    ending = "solved them in" if solved else "had found nothing after"
    print(f"The sentences again: {ours:.2f} s. HiGHS {ending} {theirs:.1f} s, ratio {theirs / ours:.0f}.")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
