"""The features of the projection model against similarity judgments, in White (2015), section 2.4."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import florp
from replications.subject import Figure

KERNELS = [("linear", "equal"), ("linear", "learned"), ("diffusion", "equal"), ("diffusion", "learned")]
# Tables 2.2 and 2.3, in that order of kernels.
TRIADS = {
    "deviance": [26103, 26032, 26069, 25744],
    "aic": [26469, 26426, 26437, 26140],
    "bic": [27825, 27886, 27800, 27606],
}
RATINGS = {
    "deviance": [9811, 9682, 9714, 9678],
    "aic": [10521, 10420, 10420, 10418],
    "bic": [12699, 12685, 12611, 12689],
}
OWN_FEATURES = "The dissertation's features are not in the data, so these are Florp's own 14."


def replicate(shared: Path) -> Iterator[Figure]:
    folder, kept = shared / "data" / "white2015", {"authors_analysed": 1}
    features = florp.analyze(
        "projection",
        folder / "acceptability_judgments.csv",
        where=kept | {"degree_frame": 0},
        features=14,
        disputed="keep",
    ).tables["features"]
    for task, file, published, spearman in (
        ("Triads", "triad_judgments.csv", TRIADS, 0.27),
        ("Ratings", "similarity_judgments.csv", RATINGS, 0.25),
    ):
        found = florp.analyze("compare_spaces", folder / file, where=kept, other=features).summary
        name = f"{task} and unshared features: Spearman"
        yield Figure(
            name, spearman, found["spearman"], None, 2, note=OWN_FEATURES if task == "Triads" else ""
        )
        result = florp.analyze("kernels", folder / file, where=kept, features=features)
        yield from _table(task, published, result)


def _table(task: str, published: dict[str, list[int]], result: Any) -> Iterator[Figure]:
    models = result.tables["models"].set_index(["kernel", "weighting"]).loc[KERNELS]
    yield Figure(f"{task}: fits that converged", 4, int(models["converged"].sum()))
    for measure, heading in (("deviance", "deviance"), ("aic", "AIC"), ("bic", "BIC")):
        theirs, ours = published[measure], list(models[measure])
        # The dissertation counts each participant's effects as parameters, and Florp integrates them out.
        if measure != "deviance":
            theirs, ours = [each - min(theirs) for each in theirs], list(models[f"delta_{measure}"])
            heading += " above the lowest"
        for (kernel, weighting), one, other in zip(KERNELS, theirs, ours, strict=True):
            yield Figure(f"{task}, {kernel}, {weighting}: {heading}", one, other, None)
