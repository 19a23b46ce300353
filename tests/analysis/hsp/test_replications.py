"""`make replicate`: its verdicts, and White's chapter 4 from his data."""

import pytest

from replications.__main__ import main
from replications.subject import Figure
from replications.subjects import lists
from tests.paths import needs_shared


@pytest.mark.parametrize(
    ("figure", "status", "row"),
    [
        (Figure("x", 1.5, 1.54, 0.05, 1), 0, "x 1.5 1.54 +0.04 ± 0.05 ok"),
        (Figure("x", 1.5, 1.44, 0.05, 1), 1, "x 1.5 1.44 -0.06 ± 0.05 DIFFERS"),
        (Figure("x", 1, 3, bounds=(0, 2)), 1, "x 1 3 +2 0 to 2 DIFFERS"),
        (Figure("x", 1, 3, None), 0, "x 1 3 +2 none only reported"),
        (Figure("x", 1, None), 1, "x 1 – – exact DIFFERS"),
    ],
)
def test_a_figure_outside_its_tolerance_fails_the_run(figure, status, row, monkeypatch, tmp_path, capsys):
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(lists, "replicate", lambda shared: [figure])
    assert main(["lists", "--shared", str(tmp_path)]) == status
    assert row in " ".join(capsys.readouterr().out.split())


def test_missing_data_is_an_error(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--shared", str(tmp_path)])
    assert "nothing was replicated" in capsys.readouterr().err


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("subject", ["lists", "norming", "spatial"])
def test_whites_figures_are_replicated(subject):
    assert main([subject]) == 0
