"""Simulated experiments, and the models of them that are compared with R's fits in reference/fits.json."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.design import QuestionDesign, Scale, StudyDesign

CROSSED = "(1 | participant) + (1 | item)"
GROUPS = ["participant", "item", "school", "room"]
MODELS = {
    "nested": {"formula": "y ~ a + (1 | school/room/participant)"},
    "nested_and_crossed": {"formula": "y ~ a * age + (1 | school/participant) + (1 | item)", "reml": False},
    "interaction_group": {"formula": "y ~ a + (1 | participant) + (1 | participant:a) + (1 | item)"},
    "double_bar": {"formula": "y ~ x * z + (1 + x + z || participant) + (1 + x || item)"},
    "double_bar_factor": {"formula": "y ~ a + (0 + a || participant) + (1 | item)"},
    "factor_slopes": {"formula": "y ~ three * a + (1 + three | participant) + (1 + a | item)"},
    "sum_contrasts": {
        "formula": "y ~ three * a * age + (1 + a | participant) + (1 | item)",
        "contrasts": "sum",
    },
    "reference": {"formula": f"y ~ three * a + {CROSSED}", "reference": {"three": "mid", "a": "short"}},
    "numbers_as_levels": {"formula": f"y ~ dose * x + {CROSSED}", "factors": ["dose"]},
    "no_intercept": {"formula": f"y ~ 0 + three + three:x + {CROSSED}"},
    "fixed_nesting": {"formula": f"y ~ age/three + {CROSSED}"},
    "transformed": {"formula": f"log(rt) ~ scale(frequency) + poly(z, 2) + I(x^2) + {CROSSED}"},
    "missing": {"formula": "patchy ~ a * gappy + (1 + a | participant) + (1 | item)"},
    "badly_scaled": {"formula": f"rt ~ frequency + year + tiny + {CROSSED}"},
    "singular_intercept": {"formula": "noise ~ a + (1 | participant) + (1 | year)"},
    "singular_slopes": {"formula": "y ~ a * z + (1 + a * z | participant) + (1 + a * z | item)"},
    "collinear": {"formula": f"y ~ x + z + I(x + z) + {CROSSED}"},
    "empty_cell": {"formula": f"y ~ a * partial + {CROSSED}"},
    "logit": {"formula": f"yes ~ three * a + {CROSSED}", "family": "binomial"},
    "logit_slopes": {"formula": "yes ~ a + x + (1 + a | participant) + (1 + x | item)", "family": "binomial"},
    "logit_double_bar": {"formula": "yes ~ x + (1 + x || participant) + (1 | item)", "family": "binomial"},
    "logit_rare": {"formula": f"rare ~ a + {CROSSED}", "family": "binomial"},
    "probit": {"formula": f"yes ~ a + x + {CROSSED}", "family": "binomial", "link": "probit"},
    "cbind": {
        "formula": "cbind(hits, tries - hits) ~ three + (1 + x | participant) + (1 | item)",
        "family": "binomial",
        "contrasts": "sum",
    },
    "cbind_probit": {
        "formula": "cbind(hits, tries - hits) ~ a + (1 | school/participant)",
        "family": "binomial",
        "link": "probit",
    },
    "poisson_offset": {
        "formula": "count ~ a + x + offset(log(tries)) + (1 + x | participant) + (1 | item)",
        "family": "poisson",
    },
    "poisson_by_row": {
        "formula": "count ~ a + (1 | participant) + (1 | participant:item)",
        "family": "poisson",
    },
    "ordinal": {"formula": f"rating ~ three * a + {CROSSED}", "family": "ordinal", "contrasts": "sum"},
    "ordinal_probit": {"formula": f"rating ~ a + x + {CROSSED}", "family": "ordinal", "link": "probit"},
    "ordinal_slopes": {"formula": "rating ~ a + (1 + a | participant) + (1 | item)", "family": "ordinal"},
    "ordinal_nested": {"formula": "rating ~ x + (1 | school/participant)", "family": "ordinal"},
    "ordinal_unused": {"formula": "skipping ~ a + (1 | participant)", "family": "ordinal"},
}
# What R must be given for the same tests of terms: an intercept, and each number centred where it interacts.
CENTRED = {
    "double_bar": "y ~ x_c * z_c + (1 + x + z || participant) + (1 + x || item)",
    "numbers_as_levels": f"y ~ dose * x_c + {CROSSED}",
    "no_intercept": f"y ~ three + three:x_c + {CROSSED}",
    "missing": "patchy ~ a * gappy_c + (1 + a | participant) + (1 | item)",
    "singular_slopes": "y ~ a * z_c + (1 + a * z | participant) + (1 + a * z | item)",
}


@cache
def experiment():
    """An unbalanced experiment. RandomState, unlike Generator, gives the same numbers in every NumPy."""
    random = np.random.RandomState(7)
    person, item = np.divmod(np.arange(48 * 18), 18)
    kept = random.rand(len(person)) < 0.45 + 0.5 * random.rand(48)[person]
    person, item, rows = person[kept], item[kept], kept.sum()
    a, three = (person + item) % 2, (person + item // 2) % 3
    x, z = random.randn(2, rows).round(2)

    def by(codes, sd):
        return random.normal(0, sd, codes.max() + 1)[codes]

    latent = (
        0.5 * a + 0.3 * three + 0.4 * x + by(person // 8, 0.6) + by(person // 4, 0.5) + by(person, 0.7)
    ) + by(item, 0.6)
    latent += by(person, 0.8) * a + by(item, 0.5) * a + (by(person, 0.5) + by(item, 0.4)) * x
    latent += by(person * 3 + three, 0.5)
    y, tries = latent + random.randn(rows), random.randint(1, 12, rows)
    rating = 1 + np.searchsorted([-2.5, -1, 0, 1, 2, 3.5], latent + random.logistic(size=rows))
    columns = {
        "participant": [f"p{each}" for each in person],
        "item": item + 1,
        "school": person // 8,
        "room": np.array(["north", "south"])[person // 4 % 2],
        "age": np.array(["adult", "child"])[person % 5 % 2],
        "a": np.array(["long", "short"])[a],
        "three": np.array(["high", "low", "mid"])[three],
        "partial": np.array(["p", "q", "r"])[np.where(a, three, three % 2)],
        "dose": np.array([5, 10, 100])[three],
        "x": x,
        "z": z,
        "gappy": np.where(random.rand(rows) < 0.1, np.nan, x),
        "frequency": np.round(2e6 * np.exp(x / 2)),
        "year": 2000 + random.randint(0, 8, rows),
        "tiny": z * 1e-6,
        "y": y.round(4),
        "patchy": np.where(random.rand(rows) < 0.15, np.nan, y.round(4)),
        "noise": (by(person, 0.5) + random.randn(rows)).round(4),
        "rt": np.round(500 * np.exp(y / 6)),
        "yes": (random.rand(rows) < expit(latent - 0.5)).astype(int),
        "rare": (random.rand(rows) < expit(latent - 4.5)).astype(int),
        "tries": tries,
        "hits": random.binomial(tries, expit(latent / 2)),
        "count": random.poisson(tries * np.exp(latent / 3 - 1)),
        "rating": rating,
        "skipping": np.where(rating == 3, 2, rating),
    }
    return pd.DataFrame(columns)


def latin_square(participants=24, items=16, *, slope_sd=0.5, interaction=0.8, seed=1):
    """A 2x2 Latin square as a judgments table, with a continuous response."""
    random = np.random.RandomState(seed)
    person, item = np.divmod(np.arange(participants * items), items)
    a, b = np.divmod((person + item) % 4, 2)
    x = np.column_stack([np.ones(len(a)), a - 0.5, b - 0.5, (a - 0.5) * (b - 0.5)])
    sds = [0.5, slope_sd, slope_sd, slope_sd]
    effects = (random.randn(participants, 4) * sds)[person] + (random.randn(items, 4) * sds)[item]
    y = (x * (effects + np.array([0, 0.6, 0, interaction]))).sum(axis=1) + random.randn(len(a))
    columns = {
        "participant": person,
        "list": person % 4 + 1,
        "item": item,
        "length": np.array(["long", "short"])[a],
        "voice": np.array(["active", "passive"])[b],
        "response": y.round(3),
    }
    flags = {"source": "human", "status": "completed", "excluded": "0", "block": "main", "kind": "target"}
    return pd.DataFrame(columns).astype("str").assign(**flags)


def crossed(levels, participants, items, *, seed, slope_sd=0.5, between=None):
    """Factors a, b, … with no effects. They rotate over people and items, or lie `between` one of them."""
    random, cells = np.random.RandomState(seed), int(np.prod(levels))
    person, item = np.divmod(np.arange(participants * items), items)
    cell = {None: person + item, "item": item, "participant": person}[between] % cells
    y = random.randn(len(cell))
    for group in (person, item):
        y += random.normal(0, 0.6, group.max() + 1)[group]
        y += random.normal(0, slope_sd, (group.max() + 1, cells))[group, cell]
    codes = zip("abc", np.unravel_index(cell, levels), strict=False)
    factors = {name: np.char.add(name, code.astype(str)) for name, code in codes}
    return pd.DataFrame({"participant": person, "item": item, **factors, "response": y.round(3)})


def rated(table, points=7):
    """The same table with its response cut into ratings."""
    cuts = np.linspace(-1.5, 1.5, points - 1) if points > 2 else [0]
    return table.assign(response=(1 + np.searchsorted(cuts, table["response"].astype(float))).astype(str))


def study_of(table, scale=None, factors=("length", "voice")):
    lists = table[table["kind"] == "target"].drop_duplicates(["list", "item"]).drop(columns="response")
    question = QuestionDesign("main", "", scale or Scale("interval"), tuple(factors))
    return StudyDesign("voices", "Voices", (question,), lists, 6, lists["list"].nunique())
