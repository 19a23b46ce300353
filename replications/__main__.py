"""Print each published figure, Florp's and the difference. Exits with 1 if any is outside its tolerance."""

import argparse
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from replications import subjects
from replications.subject import Figure

SHARED = Path(__file__).resolve().parents[2] / "shared"
SUBJECTS = [module.name for module in pkgutil.iter_modules(subjects.__path__)]
ON_REQUEST = ["neural_taggers", "scoring_speed"]
"""These take many minutes, and need the extra `models`."""
USUAL = [name for name in SUBJECTS if name not in ON_REQUEST]
ROW = "  {:<58} {:>12} {:>13} {:>11}  {:<14} {}"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m replications", description=__doc__)
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=f"by default: {', '.join(USUAL)}")
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder that holds data/")
    given = parser.parse_args(arguments)
    if unknown := [name for name in given.subjects if name not in SUBJECTS]:
        parser.error(f"there is no subject '{unknown[0]}'. Choose from: {', '.join(SUBJECTS)}.")
    if not (given.shared / "data").is_dir():
        parser.error(
            f"nothing was replicated, because the published data is not in {given.shared / 'data'}. It is "
            f"not part of Florp: docs/methods/replications.md says what belongs there. Name another "
            f"folder with --shared."
        )
    count, failures = 0, []
    for name in given.subjects or USUAL:
        module = import_module(f"{subjects.__name__}.{name}")
        print(f"\n{name}: {module.__doc__}")
        print(ROW.format("", "published", "Florp", "difference", "tolerance", "").rstrip())
        try:
            for figure in module.replicate(given.shared):
                print(_row(figure), flush=True)
                count += figure.is_checked
                failures += [] if figure.holds else [f"{name}: {figure.name}"]
        except Exception as error:
            # The other subjects are still worth seeing.
            print(f"  Stopped by {type(error).__name__}: {error}", flush=True)
            failures.append(f"{name} did not finish")
    if failures:
        print("\nNot replicated:", *failures, sep="\n  ")
    else:
        print(f"\nAll {count} figures that have a tolerance are within it.")
    return 1 if failures else 0


def _row(figure: Figure) -> str:
    def number(value: float | None, digits: int, sign: str = "") -> str:
        return "–" if value is None else f"{value:{sign}z,.{digits}f}"

    finer = figure.digits + 1 if figure.digits else 0
    if figure.bounds:
        tolerance = " to ".join(number(bound, figure.digits) for bound in figure.bounds)
    elif not figure.is_checked:
        tolerance = "none"
    else:
        tolerance = f"± {figure.within:.2g}" if figure.within else "exact"
    numbers = [number(figure.published, figure.digits), number(figure.florp, finer)]
    verdict = "DIFFERS" if not figure.holds else "ok" if figure.is_checked else "only reported"
    row = ROW.format(figure.name, *numbers, number(figure.difference, finer, "+"), tolerance, verdict)
    return f"{row}\n      {figure.note}" if figure.note else row


if __name__ == "__main__":
    sys.exit(main())
