"""Finding targets, the baseline and the feature-rich tagger of Schneider et al. (2018), Tables 4 to 6."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import florp
from replications.subject import Figure

FOLDER = Path("data", "streusle", "v4.0")
TRAIN, TEST = "streusle.ud_train.approx.conllulex.gz", "streusle.ud_test.conllulex"
LABELS = ("role", "function", "full")
ROUNDING = 0.0501
"""Some scores end in exactly 5, such as 76.25."""
ONE_TARGET = 100 / 480
APPROXIMATE = "The training file only approximates release 4.0, so one of the 480 targets may differ."


def trained(shared: Path, method: str, **settings: Any) -> dict[str, Any]:
    folder = shared / FOLDER
    return florp.analyze(
        "snacs_tagger", folder / TRAIN, test=folder / TEST, method=method, **settings
    ).summary


def rows(
    name: str, summary: dict[str, Any], published: tuple[float, ...], within: float | None
) -> Iterator[Figure]:
    for label, figure in zip(LABELS, published, strict=True):
        yield Figure(f"{name}: {label}", figure, 100 * summary[label], within, 1)


def at_most_three_below(name: str, summary: dict[str, Any], published: tuple[float, ...]) -> Iterator[Figure]:
    for label, figure in zip(LABELS, published, strict=True):
        yield Figure(f"{name}: {label}", figure, 100 * summary[label], digits=1, bounds=(figure - 3, 100))


def scorer(shared: Path) -> Iterator[Figure]:
    def scored(identification: str) -> Any:
        return florp.analyze(
            "snacs_tagger",
            shared / FOLDER / TEST,
            predictions=shared / FOLDER / "paper_system_predictions.csv",
            predictions_where={"system": "feature-rich", "syntax": "gold", "identification": identification},
        )

    given, found = scored("gold"), scored("auto").summary
    yield from rows("The paper's predictions", given.summary, (73.5, 81.0, 70.0), ROUNDING)
    scores = 100 * given.tables["scores"].set_index(["depth", "label"])["f"]
    for depth, published in ((2, (76.2, 86.2)), (1, (86.0, 93.8))):
        for label, figure in zip(LABELS[:2], published, strict=True):
            yield Figure(f"The same at depth {depth}: {label}", figure, scores[depth, label], ROUNDING, 1)
    yield from rows("The same with automatic targets", found, (62.2, 71.0, 59.5), ROUNDING)
    yield Figure("The same with automatic targets: their F", 89.2, 100 * found["target_f"], ROUNDING, 1)


def baseline(shared: Path) -> Iterator[Figure]:
    summary = trained(shared, "most_frequent")
    for label, figure, within, note in (
        ("role", 40.6, ROUNDING, ""),
        ("function", 53.3, ROUNDING + ONE_TARGET, APPROXIMATE),
        ("full", 37.9, ROUNDING, ""),
    ):
        yield Figure(f"Most frequent: {label}", figure, 100 * summary[label], within, 1, note=note)
    found = trained(shared, "most_frequent", targets="auto")
    yield Figure("Target identification: F", 89.2, 100 * found["target_f"], digits=1, bounds=(88, 100))


def replicate(shared: Path) -> Iterator[Figure]:
    yield from scorer(shared)
    yield from baseline(shared)
    yield from at_most_three_below("Feature-rich", trained(shared, "features"), (73.5, 81.0, 70.0))
