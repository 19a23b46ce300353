"""Simulated judgments, drawn straight from the models' definitions."""

from itertools import combinations

import numpy as np
import pandas as pd


def features(words=12, count=3, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"f{k + 1}": random.permutation(np.arange(words) % 2) for k in range(count)}
    return pd.DataFrame({"word": [f"w{n:02}" for n in range(words)], **columns})


def kernel(table, weights, decay):
    present = table.drop(columns="word").to_numpy()
    distance = np.abs(present[:, None] - present) @ np.array(weights, dtype=float)
    return np.exp(-decay * distance) / decay if decay else -distance


def triads(table, weights, decay=0, raters=12, each=100, bias=0.5, seed=0):
    """The columns hold each triad in one order, and the screen showed it in another."""
    random, alike, words = (
        np.random.default_rng(seed),
        kernel(table, weights, decay),
        table["word"].to_numpy(),
    )
    rows = []
    for rater in range(raters):
        leaning = random.normal([0.3, 0, -0.3], bias)
        for _ in range(each):
            a, b, c = shown = random.choice(len(words), 3, replace=False)
            place = np.argmax(alike[[b, a, a], [c, c, b]] + leaning + random.gumbel(size=3))
            rows.append((f"p{rater}", *words[np.sort(shown)], words[shown[place]], place + 1))
    return pd.DataFrame(
        rows, columns=["participant", "word1", "word2", "word3", "response", "response_position"]
    )


def ratings(table, weights, decay=0, raters=12, cuts=(-1.5, -0.5, 0.5, 1.5), seed=0):
    random, alike, words = (
        np.random.default_rng(seed),
        kernel(table, weights, decay),
        table["word"].to_numpy(),
    )
    rows = []
    for rater in range(raters):
        own = np.median(alike) + random.normal(0, 0.8) + np.array(cuts) * random.lognormal(0, 0.3)
        for a, b in combinations(range(len(words)), 2):
            rows.append(
                (f"p{rater}", words[a], words[b], 1 + np.searchsorted(own, alike[a, b] + random.logistic()))
            )
    return pd.DataFrame(rows, columns=["participant", "word1", "word2", "response"])


def acceptability(seed=0):
    """Three kinds of verb, each good in its own two frames."""
    random = np.random.default_rng(seed)
    rows = [
        (f"p{rater}", f"{kind}{n}", f"frame {frame}", 2 + 4 * (frame // 2 == place) + random.integers(-1, 2))
        for rater in range(4)
        for place, kind in enumerate(["say", "want", "love"])
        for n in range(3)
        for frame in range(6)
    ]
    return pd.DataFrame(rows, columns=["participant", "verb", "frame", "response"])
