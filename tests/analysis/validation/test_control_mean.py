import pandas as pd
import pytest

import florp

RATINGS = {"keen": (6, 7, 1, 2), "edge": (4, 5, 4, 3), "low": (2, 4, 1, 1), "high": (7, 7, 7, 6)}
TABLE = pd.DataFrame(
    [
        (who, item, "yes" if item < 2 else "no", rating)
        for who, own in RATINGS.items()
        for item, rating in enumerate(own)
    ],
    columns=["participant", "item", "good", "response"],
)


def judged(table=TABLE, **rule):
    return florp.analyze(
        "validation", table, rules=[{"rule": "control_mean", "where": {"good": "yes"}} | rule]
    )


@pytest.mark.parametrize(
    ("rule", "excluded"),
    [
        ({"min": 4.5}, {"low": 3}),
        ({"where": {"good": "no"}, "max": 3.5}, {"high": 6.5}),
        ({"min": 4, "max": 6.5}, {"low": 3, "high": 7}),
        ({"minus": {"good": "no"}, "min": 1}, {"high": 0.5}),
    ],
)
def test_a_mean_past_a_limit_excludes_and_one_at_it_passes(rule, excluded):
    out = judged(**rule).tables["excluded"]
    assert dict(zip(out["participation"], out["value"], strict=True)) == excluded


def test_whoever_saw_no_control_passes_with_a_warning():
    result = judged(TABLE.query("participant != 'low' or good == 'no'"), min=4)
    assert result.summary["excluded"] == 0 and [each.code for each in result.warnings] == ["unjudged"]


@pytest.mark.parametrize(
    "rule", [{}, {"min": 5, "max": 2}, {"where": {}, "min": 1}, {"minus": {"good": "No!"}, "min": 1}]
)
def test_a_rule_that_cannot_be_meant_is_refused(rule):
    with pytest.raises(florp.FlorpError):
        judged(**rule)
