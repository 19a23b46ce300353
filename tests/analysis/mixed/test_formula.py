import pytest

from analysis.errors import FlorpError
from analysis.mixed.defaults.simplify import written
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.terms import label, parse_formula
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import experiment


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("a * b * c", "a b c a:b a:c b:c a:b:c"),
        ("(a + b + c)^2 - a:c", "a b c a:b b:c"),
        ("a/b/c", "a a:b a:b:c"),
        ("b:a + a + b %in% a", "a b:a"),
        ("`reading time` + log(x + 1)", "`reading time` log(x + 1)"),
    ],
)
def test_terms_expand_as_in_r(right, terms):
    assert " ".join(map(label, parse_formula(f"y ~ {right}").fixed.terms)) == terms


@pytest.mark.parametrize(
    ("right", "intercept"), [("x", True), ("0 + x", False), ("x - 1", False), ("-1 + x", False)]
)
def test_the_intercept_can_be_removed(right, intercept):
    assert parse_formula(f"y ~ {right}").fixed.intercept == intercept


def test_random_shorthands_are_spelled_out_and_written_back():
    formula = parse_formula("y ~ x + (x || p) + (1 | v/i)")
    assert str(formula) == "y ~ x + (1 | p) + (0 + x | p) + (1 | i:v) + (1 | v)"
    assert written(formula) == "y ~ x + (1 + x || p) + (1 | i:v) + (1 | v)"
    assert parse_formula(written(formula)).random == formula.random


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y + x", "needs a response"),
        ("y ~ x + (1 | p", "ends too soon"),
        ("y ~ x + 1 | p", "own brackets"),
        ("y ~ reading time", "backticks"),
        ("y ~ (1 | a + b)", "a term each"),
        ("y ~ (0 | p)", "is empty"),
        ("y ~ (1 | p) + (1 | p)", "twice"),
        ("y ~ 2 * x", "inside I"),
        ("y ~ " + "(" * 200 + "x" + ")" * 200, "deep"),
        ("y ~ " + "*".join("abcdefghijkl"), "more than 512 terms"),
    ],
)
def test_a_faulty_formula_says_what_to_write(text, message):
    with pytest.raises(FlorpError, match=message):
        parse_formula(text)


@pytest.mark.parametrize(
    ("term", "name", "column"),
    [
        ("relevel(a, ref = 'short')", 'relevel(a, ref = "short")long', lambda d: d["a"] == "long"),
        ("as.numeric(three)", "as.numeric(three)", lambda d: d["three"].map({"high": 1, "low": 2, "mid": 3})),
        ("as.numeric(dose)", "as.numeric(dose)", lambda d: d["dose"]),
        ("as.numeric(factor(dose))", "as.numeric(factor(dose))", lambda d: d["dose"].rank(method="dense")),
        ("I(x + 1 >= z)", "I(x + 1 >= z)TRUE", lambda d: d["x"] + 1 >= d["z"]),
        ('I(a != "long" & x < 0)', 'I(a != "long" & x < 0)TRUE', lambda d: (d["a"] != "long") & (d["x"] < 0)),
        ("I(dose %in% c(5, 100))", "I(dose %in% c(5, 100))TRUE", lambda d: d["dose"] != 10),
        ("I((x > 0) * x)", "I((x > 0) * x)", lambda d: d["x"].clip(0)),
    ],
)
def test_r_s_recodings_give_r_s_columns(term, name, column):
    fixed = build_model(experiment(), parse_formula(f"y ~ {term}"), "gaussian").fixed
    assert fixed.names[1:] == [name]
    assert list(fixed.values[:, 1]) == list(column(experiment()).astype(float))


def test_comparisons_with_one_column_s_levels_give_those_levels_means():
    plain, compared = (
        run_analysis("mixed", experiment(), {"formula": f"y ~ {terms}"}).tables["means"]["estimate"]
        for terms in ("three", "I(three == 'low') + I(three == 'mid')")
    )
    assert list(compared) == pytest.approx(list(plain))


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("x > 0", "comparison inside I"),
        ("I(a == 'lng')", "Did you mean 'long'"),
        ("I(a < 'long')", "words can only be compared"),
        ("I(x > 100)", "is 'FALSE' in every row"),
        ("relevel(a, 2)", 'ref = "level"'),
        ("relevel(a, 'mid')", "no level 'mid'"),
    ],
)
def test_a_faulty_recoding_says_what_to_write(term, message):
    with pytest.raises(FlorpError, match=message):
        build_model(experiment(), parse_formula(f"y ~ {term}"), "gaussian")
