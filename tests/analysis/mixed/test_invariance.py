"""No p value depends on the names or the order of levels, people, items, rows or columns."""

import numpy as np
import pytest
from pytest import approx

from analysis.runner import run_analysis
from tests.analysis.mixed.designs import crossed, rated

DESIGNS = {
    "2x2": ([2, 2], 12, 12, None),
    "three levels": ([3], 18, 12, None),
    "five levels": ([5], 10, 10, None),
    "2x3 between items": ([2, 3], 10, 18, "item"),
    "4x4": ([4, 4], 6, 48, "item"),
}


def p_values(table, factors, originals):
    """By term and by pair of conditions, under their original names."""
    tables = run_analysis("mixed", table, {"factors": factors}).tables
    found = {frozenset(row.term.split(":")): row.p for row in tables["anova"].itertuples()}
    for row in tables["contrasts"].itertuples():
        if "(" not in row.contrast:
            cells = (cell.split("/") for cell in row.contrast.split(" − "))
            found[frozenset(frozenset(map(originals.get, cell)) for cell in cells)] = row.p_adjusted
    return found


def disguised(table, factors, random):
    table, originals = table.copy(), {}
    for name in [*factors, "participant", "item"]:
        old = table[name].unique()
        new = dict(zip(old, (f"{name[0]}{n}x" for n in random.permutation(len(old))), strict=True))
        table[name] = table[name].map(new)
        originals |= {after: before for before, after in new.items() if name in factors}
    return table.iloc[random.permutation(len(table)), random.permutation(table.shape[1])], originals


@pytest.mark.parametrize("points", [None, 7, 2])
@pytest.mark.parametrize("design", DESIGNS)
def test_renaming_and_reordering_changes_no_p_value(design, points):
    levels, participants, items, between = DESIGNS[design]
    seed = 10 * list(DESIGNS).index(design) + (points or 0)
    random, factors = np.random.default_rng(seed), list("ab"[: len(levels)])
    table = crossed(levels, participants, items, seed=seed, slope_sd=random.choice([0.3, 1]), between=between)
    table = table.sample(frac=0.9, random_state=seed)
    table = rated(table, points) if points else table
    before = p_values(table, factors, {level: level for name in factors for level in table[name]})
    other, originals = disguised(table, factors, random)
    assert p_values(other, factors[::-1], originals) == approx(before, abs=1e-3, nan_ok=True)
    assert sum(not np.isnan(p) for p in before.values()) > len(before) / 2


def test_a_formula_with_correlated_slopes_does_not_depend_on_the_reference_level():
    table = crossed([4], 16, 24, seed=1, slope_sd=1).sample(frac=0.9, random_state=1)
    settings = {"formula": "response ~ a + (1 + a | participant) + (1 | item)"}
    first, other = (
        run_analysis("mixed", table, settings | {"reference": {"a": level}}).tables["anova"]["p"][0]
        for level in ("a0", "a2")
    )
    assert first == approx(other, abs=1e-4)
