"""Ratings on scales of different lengths are never taken for one another."""

import pandas as pd
import pytest

import florp
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.task_types.likert import Likert
from tests.studies import MAIN


def block(points, name="main"):
    return MAIN | {"name": name, "options": {"text": "{sentence}", "points": points}}


@pytest.fixture
def export(exported, monkeypatch):
    """The export of a study after two more people have given it a 3 throughout."""
    monkeypatch.setattr(Likert, "simulate", lambda *arguments: 3)

    def export(study):
        simulate(study, 2)
        return pd.DataFrame(exported(study, sources=["simulated"]))

    return export


@pytest.mark.parametrize(("before", "after"), [(7, 21), (21, 7), (21, 101)])
def test_ratings_from_before_and_after_an_edit_are_not_pooled(load_study, export, before, after):
    export(load_study(blocks=[block(before)]))
    table = export(load_study(blocks=[block(after)], reset_quotas=True))
    for data in ("small", table):
        for name in ("describe", "mixed", "agreement"):
            with pytest.raises(florp.FlorpError, match=r"block 'main' was edited.*--where version=2"):
                florp.analyze(name, data)
    assert florp.analyze("describe", table, where={"version": "2"}).summary["judgments"] == 8


def test_a_formula_does_not_pool_an_exports_scales(load_study, export):
    table = export(load_study(blocks=[block(21), block(7, "two")]))
    with pytest.raises(florp.FlorpError, match="different scales"):
        florp.analyze("mixed", table, formula="response ~ voice + (1 | participant)")


def test_an_export_is_imported_only_onto_its_own_scale(load_study, export, tmp_path):
    export(load_study(blocks=[block(21), block(7, "two")])).to_csv(path := tmp_path / "a.csv", index=False)

    def importing(*points):
        study = load_study(slug=f"s{sum(points)}", blocks=list(map(block, points, ["main", "two"])))
        return import_file(study, path, ImportOptions())

    assert importing(21, 7).judgments == 24
    for points in [(7, 7), (101, 7), (21, 21)]:
        with pytest.raises(florp.FlorpError, match="on another scale"):
            importing(*points)


def test_jspsych_buttons_count_from_zero_on_a_long_scale(load_study, exported, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("subject,item,voice,trial_type,response\nann,1,active,html-button-response,14\n")
    import_file(study := load_study(blocks=[block(21)]), path, ImportOptions())
    assert [row["response"] for row in exported(study)] == ["15"]
