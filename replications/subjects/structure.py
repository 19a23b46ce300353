"""Clusters of verbs, and their similarity by three measures, in White (2015), chapter 2."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import florp
from replications.subject import Figure, rounded

MORE_DIGITS = "The dissertation prints {}; the third digit is from its data."
EMOTIVE = {"amaze", "bother", "tell", "worry"}
PREFERENTIAL = {"allow", "demand", "expect", "forbid", "need", "want"}
TABLE_2_1 = {
    ("forget", "remember"): -3.23,
    ("see", "tell"): -2.86,
    ("allow", "deny"): -2.79,
    ("demand", "deny"): -2.55,
    ("forbid", "forget"): -2.55,
    ("allow", "forbid"): -2.54,
    ("hate", "love"): -2.50,
}


def replicate(shared: Path) -> Iterator[Figure]:
    def analyze(name: str, task: str, kept: str = "authors_analysed", **settings: Any) -> Any:
        where = {kept: 1} | ({"degree_frame": 0} if task == "acceptability" else {})
        path = shared / "data" / "white2015" / f"{task}_judgments.csv"
        return florp.analyze(name, path, where=where, **settings)

    before, frames = (
        analyze("structure", "acceptability", "authors_preprocessed"),
        analyze("structure", "acceptability"),
    )
    yield Figure("Clusters that are the dissertation's", 3, _groups_found(before, PREFERENTIAL))
    yield Figure(
        "The same after exclusions, with promise beside want",
        3,
        _groups_found(frames, PREFERENTIAL | {"promise"}),
        note="The dissertation's figure was drawn before two participants were excluded.",
    )
    yield Figure("Components for 95% of the variance", 14, before.summary["components_95"])

    triads = analyze("similarity", "triad").tables["pairs"]
    ratings = {
        score: analyze("similarity", "similarity", score=score).tables["pairs"]
        for score in ("raw", "z", "ridit")
    }
    compared = {
        score: florp.analyze("compare_spaces", triads, other=pairs) for score, pairs in ratings.items()
    }
    yield Figure("Triads against ratings: pairs", 435, compared["raw"].summary["pairs"])
    for score, target, printed in (("raw", 0.771, ".76"), ("z", 0.794, ".79"), ("ridit", 0.790, ".79")):
        note = f"The dissertation prints {printed}; the figure to match was worked out from its data."
        yield rounded(
            f"Triads against ratings: r, {score}", target, compared[score].summary["pearson"], 3, note
        )
    outliers = compared["raw"].tables["outliers"].set_index(["first", "second"])["residual"]
    yield rounded("Largest negative residual", -3.23, compared["raw"].summary["lowest_residual"], 2)
    for pair, residual in TABLE_2_1.items():
        yield rounded(f"Table 2.1: {' and '.join(pair)}", residual, outliers.get(pair), 2)
    yield Figure("Table 2.1: pairs", 7, int((outliers < 0).sum()))
    yield Figure("Table A.1: pairs", 13, int((outliers > 0).sum()))

    for name, pairs, target, printed in (
        ("triads", triads, 0.266, ".27"),
        ("ratings", ratings["raw"], 0.282, ".28"),
    ):
        found = florp.analyze(
            "compare_spaces", frames.tables["pairs"], other=pairs, permutations=49_999
        ).summary
        yield rounded(
            f"Frame distance and {name}: Spearman", target, found["spearman"], 3, MORE_DIGITS.format(printed)
        )
        yield Figure(
            f"Frame distance and {name}: Mantel p", None, found["spearman_p"], digits=3, bounds=(0, 0.001)
        )


def _groups_found(result: Any, preferential: set[str]) -> int:
    rows = result.tables["rows"]
    groups = [set(group) for _, group in rows.groupby("cluster")["row"]]
    return sum(
        group in groups for group in (EMOTIVE, preferential, set(rows["row"]) - EMOTIVE - preferential)
    )
