"""The projection model of ratings in White (2015), chapter 2, and on simulated data."""

from collections.abc import Iterator
from pathlib import Path

import florp
from replications import known_features
from replications.subject import Figure, analysis_by_command


def replicate(shared: Path) -> Iterator[Figure]:
    path = shared / "data" / "white2015" / "acceptability_judgments.csv"
    flags = "--where authors_analysed=1 --where degree_frame=0 --row verb --column frame --rater participant"
    result = analysis_by_command(
        "projection", path, *flags.split(), "--features", "1-15", "--choose", "lowest"
    )
    rows = {each["features"]: each for each in result["tables"]["waic"]}
    yield Figure("WAIC with 14 features", None, rows[14]["waic"], bounds=(0, 20_000))
    yield Figure(
        "Features with the lowest WAIC, of 1 to 15",
        14,
        result["summary"]["features"],
        within=None,
        note="The dissertation has one chain for each number. Here WAIC is still falling at 15.",
    )
    converged = sum(each["converged"] for each in result["tables"]["convergence"])
    yield Figure("Models whose chains converged, of 15", None, converged)

    for count in (3, 5):
        data = known_features.simulated_ratings(rows=30, columns=20, count=count, raters=8, seed=count)
        yield from known_features.recovery("projection", data)

    table = known_features.rating_table(known_features.TINY_RATINGS)
    one, two = (
        florp.analyze("projection", table, features=each, chains=16, sweeps=1500, disputed="keep")
        for each in (1, 2)
    )
    exact = known_features.exact_ratings(known_features.TINY_RATINGS, 1, 2**18)
    for place, found in enumerate(one.tables["features"]["probability"]):
        yield Figure(
            f"Enumeration, 1 feature: row {place + 1} has it", exact.features[place, 0], found, 0.03, 3
        )
    exact = known_features.exact_ratings(known_features.TINY_RATINGS, 2, 2**18)
    yield Figure("Enumeration, 2 features: lppd", exact.lppd, two.summary["lppd"], 0.08, 2)
