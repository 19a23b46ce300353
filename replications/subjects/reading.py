"""Grodner and Gibson's (2005) relative clauses, at the embedded verb, beside lmerTest's fit."""

from collections.abc import Iterator
from pathlib import Path

from replications.subject import Figure, analysis_by_command, rounded

MEANS = {"objgap": (471.4, 381.9), "subjgap": (369.1, 337.3)}


def replicate(shared: Path) -> Iterator[Figure]:
    file = shared / "data" / "reading" / "grodner_gibson_2005.csv"
    tables = analysis_by_command("reading_times", file, "--factors", "condition", "--trim", "none")["tables"]
    means = {row["condition"]: row for row in tables["means"] if row["region"] == "verb"}
    yield Figure("trials", 672, sum(row["n"] for row in means.values()))
    for condition, (mean, geometric) in MEANS.items():
        yield rounded(f"{condition}: mean in ms", mean, means[condition]["mean_ms"], 1)
        yield rounded(f"{condition}: geometric mean", geometric, means[condition]["geometric_mean_ms"], 1)
    [effect] = [row for row in tables["effects"] if row["region"] == "verb"]
    yield rounded("effect on log time", 0.12403, effect["estimate"], 5)
    yield rounded("standard error", 0.04845, effect["se"], 5)
    yield rounded("degrees of freedom", 28.70, effect["df"], 2)
    yield rounded("p", 0.0160, effect["p"], 4)
