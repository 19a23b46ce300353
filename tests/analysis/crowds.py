"""Simulated crowds whose true labels are known."""

import numpy as np
import pandas as pd


def crowd(units, raters, each, labels, spammers, commonest=None, seed=0):
    """`each` raters judge a unit. The first `spammers` of them guess, half of those always one label."""
    chance = np.random.default_rng(seed)
    shares = commonest and [commonest, *[(1 - commonest) / (labels - 1)] * (labels - 1)]
    unit = np.repeat(np.arange(units), each)
    truth = chance.choice(labels, units, p=shares)[unit]
    steps = chance.integers(1, raters // each + 1, (units, each)).cumsum(axis=1)
    rater = chance.permutation(raters)[((steps + chance.integers(raters, size=(units, 1))) % raters).ravel()]
    skill, favourite = chance.uniform(0.7, 0.95, raters), chance.integers(labels, size=raters)
    wrong = (truth + chance.integers(1, labels, len(unit))) % labels
    label = np.where(chance.random(len(unit)) < skill[rater], truth, wrong)
    guess = np.where(rater % 2, favourite[rater], chance.integers(labels, size=len(unit)))
    columns = {
        "rater": rater,
        "unit": unit,
        "response": np.where(rater < spammers, guess, label),
        "truth": truth,
    }
    return pd.DataFrame(columns).astype("str")
