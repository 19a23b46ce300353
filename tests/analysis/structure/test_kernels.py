"""Features against similarity: recovering what was simulated, and reading what researchers type."""

import numpy as np
import pandas as pd
import pytest

import florp
from analysis.structure.features import read_features
from analysis.structure.kernels.run import gini
from tests.analysis.structure import simulated

FEATURES = simulated.features(16, 4, seed=2)
LONG = FEATURES.rename(columns={"word": "row"}).melt("row", var_name="feature", value_name="present")
LOADINGS = pd.DataFrame(
    {"feature": ["f4", "f3", "f2", "f1"] * 2, "column": [*"aaaabbbb"], "loading": [1, 1, 1, 1, 0, 0, 2, 0]}
)
FEW = simulated.ratings(FEATURES, [1, 1, 0, 0], raters=3)


def models_of(result):
    return result.tables["models"].set_index(["kernel", "weighting"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernel", "weighting", "weights", "decay"),
    [
        ("linear", "equal", [0.6] * 4, 0),
        ("linear", "learned", [1.2, 0.6, 0.3, 0], 0),
        ("diffusion", "equal", [2] * 4, 0.4),
        ("diffusion", "learned", [3, 2, 1, 0], 0.3),
    ],
)
@pytest.mark.parametrize(("simulate", "raters"), [(simulated.triads, 40), (simulated.ratings, 160)])
def test_the_kernel_behind_the_judgments_is_recovered(simulate, raters, kernel, weighting, weights, decay):
    result = florp.analyze("kernels", simulate(FEATURES, weights, decay, raters), features=FEATURES)
    models = models_of(result)
    assert models["bic"].idxmin() == (kernel, weighting) and models["converged"].all()
    assert list(result.tables["weights"][kernel]) == pytest.approx(weights, rel=0.25, abs=0.1)
    assert models.loc[(kernel, weighting), "decay"] == pytest.approx(decay, abs=0.06)
    # Each kernel holds the simpler ones as special cases.
    assert models["deviance"].iloc[3] - 0.02 < models["deviance"].iloc[1:3].min()
    assert models["deviance"].iloc[1:3].max() < models["deviance"].iloc[0] + 0.02


def test_yes_or_no_ratings_are_the_mixed_analysiss_logistic_model():
    table = simulated.ratings(FEATURES, [0.7] * 4, cuts=[0], raters=8)
    present = FEATURES.set_index("word")
    table["distance"] = np.abs(
        present.loc[table["word1"]].to_numpy() - present.loc[table["word2"]].to_numpy()
    ).sum(1)
    table["response"] -= 1
    mixed = florp.analyze(
        "mixed", table, formula="response ~ distance + (1 | participant)", family="binomial"
    )
    linear = models_of(florp.analyze("kernels", table, features=FEATURES)).iloc[0]
    assert linear["weight"] == pytest.approx(-mixed.tables["fixed"]["estimate"][1], abs=0.002)
    assert [linear["aic"], linear["bic"]] == pytest.approx(
        [mixed.summary["aic"], mixed.summary["bic"]], abs=0.05
    )


def test_frames_are_ranked_by_the_gini_of_their_weighted_loadings():
    result = florp.analyze("kernels", FEW, features=LONG, loadings=LOADINGS)
    weights = result.tables["weights"][result.summary["weights_from"]].to_numpy()
    found = result.tables["informativity"].set_index("column")
    assert found["gini"].to_dict() == {"a": 0, "b": 0.75}
    differences = np.abs(weights[:, None] - weights).mean()
    assert list(found["weighted_gini"]) == pytest.approx([0.75, differences / (2 * weights.mean())])
    assert np.isnan(gini(np.zeros((3, 1)))).all()
    assert b"weighted" in result.figures["informativity"].render()


@pytest.mark.slow
def test_idle_and_twin_features_add_no_parameters():
    plain = florp.analyze("kernels", FEW, features=FEATURES)
    result = florp.analyze("kernels", FEW, features=FEATURES.assign(every=1, twin=1 - FEATURES["f1"]))
    learned = [models_of(each).loc["linear", "learned"] for each in (plain, result)]
    assert learned[0]["aic"] == pytest.approx(learned[1]["aic"], abs=0.02)
    weights = result.tables["weights"].set_index("feature")["linear"]
    assert (
        weights["f1"] == weights["twin"] == pytest.approx(plain.tables["weights"]["linear"][0] / 2, abs=0.01)
    )
    assert np.isnan(weights["every"]) and "'every'" in result.warnings[0] and "'twin'" in result.warnings[1]


def test_judgments_that_ignore_the_features_are_reported():
    table = simulated.triads(FEATURES, [0] * 4, raters=1).drop(columns="participant")
    result = florp.analyze("kernels", table, features=FEATURES[1:])
    assert (
        "lack of features of 'w00'" in result.warnings[0] and "no participant effects" in result.warnings[1]
    )
    assert "No kernel clearly beats" in result.warnings[-1] and "most weight" not in result.paragraph
    assert list(result.tables["models"]["parameters"]) == [3, 6, 4, 7]


@pytest.mark.slow
def test_a_sliders_ratings_are_put_into_bands():
    table = simulated.ratings(FEATURES, [1] * 4, raters=4, cuts=np.linspace(-4, 4, 100))
    result = florp.analyze("kernels", table, features=FEATURES)
    assert "11 ordered bands" in result.warnings[0]
    assert result.tables["models"]["weight"][0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    "typed",
    [
        LONG,
        FEATURES.set_index("word").rename_axis(None),
        FEATURES.replace({1: "+", 0: "−"}).assign(gloss="a word"),
        FEATURES.replace({1: "x", 0: None}),
        FEATURES.replace({1: "1,00", 0: "0.0e+00"}),
        FEATURES.replace({1: "Yes", 0: "no"}).rename(columns={"word": "lemma"}),
    ],
)
def test_features_are_read_as_people_type_them(typed):
    found = read_features(typed, []).sort_index().sort_index(axis="columns")
    assert found.to_dict() == FEATURES.set_index("word").to_dict()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "--features"),
        (
            {"features": FEATURES.assign(f2=[2, *FEATURES["f2"][1:]])},
            "'f2' needs 1 or 0, but row 0 holds '2'",
        ),
        ({"features": LONG[1:]}, "whether 'w00' has the feature 'f1'"),
        ({"features": pd.concat([FEATURES, FEATURES[:1]])}, "'w00' a second time"),
        ({"features": FEATURES.drop(columns="word")}, "a column of words"),
        ({"features": FEATURES.assign(word=FEATURES["word"] + "s")}, "there are none for 'w00'"),
        ({"features": FEATURES[["word"]].assign(f=1)}, "No feature makes"),
        ({"features": FEATURES, "loadings": LOADINGS.replace("f4", "f5")}, "one run of projection"),
        ({"features": FEATURES, "loadings": LOADINGS.replace(2, -2)}, "Row 6 needs a loading of 0 or more"),
    ],
)
def test_unusable_features_are_refused(settings, message):
    with pytest.raises(florp.FlorpError, match=message):
        florp.analyze("kernels", FEW, **settings)
