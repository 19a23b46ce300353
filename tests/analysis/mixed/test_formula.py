import pytest

from analysis.errors import FlorpError
from analysis.mixed.defaults.simplify import written
from analysis.mixed.formula.terms import label, parse_formula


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
