"""Agreement between raters in White (2015), chapter 2."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import florp
from replications.subject import Figure, rounded

MORE_DIGITS = "The dissertation prints {}; the third digit is from its data."
NOT_PRINTED = "The dissertation does not print this; the figure to match was worked out from its data."


def replicate(shared: Path) -> Iterator[Figure]:
    def summary(name: str, **settings: Any) -> dict[str, Any]:
        path = shared / "data" / "white2015" / f"{name}_judgments.csv"
        return florp.analyze("agreement", path, rater="submission", unit="item", **settings).summary

    kept = {"authors_preprocessed": 1, "degree_frame": 0}
    ratings = summary("acceptability", where=kept, within="list", measure="spearman")
    yield rounded("Acceptability: median Spearman", 0.637, ratings["median"], 3, MORE_DIGITS.format(".64"))
    yield Figure("Acceptability: pairs of raters", 86, ratings["pairs"])
    triads: dict[str, Any] = {"where": {"authors_analysed": 1}, "within": "list", "measure": "cohen"}
    by_verb = summary("triad", value="response", **triads)["median"]
    yield rounded("Triads: median kappa on the verb", 0.454, by_verb, 3, MORE_DIGITS.format(".45"))
    by_place = summary("triad", value="response_position", **triads)["median"]
    yield rounded("Triads: median kappa on its position", 0.205, by_place, 3, NOT_PRINTED)
    alpha = summary("similarity", measure="alpha", level="ordinal")["estimate"]
    yield rounded("Similarity: ordinal alpha", 0.303, alpha, 3, NOT_PRINTED)
