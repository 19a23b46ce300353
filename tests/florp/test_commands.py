import json
import subprocess
import sys

import pandas as pd
import pytest

import florp as public
from florp.cli.terminal import show_table
from tests.deployment import read_csv
from tests.paths import ROOT
from tests.studies import ITEMS, Person, write_study

RATINGS = "rater,unit,response\n" + "".join(
    f"{rater},{unit},{rating}\n"
    for rater, ratings in {"a": "1234", "b": "1243"}.items()
    for unit, rating in enumerate(ratings)
)
AGREEMENT = ["--rater", "rater", "--unit", "unit", "--measure", "spearman"]


@pytest.fixture
def ratings(tmp_path):
    (tmp_path / "ratings.csv").write_text(RATINGS)
    return tmp_path / "ratings.csv"


def python(script, folder):
    return subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, encoding="utf-8")


def test_a_new_study_is_checked_listed_loaded_simulated_and_exported(florp, stored, tmp_path):
    folder = tmp_path / "My study"
    assert florp("new", "likert", folder)[0] == 0
    assert "4 lists of" in florp("check", folder)[1]
    listed = read_csv(florp("lists", folder)[1])
    assert {row["list"] for row in listed} == set("1234") and "sentence" in listed[0]

    assert florp("load", folder)[1].strip().endswith("/s/My-study/")
    florp("simulate", "My-study", "--participants", 4)
    status, out, err = florp("export", "My-study")
    assert (status, read_csv(out)) == (0, []) and "--source simulated" in err
    florp("export", "My-study", "--source", "simulated", "--out", tmp_path / "all.parquet")
    assert len(pd.read_parquet(tmp_path / "all.parquet")) == len(listed)
    assert json.loads(florp("analyze", "describe", "My-study", "--json")[1])["simulated"]


def test_a_study_is_run_from_the_command_line(florp, stored, client, tmp_path):
    florp("load", write_study(tmp_path), "--open")
    Person(client).complete()
    assert "1 of 4 usable" in florp("status", "small")[1]
    assert "is excluded" in florp("decide", "small", 1, "exclude", "--reason", "A colleague.")[2]
    assert {row["exclusion_reason"] for row in read_csv(florp("export", "small")[1])} == {
        "researcher: A colleague."
    }
    florp("close", "small")
    assert Person(client).refusal == "closed"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "nowhere"], "nowhere is not a folder"),
        (["new", "lickert", "x"], "Did you mean 'likert'?"),
        (["new", "likert", "."], "exists already"),
        (["export", "smal"], "Did you mean 'small'?"),
        (["convert", "missing.txt"], "missing.txt: No such file"),
        (["token", "nobody"], "nobody"),
        (["analyze", "agrement", "ratings.csv"], "Did you mean 'agreement'?"),
        (["analyze", "agreement", "missing.csv"], "missing.csv"),
        (["analyze", "agreement", "ratings.csv", *AGREEMENT, "--value", "rating"], "'rating'"),
        (["analyze", "agreement", "ratings.csv", *AGREEMENT, "--where", "rater"], "--where"),
    ],
)
def test_a_foreseeable_failure_is_one_message(
    florp, stored, load_study, ratings, monkeypatch, arguments, words
):
    load_study()
    monkeypatch.chdir(ratings.parent)
    status, out, err = florp(*arguments)
    assert status != 0 and out == "" and words in err and err.count("Error") == 1


def test_an_export_that_fails_leaves_the_earlier_file(florp, stored, load_study, tmp_path, monkeypatch):
    def half(*arguments, **options):
        yield b"participant"
        raise OSError(28, "No space left on device")

    load_study()
    (out := tmp_path / "exports").mkdir()
    (out / "small.csv").write_text("Yesterday's.")
    monkeypatch.setattr("experiments.operations.data.exporting.export_judgments", half)
    assert "No space" in florp("export", "small", "--out", out / "small.csv")[2]
    assert [file.read_text() for file in out.iterdir()] == ["Yesterday's."]
    assert "There is no folder" in florp("export", "small", "--out", out / "new/small.csv")[2]


def test_a_failed_load_changes_nothing(florp, stored, client, tmp_path):
    florp("load", write_study(tmp_path), "--open")
    assert (
        florp("load", write_study(tmp_path, {"items.csv": ITEMS + "2,active,Twice.\n"}, title="New"))[0] == 1
    )
    assert florp("status", "small")[1].startswith("Small (open, version 1)")


def test_flags_a_settings_file_and_python_give_one_result(florp, ratings, tmp_path):
    (tmp_path / "settings.yaml").write_text("rater: rater\nunit: unit\nmeasure: percent\n")
    by_flags = json.loads(florp("analyze", "agreement", ratings, *AGREEMENT, "--json")[1])
    flags = ["--settings", tmp_path / "settings.yaml", "--measure", "spearman", "--out", tmp_path / "out"]
    florp("analyze", "agreement", ratings, *flags)
    in_python = public.analyze(
        "agreement", pd.read_csv(ratings), rater="rater", unit="unit", measure="spearman"
    )
    assert by_flags["summary"]["median"] == pytest.approx(0.8)
    assert by_flags == json.loads((tmp_path / "out/result.json").read_text())
    assert by_flags["summary"] == in_python.to_dict()["summary"]


def test_a_result_is_saved_though_its_reader_has_gone(florp, ratings, tmp_path, monkeypatch):
    def closed_pipe(result):
        raise BrokenPipeError

    monkeypatch.setattr("florp.cli.analyze._show", closed_pipe)
    assert florp("analyze", "agreement", ratings, *AGREEMENT, "--out", tmp_path / "out")[0] == 1
    assert json.loads((tmp_path / "out/result.json").read_text())["summary"]["median"] == pytest.approx(0.8)


def test_a_very_wide_table_shows_its_first_columns_and_says_where_the_rest_are(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    show_table([{f"verb{n:03}": 0.125 for n in range(300)}] * 3, 2, "--out saves them.")
    heading, _, *rows, rest = capsys.readouterr().out.splitlines()
    assert heading.split() == [f"verb{n:03}" for n in range(22)] and len(heading) <= 200
    assert [row.split() for row in rows] == [["0.125"] * 22] * 2
    assert rest == "… and 1 more row and 278 more columns. --out saves them."


def test_analysing_a_file_starts_no_django_even_beside_the_users_own_analysis_py(ratings):
    (ratings.parent / "analysis.py").write_text("raise SystemExit('the wrong module')")
    script = (
        "import atexit, sys\n"
        "from florp.cli.main import main\n"
        "atexit.register(lambda: print({'django', 'celery'} & set(sys.modules)))\n"
        f"main({['analyze', 'agreement', 'ratings.csv', *AGREEMENT]})"
    )
    done = python(script, ratings.parent)
    assert done.returncode == 0 and done.stdout.endswith("set()\n"), done.stderr


def test_importing_the_users_own_analysis_first_says_why_florp_cannot_follow(tmp_path):
    (tmp_path / "analysis.py").write_text("")
    assert "Rename it." in python("import analysis, florp", tmp_path).stderr


def test_the_web_process_loads_no_heavy_library_with_all_its_routes(tmp_path):
    script = (
        "import sys, annotation_site.asgi, django.urls; django.urls.reverse('admin:index')\n"
        "print({'celery', 'numpy', 'pandas', 'pyarrow', 'scipy', 'matplotlib', 'torch'} & set(sys.modules))"
    )
    assert python(script, ROOT).stdout == "set()\n"
