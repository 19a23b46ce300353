"""How often describe's 95% intervals hold the true mean of a condition, in simulated studies.

python benchmarks/coverage.py [STUDIES]

People and items are both sampled, each with an intercept and an effect of their own in every condition.
Width is the median interval's, over that of the range in which 95% of the studies' means lie.
"""

import argparse
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

import florp
from analysis.describe.intervals import clustered_mean


class Design(NamedTuple):
    people: int
    items: int
    conditions: int
    between: str = ""


DESIGNS = {
    "within, 40 people, 24 items": Design(40, 24, 4),
    "within, 12 people, 16 items": Design(12, 16, 2),
    "between 8 items, 2 conditions": Design(40, 8, 2, "items"),
    "between 8 items, 4 conditions": Design(40, 8, 4, "items"),
    "between 16 items, 2 conditions": Design(40, 16, 2, "items"),
    "between 40 people, 12 items": Design(40, 12, 2, "people"),
}
RESPONSES = {
    "ratings": lambda latent: np.digitize(latent, [-2, -1.2, -0.4, 0.4, 1.2, 2]) + 1.0,
    "ratings at ceiling": lambda latent: np.digitize(latent, [-5, -4.4, -3.8, -3.2, -2.6, -2]) + 1.0,
    "binary": lambda latent: (latent > -0.5).astype(float),
    "times": lambda latent: 600 * np.exp(0.3 * latent),
}
# Standard deviations on the latent scale, on which the residual's is 1.
PERSON, ITEM, SLOPE = 0.6, 0.5, 0.3
MISSING = 0.05
FIGURES = ["mean", "ci_low", "ci_high"]
LOWEST_COVERAGE, GREATEST_WIDTH = 0.92, 1.6


def simulate(design: Design, generator: np.random.Generator) -> pd.DataFrame:
    person, item = np.divmod(np.arange(design.people * design.items), design.items)
    condition = {"items": item, "people": person, "": person + item}[design.between] % design.conditions
    latent = _effects(design)[condition] + generator.normal(size=len(person))
    for group, spread in ((person, PERSON), (item, ITEM)):
        latent += generator.normal(0, spread, group.max() + 1)[group]
        latent += generator.normal(0, SLOPE, (group.max() + 1, design.conditions))[group, condition]
    table = pd.DataFrame({"participant": person, "item": item, "condition": condition, "latent": latent})
    return table[generator.random(len(table)) > MISSING]


def _effects(design: Design) -> np.ndarray:
    return np.linspace(-0.4, 0.6, design.conditions)


def measure(design: Design, response: str, studies: int) -> tuple[float, float]:
    """The coverage, and the width."""
    generator, respond = np.random.default_rng(1), RESPONSES[response]
    population = generator.normal(0, np.sqrt(1 + PERSON**2 + ITEM**2 + 2 * SLOPE**2), 2_000_000)
    truth = np.array([respond(population + effect).mean() for effect in _effects(design)])
    found = []
    for number in range(studies):
        table = simulate(design, generator)
        table["response"] = respond(table.pop("latent"))
        columns = (table[name] for name in ("response", "condition", "participant"))
        ends = (1, 7) if response.startswith("ratings") else None
        found.append(
            clustered_mean(*columns, response == "binary", table["item"], ends)[FIGURES].to_numpy().T
        )
        # The whole analysis takes far longer than its intervals, so it only confirms the first few.
        if number < 3:
            np.testing.assert_allclose(
                florp.analyze("describe", table).tables["conditions"][FIGURES].T, found[-1]
            )
    mean, low, high = np.stack(found, axis=1)
    needed = np.diff(np.quantile(mean, [0.025, 0.975], axis=0), axis=0)
    return float(((low <= truth) & (truth <= high)).mean()), float(np.median((high - low) / needed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="?", type=int, default=1000)
    studies, holds = parser.parse_args().studies, True
    print(f"| Design | {' | '.join(RESPONSES)} |\n| --- |{' --- |' * len(RESPONSES)}")
    for name, design in DESIGNS.items():
        cells = [measure(design, response, studies) for response in RESPONSES]
        print(
            f"| {name} | {' | '.join(f'{covered:.1%} ({width:.2f})' for covered, width in cells)} |",
            flush=True,
        )
        for response, (covered, width) in zip(RESPONSES, cells, strict=True):
            # At ceiling the means have almost no range to measure a width by.
            holds &= covered >= LOWEST_COVERAGE and (
                width <= GREATEST_WIDTH or response == "ratings at ceiling"
            )
    sys.exit(0 if holds else f"An interval covers under {LOWEST_COVERAGE:.0%}, or is too wide.")


if __name__ == "__main__":
    main()
