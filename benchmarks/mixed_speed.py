"""Florp's mixed models beside lme4, ordinal and glmmTMB: time and peak memory, on one thread.

    python benchmarks/mixed_speed.py ../shared/data/mixed-models [CASE ...] [--without-r] [--earlier PYTHON]

Each fit has a process of its own. R is timed for the fit and its standard errors, and Florp for its whole
analysis, tests and means included; neither for starting or for reading the file. R is made to use SciPy's
own OpenBLAS, which takes Linux and a C compiler. Exits 1 if a target is missed by CPU time.
`--earlier` names the Python of an earlier Florp. The two take turns, and each is given its quickest run.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from statistics import geometric_mean
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_info

import analysis.mixed
from analysis.runner import run_analysis

LME4 = ["verbagg", "sim_binary", "sim_binary_slopes", "sim_maximal", "insteval"]
CLMM = ["sim_ordinal", "white_acceptability"]
PEOPLE = {"verbagg": "id", "insteval": "s"}
ROUNDS = 3
Case = dict[str, Any]


def time_florp(case: Case) -> dict[str, float]:
    for module in walk_packages(analysis.mixed.__path__, "analysis.mixed."):
        import_module(module.name)
    table = pd.read_csv(case["path"])
    if case["copies"] > 1:
        people = table[case["people"]].astype(str)
        copies = [table.assign(**{case["people"]: people + f"-{copy}"}) for copy in range(case["copies"])]
        table = pd.concat(copies, ignore_index=True)
    settings = {key: case[key] for key in ("formula", "family", "link", "reml", "factors")}
    cpu, wall = time.process_time(), time.perf_counter()
    summary = run_analysis("mixed", table, settings).summary
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return {"cpu": cpu, "wall": wall, "loglik": summary["loglik"], "rows": summary["n"]}


def measure(command: list[str], case: Case, **environment: str) -> dict[str, Any]:
    """What the command prints as JSON, with its peak memory."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **environment}
    with subprocess.Popen([*command, json.dumps(case)], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed on {case['formula']}.")
    return json.loads(output) | {"mb": usage.ru_maxrss / 1024}


def scipy_blas_for_r(folder: Path) -> str:
    """A library to preload that answers BLAS and LAPACK calls with SciPy's, whose names have a prefix."""
    import_module("scipy.linalg")
    (blas,) = (
        each for each in threadpool_info() if each["user_api"] == "blas" and "64_" not in each["filepath"]
    )
    print(f"BLAS for both: {blas['internal_api']} {blas['version']}\n")
    symbols = subprocess.run(
        ["nm", "-D", blas["filepath"]], capture_output=True, text=True, check=True
    ).stdout
    names = set(re.findall(r" T scipy_([a-z0-9]+_)$", symbols, re.MULTILINE)) - {"xerbla_"}
    if not names:
        return blas["filepath"]
    source, library = folder / "forward.s", folder / "forward.so"
    jump = "jmp scipy_{0}@PLT" if platform.machine() == "x86_64" else "b scipy_{0}"
    stub = f".globl {{0}}\n.type {{0}}, %function\n{{0}}: {jump}\n"
    source.write_text("".join(map(stub.format, names)) + '.section .note.GNU-stack, ""\n')
    search = f"-Wl,-rpath,{Path(blas['filepath']).parent}"
    subprocess.run(["cc", "-shared", "-o", library, source, blas["filepath"], search], check=True)
    return str(library)


def read_cases(folder: Path, names: list[str]) -> dict[str, Case]:
    # An earlier Florp also runs this file, and has no such module.
    from analysis.mixed.formula.terms import parse_formula

    expected, cases = json.loads((folder / "expected.json").read_text()), {}
    for name in names:
        known = expected[name]
        cases[name] = {key: known[key] for key in ("formula", "family", "link", "reml")} | {
            "path": str(folder / known["data"]),
            "factors": [*known["factor_levels"], *parse_formula(known["formula"]).group_columns],
            "people": PEOPLE.get(name, "participant"),
            "copies": 1,
        }
    return cases


def missed_targets(ratios: dict[tuple[str, str], float]) -> list[str]:
    least = {"lme4": 3, "ordinal": 100, "glmmTMB": 1, "earlier Florp": 1}
    missed = [
        f"{name} against {engine}"
        for (name, engine), ratio in ratios.items()
        if ratio < (10 if engine == "lme4" and name in ("verbagg", "insteval") else least[engine])
    ]
    if all((name, "lme4") in ratios for name in LME4):
        mean = geometric_mean(ratios[name, "lme4"] for name in LME4)
        print(f"\nGeometric mean against lme4: {mean:.0f} times")
        missed += ["the geometric mean against lme4"] if mean < 10 else []
    return missed


def quickest(commands: list[list[str]], case: Case) -> list[dict[str, Any]]:
    rounds = [[measure(command, case) for command in commands] for _ in range(ROUNDS)]
    return [min(runs, key=lambda run: run["cpu"]) for runs in zip(*rounds, strict=True)]


def costs(run: dict[str, Any]) -> list[str]:
    return [f"{run['cpu']:.3f}", f"{run['wall']:.3f}", f"{run['mb']:.0f}"]


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds expected.json and the data")
    parser.add_argument("cases", nargs="*", default=LME4 + CLMM)
    parser.add_argument("--without-r", action="store_true", help="time Florp alone")
    parser.add_argument("--earlier", metavar="PYTHON")
    options = parser.parse_args()
    florp, r = [sys.executable, __file__, "--fit"], ["Rscript", str(Path(__file__).with_suffix(".R"))]
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        preload = "" if options.without_r else scipy_blas_for_r(Path(folder))
        show("Case", "Rows", "Engine", "CPU s", "Wall s", "Peak MB", "CPU ratio", "Wall ratio", "Loglik gap")
        show("---", "--:", "---", *["--:"] * 6)
        for name, case in read_cases(options.folder, options.cases).items():
            ours = measure(florp, case)
            for run in (ours, measure(florp, case | {"copies": 10})):
                show(name, f"{run['rows']:,}", "Florp", *costs(run), "", "", "")
            if options.earlier:
                now, run = quickest([florp, [options.earlier, __file__, "--fit"]], case)
                ratios[name, "earlier Florp"] = run["cpu"] / now["cpu"]
                times = [f"{run[clock] / now[clock]:.2f}" for clock in ("cpu", "wall")]
                show(name, f"{run['rows']:,}", "earlier Florp", *costs(run), *times, "")
            engines = ["ordinal"] if case["family"] == "ordinal" else ["lme4", "glmmTMB"]
            for engine in [] if options.without_r else engines:
                run = measure(r, case | {"engine": engine}, LD_PRELOAD=preload)
                ratios[name, engine] = run["cpu"] / ours["cpu"]
                times = [f"{run[clock] / ours[clock]:.1f}" for clock in ("cpu", "wall")]
                gap = f"{run['loglik'] - ours['loglik']:z.4f}" if run["loglik"] else "none"
                show(name, f"{ours['rows']:,}", f"{engine} {run['version']}", *costs(run), *times, gap)
    if missed := missed_targets(ratios):
        print(f"Missed: {', '.join(missed)}")
    return 1 if missed else 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["--fit"]:
        print(json.dumps(time_florp(json.loads(sys.argv[2]))))
    else:
        sys.exit(main())
