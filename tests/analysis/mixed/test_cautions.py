"""No silent wrong fit: each degenerate case is refused, or is fitted with an explanation."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import experiment

BASE = experiment()
MID = BASE["three"] == "mid"
TABLE = BASE.assign(
    ceiling=BASE["yes"].mask(MID, 1),
    top=BASE["rating"].mask(MID, 7),
    none=BASE["count"].mask(MID, 0),
    positive=(BASE["x"] > 0).astype(int),
    habit=(BASE["age"] == "child").astype(int),
    usual=BASE.groupby("participant")["y"].transform("mean"),
    twin=BASE["x"] + BASE["z"] / 1000,
    words=BASE["rating"].map(dict(enumerate("zabcdefg"))),
    one="same",
    row=range(len(BASE)),
    empty=np.nan,
)


def fit(formula, family="gaussian", **settings):
    return run_analysis("mixed", TABLE, {"formula": formula, "family": family, **settings})


def test_a_sound_fit_has_no_warnings():
    assert fit("y ~ three * a + x + (1 + a | participant) + (1 | item)").warnings == []


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        (
            "noise ~ a + (1 | participant) + (1 | year)",
            "gaussian",
            "singular: the intercept has no variance by year",
        ),
        ("y ~ a + (1 + three | participant) + (1 + z | item)", "gaussian", "Try --simplify true"),
        ("y ~ x + z + I(x + z) + (1 | item)", "gaussian", "I(x + z) can be calculated from x and z"),
        ("y ~ x + twin + (1 | item)", "gaussian", "nearly collinear"),
        ("y ~ a * partial + (1 | item)", "gaussian", "1 of the 6 means cannot be estimated"),
        (
            "patchy ~ gappy + (1 | item)",
            "gaussian",
            "138 of 606 rows for missing values (patchy in 86, gappy in 59)",
        ),
        ("skipping ~ a + (1 | item)", "ordinal", "Nobody used the rating 3"),
        ("positive ~ x + (1 | item)", "binomial", "There is separation"),
        ("habit ~ x + (1 | participant)", "binomial", "variance by participant is enormous"),
        ("usual ~ x + (1 | participant)", "gaussian", "variance by participant is enormous"),
        ("y ~ age + (1 + age | participant)", "gaussian", "cannot determine all the variances"),
        ("y ~ a + (1 + a || participant)", "gaussian", "|| does not split a factor"),
        ("y ~ a + (1 | room)", "gaussian", "'room' has only 2 levels"),
        ("yes ~ a + (1 | item)", "gaussian", "Try --family binomial"),
        ("rt ~ a + (1 | item)", "poisson", "times as much as the poisson family allows"),
        ("a ~ x + (1 | item)", "binomial", "predicts 'short' rather than 'long'"),
    ],
)
def test_trouble_is_explained(formula, family, words):
    assert words in " ".join(fit(formula, family).warnings)


@pytest.mark.parametrize(
    ("response", "family"), [("ceiling", "binomial"), ("top", "ordinal"), ("none", "poisson")]
)
def test_separation_leaves_only_the_runaway_coefficient_undefined(response, family):
    result = fit(f"{response} ~ three + x + (1 | participant)", family, lrt=True)
    fixed = {row["term"]: row for row in json.loads(result.to_json())["tables"]["fixed"]}
    assert [fixed["threemid"][key] for key in ("estimate", "se", "p")] == [None] * 3
    assert 0 < fixed["threelow"]["se"] < 0.3
    assert "threemid can grow without limit" in result.warnings[0]
    assert result.tables["lrt"]["p"][0] < 1e-20


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("y ~ x + (1 | one)", {}, "only one level"),
        ("y ~ one + (1 | item)", {}, "'same' in every row"),
        ("y ~ x + (1 | row)", {}, "cannot be told apart from the residual"),
        ("y ~ empty + (1 | item)", {}, "Every row has a missing value"),
        ("y ~ I(2 * y) + (1 | item)", {}, "give the response exactly"),
        ("log(x) ~ a + (1 | item)", {}, "is undefined in row"),
        ("y ~ x + (1 | itme)", {}, "Did you mean 'item'"),
        ("y ~ print(x)", {}, "cannot be calculated"),
        ("y ~ C(three, Sum)", {}, "give --contrasts"),
        ("y ~ a", {"reference": {"a": "shrot"}}, "Did you mean 'short'"),
        ("y ~ a", {"link": "probit"}, "takes the link identity"),
        ("y ~ a", {"means": ["x"]}, "is not one"),
        ("y ~ a", {"family": "poisson"}, "must be a count"),
        ("rating ~ a", {"family": "binomial"}, "has two values"),
        ("words ~ a", {"family": "ordinal"}, "with --order"),
        ("rating ~ a", {"family": "ordinal", "order": list("123456")}, "'7', which is not on the scale"),
        ("cbind(hits, tries) ~ a", {}, "needs --family binomial"),
    ],
)
def test_the_impossible_is_refused(formula, settings, words):
    with pytest.raises(FlorpError, match=words):
        fit(formula, **settings)


def test_ratings_in_words_take_their_order_from_the_setting():
    words = fit("words ~ a + (1 | item)", "ordinal", order=list("gfedcba"))
    numbers = fit("rating ~ a + (1 | item)", "ordinal")
    assert words.tables["fixed"]["estimate"][0] == pytest.approx(
        -numbers.tables["fixed"]["estimate"][0], abs=1e-4
    )


def test_a_file_from_a_european_spreadsheet_gives_the_same_fit(tmp_path):
    path, formula = tmp_path / "data.csv", "patchy ~ a * gappy + (1 | item)"
    BASE.rename(columns=str.title).to_csv(
        path, sep=";", decimal=",", na_rep="NA", index=False, encoding="utf-8-sig"
    )
    from_file = run_analysis("mixed", path, {"formula": formula})
    pd.testing.assert_frame_equal(from_file.tables["fixed"], fit(formula).tables["fixed"])


def test_a_reference_level_that_changes_nothing_is_named():
    assert "changes nothing for a" in fit("y ~ x + (1 | item)", reference={"a": "short"}).warnings[0]
