"""`aggregate` beside crowd-kit and the majority, on simulated crowds and BLiMP, and its time as data grows.

    python -m benchmarks.aggregate ../shared/data/prosper --crowd-kit OTHER_ENVIRONMENT/bin/python

That environment needs no torch: pip install --no-deps crowd-kit, then attrs, pandas, scikit-learn and tqdm.
Exits 1 if under 99% of a crowd's labels are crowd-kit's, a model loses to the majority among spammers, or
four times the judgments take over six times as long.
"""

import argparse
import io
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

import florp
from tests.analysis.crowds import crowd

METHODS = ("majority", "dawid_skene", "mace")
CROWDS = {
    "2 labels, 12 of 30 raters spam": (2000, 30, 5, 2, 12),
    "4 labels, 12 of 30 raters spam": (2000, 30, 5, 4, 12),
    "3 labels, 30 of 50 raters spam": (2000, 50, 7, 3, 30),
    "one label in 90%, 12 of 30 spam": (2000, 30, 5, 2, 12, 0.9),
    "20 judgments a rater, 150 of 500 spam": (2000, 500, 5, 3, 150),
}
# The package's own __init__ files import torch and transformers, which this model does not use.
CROWD_KIT = """
import importlib.util, sys, types, warnings
import pandas as pd
warnings.simplefilter("ignore")
root = importlib.util.find_spec("crowdkit").submodule_search_locations[0]
for name in ("crowdkit", "crowdkit.aggregation", "crowdkit.aggregation.classification"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [root + name.removeprefix("crowdkit").replace(".", "/")]
from crowdkit.aggregation.classification.dawid_skene import DawidSkene
table = pd.read_csv(sys.stdin).set_axis(["worker", "task", "label"], axis="columns")
fits = {"default": DawidSkene(), "converged": DawidSkene(n_iter=500, tol=-float("inf"))}
pd.DataFrame({name: each.fit_predict(table) for name, each in fits.items()}).to_csv(sys.stdout)
"""


def labels_by(method: str, table: pd.DataFrame) -> pd.Series:
    result = florp.analyze("aggregate", table[["rater", "unit", "response"]], method=method)
    return result.tables["labels"].set_index("unit")["label"]


def compare(name: str, table: pd.DataFrame, python: str) -> tuple[dict[str, float], float]:
    """Print and return each method's accuracy, and the share of labels that converged crowd-kit shares."""
    truth = table.groupby("unit")["truth"].first()
    ours = {method: labels_by(method, table).reindex(truth.index) for method in METHODS}
    sent = table[["rater", "unit", "response"]].to_csv(index=False)
    reply = subprocess.run(
        [python, "-c", CROWD_KIT], input=sent, stdout=subprocess.PIPE, text=True, check=True
    )
    theirs = pd.read_csv(io.StringIO(reply.stdout), dtype="str").set_index("task").reindex(truth.index)
    right = {method: (labels == truth).mean() for method, labels in ours.items()}
    alike = theirs.eq(ours["dawid_skene"], axis="index").mean()
    print(f"{name:40}" + "".join(f"{share:>13.1%}" for share in (*right.values(), *alike)), flush=True)
    return right, alike["converged"]


def blimp(folder: Path) -> pd.DataFrame:
    rows = pd.read_csv(folder / "blimp_responses.csv", dtype="str")
    rows = rows.merge(pd.read_csv(folder / "blimp_items.csv", dtype="str")).dropna(subset="choice")
    rows = rows.query("in_blimp == '1' and approved == '1'").drop_duplicates(["participant", "item_id"])
    names = {"participant": "rater", "item_id": "unit", "choice": "response", "good_shown_as": "truth"}
    return rows[list(names)].rename(columns=names)


def growth(method: str, judgments: int) -> float:
    seconds = []
    for size in (judgments // 4, judgments):
        table, began = crowd(size // 5, size // 500, 5, 4, size // 1500), time.process_time()
        labels_by(method, table)
        seconds.append(time.process_time() - began)
    print(f"{method}: {seconds[1]:.1f} s for {judgments:,}, {seconds[1] / seconds[0]:.1f} times a quarter's")
    return seconds[1] / seconds[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("blimp", type=Path, help="The folder with blimp_responses.csv and blimp_items.csv.")
    parser.add_argument("--crowd-kit", required=True, metavar="PYTHON")
    parser.add_argument("--judgments", type=int, default=1_000_000)
    arguments = parser.parse_args()
    print(f"{'':40}{'right, by':^39}{'same as crowd-kit':>26}")
    print(f"{'':40}" + "".join(f"{name:>13}" for name in (*METHODS, "its defaults", "converged")))
    simulated = [compare(name, crowd(*shape), arguments.crowd_kit) for name, shape in CROWDS.items()]
    real = compare("BLiMP's human answers", blimp(arguments.blimp), arguments.crowd_kit)
    ratios = [growth(method, arguments.judgments) for method in METHODS]
    loses = any(right[method] <= right["majority"] for right, _ in simulated for method in METHODS[1:])
    return int(loses or min(alike for _, alike in [*simulated, real]) < 0.99 or max(ratios) > 6)


if __name__ == "__main__":
    sys.exit(main())
