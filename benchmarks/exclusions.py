"""How many honest people the relative rules exclude, and how many guessers, in simulated studies.

python benchmarks/exclusions.py [STUDIES]

Honest people differ in how noisy or how accurate they are. A tenth of each sample guesses, or nobody does.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.base import Context
from analysis.validation.declaration import Validation
from analysis.validation.settings import ValidationSettings

PEOPLE = 60
# A limit of two standard deviations takes over 2% of any sample in which accuracy really varies.
MOST_HONEST_LOST = 0.04
Simulate = Callable[[np.ndarray, np.random.Generator], pd.DataFrame]


def ratings(
    stimuli: int, per_list: int, noise: float, points: int, guesses: np.ndarray, random: np.random.Generator
) -> pd.DataFrame:
    """`noise` is a typical rater's SD, where that of the stimuli is 1."""
    person, item = np.divmod(np.arange(PEOPLE * stimuli), stimuli)
    on_list = person % (PEOPLE // per_list)
    own = noise * random.lognormal(0, 0.2, PEOPLE)
    latent = random.normal(size=(PEOPLE, stimuli))[on_list, item] + random.normal(0, own[person])
    cuts = np.quantile(latent, np.arange(1, points) / points)
    answer = np.where(guesses[person], random.integers(0, points, len(item)), np.digitize(latent, cuts))
    response = np.array(["no", "yes"])[answer] if points == 2 else answer + 1
    return pd.DataFrame({"participant": person, "list": on_list, "item": item, "response": response})


def checks(count: int, accuracy: float, guesses: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    person = np.repeat(np.arange(PEOPLE), count)
    own = np.where(guesses, 0.5, expit(random.normal(logit(accuracy), 0.5, PEOPLE)))
    correct = (random.random(len(person)) < own[person]).astype(int)
    return pd.DataFrame({"participant": person, "kind": "check", "correct": correct})


DESIGNS: dict[str, dict[str, Simulate]] = {
    "peer_agreement": {
        f"{stimuli} {'choices' if points == 2 else 'ratings'}, {per_list} a list, noise {noise}": partial(
            ratings, stimuli, per_list, noise, points
        )
        for stimuli, per_list, noise, points in [
            (24, 10, 0.5, 7),
            (24, 10, 0.8, 7),
            (24, 10, 1.1, 7),
            (40, 3, 0.8, 7),
            (40, 5, 1.1, 7),
            (40, 10, 0.8, 7),
            (40, 20, 1.1, 7),
            (40, 10, 1.5, 7),
            (100, 5, 1.5, 7),
            (100, 10, 2.0, 7),
            (40, 10, 0.5, 2),
            (40, 10, 0.8, 2),
            (100, 10, 1.1, 2),
        ]
    },
    "accuracy_model": {
        f"{count} checks, {accuracy:.1%} right": partial(checks, count, accuracy)
        for count, accuracy in [
            (4, 0.98),
            (8, 0.995),
            (8, 0.97),
            (20, 0.99),
            (20, 0.9),
            (60, 0.99),
            (60, 0.8),
        ]
    },
}


def excluded_shares(rule: str, simulate: Simulate, guessers: int, studies: int) -> tuple[float, float]:
    """Of the honest people, and of the guessers."""
    random, settings = (
        np.random.default_rng(1),
        ValidationSettings.model_validate({"rules": [{"rule": rule}]}),
    )
    lost = caught = 0
    for _ in range(studies):
        guesses = random.permutation(PEOPLE) < guessers
        result = Validation().run(simulate(guesses, random).astype("str"), settings, Context())
        out = guesses[result.tables["excluded"]["participation"].to_numpy(dtype=int)]
        lost, caught = lost + (~out).sum(), caught + out.sum()
    return lost / studies / (PEOPLE - guessers), caught / studies / max(guessers, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="?", type=int, default=50)
    studies, holds = parser.parse_args().studies, True
    print(
        "| Rule | Design | Honest lost, no guessers | Honest lost | Guessers caught |\n" + "| --- " * 5 + "|"
    )
    for rule, designs in DESIGNS.items():
        for name, simulate in designs.items():
            alone = excluded_shares(rule, simulate, 0, studies)[0]
            lost, caught = excluded_shares(rule, simulate, PEOPLE // 10, studies)
            print(f"| {rule} | {name} | {alone:.1%} | {lost:.1%} | {caught:.0%} |", flush=True)
            holds &= max(alone, lost) <= MOST_HONEST_LOST
    sys.exit(0 if holds else f"A rule loses over {MOST_HONEST_LOST:.0%} of honest people.")


if __name__ == "__main__":
    main()
